import { concatMap, startWith, switchMap, take } from 'rxjs';
import { controller, defineResources, manifest, referrers, serves, toOwner, type Cluster, type Kind } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';

/** Gives each ConfigMap a child of the kind `Monitor`, while that is served. `onRun` hears how many the run saw. */
export function monitoring(cluster: Cluster, Monitor: Kind<any>, namespace: string, onRun = (_seen: number) => {}) {
  const resources = defineResources(ConfigMap, { monitors: Monitor });
  const isServed$ = serves(cluster, Monitor);
  return controller(cluster, ConfigMap, {
    name: 'monitoring',
    watch: { namespace },
    stores: { isServed: isServed$.pipe(startWith(false)) },
    related: { monitors: referrers(cluster, Monitor, toOwner(ConfigMap), { watch: { optional: true } }) },
    triggers: isServed$.pipe(
      switchMap(() => cluster.reflect(ConfigMap, { namespace }).pipe(take(1))),
      concatMap((all) => all.list()),
    ),
    async reconcile(owner, { stores, related, apply }) {
      onRun(related.monitors.length);
      if (!stores.isServed) return;
      await apply(
        resources.prepare(owner, { monitors: [manifest(Monitor, { metadata: { name: owner.metadata.name } })] }),
      );
    },
  });
}
