import { deepEqual, isPlain } from './json.js';

/** The server takes more levels than the stack does. What lies deeper is compared as JSON, which needs no recursion. */
const DEEPEST_CALL = 200;

/**
 * Whether one value can stand in for the other. Unlike `deepEqual`, which asks whether the JSON is the same, it is for
 * what users compute: it looks into a `Map`, a `Set` and a `Date`, and any other instance of a class equals only itself.
 */
export function isSameValue(a: unknown, b: unknown): boolean {
  return isSameAt(a, b, 0);
}

function isSameAt(a: unknown, b: unknown, depth: number): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || a === null) return false;
  if (depth > DEEPEST_CALL) return deepEqual(a, b);
  const compare = (one: unknown, other: unknown) => isSameAt(one, other, depth + 1);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => compare(item, b[i]));
  if (isPlain(a) && isPlain(b)) {
    const keys = Object.keys(a);
    return (
      keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && compare(a[key], b[key]))
    );
  }
  if (a instanceof Date && b instanceof Date) return compare(a.getTime(), b.getTime());
  const areCollections = (a instanceof Map && b instanceof Map) || (a instanceof Set && b instanceof Set);
  return areCollections && compare([...a], [...b]);
}
