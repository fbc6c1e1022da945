import { valueAt as valueAtKeys, withoutUndefined } from '../../model/json.js';
import type { ObjectMeta } from '../../model/object.js';

/** A JSON object whose shape a schema has checked at run time, where the compiler cannot follow. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Document = Record<string, any>;

/** A whole object as the server handles it. It may be changed until it is stored, which freezes it. */
export interface ServerObject extends Document {
  apiVersion: string;
  kind: string;
  metadata: { -readonly [K in keyof ObjectMeta]: ObjectMeta[K] };
}

/** The value at a path such as `spec.nodeName`. */
export function valueAtPath(object: unknown, path: string): unknown {
  return valueAtKeys(object, path.split('.'));
}

/** Sets a field, or deletes it for `undefined`. */
export function assign(object: Document, key: string, value: unknown): void {
  if (value === undefined) delete object[key];
  else object[key] = value;
}

/** A copy of `object` with some of its metadata set, or deleted for `undefined`. */
export function withMetadata(object: ServerObject, changes: Partial<ObjectMeta>): ServerObject {
  // `delete` would turn the metadata into a dictionary, which is slow to read and to copy.
  const metadata = withoutUndefined(Object.assign({}, object.metadata, changes));
  return { ...object, metadata };
}
