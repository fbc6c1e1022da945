import { writeLogOf } from '../../cluster/writeLog.js';
import { getField } from '../../model/json.js';
import { MANAGER_LABEL, RESOURCE_SET_ANNOTATION } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import type { Applier } from '../applier.js';
import { managerLabelOf, placementOf } from './marks.js';
import { markedPlacementOf } from './ownership.js';

// An owner may have children of several sets and field managers. On the server, those that another call is about to
// delete look the same as those that a renaming has left to nobody.

/** Remembers that the applier's field manager, set and placement are in use. */
export function noteClaimant(applier: Applier): void {
  writeLogOf(applier.cluster).claimants.set([managerOf(applier), applier.setName, placementOf(applier)].join(), true);
}

/**
 * Whether there is a sign of another call that may delete `child`: its field manager, set and placement are in use, or
 * it is another field manager's and the owner has a second finalizer, which may be that manager's.
 */
export function mayHaveClaimant(applier: Applier, child: KubeObject): boolean {
  const manager = getField(child.metadata.labels, MANAGER_LABEL);
  if (manager !== managerOf(applier) && (applier.owner.metadata.finalizers?.length ?? 0) > 1) return true;
  const claim = [manager, getField(child.metadata.annotations, RESOURCE_SET_ANNOTATION), markedPlacementOf(child)];
  return writeLogOf(applier.cluster).claimants.get(claim.join()) ?? false;
}

function managerOf({ fieldManager }: Applier): string | undefined {
  return managerLabelOf(fieldManager)[MANAGER_LABEL];
}
