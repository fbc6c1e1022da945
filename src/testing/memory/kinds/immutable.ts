import { getField, isRecord } from '../../../model/json.js';
import { parseQuantity } from '../../../model/quantity.js';
import { valueAtPath, type ServerObject } from '../document.js';
import { invalidValue, type Cause } from '../refusal.js';

/** Where pods and claims have quantities. */
const QUANTITY_PATH =
  /\.(resources\.(requests|limits)\..+|overhead\..+|emptyDir\.sizeLimit|resourceFieldRef\.divisor)$/;

/** Equality as the server's validation has it: two spellings of a quantity, such as `1Gi` and `1073741824`, are equal. */
export function meansTheSame(a: unknown, b: unknown, path = ''): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => meansTheSame(item, b[index], path));
  if (isRecord(a) && isRecord(b))
    return Object.keys({ ...a, ...b }).every((key) =>
      meansTheSame(getField(a, key), getField(b, key), `${path}.${key}`),
    );
  if (typeof a !== 'string' || typeof b !== 'string' || !QUANTITY_PATH.test(path)) return false;
  const amount = parseQuantity(a)?.nanos;
  return amount !== undefined && amount === parseQuantity(b)?.nanos;
}

/** Those of `paths` at which an update changes an object. */
export function changedPaths(object: ServerObject, old: ServerObject | undefined, paths: readonly string[]): string[] {
  return old ? paths.filter((path) => !meansTheSame(valueAtPath(object, path), valueAtPath(old, path))) : [];
}

/** A cause for each of `paths` that an update changes. */
export function immutableFaults(object: ServerObject, old: ServerObject | undefined, ...paths: string[]): Cause[] {
  return changedPaths(object, old, paths).map((path) =>
    invalidValue(path, valueAtPath(object, path) ?? null, 'field is immutable'),
  );
}
