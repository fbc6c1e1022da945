import { isMissingObject } from '../cluster/client/refusal.js';
import type { Cluster } from '../cluster/cluster.js';
import { requesterOf } from '../cluster/requests/requester.js';
import { isConflict } from '../model/errors/apiError.js';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import type { JsonSchema } from './jsonSchema.js';
import { movedOwnership } from './movedOwnership.js';

/** The storage version of a kind. */
export interface Storage {
  readonly kind: Kind;
  readonly schema: JsonSchema;
}

const MOST_ATTEMPTS = 10;

/** Whether the `managedFields` of `object` name another version than that of `kind`. */
export function hasOldEntries({ metadata }: KubeObject, kind: Kind): boolean {
  return metadata.managedFields?.some(({ apiVersion }) => apiVersion !== kind.apiVersion) ?? false;
}

/**
 * Has the server store one object in the storage version, with `managedFields` that name no other. It is true when that
 * gave the object a new resource version, and false when there was nothing to change or the object is gone.
 *
 * The patch holds nothing but `managedFields`, so it cannot undo a write of someone else's, or round an integer.
 */
export async function rewriteObject(
  cluster: Cluster,
  { kind, schema }: Storage,
  listed: KubeObject,
  options: { readonly dryRun?: boolean; readonly signal?: AbortSignal },
): Promise<boolean> {
  const { name, namespace } = listed.metadata;
  const target = { kind, namespace, name, metadataOnly: true };
  const sending = { ...options, keepManagedFields: true };
  const send = requesterOf(cluster);
  let object: KubeObject | undefined = listed;
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    try {
      object ??= await send<KubeObject>({ ...target, verb: 'get' }, sending);
      const { resourceVersion, managedFields = [] } = object.metadata;
      // The resource version keeps us from overwriting an entry that is newer than our read. An empty patch needs none.
      const body: object = hasOldEntries(object, kind)
        ? { metadata: { resourceVersion, managedFields: movedOwnership(managedFields, kind.apiVersion, schema) } }
        : {};
      object = await send<KubeObject>({ ...target, verb: 'patch', body }, sending);
      if (options.dryRun) return false;
      if (!hasOldEntries(object, kind)) return object.metadata.resourceVersion !== resourceVersion;
    } catch (error) {
      if (isMissingObject(error)) return false;
      if (!isConflict(error)) throw error;
      object = undefined;
    }
  }
  throw new ContendedError(`it was changed during each of ${MOST_ATTEMPTS} attempts`);
}

/** An object is written too often, or always in another version. */
export class ContendedError extends Error {}
