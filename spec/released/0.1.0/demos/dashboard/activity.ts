import { concat, concatMap, defer, ignoreElements, merge, repeat, timer, type Observable } from 'rxjs';
import type { Cluster } from 'rxkube';
import { Namespace, Pod } from 'rxkube/kinds';

const APPS = [
  { namespace: 'analytics', app: 'report', replicas: 7 },
  { namespace: 'checkout', app: 'cart', replicas: 12 },
  { namespace: 'identity', app: 'login', replicas: 5 },
  { namespace: 'monitoring', app: 'probe', replicas: 4 },
  { namespace: 'payments', app: 'ledger', replicas: 9 },
  { namespace: 'search', app: 'index', replicas: 14 },
  { namespace: 'storefront', app: 'web', replicas: 20 },
];

type Status = NonNullable<Pod['status']>;

/** Keeps an in-memory cluster busy: pods start, run, get stuck or evicted, and are replaced. It never completes. */
export function activity(cluster: Cluster): Observable<never> {
  const lives = APPS.map(({ namespace, app, replicas }) =>
    concat(
      defer(() => cluster.create(Namespace, { metadata: { name: namespace } })),
      merge(...Array.from({ length: replicas }, () => life(cluster, namespace, app).pipe(repeat()))),
    ),
  );
  return merge(...lives).pipe(ignoreElements());
}

function life(cluster: Cluster, namespace: string, app: string): Observable<unknown> {
  const image = `example.com/${app}:1.4`;
  const metadata = { namespace, generateName: `${app}-` };
  return within(3_000, () => cluster.create(Pod, { metadata, spec: { containers: [{ name: app, image }] } })).pipe(
    concatMap((pod) => within(3_000, () => cluster.patchStatus(Pod, pod, fateOf(app, image)))),
    concatMap((pod) => within(pod.status?.phase === 'Running' ? 120_000 : 40_000, () => cluster.delete(Pod, pod))),
  );
}

function fateOf(name: string, image: string): Status {
  const luck = Math.random();
  if (luck < 0.75) return { phase: 'Running' };
  if (luck < 0.83) return { phase: 'Failed', reason: 'Evicted', message: 'The node was low on memory' };
  const waiting = { reason: 'ImagePullBackOff', message: `Cannot pull ${image}` };
  return { containerStatuses: [{ name, image, imageID: '', ready: false, restartCount: 0, state: { waiting } }] };
}

/** Does `step` at a random time within `limit` ms. */
function within<T>(limit: number, step: () => Promise<T>): Observable<T> {
  return timer(Math.random() * limit).pipe(concatMap(step));
}
