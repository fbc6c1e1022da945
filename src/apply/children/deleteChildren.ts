import { isMissingObject } from '../../cluster/client/refusal.js';
import { groupKindOf, type Kind } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { inContext, onFreshVersion, sendTo } from '../objectRequests.js';
import type { ResourceSet, Slots } from '../resources.js';
import { childAddress, type ResourcesCall } from '../resourcesCall.js';
import { isOwnWork } from './marks.js';
import { inTiers } from './tiers.js';

/** A child that exists. */
export interface FoundChild {
  readonly kind: Kind;
  readonly object: KubeObject;
}

/** Whether the call wrote this child, and nobody has asked for its deletion yet. */
export function isDeletable(call: ResourcesCall, object: KubeObject): boolean {
  return !object.metadata.deletionTimestamp && isOwnWork(call, object);
}

/** Deletes those of `children` that are {@link isDeletable}, in the reverse of the order of writes. */
export function deleteChildren<O extends KubeObject, S extends Slots>(
  call: ResourcesCall,
  { slots, tiers }: ResourceSet<O, S>,
  children: readonly FoundChild[],
): Promise<void> {
  // A child does not tell which slot it came from, so a kind that is in several goes with the earliest.
  const tierOf = ({ kind }: FoundChild) =>
    Math.min(
      ...Object.keys(slots).flatMap((slot) => (groupKindOf(slots[slot]!) === groupKindOf(kind) ? tiers[slot]! : [])),
    );
  return inTiers(
    children,
    (child) => -tierOf(child),
    (child) => deleteChild(call, child),
  );
}

async function deleteChild(call: ResourcesCall, { kind, object }: FoundChild): Promise<void> {
  const address = childAddress(call, kind, object);
  try {
    await onFreshVersion(address, object, async (current) => {
      if (current?.metadata.uid !== object.metadata.uid || !isDeletable(call, current)) return;
      // The uid spares a later object of this name. The version spares this one, if another owner has just taken it.
      const { uid, resourceVersion } = current.metadata;
      // Left to its default, a Job would orphan its pods.
      const body = { propagationPolicy: 'Background', preconditions: { uid, resourceVersion } };
      await sendTo(address, { verb: 'delete', body });
    });
  } catch (error) {
    if (!isMissingObject(error)) throw inContext(error, `Could not delete ${describeObject(object)}`);
  }
}
