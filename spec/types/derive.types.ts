import { combineLatest, map, type Observable } from 'rxjs';
import {
  changes,
  controller,
  derive,
  deriveGroups,
  deriveMany,
  mapOldAndNew,
  reconcile,
  toSelf,
  type Cluster,
  type Ref,
  type Snapshot,
} from 'rxkube';
import { ConfigMap, Deployment, Pod, ReplicaSet, Secret } from 'rxkube/kinds';

declare const deployments$: Observable<Snapshot<Deployment>>;
declare const replicaSets$: Observable<Snapshot<ReplicaSet, 'owner'>>;
declare const pods$: Observable<Snapshot<Pod, 'owner' | 'node'>>;
declare const search$: Observable<string>;
const sources$ = combineLatest({ deployments: deployments$, replicaSets: replicaSets$, pods: pods$, search: search$ });

// The record's type grows with each step, with no annotation.
export const world$ = sources$.pipe(
  derive(
    'apps',
    'deployments',
    (deployment, { replicaSets, pods, search }) =>
      deployment.metadata.name.includes(search)
        ? {
            tenant: deployment.metadata.namespace,
            pods: replicaSets.byIndex('owner', deployment).flatMap((set) => pods.byIndex('owner', set)).length,
          }
        : undefined,
    { indexes: { tenant: (app) => app.tenant } },
  ),
  deriveGroups('tenants', 'apps', 'tenant', (apps, _, tenant) => ({ tenant, apps: apps.length, first: apps[0]!.pods })),
  deriveMany(
    'containers',
    'pods',
    (pod, { tenants }) =>
      pod.spec?.containers.map(({ name, image }) => ({
        name: `${pod.metadata.name}.${name}`,
        image,
        peers: tenants.get({ name: pod.metadata.namespace })?.apps,
      })),
    { indexes: { image: (container) => container.image } },
  ),
  derive('same', 'pods', (pod) => pod),
  deriveMany('labelled', 'pods', () => [{ metadata: { name: 'a', labels: { app: 'web' } }, size: 1 }, undefined]),
);

world$.subscribe(({ apps, tenants, containers, search, same, labelled }) => {
  const app = apps.byIndex('tenant', 'a')[0]!;
  app.pods satisfies number;
  app.metadata.namespace satisfies string;
  app.kind satisfies 'Deployment';
  tenants.list()[0]!.first satisfies number;
  containers.byIndex('image', 'nginx')[0]!.peers satisfies number | undefined;
  search satisfies string;
  same satisfies Snapshot<Pod>;
  labelled.list()[0]!.metadata.uid satisfies string;
  // @ts-expect-error a row has only what the projection returns
  void app.spec;
  // @ts-expect-error rows are frozen
  app.pods = 1;
  // @ts-expect-error no such index
  apps.byIndex('owner', 'a');
  // @ts-expect-error no index at all
  tenants.byIndex('tenant', 'a');
});

world$.pipe(
  map((world) => world.apps),
  changes(),
  mapOldAndNew(toSelf),
);

sources$.pipe(derive('a', 'pods', (pod) => ({ names: ['a'], at: new Date(), pod }))).subscribe(({ a }) => {
  const row = a.list()[0]!;
  row.at satisfies Date;
  row.pod satisfies Pod;
  // @ts-expect-error their parts are frozen too
  row.names.sort();
});

// @ts-expect-error no such member
sources$.pipe(derive('a', 'services', () => ({})));
// @ts-expect-error not a snapshot
sources$.pipe(derive('a', 'search', () => ({})));
// @ts-expect-error no such index
sources$.pipe(deriveGroups('a', 'pods', 'phase', () => ({})));
// @ts-expect-error a projection is synchronous
sources$.pipe(derive('a', 'pods', async () => ({})));
// @ts-expect-error a row is an object
sources$.pipe(derive('a', 'pods', () => 1));
// @ts-expect-error a list is for deriveMany
sources$.pipe(derive('a', 'pods', () => [{ name: 'a' }]));
// @ts-expect-error each row needs a name
sources$.pipe(deriveMany('a', 'pods', () => [{ size: 1 }]));
// @ts-expect-error a later step is not there yet
sources$.pipe(derive('a', 'pods', (_, { b }) => ({ b })));

declare const cluster: Cluster;
declare const refs$: Observable<Ref>;

controller(cluster, Deployment, {
  name: 'apps',
  tracked: { configs: cluster.reflect(ConfigMap), secrets: cluster.reflect(Secret), pods: pods$ },
  finalizer: { name: 'example.com/a', cleanUp: (app, { tracked }) => tracked.secrets.has(app) },
  reconcile(app, { tracked }) {
    tracked.configs.get(app) satisfies ConfigMap | undefined;
    tracked.pods.byIndex('node', 'a');
    // @ts-expect-error not tracked
    void tracked.services;
  },
});

refs$.pipe(
  reconcile(
    (ref, { stores, tracked }) => {
      tracked.pods.get(ref) satisfies Pod | undefined;
      stores.search satisfies string;
      // @ts-expect-error it is tracked, and no store
      void stores.pods;
    },
    { stores: { search: search$ }, tracked: { pods: pods$ } },
  ),
);
