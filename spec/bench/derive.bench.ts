// A pod's event through a join of Deployments, ReplicaSets and pods and a grouping, and the heap of recorded reads.
import { combineLatest, map, Subject, type Observable, type OperatorFunction } from 'rxjs';
import { Deployment, ReplicaSet } from 'rxkube/kinds';
import {
  derive,
  deriveGroups,
  scanStore,
  snapshotOf,
  toOwner,
  type Kind,
  type KubeObject,
  type Namespaced,
  type Snapshot,
  type WatchEvent,
} from 'rxkube/operators';
import { heapUsed, millisecondsOf, report } from './measure.js';

type Item = Namespaced<string, { phase: string }>;
type Items = Snapshot<Item, 'owner'>;
type World = Record<'deployments' | 'replicaSets' | 'pods', Items>;
type Tenants = { get(ref: { name: string }): { running: number } | undefined };

/** There are as many tenants at every size, so ten times the size has groups that are ten times as large. */
const TENANTS = 50;
const PODS_PER_APP = 10;
const ROUNDS = 7;

const appName = (app: number) => `application-${app}`;
const setName = (app: number, revision: number) => `${appName(app)}-7d9f8b6c5${revision}`;

// Through JSON, so that the strings are flat, as those from a server are.
function item(app: number, name: string, owner?: [Kind, string], version = 0): Item {
  const ownerReferences = owner && [{ apiVersion: 'apps/v1', kind: owner[0].kind, name: owner[1], uid: owner[1] }];
  const labels = { app: appName(app), tier: 'web' };
  const metadata = {
    namespace: `team-${app % TENANTS}`,
    name,
    uid: name,
    resourceVersion: `${version}`,
    labels,
    ownerReferences,
  };
  return JSON.parse(
    JSON.stringify({ apiVersion: 'v1', kind: 'Item', metadata, phase: version % 2 ? 'Failed' : 'Running' }),
  );
}

function podOf(pod: number, version = 0): Item {
  const app = Math.floor(pod / PODS_PER_APP);
  return item(app, `${setName(app, 1)}-${pod}`, [ReplicaSet, setName(app, 1)], version);
}

/** Each Deployment has an old ReplicaSet, and a new one with ten pods. */
function openCluster(apps: number) {
  const times = (length: number, make: (i: number) => Item) => Array.from({ length }, (_, i) => make(i));
  const objects = {
    deployments: times(apps, (app) => item(app, appName(app))),
    replicaSets: times(2 * apps, (i) => item(i >> 1, setName(i >> 1, i % 2), [Deployment, appName(i >> 1)])),
    pods: times(PODS_PER_APP * apps, (pod) => podOf(pod)),
  };
  function open(name: keyof World, owner: Kind) {
    const events = new Subject<WatchEvent<Item>>();
    const snapshots$ = events.pipe(scanStore({ indexes: { owner: toOwner(owner) } }));
    snapshots$.subscribe();
    events.next({ type: 'SYNC', objects: objects[name] });
    return { events, snapshots$ };
  }
  const [deployments, replicaSets, pods] = [
    open('deployments', Deployment),
    open('replicaSets', Deployment),
    open('pods', ReplicaSet),
  ];
  const world$: Observable<World> = combineLatest({
    deployments: deployments.snapshots$,
    replicaSets: replicaSets.snapshots$,
    pods: pods.snapshots$,
  });
  return { world$, objects, deploymentEvents: deployments.events, podEvents: pods.events };
}

const joined = (deployment: Item, { replicaSets, pods }: World) => ({
  running: replicaSets
    .byIndex('owner', deployment)
    .flatMap((set) => pods.byIndex('owner', set))
    .filter(({ phase }) => phase === 'Running').length,
});
const summed = (apps: readonly { running: number }[]) => ({ running: apps.reduce((sum, app) => sum + app.running, 0) });

const incremental: OperatorFunction<World, Tenants> = (world$) =>
  world$.pipe(
    derive('apps', 'deployments', joined, { indexes: { tenant: (app) => app.metadata.namespace } }),
    deriveGroups('tenants', 'apps', 'tenant', summed),
    map(({ tenants }) => tenants),
  );

