import { describeObject, type KubeObject } from '../../model/object.js';
import { conflictAt, readLive, type Address } from '../objectRequests.js';
import type { Job } from '../resourcesCall.js';

/** While an owner has one of these, the garbage collector is at work on its children. */
const COLLECTOR_FINALIZERS = ['foregroundDeletion', 'orphan'];

/** Checks of the owner for the writes that a run on a stale owner must not make. They share one read, made on demand. */
export interface OwnerChecks {
  /** Before creating a child that no garbage collector would remove. */
  beforeCreating(): Promise<void>;
  /** Before claiming an object that exists: it may have been orphaned on purpose, or belong to a later owner. */
  beforeAdopting(): Promise<void>;
}

/** The {@link OwnerChecks} of a job. Each rejects with a conflict: a newer state of the owner decides what happens. */
export function ownerChecksOf(job: Job): OwnerChecks {
  let read: Promise<KubeObject | undefined> | undefined;
  const check = async (mayBeDeleting: boolean): Promise<void> => {
    const live = await (read ??= readLive(ownerAddress(job)));
    if (live?.metadata.uid !== job.owner.metadata.uid) throw ownerConflict(job, 'is gone');
    if (live.metadata.deletionTimestamp && !mayBeDeleting) throw ownerConflict(job, 'is being deleted');
  };
  return {
    // A caller that knows of the deletion may need a child to clean up with.
    beforeCreating: () => check(job.owner.metadata.deletionTimestamp !== undefined),
    beforeAdopting: () => check(false),
  };
}

/** Throws a conflict while the garbage collector deletes or orphans the owner's children: writes would undo its work. */
export function checkNotCollected(job: Job): void {
  const { deletionTimestamp, finalizers } = job.owner.metadata;
  if (deletionTimestamp && finalizers?.some((name) => COLLECTOR_FINALIZERS.includes(name))) {
    throw ownerConflict(job, 'is being deleted');
  }
}

/** Whether a live read shows the uid and generation that were prepared. */
export async function isOwnerCurrent(job: Job): Promise<boolean> {
  const { uid, generation } = job.owner.metadata;
  const live = await readLive(ownerAddress(job));
  return live?.metadata.uid === uid && live.metadata.generation === generation;
}

function ownerAddress({ cluster, ownerKind, owner: { metadata }, signal }: Job): Address {
  return { cluster, kind: ownerKind, namespace: metadata.namespace, name: metadata.name, signal };
}

function ownerConflict(job: Job, state: string): Error {
  return conflictAt(ownerAddress(job), `the owner, ${describeObject(job.owner)}, ${state}`);
}
