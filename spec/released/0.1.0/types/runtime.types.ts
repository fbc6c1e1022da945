import { Registry, type OpenMetricsContentType } from 'prom-client';
import { filter, type Observable } from 'rxjs';
import { inShard, reconcile, run, whileLeader, type Cluster, type Trigger } from 'rxkube';
import type { ConfigMap } from 'rxkube/kinds';
import { prometheusMetrics } from 'rxkube/prometheus';

declare const cluster: Cluster;
declare const fleet$: Observable<readonly Cluster[]>;
declare const triggers$: Observable<Trigger>;
declare const objects$: Observable<ConfigMap>;
const lease = { name: 'operator', namespace: 'default' };
const metrics = prometheusMetrics(new Registry());
prometheusMetrics(new Registry<OpenMetricsContentType>());

// The operators keep the type of their source.
triggers$.pipe(filter(inShard({ index: 0, count: 2 })), whileLeader(cluster, lease)) satisfies Observable<Trigger>;
objects$.pipe(filter(inShard({ index: 0, count: 2 }))) satisfies Observable<ConfigMap>;
// @ts-expect-error a Trigger is no ConfigMap
triggers$.pipe(whileLeader(cluster, lease)) satisfies Observable<ConfigMap>;
// @ts-expect-error the namespace is required
whileLeader(cluster, { name: 'operator' });
whileLeader(cluster, { ...lease, warm: [objects$, fleet$], monitor: metrics.leaderMonitor });

run((until) => triggers$.pipe(reconcile(() => 1, { until, monitor: metrics.monitor('things') })), {
  leaderElection: { cluster, ...lease },
  http: { port: 8080, clusters: [cluster, fleet$], metrics },
}) satisfies Promise<void>;
void run(() => triggers$, { http: { port: 8080, clusters: fleet$, metrics: new Registry() } });

// @ts-expect-error `monitor` makes a monitor, and is not one
triggers$.pipe(reconcile(() => 1, { monitor: metrics.monitor }));
// @ts-expect-error `run` does the subscribing
void run(() => triggers$.subscribe());
// @ts-expect-error the election needs its cluster
void run(() => triggers$, { leaderElection: lease });
// @ts-expect-error `run` gives the election its own `until`
void run(() => triggers$, { leaderElection: { cluster, ...lease, until: triggers$ } });

// `inShard` neither widens nor erases the type.
triggers$.pipe(filter(inShard({ index: 0, count: 2 }))).subscribe((trigger) => {
  void trigger.priority;
  // @ts-expect-error a Trigger has no metadata
  void trigger.metadata;
});
