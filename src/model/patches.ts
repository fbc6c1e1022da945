import { deepEqual, getField, isRecord, setField } from './json.js';

/** A merge patch (RFC 7386) of a `T`: maps merge, lists are replaced whole, and `null` removes a field. */
export type MergePatch<T> = T extends readonly unknown[]
  ? Readonly<T>
  : T extends object
    ? { readonly [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

/** One step of a {@link JsonPatch}. In a `path`, write `~` as `~0` and `/` as `~1`. */
export type JsonPatchOperation =
  | { readonly op: 'add' | 'replace' | 'test'; readonly path: string; readonly value: unknown }
  | { readonly op: 'remove'; readonly path: string }
  | { readonly op: 'move' | 'copy'; readonly path: string; readonly from: string };

/** A JSON patch (RFC 6902). Its steps apply in order, all or none. */
export type JsonPatch = readonly JsonPatchOperation[];

/** A field whose value differs between two objects. `undefined` stands for an absent field. */
export interface Difference {
  readonly path: readonly string[];
  readonly before: unknown;
  readonly after: unknown;
}

/** The innermost fields in which two JSON values differ. A list counts as one value. */
export function differences(before: unknown, after: unknown, path: readonly string[] = []): Difference[] {
  if (before === after) return [];
  if (!isRecord(before) || !isRecord(after)) return deepEqual(before, after) ? [] : [{ path, before, after }];
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differences(getField(before, key), getField(after, key), [...path, key]),
  );
}

/** The merge patch that makes these changes. It cannot say "set to null": see {@link holdsNull}. */
export function mergePatchOf(changes: readonly Difference[]): Record<string, unknown> {
  const patch: Record<string, unknown> = {};
  for (const { path, after } of changes) {
    let parent = patch;
    for (const key of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, key)) setField(parent, key, {});
      parent = parent[key] as Record<string, unknown>;
    }
    setField(parent, path.at(-1)!, after ?? null);
  }
  return patch;
}

/** The JSON patch that makes these changes. */
export function jsonPatchOf(changes: readonly Difference[]): JsonPatch {
  return changes.map(({ path: keys, after }) => {
    const path = keys.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
    return after === undefined ? { op: 'remove', path } : { op: 'add', path, value: after };
  });
}

/** Whether there is a `null` anywhere in a JSON value. */
export function holdsNull(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));
}

/** Whether merging `patch` into `value` would leave it as it is. */
export function isMerged(patch: unknown, value: unknown): boolean {
  if (patch === null) return value === undefined;
  if (!isRecord(patch)) return deepEqual(patch, value);
  return isRecord(value) && Object.entries(patch).every(([key, field]) => isMerged(field, getField(value, key)));
}
