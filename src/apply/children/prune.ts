import { withScope } from '../../cluster/writeScope.js';
import type { Applier } from '../applier.js';
import type { AnySet } from '../declare/slotPolicy.js';
import { deleteChildren, isDeletable, type FoundChild } from './deleteChildren.js';
import { leftBehindWarnings, warnOnce } from './leftovers.js';
import { checkOwnerCurrent, isOwnerCurrent } from './liveOwner.js';
import { outlivesOwner } from './retention.js';

/** Deletes the applier's own children among `unwanted`, but for retained ones, and warns of those that it is unsure of. */
export async function prune(applier: Applier, set: AnySet, unwanted: readonly FoundChild[]): Promise<void> {
  if (unwanted.length === 0) return;
  const doomed = unwanted.filter((child) => !outlivesOwner(set, child));
  for (const warning of leftBehindWarnings(applier, doomed)) warnOnce(applier, warning);
  const deletable = doomed.filter(({ object }) => isDeletable(applier, object));
  // If the owner has changed since it was prepared, another replica may have written these children for the new spec.
  if (deletable.length === 0 || !(await isOwnerCurrent(applier))) return;
  await withScope({ recheck: () => checkOwnerCurrent(applier) }, () => deleteChildren(applier, set, deletable));
}
