import { checkDepth } from './jsonText.js';

/** Whether `value` is an object literal. Under Jest those come from more than one realm, each with its own prototype. */
export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * Whether one value can stand in for the other. Unlike `deepEqual`, which asks whether the JSON is the same, it is for
 * what users compute: it looks into a `Map`, a `Set` and a `Date`, and any other instance of a class equals only itself.
 */
export function isSameValue(a: unknown, b: unknown): boolean {
  const pending: [unknown, unknown, depth: number][] = [[a, b, 0]];
  for (let next; (next = pending.pop());) {
    const [first, second, depth] = next;
    checkDepth(depth);
    const compare = (one: unknown, other: unknown) =>
      Object.is(one, other) || pending.push([one, other, depth + 1]) > 0;
    if (!Object.is(first, second) && !haveSameParts(first, second, compare)) return false;
  }
  return true;
}

function haveSameParts(a: unknown, b: unknown, compare: (a: unknown, b: unknown) => boolean): boolean {
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && [...a].every((item, i) => compare(item, b[i]));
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