/** The cheapest recomputation: it uses the same indexes, and builds no snapshot. */
const recomputing: OperatorFunction<World, Tenants> = map((world) => {
  const tenants = new Map<string, number>();
  for (const deployment of world.deployments) {
    const { namespace } = deployment.metadata;
    tenants.set(namespace, (tenants.get(namespace) ?? 0) + joined(deployment, world).running);
  }
  return { get: ({ name }) => ({ running: tenants.get(name)! }) };
});

/** Every event flips a pod's phase, so it changes a row of each step. The time includes the pod's store. */
function microsecondsPerEvent(apps: number, view: OperatorFunction<World, Tenants>, eventsPerRound: number): number {
  const { world$, podEvents } = openCluster(apps);
  let tenants: Tenants | undefined;
  world$.pipe(view).subscribe((latest) => (tenants = latest));
  const versions = new Uint32Array(apps * PODS_PER_APP);
  const times = Array.from({ length: ROUNDS }, (_, round) => {
    const events = Array.from({ length: eventsPerRound }, (_, n): WatchEvent<Item> => {
      const pod = ((round * eventsPerRound + n) * 7907) % versions.length;
      return { type: 'MODIFIED', object: podOf(pod, ++versions[pod]!) };
    });
    return (millisecondsOf(() => events.forEach((event) => podEvents.next(event))) * 1000) / eventsPerRound;
  });
  const running = Array.from({ length: TENANTS }, (_, i) => tenants!.get({ name: `team-${i}` })!);
  if (summed(running).running !== versions.filter((version) => version % 2 === 0).length)
    throw new Error('The totals are wrong');
  return times.sort((a, b) => a - b)[ROUNDS >> 1]!;
}

const MEMORY_ROWS = 20_000;

/** The heap of a `derive` with its rows, and after they are gone. */
async function heapOf(read: (deployment: Item, world: World) => unknown): Promise<[number, number]> {
  const { world$, objects, deploymentEvents } = openCluster(MEMORY_ROWS);
  // Whatever the stores make on first use, such as their label index, is theirs.
  world$.subscribe(({ pods }) => pods.list({ namespace: 'team-0', labelSelector: 'app=none' })).unsubscribe();
  const before = await heapUsed();
  const rows = world$
    .pipe(derive('rows', 'deployments', (deployment, world) => (read(deployment, world), {})))
    .subscribe();
  const held = await heapUsed();
  deploymentEvents.next({ type: 'SYNC', objects: [] });
  const left = await heapUsed();
  rows.unsubscribe();
  if (snapshotOf<KubeObject>(objects.deployments).size !== MEMORY_ROWS) throw new Error('Deployments are missing');
  return [held - before, left - before];
}

const small = microsecondsPerEvent(1000, incremental, 5000);
const large = microsecondsPerEvent(10_000, incremental, 5000);
const full = microsecondsPerEvent(1000, recomputing, 100);
report('a pod event, recomputing 1,000 Deployments and 10,000 pods', full, 'µs');
report('a pod event through derive and deriveGroups', small, 'µs');
report('  the first over the second', full / small, 'times', { atLeast: 30 });
report('the same at ten times the size', large, 'µs');
report('  over the smaller size', large / small, 'times', { atMost: 2 });

await heapOf(() => undefined);
const [heldByRows, leftByRows] = await heapOf(() => undefined);
for (const [label, readsPerRow, read] of [
  ['the join', 3, joined],
  ['one get a row', 1, (deployment, { pods }) => pods.get(deployment)],
  [
    'one selector a row',
    1,
    ({ metadata }, { pods }) => pods.list({ namespace: metadata.namespace, labelSelector: metadata.labels }),
  ],
] satisfies [string, number, (deployment: Item, world: World) => unknown][]) {
  // The first run also compiles code, which would count as left behind.
  await heapOf(read);
  const [held, left] = await heapOf(read);
  const reads = readsPerRow * MEMORY_ROWS;
  report(`heap for each recorded read: ${label}`, (held - heldByRows) / reads, 'bytes', { atMost: 200 });
  report('  after its row is gone', Math.max(0, left - leftByRows) / reads, 'bytes', { atMost: 5 });
}
