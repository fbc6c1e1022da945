import { isForbidden, isNotFound } from '../../model/errors/apiError.js';
import type { Kind } from '../../model/kind.js';
import { OWNER_UID_LABEL } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import type { ResourcesCall } from '../resourcesCall.js';
import { childSelector } from './childCache.js';

/**
 * Lists the objects of `kind` that have the labels of the call's owner and field manager. `wantedIn` names the
 * namespaces of the children that are wanted now.
 */
export async function listChildren(
  call: ResourcesCall,
  kind: Kind,
  wantedIn: readonly (string | undefined)[] = [],
): Promise<readonly KubeObject[]> {
  if (!kind.namespaced) return listIn(call, kind);
  const known = [call.owner.metadata.namespace, ...wantedIn, ...(call.namespaces ?? [])].flatMap((name) => name ?? []);
  if (call.namespaces) return listIn(call, kind, known);
  try {
    return await listIn(call, kind);
  } catch (error) {
    // An operator that is confined to namespaces may not list across them.
    if (isForbidden(error) && known.length > 0) return listIn(call, kind, known);
    throw error;
  }
}

async function listIn(call: ResourcesCall, kind: Kind, namespace?: readonly string[]): Promise<readonly KubeObject[]> {
  if (namespace?.length === 0) return [];
  const labelSelector = { ...childSelector(call.fieldManager), [OWNER_UID_LABEL]: call.owner.metadata.uid };
  try {
    return await call.target.list(kind, { namespace, labelSelector, keepManagedFields: true, signal: call.signal });
  } catch (error) {
    // A kind whose CRD is not installed has no objects. Its slot may be for an optional feature.
    if (isNotFound(error)) return [];
    throw error;
  }
}
