/// <reference lib="es2024.string" />
import { fieldNameOf, findPart, keysTo } from './jsonParts.js';
import { checkDepth, jsonTextOf } from './jsonText.js';

// The server accepts an object that is 10,000 levels deep, which is more than the stack holds. So nothing here recurses
// without a bound.

/** Whether `value` is a JSON object: not a list, not null. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether `value` is an object of no class. Under Jest, each realm has its own `Object.prototype`. */
export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * The class of an object that holds its content elsewhere than in fields, such as `Map`, `Promise` or `Date`. Taken for
 * a record it would look empty, so a selector would match everything and a patch would change nothing.
 */
export function opaqueClassOf(value: object): string | undefined {
  const tag = Object.prototype.toString.call(value);
  return tag === '[object Object]' || tag === '[object Module]' ? undefined : tag.slice('[object '.length, -1);
}

/** The field `key` of `record`, never one that it inherits, such as `__proto__` or `constructor`. */
export function getField<V>(record: Readonly<Record<string, V>> | undefined, key: string): V | undefined {
  return record != null && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Sets a field as `JSON.parse` does: `__proto__` is a key like any other. */
export function setField(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A shallow copy without the fields that are `undefined`. */
export function withoutUndefined<T extends object>(fields: T): { [K in keyof T]: Exclude<T[K], undefined> } {
  const kept = {};
  for (const key of Object.keys(fields) as (keyof T & string)[])
    if (fields[key] !== undefined) setField(kept, key, fields[key]);
  return kept as never;
}

/** Freezes a JSON value in place, all the way down. A part that is already frozen is taken to be so throughout. */
export function deepFreeze<T>(value: T): T {
  const pending: unknown[] = [value];
  while (pending.length > 0) {
    const part = pending.pop();
    if (typeof part !== 'object' || part === null || Object.isFrozen(part)) continue;
    for (const child of Array.isArray(part) ? part : Object.values(part)) pending.push(child);
    Object.freeze(part);
  }
  return value;
}

/**
 * Whether two values have the same JSON, whatever the order of keys. A field that is `undefined` is absent, and a `Date`
 * is its text. What JSON cannot show, such as a `Set` from a `transform`, equals only itself.
 */
export function deepEqual(a: unknown, b: unknown): boolean {
  return isEqualAt(a, b, 0);
}

/** Recursion is fastest, so {@link deepEqual} and {@link cloneJson} take another way only below this depth. */
const DEEPEST_CALL = 100;

function isEqualAt(a: unknown, b: unknown, depth: number): boolean {
  if (a === b) return true;
  if (depth < DEEPEST_CALL) return haveEqualParts(a, b, depth + 1, isEqualAt);
  const pending: Parameters<typeof isEqualAt>[] = [[a, b, depth]];
  const later: typeof isEqualAt = (...pair) => pair[0] === pair[1] || pending.push(pair) > 0;
  for (let pair; (pair = pending.pop());) {
    checkDepth(pair[2]);
    if (!haveEqualParts(pair[0], pair[1], pair[2] + 1, later)) return false;
  }
  return true;
}

/** Compares the top level of two values that are not the same one, and leaves their parts to `isEqual`. */
function haveEqualParts(a: unknown, b: unknown, depth: number, isEqual: typeof isEqualAt): boolean {
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!isEqual(a[index], b[index], depth)) return false;
    return true;
  }
  if (hasJsonForm(a)) return isEqual(cloneJson(a), b, depth);
  if (hasJsonForm(b)) return isEqual(a, cloneJson(b), depth);
  if (!isRecord(a) || !isRecord(b) || opaqueClassOf(a) || opaqueClassOf(b)) return false;
  for (const key of Object.keys(a)) if (!isEqual(a[key], getField(b, key), depth)) return false;
  for (const key of Object.keys(b)) if (!Object.hasOwn(a, key) && b[key] !== undefined) return false;
  return true;
}

function hasJsonForm(value: unknown): boolean {
  return isRecord(value) && typeof value.toJSON === 'function';
}

/**
 * A fresh copy of `value` as the server would read it. Half of a surrogate pair, as in a string that was cut in the
 * middle of an emoji, becomes U+FFFD. The server's JSON reader does that too, and the YAML reader of an apply refuses it.
 */
export function cloneJson<T>(value: T): T {
  if (value === undefined) return value;
  const copy = plainCopyOf(value, 0);
  if (copy !== undefined) return copy as T;
  // `JSON.stringify` escapes a surrogate only when it is alone. An escaped backslash is matched in order to skip it.
  const json = textOf(value);
  const mend = (escape: string) => (escape === '\\\\' ? escape : '\ufffd');
  return JSON.parse(json.includes('\\ud') ? json.replace(/\\(?:\\|ud[89a-f]..)/g, mend) : json) as T;
}

/** A copy of a value that JSON keeps as it is, in a third of the time of a trip through text. Else `undefined`. */
function plainCopyOf(value: unknown, depth: number): unknown {
  if (typeof value === 'string') return value.isWellFormed() ? value : undefined;
  // Adding 0 makes 0 of -0.
  if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : undefined;
  if (typeof value === 'boolean' || value === null) return value;
  if (typeof value !== 'object' || depth > DEEPEST_CALL || 'toJSON' in value) return undefined;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (const item of value) {
      const copy = plainCopyOf(item, depth + 1);
      if (copy === undefined) return undefined;
      items.push(copy);
    }
    return items;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return undefined;
  const fields = {};
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    if (field === undefined || !Object.prototype.hasOwnProperty.call(value, key)) continue;
    const copy = plainCopyOf(field, depth + 1);
    if (copy === undefined || !key.isWellFormed()) return undefined;
    setField(fields, key, copy);
  }
  return fields;
}

function textOf(value: unknown): string {
  try {
    return jsonTextOf(value);
  } catch (cause) {
    const part = String(cause).includes('BigInt') && findPart(value, (each) => typeof each === 'bigint');
    if (!part) throw cause;
    const field = fieldNameOf(keysTo(part)) || 'The value';
    throw new TypeError(`${field} is a BigInt, which cannot be sent: use a number or a string`, { cause });
  }
}

/** The value at `path` in a JSON value. */
export function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((parent, key) => (isRecord(parent) ? getField(parent, key) : undefined), value);
}
