import { isDeepStrictEqual } from 'node:util';
import { deepEqual, deepFreeze, getField, isPlain, setField } from '../../model/json.js';
import { checkDepth, writeJson } from '../../model/jsonText.js';

type Fields = Record<string, unknown>;

/** `JSON.parse` keeps one copy of each string up to this length. */
const LONGEST_INTERNED = 10;
/** Recursion is fastest, but the server takes more levels than the stack does. A deeper part is shared whole or not at all. */
const DEEPEST_SHARED = 200;

/**
 * Returns a deeply frozen value that equals `value`, and that uses each subtree of `like` which equals the one at the
 * same place in `value`. So it is `like` itself when the two are equal. One pass compares, shares and freezes.
 *
 * `value` is used up: it is changed in place, so each part must be fresh or deeply frozen. A frozen part is kept as it
 * is. `like` must be an earlier result, or `undefined`.
 * Key order plays no part, so a shared subtree has the order of `like`.
 * Whatever is not plain data, such as a `Date` from a `transform`, is neither entered nor frozen.
 */
export function freezeLike<T>(value: T, like: unknown, depth = 0): T {
  // An equal string is taken from `like` too, so that only one copy stays in memory.
  if (typeof value !== 'object' || value === null) return Object.is(value, like) ? (like as T) : value;
  if (value === like || (Object.isFrozen(value) && isListOrPlain(value))) return value;
  if (depth > DEEPEST_SHARED) return isExactlyEqual(value, like) ? (like as T) : deepFreeze(value);
  if (Array.isArray(value)) return freezeItemsLike(value, Array.isArray(like) ? like : undefined, depth + 1) as T;
  if (isPlain(value)) return freezeFieldsLike(value, isPlain(like) ? like : undefined, depth + 1) as T;
  return isDeepStrictEqual(value, like) ? (like as T) : value;
}

/** {@link deepEqual}, which also tells 0 from -0. */
function isExactlyEqual(a: unknown, b: unknown): boolean {
  const style = { sortKeys: true, textOf: (part: unknown) => (Object.is(part, -0) ? '-0' : '') };
  return deepEqual(a, b) && writeJson(a, style) === writeJson(b, style);
}

function freezeItemsLike(items: unknown[], like: readonly unknown[] | undefined, depth: number): readonly unknown[] {
  let equal = like?.length === items.length;
  for (let index = 0; index < items.length; index++) {
    const other = like?.[index];
    if (!Object.is((items[index] = freezeLike(items[index], other, depth)), other)) equal = false;
  }
  return equal ? like! : Object.freeze(items);
}

// V8 reads fields fastest in a `for…in` with exactly this `hasOwnProperty` call.
// Writing a field is slow, so that is done only where sharing saves memory.
function freezeFieldsLike(fields: Fields, like: Fields | undefined, depth: number): Fields {
  let equal = like !== undefined;
  let count = 0;
  const polluted = isPolluted();
  for (const key in fields) {
    if (!Object.prototype.hasOwnProperty.call(fields, key)) continue;
    count++;
    const field = fields[key];
    // Plain `like[key]` is faster than `getField`, and safe: apart from `__proto__`, what an object inherits is a
    // function, which equals no JSON value. That fails only if someone has added fields to `Object.prototype`.
    const other = key === '__proto__' || polluted ? getField(like, key) : like?.[key];
    if (typeof field === 'object' ? freezeLike(field, other, depth) !== other : !Object.is(field, other)) equal = false;
    else if (typeof field === 'object' || (typeof field === 'string' && field.length > LONGEST_INTERNED))
      fields[key] = other;
  }
  return equal && Object.keys(like!).length === count ? like! : Object.freeze(fields);
}

const EMPTY = {};

function isPolluted(): boolean {
  for (const _inherited in EMPTY) return true;
  return false;
}

/**
 * A copy of the plain data in `value`, without its undefined fields, that {@link freezeLike} may use up. A part that the
 * deeply frozen `source` has at the same place is not copied.
 */
export function freshCopy<T>(value: T, source?: unknown): T {
  const unfilled: [copy: Fields, original: Fields, source: Fields | undefined, depth: number][] = [];
  function copyOf(part: unknown, frozen: unknown, depth: number): unknown {
    if (part === frozen || !isListOrPlain(part)) return part;
    checkDepth(depth);
    const copy = Array.isArray(part) ? part.slice() : {};
    const isSameSort = isListOrPlain(frozen) && Array.isArray(frozen) === Array.isArray(part);
    unfilled.push([copy, part, isSameSort ? frozen : undefined, depth]);
    return copy;
  }

  const whole = copyOf(value, source, 0);
  for (let next; (next = unfilled.pop());) {
    const [copy, original, frozen, depth] = next;
    for (const key of Object.keys(original)) {
      const field = original[key];
      if (field !== undefined) setField(copy, key, copyOf(field, getField(frozen, key), depth + 1));
    }
  }
  return whole as T;
}

function isListOrPlain(value: unknown): value is Fields {
  return Array.isArray(value) || isPlain(value);
}
