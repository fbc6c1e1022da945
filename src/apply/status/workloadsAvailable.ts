import type { DaemonSet, Deployment, StatefulSet } from '../../kinds/index.js';
import { describeObject } from '../../model/object.js';
import { aName, anObject, checkOptions, listOf } from '../../model/options.js';
import { messageListing } from './conditions.js';
import { isStuck, rolloutProblemOf } from './rollout.js';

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
    if (!['Deployment', 'StatefulSet', 'DaemonSet'].includes(workload.kind)) {
      throw new TypeError(`workloadsAvailable: ${describeObject(workload)} is no Deployment, StatefulSet or DaemonSet`);
    }
    const problem = rolloutProblemOf(workload);
    return problem ? [`${describeObject(workload)}: ${problem}`] : [];
  });
  if (problems.length === 0) {
    return { type, status: 'True', reason: 'WorkloadsAvailable', message: 'All workloads are available' };
  }
  const reason = workloads.some(isStuck) ? 'ProgressDeadlineExceeded' : 'WorkloadsUnavailable';
  return { type, status: 'False', reason, message: messageListing(problems) };
}
