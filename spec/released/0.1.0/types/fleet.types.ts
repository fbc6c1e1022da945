import { of, type Observable } from 'rxjs';
import {
  changes,
  clustersFromKubeConfig,
  clustersFromSecrets,
  latestPerCluster,
  mapOldAndNew,
  perCluster,
  reconcile,
  toSelf,
  type Cluster,
  type Member,
  type Snapshot,
} from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';

declare const hub: Cluster;

const clusters$: Observable<readonly Cluster[]> = clustersFromSecrets(hub, { namespace: 'fleet', labelSelector: 'a' });
clustersFromKubeConfig('fleet.yaml', { contexts: ['east'] }) satisfies typeof clusters$;
// @ts-expect-error a misspelt option
clustersFromSecrets(hub, { namspace: 'fleet' });

// The value's type is inferred, from an Observable or a Promise.
clusters$.pipe(perCluster((cluster) => cluster.reflect(ConfigMap))) satisfies Observable<{
  cluster: Cluster;
  value: Snapshot<ConfigMap>;
}>;
clusters$.pipe(perCluster((cluster) => cluster.defaultNamespace())) satisfies Observable<{ value: string }>;
// @ts-expect-error the value is a number
clusters$.pipe(perCluster(() => of(1))) satisfies Observable<{ value: string }>;
// @ts-expect-error a pipeline is a stream
clusters$.pipe(perCluster(() => 1));
// @ts-expect-error the source emits lists
of(hub).pipe(perCluster(() => of(1)));

const maps$ = clusters$.pipe(latestPerCluster((cluster) => cluster.reflect(ConfigMap)));
maps$ satisfies Observable<ReadonlyMap<string, Member<Snapshot<ConfigMap>>>>;

hub.reflect(ConfigMap).pipe(
  changes(),
  mapOldAndNew(toSelf),
  reconcile(
    (ref, { stores }) => {
      for (const member of stores.maps.values()) {
        // @ts-expect-error a member has no value until it is known to be synced
        void member.value;
        if (member.synced) member.value.get(ref) satisfies ConfigMap | undefined;
      }
      // @ts-expect-error the map is read-only
      stores.maps.delete('east');
    },
    { stores: { maps: maps$ } },
  ),
);
