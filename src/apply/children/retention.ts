import type { KubeObject } from '../../model/object.js';
import { childAddress, type Applier } from '../applier.js';
import { identityOf } from '../declare/prepare.js';
import { isRetainedKind, policyOf, type AnySet } from '../declare/slotPolicy.js';
import { isStaleOrGone, retryWhenStale } from '../objectRequests.js';
import type { FoundChild } from './deleteChildren.js';
import { isRetained } from './marks.js';
import { hasFittingReference, ownReferenceIn, writeMarks } from './mendMarks.js';
import { isOwnChild, isPresentChild } from './ownership.js';
import { inTiers } from './tiers.js';
import type { WantedChild } from './wantedChild.js';

/** Whether a child that is not wanted stays: it has the mark, or its kind is in no slot but retained ones. */
export function outlivesOwner(set: AnySet, { kind, object }: FoundChild): boolean {
  return isRetained(object) || isRetainedKind(set, kind);
}

/**
 * Marks those of `found` that the set retains, and removes their owner references. It comes before all other writes, so
 * that neither a gate nor another child's failure leaves them to the garbage collector. It gives `found` as it is then.
 */
export async function retainPresent(
  applier: Applier,
  set: AnySet,
  found: readonly FoundChild[],
  wanted: readonly WantedChild[] = [],
): Promise<readonly FoundChild[]> {
  if (!Object.keys(set.slots).some((slot) => policyOf(set, slot).retain)) return found;
  const retained = new Set(wanted.flatMap(({ policy, body }) => (policy.retain ? identityOf(body) : [])));
  const isExposed = ({ kind }: FoundChild, object: KubeObject) =>
    (retained.has(identityOf(object)) || isRetainedKind(set, kind)) &&
    !hasFittingReference(applier, object, true) &&
    // A child that has lost marks is certainly ours only if it still has the reference.
    (ownReferenceIn(applier, object) ? isPresentChild(applier, object) : isOwnChild(applier, object));

  const changed = new Map<FoundChild, KubeObject | undefined>();
  const retain = async (child: FoundChild): Promise<void> => {
    const address = childAddress(applier, child.kind, child.object);
    const mark = async (current: KubeObject | undefined) =>
      current && isExposed(child, current) ? writeMarks(applier, address, current, true) : current;
    changed.set(child, await retryWhenStale(address, child.object, mark, isStaleOrGone));
  };
  const exposed = found.filter((child) => isExposed(child, child.object));
  await inTiers(exposed, () => 0, retain);
  return found.flatMap((child) => {
    const object = changed.has(child) ? changed.get(child) : child.object;
    return object ? { kind: child.kind, object } : [];
  });
}
