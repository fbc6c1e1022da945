import { describeObject, type KubeObject } from '../../model/object.js';
import { conflictAt, readLive, type ObjectAddress } from '../objectRequests.js';
import type { ResourcesCall } from '../resourcesCall.js';

/** While an owner has one of these, the garbage collector is at work on its children. */
const COLLECTOR_FINALIZERS = ['foregroundDeletion', 'orphan'];

/** Checks of the owner for the writes that a run on a stale owner must not make. They share one read, made on demand. */
export interface OwnerChecks {
  /** Before creating a child that no garbage collector would remove. */
  beforeCreating(): Promise<void>;
  /** Before claiming an object that exists: it may have been orphaned on purpose, or belong to a later owner. */
  beforeAdopting(): Promise<void>;
}

/** The {@link OwnerChecks} of a call. Each rejects with a conflict: a newer state of the owner decides what happens. */
export function ownerChecksOf(call: ResourcesCall): OwnerChecks {
  let read: Promise<KubeObject | undefined> | undefined;
  const check = async (mayBeDeleting: boolean): Promise<void> => {
    const live = await (read ??= readLive(ownerAddress(call)));
    if (live?.metadata.uid !== call.owner.metadata.uid) throw ownerConflict(call, 'is gone');
    if (live.metadata.deletionTimestamp && !mayBeDeleting) throw ownerConflict(call, 'is being deleted');
  };
  return {
    // A caller that knows of the deletion may need a child to clean up with.
    beforeCreating: () => check(call.owner.metadata.deletionTimestamp !== undefined),
    beforeAdopting: () => check(false),
  };
}

/** Throws a conflict while the garbage collector deletes or orphans the owner's children: writes would undo its work. */
export function checkNotCollected(call: ResourcesCall): void {
  const { deletionTimestamp, finalizers } = call.owner.metadata;
  if (deletionTimestamp && finalizers?.some((name) => COLLECTOR_FINALIZERS.includes(name))) {
    throw ownerConflict(call, 'is being deleted');
  }
}

/** Whether a live read shows the uid and generation that were prepared. */
export async function isOwnerCurrent(call: ResourcesCall): Promise<boolean> {
  const { uid, generation } = call.owner.metadata;
  const live = await readLive(ownerAddress(call));
  return live?.metadata.uid === uid && live.metadata.generation === generation;
}

function ownerAddress({ cluster, ownerKind, owner: { metadata }, signal }: ResourcesCall): ObjectAddress {
  return { cluster, kind: ownerKind, namespace: metadata.namespace, name: metadata.name, signal };
}

function ownerConflict(call: ResourcesCall, state: string): Error {
  return conflictAt(ownerAddress(call), `the owner, ${describeObject(call.owner)}, ${state}`);
}
