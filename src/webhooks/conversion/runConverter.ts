import type { JsonSchema } from '../../crd/jsonSchema.js';
import { cloneJson, isRecord, opaqueClassOf } from '../../model/json.js';
import { partsIn } from '../../model/jsonParts.js';
import type { Labels } from '../../model/object.js';
import { pruneInPlace } from './pruneInPlace.js';

/** An object of any version, which may be partial. */
export interface Document {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata?: { readonly labels?: Labels; readonly annotations?: Labels; readonly managedFields?: unknown };
  readonly spec?: unknown;
  readonly status?: unknown;
}

/** A version, and the user's function that converts into it. */
export interface Target {
  readonly kind: { readonly apiVersion: string; readonly kind: string };
  readonly schema: JsonSchema;
  readonly converter: (object: object) => unknown;
  /** Such as `toStored of v2`. */
  readonly converterName: string;
}

/** The parts of an object that converters convert. */
export function contentOf({ spec, status }: Document): Pick<Document, 'spec' | 'status'> {
  return { spec, status };
}

/**
 * What the API server would make of the converter's result for `object`, except that the fields that `spares` names are
 * not pruned. The converter gets a copy.
 */
export function runConverter(object: Document, target: Target, spares?: (name: string) => boolean): Document {
  const { kind, schema, converter, converterName } = target;
  const result = converter(cloneJson(object));
  if (!isRecord(result) || opaqueClassOf(result)) {
    // Nothing else would hear of a rejection, which would end the process.
    if (result instanceof Promise) result.catch(() => undefined);
    throw new TypeError(`${converterName} must return an object, and cannot be async`);
  }
  const given = isRecord(result.metadata) ? result.metadata : {};
  const { labels, annotations } = { ...object.metadata, ...given };
  const content = pruneInPlace(cloneJson({ spec: result.spec, status: result.status }), schema, spares);
  for (const field of ['spec', 'status'] as const) {
    // `spec: { size: object.spec?.replicas }` makes an empty spec of none, and an apply would then store that.
    if (object[field] === undefined && isHollow(content[field])) delete content[field];
  }
  const metadata = cloneJson({ ...object.metadata, labels, annotations });
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata, ...content };
}

function isHollow(whole: unknown): boolean {
  for (const { value } of partsIn(whole)) if (typeof value !== 'object') return false;
  return true;
}
