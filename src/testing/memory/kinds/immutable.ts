import { deepEqual } from '../../../model/json.js';
import { valueAtPath, type ServerObject } from '../document.js';
import { invalidValue, type Cause } from '../refusal.js';

/** Those of `paths` at which an update changes an object. */
export function changedPaths(object: ServerObject, old: ServerObject | undefined, paths: readonly string[]): string[] {
  return old ? paths.filter((path) => !deepEqual(valueAtPath(object, path), valueAtPath(old, path))) : [];
}

/** A cause for each of `paths` that an update changes. */
export function immutableFaults(object: ServerObject, old: ServerObject | undefined, ...paths: string[]): Cause[] {
  return changedPaths(object, old, paths).map((path) =>
    invalidValue(path, valueAtPath(object, path) ?? null, 'field is immutable'),
  );
}
