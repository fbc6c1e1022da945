import { isMissingObject } from '../../cluster/client/refusal.js';
import { groupKindOf, type Kind } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { withPrefix, retryWhenStale, writeTo } from '../objectRequests.js';
import type { ResourceSet, Slots } from '../resources.js';
import { childAddress, type Applier } from '../applier.js';
import { isOwnChild } from './ownership.js';
import { inTiers } from './tiers.js';

/** A child that exists. */
export interface FoundChild {
  readonly kind: Kind;
  readonly object: KubeObject;
}

/** Whether this is the applier's own child, and nobody has asked for its deletion yet. */
export function isDeletable(applier: Applier, object: KubeObject): boolean {
  return !object.metadata.deletionTimestamp && isOwnChild(applier, object);
}

/** Deletes those of `children` that are {@link isDeletable}, in the reverse of the order of writes. */
export function deleteChildren<O extends KubeObject, S extends Slots>(
  applier: Applier,
  { slots, tiers }: ResourceSet<O, S>,
  children: readonly FoundChild[],
): Promise<void> {
  // A child's marks do not name its slot, so a kind that is in several slots takes the lowest of their tiers.
  const tierOf = ({ kind }: FoundChild) =>
    Math.min(
      ...Object.keys(slots).flatMap((slot) => (groupKindOf(slots[slot]!) === groupKindOf(kind) ? tiers[slot]! : [])),
    );
  return inTiers(
    children,
    (child) => -tierOf(child),
    (child) => deleteChild(applier, child),
  );
}

async function deleteChild(applier: Applier, { kind, object }: FoundChild): Promise<void> {
  const address = childAddress(applier, kind, object);
  try {
    await retryWhenStale(address, object, async (current) => {
      if (current?.metadata.uid !== object.metadata.uid || !isDeletable(applier, current)) return;
      // The uid protects a later object of this name, and the resource version a child that was just adopted.
      const { uid, resourceVersion } = current.metadata;
      // With the server's default propagation, deleting a Job would orphan its pods.
      const body = { propagationPolicy: 'Background', preconditions: { uid, resourceVersion } };
      await writeTo(address, { verb: 'delete', body });
    });
  } catch (error) {
    if (!isMissingObject(error)) throw withPrefix(error, `Could not delete ${describeObject(object)}`);
  }
}
