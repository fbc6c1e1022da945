import { getField, isRecord, setField, valueAt } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { fingerprintOf, isPrecondition, type IdentifiedWrite } from './writeIdentity.js';

/** Below this depth a field is taken whole, which bounds the recursion. */
const DEEPEST = 32;
/** The server's name for whoever wrote an object before its fields were tracked. */
const UNKNOWN_MANAGER = 'before-first-apply';

/** A digest of what `object` has in the fields that `write` sets. While it stays the same, the write still stands. */
export function effectOf(write: IdentifiedWrite, object: unknown): string {
  // The object may be a Scale, which leaves out a zero, or its parent, which does not.
  if (write.subresource === 'scale') return fingerprintOf(replicasIn(object) ?? 0);
  const { patchType } = write.request;
  return fingerprintOf(pick(object, shapeOf(write), patchType === 'apply' || patchType === 'strategic', 0));
}

/** The replicas that a Scale asks for, or an object that keeps them in the usual place. */
export function replicasIn(object: unknown): unknown {
  return valueAt(object, ['spec', 'replicas']);
}

/** The field managers of `object`, but for `own`: those who last wrote the fields that `write` sets, and all. */
export function otherManagersOf(
  write: IdentifiedWrite,
  object: KubeObject,
  own: string,
): { readonly rivals: string[]; readonly others: string[] } {
  const shape = shapeOf(write);
  const entries = (object.metadata.managedFields ?? []).filter(({ manager }) => manager && manager !== UNKNOWN_MANAGER);
  const overlapping = entries.filter(({ fieldsV1 }) => overlaps(fieldsV1, shape, 0));
  const latest = overlapping.reduce((max, { time = '' }) => (time > max ? time : max), '');
  const namesOf = (some: typeof entries) =>
    [...new Set(some.map(({ manager }) => manager!))].filter((name) => name !== own);
  return { rivals: namesOf(overlapping.filter(({ time = '' }) => time === latest)), others: namesOf(entries) };
}

/** The fields that a write sets, as nested records. Any other value stands for a whole field. */
function shapeOf({ request: { verb, body } }: IdentifiedWrite): unknown {
  if (verb === 'create' || verb === 'delete') return true;
  if (Array.isArray(body)) return shapeOfSteps(body);
  if (!isRecord(body)) return true;
  const { apiVersion, kind, metadata, stringData, ...content } = body;
  const { name, namespace, uid, resourceVersion, generation, managedFields, ...settable } = Object(metadata);
  return {
    ...content,
    // The server moves a Secret's `stringData` to `data`.
    ...(isRecord(stringData) && { data: { ...(content.data as object), ...stringData } }),
    ...(Object.keys(settable).length > 0 && { metadata: settable }),
  };
}

function shapeOfSteps(steps: readonly unknown[]): unknown {
  const shape: Record<string, unknown> = {};
  for (const step of steps) {
    if (isPrecondition(step)) continue;
    const parts = String(Object(step).path).split('/').slice(1);
    const keys = parts.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
    const inList = keys.findIndex((key) => /^(\d+|-)$/.test(key));
    if (inList >= 0) keys.length = inList;
    if (keys.length === 0) return true;
    keys.reduce<unknown>((parent, key, index) => {
      if (!isRecord(parent)) return parent;
      setField(parent, key, index === keys.length - 1 || (getField(parent, key) ?? {}));
      return parent[key];
    }, shape);
  }
  return shape;
}

function pick(value: unknown, shape: unknown, mergesLists: boolean, depth: number): unknown {
  if (depth === DEEPEST) return value;
  if (isRecord(shape) && isRecord(value)) {
    return Object.keys(shape).map((key) => pick(getField(value, key), shape[key], mergesLists, depth + 1));
  }
  if (!mergesLists || !Array.isArray(shape) || !Array.isArray(value) || !shape.every(itemKeyOf)) return value;
  // The other items of a merged list, such as another controller's conditions, are no part of the write.
  const items = new Map(value.map((item: unknown) => [itemKeyOf(item), item]));
  return shape.map((item: unknown) => pick(items.get(itemKeyOf(item)), item, mergesLists, depth + 1));
}

function itemKeyOf(item: unknown): unknown {
  return isRecord(item) ? (item.name ?? item.type) : undefined;
}

/** Whether a `fieldsV1` has any field of `shape`. */
function overlaps(owned: unknown, shape: unknown, depth: number): boolean {
  if (!isRecord(owned)) return false;
  if (!isRecord(shape) || Object.keys(owned).length === 0 || depth === DEEPEST) return true;
  return Object.keys(shape).some((key) => overlaps(getField(owned, `f:${key}`), shape[key], depth + 1));
}
