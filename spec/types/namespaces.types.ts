import type { Observable } from 'rxjs';
import { controller, references, watchOne, type Cluster, type Snapshot, type WatchOptions } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';

declare const cluster: Cluster;
declare const namespace: Observable<string[]>;

export const configs$: Observable<Snapshot<ConfigMap>> = cluster.reflect(ConfigMap, { namespace });
export const one$: Observable<Secret | undefined> = watchOne(cluster, Secret, { namespace: 'a', name: 'b' });

controller(cluster, ConfigMap, {
  name: 'configs',
  watch: { namespace },
  related: { keys: references(cluster, Secret, () => ({ name: 'key' }), { watch: { namespace } }) },
  reconcile: (_config, { related }) => related.keys[0]?.type,
});

// @ts-expect-error a list is one request, so its namespaces cannot change
void cluster.list(ConfigMap, { namespace });
// @ts-expect-error each value is the whole list
cluster.watch(ConfigMap, { namespace: namespace as unknown as Observable<string> });

// Options that name no type for `namespace` hold fixed ones, so they also serve a list.
declare const options: WatchOptions<ConfigMap>;
void cluster.list(ConfigMap, options);
