import { getField, isRecord, setField } from '../model/json.js';
import type { ManagedFieldsEntry } from '../model/object.js';
import { schemaOfField, type JsonSchema } from './jsonSchema.js';

/** A node of `fieldsV1`. Its keys are `f:field`, `k:{item's key}`, `v:item` and `.` for the node itself. */
type FieldSet = Record<string, unknown>;

/**
 * `managedFields` with every entry in `apiVersion`, whose schema is `schema`. A manager keeps the paths that this version
 * has too, and loses the others.
 */
export function movedOwnership(
  entries: readonly ManagedFieldsEntry[],
  apiVersion: string,
  schema: JsonSchema,
): ManagedFieldsEntry[] {
  // A manager has an `Update` entry for each version that it wrote in. Of two that became alike, the server would keep one.
  const moved = new Map<string, ManagedFieldsEntry>();
  for (const entry of entries) {
    const { manager, operation, subresource, fieldsV1 = {} } = entry;
    const id = JSON.stringify([manager, operation, subresource]);
    const fields = entry.apiVersion === apiVersion ? fieldsV1 : (fitted(fieldsV1 as FieldSet, schema, true) ?? {});
    const twin = moved.get(id);
    const latest = twin && (twin.time ?? '') > (entry.time ?? '') ? twin : entry;
    moved.set(id, { ...latest, apiVersion, fieldsV1: twin ? union(twin.fieldsV1!, fields) : fields });
  }
  return [...moved.values()];
}

/** The paths of `set` that `schema` has, or `undefined` for none. It recurses no deeper than the schema. */
function fitted(set: FieldSet, schema: JsonSchema, isResource = false): FieldSet | undefined {
  if (isLeaf(set)) return set;
  const kept = Object.entries(set).flatMap(([step, inner]): [string, unknown][] => {
    const isOfResource = isResource || schema['x-kubernetes-embedded-resource'];
    if (step === '.' || (isOfResource && step === 'f:metadata')) return [[step, inner]];
    const next = schemaAt(schema, step);
    const fitting = next ? fitted(inner as FieldSet, next) : schema['x-kubernetes-preserve-unknown-fields'] && inner;
    return fitting ? [[step, fitting]] : [];
  });
  if (kept.length === 0) return undefined;
  return kept.every(([step]) => step === '.') ? {} : Object.fromEntries(kept);
}

function schemaAt(schema: JsonSchema, step: string): JsonSchema | undefined {
  if (step.startsWith('f:')) return schemaOfField(schema, step.slice(2));
  if (step.startsWith('v:')) return schema['x-kubernetes-list-type'] === 'set' ? schema.items : undefined;
  const keys = schema['x-kubernetes-list-map-keys'];
  if (!keys || !step.startsWith('k:')) return undefined;
  const named = Object.keys(JSON.parse(step.slice(2)) as object);
  return named.length === keys.length && named.every((key) => keys.includes(key)) ? schema.items : undefined;
}

function union(a: object, b: object): FieldSet {
  const whole: FieldSet = {};
  const pending = [[whole, a as FieldSet, b as FieldSet] as const];
  for (let next; (next = pending.pop());) {
    const [into, left, right] = next;
    for (const step of Object.keys({ ...left, ...right })) {
      const [ours, theirs] = [getField(left, step), getField(right, step)];
      if (!isRecord(ours) || !isRecord(theirs) || (isLeaf(ours) && isLeaf(theirs)))
        setField(into, step, ours ?? theirs);
      else pending.push([(into[step] = {}), spelledOut(ours), spelledOut(theirs)]);
    }
  }
  return whole;
}

/** A node without children stands for itself. */
function isLeaf(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

function spelledOut(set: FieldSet): FieldSet {
  return isLeaf(set) ? { '.': {} } : set;
}
