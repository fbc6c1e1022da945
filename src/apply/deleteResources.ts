import type { Cluster } from '../cluster/cluster.js';
import { describeObject, type KubeObject } from '../model/object.js';
import { deleteChildren, type FoundChild } from './children/deleteChildren.js';
import { listChildren } from './children/listChildren.js';
import { referenceOf } from './children/marks.js';
import { hasLostReference, isLeftBehind, isOwnChild } from './children/ownership.js';
import { aResourceSet, childKindsOf } from './defineResources.js';
import { withoutManagedFields } from './objectRequests.js';
import { checkOwner } from './prepare.js';
import type { ResourceSet, Slots } from './resources.js';
import { applierOf, type Applier, type ResourcesOptions } from './applier.js';

/** What {@link deleteResources} left. */
export interface Deletion {
  /** Whether a live read found no child to delete any more. */
  readonly gone: boolean;
  /** The children that still exist, as when a finalizer or a grace period holds them. */
  readonly remaining: readonly KubeObject[];
}

/**
 * Deletes all the children that `owner`, this field manager and this set wrote, in the reverse of the order of writes.
 * It is for a finalizer: no garbage collector removes a child in another namespace or cluster.
 *
 * ```ts
 * const { gone } = await deleteResources(cluster, resources, app, { fieldManager: 'web-app', target });
 * return gone ? undefined : requeueAfter(5_000);
 * ```
 *
 * It does not wait for a child to go, and leaves alone all that pruning does. It reads from the server, never a cache.
 * It deletes nothing, and reports `gone`, when it can tell that the owner is being deleted with `--cascade=orphan`.
 * A child that has lost some of its marks cannot be told from a copy: it stays, and does not count against `gone`.
 * With `dryRun` every child stays, so `remaining` lists those that would be deleted.
 */
export async function deleteResources<O extends KubeObject, S extends Slots>(
  cluster: Cluster,
  resources: ResourceSet<O, S>,
  owner: NoInfer<O>,
  options: ResourcesOptions,
): Promise<Deletion> {
  aResourceSet(resources, 'deleteResources: resources');
  checkOwner('deleteResources', resources.ownerKind, owner);
  const applier = applierOf('deleteResources', cluster, resources, owner, options);

  const own = (found: readonly FoundChild[]) => found.filter(({ object }) => isOwnChild(applier, object));
  const found = await markedChildren(applier, resources);
  if (isOrphaning(applier, found)) return { gone: true, remaining: [] };
  for (const { object } of found) if (isLeftBehind(applier, object)) warnLeftBehind(applier, object);
  const children = own(found);
  await deleteChildren(applier, resources, children);
  // The reply to a delete does not say reliably whether the object is gone.
  const remaining = children.length === 0 || applier.dryRun ? children : own(await markedChildren(applier, resources));
  return { gone: remaining.length === 0, remaining: remaining.map(({ object }) => withoutManagedFields(object)) };
}

// An orphaning delete shows in one of two ways: the owner still has the `orphan` finalizer, or its children have lost
// their owner references.
function isOrphaning(applier: Applier, found: readonly FoundChild[]): boolean {
  const { deletionTimestamp, finalizers } = applier.owner.metadata;
  if (!deletionTimestamp) return false;
  if (finalizers?.includes('orphan')) return true;
  return (
    found.some(({ object }) => hasLostReference(applier, object)) &&
    !found.some(({ object }) => isOwnChild(applier, object) && referenceOf(applier, object))
  );
}

function warnLeftBehind({ cluster, target, owner }: Applier, object: KubeObject): void {
  cluster.logger.warn(
    { cluster: target.name },
    `${describeObject(object)} on cluster "${target.name}" has only some marks of a child of ${describeObject(owner)}, ` +
      'so it is not deleted',
  );
}

async function markedChildren(applier: Applier, set: { readonly slots: Slots }): Promise<FoundChild[]> {
  const lists = childKindsOf(set).map(async (kind) =>
    (await listChildren(applier, kind)).map((object) => ({ kind, object })),
  );
  return (await Promise.all(lists)).flat();
}
