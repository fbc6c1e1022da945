import { isMissingObject } from '../../cluster/client/refusal.js';
import type { Kind } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { withPrefix, retryWhenStale, writeTo, type ObjectAddress } from '../objectRequests.js';
import { childAddress, type Applier } from '../applier.js';
import { slotsOfKind, type AnySet } from '../declare/slotPolicy.js';
import { writeOrderOf } from '../declare/writeOrder.js';
import { isRetained } from './marks.js';
import { isOwnChild } from './ownership.js';
import { inTiers } from './tiers.js';

/** A child that exists. */
export interface FoundChild {
  readonly kind: Kind;
  readonly object: KubeObject;
}

/** Whether this is the applier's own child, is not retained, and nobody has asked for its deletion yet. */
export function isDeletable(applier: Applier, object: KubeObject): boolean {
  return !object.metadata.deletionTimestamp && !isRetained(object) && isOwnChild(applier, object);
}

/** Deletes those of `children` that are {@link isDeletable}, in the reverse of the order of writes. */
export function deleteChildren(applier: Applier, set: AnySet, children: readonly FoundChild[]): Promise<void> {
  const order = writeOrderOf(set);
  const tierOf = ({ kind }: FoundChild) => Math.min(...slotsOfKind(set, kind).map((slot) => order.get(slot)!));
  return inTiers(
    children,
    (child) => -tierOf(child),
    (child) => deleteChild(applier, child),
  );
}

async function deleteChild(applier: Applier, { kind, object }: FoundChild): Promise<void> {
  const address = childAddress(applier, kind, object);
  await retryWhenStale(address, object, async (current) => {
    if (current?.metadata.uid !== object.metadata.uid || !isDeletable(applier, current)) return;
    // With the server's default propagation, deleting a Job would orphan its pods.
    await deleteVersion(address, current, 'Background');
  });
}

/** Deletes this very version of a child, and rejects with a conflict if it has changed. It may be gone already. */
export async function deleteVersion(
  address: ObjectAddress,
  object: KubeObject,
  propagationPolicy: string,
): Promise<void> {
  // The uid protects a later object of this name, and the resource version a child that was just adopted or retained.
  const { uid, resourceVersion } = object.metadata;
  try {
    await writeTo(address, { verb: 'delete', body: { propagationPolicy, preconditions: { uid, resourceVersion } } });
  } catch (error) {
    if (!isMissingObject(error)) throw withPrefix(error, `Could not delete ${describeObject(object)}`);
  }
}
