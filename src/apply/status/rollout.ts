import type { DaemonSet, Deployment, ReplicaSet, ReplicationController, StatefulSet } from '../../kinds/index.js';

/** An object whose controller keeps a number of pods running. */
export type PodKeeper = Deployment | StatefulSet | DaemonSet | ReplicaSet | ReplicationController;

/** Pod counts, under one set of names for all these kinds. */
interface Rollout {
  readonly desired: number;
  /** How many pods the workload's controller will bring to the new template by itself. */
  readonly toUpdate: number;
  readonly updated: number;
  readonly existing: number;
  readonly available: number;
}

/** What keeps `workload` from having finished its rollout with all pods available, if anything does. */
export function rolloutProblemOf(workload: PodKeeper): string | undefined {
  const { desired, toUpdate, updated, existing, available } = rolloutOf(workload);
  if (workload.metadata.deletionTimestamp) return 'being deleted';
  if (!isObserved(workload)) return 'its controller has not seen the latest spec';
  if (isStuck(workload)) return 'the rollout has passed its deadline';
  if (updated < toUpdate) return `${updated} of ${toUpdate} pods are updated`;
  if (existing > desired) return `${existing} pods exist, of ${desired} wanted`;
  if (available < desired) return `${available} of ${desired} pods are available`;
  return undefined;
}

function isObserved({ metadata, status }: PodKeeper): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 1);
}

/** Whether the rollout of a Deployment's latest spec has passed its deadline. */
export function isStuck(workload: PodKeeper): boolean {
  if (workload.kind !== 'Deployment' || !isObserved(workload)) return false;
  const progressing = workload.status?.conditions?.find(({ type }) => type === 'Progressing');
  return progressing?.reason === 'ProgressDeadlineExceeded';
}

function rolloutOf(workload: PodKeeper): Rollout {
  switch (workload.kind) {
    case 'Deployment':
      return replicasOf(workload, 0);
    case 'ReplicaSet':
    case 'ReplicationController':
      return replicasOf(workload, Infinity);
    case 'StatefulSet': {
      const strategy = workload.spec?.updateStrategy;
      return replicasOf(workload, strategy?.type === 'OnDelete' ? Infinity : (strategy?.rollingUpdate?.partition ?? 0));
    }
    case 'DaemonSet': {
      const { spec, status } = workload;
      const desired = status?.desiredNumberScheduled ?? 0;
      return {
        desired,
        toUpdate: spec?.updateStrategy?.type === 'OnDelete' ? 0 : desired,
        updated: status?.updatedNumberScheduled ?? 0,
        existing: status?.currentNumberScheduled ?? 0,
        available: status?.numberAvailable ?? 0,
      };
    }
  }
}

function replicasOf({ spec, status }: Exclude<PodKeeper, DaemonSet>, heldBack: number): Rollout {
  const desired = spec?.replicas ?? 1;
  return {
    desired,
    toUpdate: Math.max(0, desired - heldBack),
    updated: (status && 'updatedReplicas' in status ? status.updatedReplicas : 0) ?? 0,
    existing: status?.replicas ?? 0,
    available: status?.availableReplicas ?? 0,
  };
}
