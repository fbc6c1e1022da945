import type { Cluster } from '../../cluster/cluster.js';
import { aCluster } from '../../cluster/parts.js';
import type { KubeObject } from '../../model/object.js';
import { aFunction, aSignal, checkOptions } from '../../model/options.js';
import {
  checkStage,
  type Applied,
  type AppliedChildren,
  type OnlyFieldsOf,
  type Resources,
  type Slots,
} from '../resources.js';
import { aFieldManager } from '../applier.js';
import type { StatusUpdate } from './nextStatus.js';
import { writeStatus } from './writeStatus.js';

/** Options of {@link updateStatus}. */
export interface UpdateStatusOptions {
  /** The name under which the status is written. Default: the server derives one from the user agent. */
  readonly fieldManager?: string;
  readonly signal?: AbortSignal;
}

// Against the owner that was prepared, a second call that returns to the first status would seem to change nothing.
const latestOwners = new WeakMap<object, KubeObject>();

/**
 * Writes the owner's status, computed from its children as the server has them.
 *
 * ```ts
 * await updateStatus(cluster, applied, ({ deployments }) => ({ conditions: [workloadsAvailable(deployments)] }));
 * ```
 *
 * What `compute` returns is the whole status: other fields are removed, and `observedGeneration` is the generation that
 * was prepared. Only conditions merge, by type. Those not mentioned stay, `{ type, remove: true }` removes one, and
 * `lastTransitionTime` moves when the condition's status does. Nothing is sent when nothing changes.
 *
 * An owner that was changed meanwhile is read again, so another writer's conditions are kept. A status that describes a
 * later generation is not overwritten. It resolves to the owner, or to `undefined` when that is gone or was replaced.
 */
export async function updateStatus<O extends KubeObject, S extends Slots, const U extends StatusUpdate<O>>(
  cluster: Cluster,
  applied: Resources<O, S, Applied>,
  compute: (children: AppliedChildren<S>) => OnlyFieldsOf<StatusUpdate<O>, U>,
  options?: UpdateStatusOptions,
): Promise<O | undefined> {
  aCluster(cluster, 'updateStatus: cluster');
  checkStage('updateStatus', applied, 'applied');
  aFunction(compute, 'updateStatus: compute');
  checkOptions('updateStatus', options, { fieldManager: aFieldManager, signal: aSignal });
  const { set, owner, children } = applied;
  const known = (latestOwners.get(applied) as O | undefined) ?? owner;
  const { generation } = owner.metadata;
  const latest = await writeStatus(cluster, set.ownerKind, known, compute(children), { ...options, generation });
  if (latest) latestOwners.set(applied, latest);
  return latest;
}
