import { isMissingObject } from '../../cluster/client/refusal.js';
import { isConflict } from '../../model/errors/apiError.js';
import { deepEqual } from '../../model/json.js';
import type { KubeObject, OwnerReference } from '../../model/object.js';
import { childAddress, type Applier } from '../applier.js';
import { identityOf } from '../declare/prepare.js';
import { isRetainedKind, type AnySet } from '../declare/slotPolicy.js';
import { retryWhenStale, writeChildTo, type ObjectAddress } from '../objectRequests.js';
import type { FoundChild } from './deleteChildren.js';
import { isRetained, marked, marksOf, referenceOf, withRetention } from './marks.js';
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

/**
 * Whether the child's mark of retention and its owner reference are as `retained` requires. The reference must name the
 * owner's present version: by one that is no longer served, the garbage collector cannot find the owner.
 */
export function hasFittingReference(applier: Applier, object: KubeObject, retained: boolean): boolean {
  const wanted = referenceOf(applier, withRetention(object, retained));
  const found = ownReferenceIn(applier, object);
  if (isRetained(object) !== retained) return false;
  return retained ? !found : !wanted || wanted.apiVersion === found?.apiVersion;
}

/** Gives `object` all its marks and its owner reference, and touches nothing else. It conflicts if that has changed. */
export function writeMarks(
  applier: Applier,
  address: ObjectAddress,
  object: KubeObject,
  retained: boolean,
): Promise<KubeObject> {
  const wanted = withRetention(object, retained);
  const { labels, annotations } = marksOf(applier, wanted);
  const { resourceVersion, ownerReferences } = marked(applier, wanted).metadata;
  const metadata = {
    resourceVersion,
    labels,
    annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, value ?? null])),
    ...(!deepEqual(ownerReferences, object.metadata.ownerReferences) && { ownerReferences: ownerReferences ?? null }),
  };
  const query = { fieldManager: applier.fieldManager };
  return writeChildTo(address, { verb: 'patch', patchType: 'merge', query, body: { metadata } });
}

/** Whether a write failed because the object has changed or gone since it was read. */
export function isStaleOrGone(error: unknown): boolean {
  return isConflict(error) || isMissingObject(error);
}

function ownReferenceIn({ owner }: Applier, { metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ uid }) => uid === owner.metadata.uid);
}
