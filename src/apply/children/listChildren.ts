import { isForbidden, isNotFound } from '../../model/errors/apiError.js';
import type { Kind } from '../../model/kind.js';
import { OWNER_UID_LABEL } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import type { Applier } from '../applier.js';
import { childSelector } from './childCache.js';

/**
 * Lists the objects of `kind` that have the labels of the applier's owner and field manager. `wantedIn` names the
 * namespaces of the children that are wanted now.
 */
export async function listChildren(
  applier: Applier,
  kind: Kind,
  wantedIn: readonly (string | undefined)[] = [],
): Promise<readonly KubeObject[]> {
  if (!kind.namespaced) return listIn(applier, kind);
  const known = [applier.owner.metadata.namespace, ...wantedIn, ...(applier.namespaces ?? [])].flatMap(
    (name) => name ?? [],
  );
  if (applier.namespaces) return listIn(applier, kind, known);
  try {
    return await listIn(applier, kind);
  } catch (error) {
    // An operator that is confined to namespaces may not list across them.
    if (isForbidden(error) && known.length > 0) return listIn(applier, kind, known);
    throw error;
  }
}

async function listIn(applier: Applier, kind: Kind, namespace?: readonly string[]): Promise<readonly KubeObject[]> {
  if (namespace?.length === 0) return [];
  const labelSelector = { ...childSelector(applier.fieldManager), [OWNER_UID_LABEL]: applier.owner.metadata.uid };
  try {
    return await applier.target.list(kind, {
      namespace,
      labelSelector,
      keepManagedFields: true,
      signal: applier.signal,
    });
  } catch (error) {
    // A kind whose CRD is not installed has no objects. Its slot may be for an optional feature.
    if (isNotFound(error)) return [];
    throw error;
  }
}
