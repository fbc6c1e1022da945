import { describeObject, type KubeObject } from '../../model/object.js';
import { conflictAt, readLive, type ObjectAddress } from '../objectRequests.js';
import type { Applier } from '../applier.js';

/** While an owner has one of these, the garbage collector is at work on its children. */
const COLLECTOR_FINALIZERS = ['foregroundDeletion', 'orphan'];

/** Checks that the owner still exists, for writes that would otherwise do harm. They share one lazy `get`. */
export interface OwnerChecks {
  /** Before creating a child that no garbage collector would remove. */
  beforeCreating(): Promise<void>;
  /** Before adopting an object that exists: it may have been orphaned on purpose, or belong to a later owner. */
  beforeAdopting(): Promise<void>;
}

/** The {@link OwnerChecks} of one apply. Each rejects with a conflict, so the run is retried on the newer owner. */
export function ownerChecksOf(applier: Applier): OwnerChecks {
  let read: Promise<KubeObject | undefined> | undefined;
  const check = async (mayBeDeleting: boolean): Promise<void> => {
    const live = await (read ??= readLive(ownerAddress(applier)));
    if (live?.metadata.uid !== applier.owner.metadata.uid) throw ownerConflict(applier, 'is gone');
    if (live.metadata.deletionTimestamp && !mayBeDeleting) throw ownerConflict(applier, 'is being deleted');
  };
  return {
    // An owner that was prepared while being deleted may still create children, such as a Job that cleans up.
    beforeCreating: () => check(applier.owner.metadata.deletionTimestamp !== undefined),
    beforeAdopting: () => check(false),
  };
}

/** Throws a conflict while the garbage collector deletes or orphans the owner's children: writes would undo its work. */
export function checkNotCollected(applier: Applier): void {
  const { deletionTimestamp, finalizers } = applier.owner.metadata;
  if (deletionTimestamp && finalizers?.some((name) => COLLECTOR_FINALIZERS.includes(name))) {
    throw ownerConflict(applier, 'is being deleted');
  }
}

/** Whether a live read shows the uid and generation that were prepared. */
export async function isOwnerCurrent(applier: Applier): Promise<boolean> {
  const { uid, generation } = applier.owner.metadata;
  const live = await readLive(ownerAddress(applier));
  return live?.metadata.uid === uid && live.metadata.generation === generation;
}

function ownerAddress({ cluster, ownerKind, owner: { metadata }, signal }: Applier): ObjectAddress {
  return { cluster, kind: ownerKind, namespace: metadata.namespace, name: metadata.name, signal };
}

function ownerConflict(applier: Applier, state: string): Error {
  return conflictAt(ownerAddress(applier), `the owner, ${describeObject(applier.owner)}, ${state}`);
}
