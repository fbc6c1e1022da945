import { getField, isRecord } from '../../model/json.js';
import { DEEPEST_DIFFERENCE } from '../../model/patches.js';
import type { KubeObject } from '../../model/object.js';
import type { ChildBody } from '../resources.js';
import { fieldSetOf, type FieldSet } from './fieldOwnership.js';

// An object that was read and put back into its slot has a status. In the hash, that makes a loop: a new hash raises a
// Deployment's generation, which changes `status.observedGeneration`, which changes the hash.

/** Whether the server ignores the status of `manifest`, as `object` shows by a write to its status subresource. */
export function hasIgnoredStatus(manifest: ChildBody, object: KubeObject): boolean {
  return manifest.status !== undefined && reportedFieldsOf(object).length > 0;
}

/**
 * Whether the status of `manifest` was read from a server: it has a value in a field that the object's controller reports.
 * The values need not be equal, since the copy may be stale. A generated `status: { replicas: 0 }` is no copy.
 */
export function hasCopiedStatus({ status }: ChildBody, object: KubeObject): boolean {
  const isReported = (field: string) => reportedFieldsOf(object).some((set) => Object.hasOwn(set, `f:${field}`));
  return isRecord(status) && Object.entries(status).some(([field, value]) => isReported(field) && !isBlank(value));
}

export function withoutStatus({ status, ...rest }: ChildBody): ChildBody {
  return rest;
}

/** What each writer of the status subresource owns in the status. */
function reportedFieldsOf({ metadata: { managedFields = [] } }: KubeObject): FieldSet[] {
  const entries = managedFields.filter(({ subresource }) => subresource === 'status');
  return entries.flatMap((entry) => getField(fieldSetOf(entry), 'f:status') ?? []);
}

/** Whether `value` holds nothing but Go's zero values. */
function isBlank(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return !value;
  return depth < DEEPEST_DIFFERENCE && Object.values(value).every((inner) => isBlank(inner, depth + 1));
}
