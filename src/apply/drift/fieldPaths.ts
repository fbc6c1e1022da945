import { getField, isRecord } from '../../model/json.js';
import type { FieldSet } from './fieldOwnership.js';
import { itemKeysOf, keyFinder } from './itemKeys.js';

/** A path of `fieldsV1` keys, such as `['f:spec', 'f:ports', 'k:{"port":81,"protocol":"TCP"}']`. */
export type FieldSetPath = readonly string[];

/** The part of `set` that is at or below `path`, with the keys that lead to it. */
export function subsetAt(set: FieldSet | undefined, [key, ...rest]: FieldSetPath): FieldSet | undefined {
  if (key === undefined || !set) return set;
  const inner = subsetAt(set[key], rest);
  return inner && { [key]: inner };
}

/** The set that has only the field at `path`. */
export function setOf(path: FieldSetPath): FieldSet {
  return path.reduceRight<FieldSet>((inner, key) => ({ [key]: inner }), {});
}

/** `set` without what is at or below `path`. */
export function without(set: FieldSet, [key, ...rest]: FieldSetPath): FieldSet {
  const { [key!]: inner, ...others } = set;
  if (!inner || rest.length === 0) return others;
  if (!subsetAt(inner, rest)) return set;
  // In `fieldsV1`, an empty node means that the manager owns that field itself, so it must go too.
  const left = without(inner, rest);
  return Object.keys(left).length > 0 ? { ...others, [key!]: left } : others;
}

export function union(a: FieldSet, b: FieldSet): FieldSet {
  const joined = Object.entries(b).map(([key, set]) => [key, a[key] ? union(a[key], set) : set] as const);
  return { ...a, ...Object.fromEntries(joined) };
}

/** The value at `path` in an object, and the field names and list indexes that lead to it. */
export function locate(object: unknown, path: FieldSetPath): { readonly value: unknown; readonly keys: string[] } {
  const keys: string[] = [];
  let value = object;
  for (const step of path) {
    if (step.startsWith('f:')) {
      keys.push(step.slice(2));
      value = isRecord(value) ? getField(value, step.slice(2)) : undefined;
    } else {
      const items: readonly unknown[] = Array.isArray(value) ? value : [];
      const index = items.findIndex(keyFinder(itemKeysOf({ [step]: {} })));
      keys.push(String(index));
      value = items[index];
    }
  }
  return { value, keys };
}

/** Names a field for people, as in `spec.ports[{"port":81,"protocol":"TCP"}]`. */
export function describePath(path: FieldSetPath): string {
  const steps = path.map((key) => (key.startsWith('f:') ? `.${key.slice(2)}` : `[${key.slice(2)}]`));
  return steps.join('').slice(1);
}
