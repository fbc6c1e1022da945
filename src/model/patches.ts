import { deepEqual, getField, isRecord, setField } from './json.js';
import { findPart } from './jsonParts.js';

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

/** How far {@link differences} looks into an object. This bounds its recursion and the length of its paths. */
export const DEEPEST_DIFFERENCE = 100;

/** The innermost fields in which two JSON values differ. A list counts as one value, and so does a map that lies too deep. */
export function differences(before: unknown, after: unknown, path: readonly string[] = []): Difference[] {
  if (before === after) return [];
  if (!isRecord(before) || !isRecord(after) || path.length >= DEEPEST_DIFFERENCE) {
    return deepEqual(before, after) ? [] : [{ path, before, after }];
  }
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differences(getField(before, key), getField(after, key), [...path, key]),
  );
}

/** The merge patch that makes these changes. It cannot make every change: see `needsJsonPatch`. */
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

/** Whether there is a `null` anywhere in a JSON value. */
export function holdsNull(value: unknown): boolean {
  return findPart(value, (part) => part === null) !== undefined;
}

/** What a merge patch makes of `target`, which is not changed. */
export function afterMergePatch(target: unknown, patch: unknown): unknown {
  const root: Record<string, unknown> = { whole: target };
  const pending: [result: typeof root, patch: typeof root][] = [[root, { whole: patch }]];
  // The list grows while it is read.
  for (const [result, fields] of pending) {
    for (const [key, value] of Object.entries(fields)) {
      if (value === null) delete result[key];
      else if (!isRecord(value)) setField(result, key, value);
      else {
        const old = getField(result, key);
        const copy = isRecord(old) ? { ...old } : {};
        setField(result, key, copy);
        pending.push([copy, value]);
      }
    }
  }
  return root.whole;
}
