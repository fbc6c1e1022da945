import type { DaemonSet, Deployment, StatefulSet } from '../../kinds/index.js';
import { describeObject } from '../../model/object.js';
import { aName, anObject, checkOptions, listOf } from '../../model/options.js';

/** What {@link workloadsAvailable} can judge. */
export type Workload = Deployment | StatefulSet | DaemonSet;

/** Options of {@link workloadsAvailable}. */
export interface WorkloadsAvailableOptions<Type extends string = string> {
  /** The type of the condition. Default: `Available`. */
  readonly type?: Type;
}

/** The condition that {@link workloadsAvailable} gives. */
export interface WorkloadsCondition<Type extends string = 'Available'> {
  readonly type: Type;
  readonly status: 'True' | 'False';
  readonly reason: 'WorkloadsAvailable' | 'WorkloadsUnavailable' | 'ProgressDeadlineExceeded';
  readonly message: string;
}

/** Pod counts, under one set of names for the three kinds. */
interface Rollout {
  readonly desired: number;
  /** How many pods the workload's controller will bring to the new template by itself. */
  readonly toUpdate: number;
  readonly updated: number;
  readonly existing: number;
  readonly available: number;
}

/** Keeps the message readable, and far below the size that a schema allows. */
const MOST_NAMED = 5;

/**
 * A condition that is `True` when every workload has finished its rollout and has all its pods available, and so also
 * for no workloads. Otherwise its message names what is missing.
 *
 * ```ts
 * updateStatus(cluster, applied, ({ deployments, statefulSets }) => ({
 *   conditions: [workloadsAvailable([...deployments, ...statefulSets])],
 * }));
 * ```
 *
 * A workload is not available while its controller has not seen its latest spec, or while it is being deleted. Pods
 * that a `partition` or the `OnDelete` strategy holds back need not be updated.
 */
export function workloadsAvailable<Type extends string = 'Available'>(
  workloads: readonly Workload[],
  options?: WorkloadsAvailableOptions<Type>,
): WorkloadsCondition<NoInfer<Type>> {
  listOf(anObject)(workloads, 'workloadsAvailable: workloads');
  checkOptions('workloadsAvailable', options, { type: aName });
  const type = options?.type ?? ('Available' as Type);
  const problems = workloads.flatMap((workload) => {
    const problem = problemOf(workload);
    return problem ? [`${describeObject(workload)}: ${problem}`] : [];
  });
  if (problems.length === 0) {
    return { type, status: 'True', reason: 'WorkloadsAvailable', message: 'All workloads are available' };
  }
  const more = problems.length > MOST_NAMED ? [`and ${problems.length - MOST_NAMED} more`] : [];
  const reason = workloads.some(isStuck) ? 'ProgressDeadlineExceeded' : 'WorkloadsUnavailable';
  return { type, status: 'False', reason, message: [...problems.slice(0, MOST_NAMED), ...more].join('; ') };
}

function problemOf(workload: Workload): string | undefined {
  const { desired, toUpdate, updated, existing, available } = rolloutOf(workload);
  if (workload.metadata.deletionTimestamp) return 'being deleted';
  if (!isObserved(workload)) return 'its controller has not seen the latest spec';
  if (isStuck(workload)) return 'the rollout has passed its deadline';
  if (updated < toUpdate) return `${updated} of ${toUpdate} pods are updated`;
  if (existing > desired) return `${existing} pods exist, of ${desired} wanted`;
  if (available < desired) return `${available} of ${desired} pods are available`;
  return undefined;
}

function isObserved({ metadata, status }: Workload): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 1);
}

function isStuck(workload: Workload): boolean {
  if (workload.kind !== 'Deployment' || !isObserved(workload)) return false;
  const progressing = workload.status?.conditions?.find(({ type }) => type === 'Progressing');
  return progressing?.reason === 'ProgressDeadlineExceeded';
}

function rolloutOf(workload: Workload): Rollout {
  switch (workload.kind) {
    case 'Deployment':
      return replicasOf(workload, 0);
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
    default:
      throw new TypeError(`workloadsAvailable: ${describeObject(workload)} is no Deployment, StatefulSet or DaemonSet`);
  }
}

function replicasOf({ spec, status }: Deployment | StatefulSet, heldBack: number): Rollout {
  const desired = spec?.replicas ?? 1;
  return {
    desired,
    toUpdate: Math.max(0, desired - heldBack),
    updated: status?.updatedReplicas ?? 0,
    existing: status?.replicas ?? 0,
    available: status?.availableReplicas ?? 0,
  };
}
