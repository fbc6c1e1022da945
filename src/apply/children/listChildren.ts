import { isForbidden, isNotFound } from '../../model/errors/apiError.js';
import type { Kind } from '../../model/kind.js';
import { OWNER_UID_LABEL } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import type { Job } from '../resourcesCall.js';
import { childSelector } from './childCache.js';

/**
 * Lists the objects of `kind` that have the labels of the job's owner and field manager. `wantedIn` names the
 * namespaces of the children that are wanted now.
 */
export async function listChildren(
  job: Job,
  kind: Kind,
  wantedIn: readonly (string | undefined)[] = [],
): Promise<readonly KubeObject[]> {
  if (!kind.namespaced) return listIn(job, kind);
  const known = [job.owner.metadata.namespace, ...wantedIn, ...(job.namespaces ?? [])].flatMap((name) => name ?? []);
  if (job.namespaces) return listIn(job, kind, known);
  try {
    return await listIn(job, kind);
  } catch (error) {
    // An operator that is confined to namespaces may not list across them.
    if (isForbidden(error) && known.length > 0) return listIn(job, kind, known);
    throw error;
  }
}

async function listIn(job: Job, kind: Kind, namespace?: readonly string[]): Promise<readonly KubeObject[]> {
  if (namespace?.length === 0) return [];
  const labelSelector = { ...childSelector(job.fieldManager), [OWNER_UID_LABEL]: job.owner.metadata.uid };
  try {
    return await job.target.list(kind, { namespace, labelSelector, keepManagedFields: true, signal: job.signal });
  } catch (error) {
    // A kind whose CRD is not installed has no objects. Its slot may be for an optional feature.
    if (isNotFound(error)) return [];
    throw error;
  }
}
