import { pipe, type ObservableInput, type OperatorFunction } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { mapToMany } from '../../rx/mapToMany.js';
import { shareLatest } from '../../rx/shareLatest.js';
import { runPipelines, type FleetEvent, type PerClusterOptions } from './runPipelines.js';

/** A cluster of a fleet and, once its pipeline has emitted, the latest value. */
export type Member<V> = { readonly cluster: Cluster } & (
  { readonly synced: false } | { readonly synced: true; readonly value: V }
);

type Members<V> = ReadonlyMap<string, Member<V>>;

/**
 * A store of the latest value of each cluster's pipeline, by cluster name. It emits a new map for each list and each
 * value, so a cluster that does not answer holds up nothing: it shows as `synced: false`, neither empty nor gone.
 *
 * ```text
 * clusters          [a,b]--------------------[b]---
 * a                 -----------1-------------!
 * b                 -------------------------------
 * latestPerCluster  {a?,b?}----{a1,b?}-------{b?}--
 * ```
 *
 * ```ts
 * const pods$ = clusters$.pipe(latestPerCluster((cluster) => cluster.reflect(Pod)));
 * triggers$.pipe(reconcile((ref, { stores }) => place(ref, stores.pods), { stores: { pods: pods$ } }));
 * ```
 *
 * Pipelines start, stop, fail and complete as in `perCluster`. After an error, a member is `synced: false` until its
 * new pipeline emits; after completion it keeps its value. Subscribers share the pipelines, and a late one gets the
 * latest map at once. They stop with the last subscriber.
 */
export function latestPerCluster<V>(
  pipelineOf: (cluster: Cluster) => ObservableInput<V>,
  options?: PerClusterOptions,
): OperatorFunction<readonly Cluster[], ReadonlyMap<string, Member<V>>> {
  return pipe(
    runPipelines('latestPerCluster', pipelineOf, options),
    mapToMany(() => {
      let members: Members<V> = new Map();
      return (event: FleetEvent<V>) => {
        const before = members;
        members = membersAfter(before, event);
        return members === before ? [] : [members];
      };
    }),
    shareLatest(),
  );
}

function membersAfter<V>(members: Members<V>, event: FleetEvent<V>): Members<V> {
  if (event.type === 'members') {
    return new Map(
      event.clusters.map((cluster) => {
        const known = members.get(cluster.name);
        return [cluster.name, known?.cluster === cluster ? known : { cluster, synced: false }];
      }),
    );
  }
  const { cluster } = event;
  if (event.type === 'value') return new Map(members).set(cluster.name, { cluster, synced: true, value: event.value });
  return members.get(cluster.name)?.synced ? new Map(members).set(cluster.name, { cluster, synced: false }) : members;
}
