import { concat, defer, delay, ignoreElements, merge, mergeMap, repeat, timer, type Observable } from 'rxjs';
import type { Cluster, KubeObject } from 'rxkube';
import { Namespace, Pod } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';

const APPS = [
  { namespace: 'analytics', app: 'report', replicas: 7 },
  { namespace: 'checkout', app: 'cart', replicas: 12 },
  { namespace: 'identity', app: 'login', replicas: 5 },
  { namespace: 'monitoring', app: 'probe', replicas: 4 },
  { namespace: 'payments', app: 'ledger', replicas: 9 },
  { namespace: 'search', app: 'index', replicas: 13 },
  { namespace: 'storefront', app: 'web', replicas: 20 },
];
const REPLICAS = APPS.flatMap(({ replicas, ...app }) => Array.from({ length: replicas }, () => app));

type Replica = ReturnType<typeof replicaAt>;
type Status = NonNullable<Pod['status']>;
/** The statuses that a pod goes through, and for how many milliseconds it has each. */
type Life = readonly (readonly [Status, number])[];

const RUNNING: Status = { phase: 'Running', containerStatuses: [] };

/** What an in-memory cluster starts with: `count` running pods, and their namespaces. */
export function startingObjects(count = REPLICAS.length): KubeObject[] {
  const pods = Array.from({ length: count }, (_, index) => fixture(Pod, { ...replicaAt(index), status: RUNNING }));
  const namespaces = new Set(pods.map(({ metadata }) => metadata.namespace));
  return [...[...namespaces].map((name) => fixture(Namespace, { metadata: { name } })), ...pods];
}

/** Keeps those pods turning over, and every ten seconds adds one that gets into trouble. It never completes. */
export function activity(cluster: Cluster, count = REPLICAS.length): Observable<never> {
  const turnover = Array.from({ length: count }, (_, index) => replicaAt(index)).map((pod) =>
    concat(
      timer(runningTime(pod) / 2).pipe(mergeMap(() => cluster.delete(Pod, pod.metadata))),
      defer(() => live(cluster, pod, usualLife(pod))).pipe(repeat()),
    ),
  );
  const mishaps = timer(1_000, 10_000).pipe(
    mergeMap((turn) => {
      const pod = replicaAt(Math.floor(upTo(count)), count + turn);
      return live(cluster, pod, turn % 3 === 1 ? evictedLife() : stuckLife(pod));
    }),
  );
  return merge(...turnover, mishaps).pipe(ignoreElements());
}

/** Beyond the first 70, the apps repeat in numbered namespaces. */
function replicaAt(index: number, number = index) {
  const { namespace, app } = REPLICAS[index % REPLICAS.length]!;
  const copy = Math.floor(index / REPLICAS.length);
  return {
    metadata: { namespace: copy ? `${namespace}-${copy}` : namespace, name: `${app}-${number}` },
    spec: { containers: [{ name: app, image: `example.com/${app}:1.4` }] },
  };
}

const isJob = ({ metadata }: Replica): boolean => metadata.name.startsWith('report-');
const runningTime = (pod: Replica): number => upTo(isJob(pod) ? 30_000 : 360_000);

function usualLife(pod: Replica): Life {
  const end: Life = isJob(pod) ? [[{ phase: 'Succeeded' }, upTo(40_000)]] : [];
  return [[{ phase: 'Pending' }, upTo(5_000)], [RUNNING, runningTime(pod)], ...end];
}

function stuckLife({ spec }: Replica): Life {
  const { name, image } = spec.containers[0]!;
  const waiting = { reason: 'ImagePullBackOff', message: `Cannot pull ${image}` };
  const container = { name, image, imageID: '', ready: false, restartCount: 0, state: { waiting } };
  return [
    [{ containerStatuses: [container] }, 9_000],
    [RUNNING, 60_000],
  ];
}

function evictedLife(): Life {
  return [[{ phase: 'Failed', reason: 'Evicted', message: 'The node was low on memory' }, 40_000]];
}

/** Creates a pod, takes it through its life, and deletes it. */
function live(cluster: Cluster, replica: Replica, life: Life): Observable<unknown> {
  let pod$ = defer(() => cluster.create(Pod, replica));
  for (const [status, time] of life) {
    pod$ = pod$.pipe(
      mergeMap((pod) => cluster.patchStatus(Pod, pod, status)),
      delay(time),
    );
  }
  return pod$.pipe(mergeMap((pod) => cluster.delete(Pod, pod)));
}

const upTo = (limit: number): number => Math.random() * limit;
