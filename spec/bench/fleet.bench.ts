import { createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapCodeStatistics } from 'node:v8';
import { filter, firstValueFrom } from 'rxjs';
import {
  changes,
  clustersFromSecrets,
  connect,
  latestPerCluster,
  mapOldAndNew,
  perCluster,
  reconcile,
  toSelf,
  type Cluster,
} from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { startControlPlane } from 'rxkube/testing';
import { kubeConfigOf, secretOf } from '../fleet/clusters.js';
import { base64 } from '../support/objects.js';
import { heapUsed, report, skipWithoutControlPlane } from './measure.js';

const CLUSTERS = 200;
const ROUNDS = 3;
const namespace = 'default';

skipWithoutControlPlane();

// Node's own list of active resources leaves out idle sockets and timers that do not keep the process alive.
const [sockets, timers] = [new Set<number>(), new Set<number>()];
createHook({
  init: (id, type) => void (type === 'TCPWRAP' ? sockets : type === 'Timeout' ? timers : undefined)?.add(id),
  destroy: (id) => void (sockets.delete(id) || timers.delete(id)),
}).enable();

async function usage() {
  await sleep(500);
  const heap = await heapUsed();
  // The compiler goes on optimising for many rounds, and its output is in the heap too.
  const { code_and_metadata_size: code, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
  return { heap: heap - code - bytecode, sockets: sockets.size, timers: timers.size };
}

async function until(what: string, isSo: () => boolean): Promise<void> {
  const deadline = performance.now() + 120_000;
  while (!isSo()) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting until ${what}`);
    await sleep(10);
  }
}

// One real server is the hub and every spoke. Each spoke has its own TLS connections to it.
const plane = await startControlPlane();
const hub = plane.cluster;
await hub.create(ConfigMap, { metadata: { namespace, name: 'settings' } });

const names = Array.from({ length: CLUSTERS }, (_, i) => `spoke-${i}`);
const cluster = { server: plane.url, 'certificate-authority-data': base64(plane.ca) };
const fleet = { members: 0, synced: 0, failing: new Set<string>() };

// Each cluster has a store, and a queue with a key that waits to retry.
const clusters$ = clustersFromSecrets(hub, { namespace });
const sourcesOf = (spoke: Cluster) => spoke.reflect(ConfigMap, { namespace });
const subscription = clusters$.pipe(latestPerCluster(sourcesOf)).subscribe((members) => {
  fleet.members = members.size;
  fleet.synced = [...members.values()].filter(({ synced }) => synced).length;
});
const fail = () => Promise.reject(new Error('not yet'));
const queueOf = (spoke: Cluster) =>
  sourcesOf(spoke).pipe(changes(), mapOldAndNew(toSelf), reconcile(fail, { backoff: { initial: 60_000 } }));
subscription.add(clusters$.pipe(perCluster(queueOf)).subscribe(({ cluster }) => fleet.failing.add(cluster.name)));

// Through a connection of its own, so that its idle sockets are not counted.
async function forEachSecret(write: (admin: Cluster, name: string) => Promise<unknown>): Promise<void> {
  const admin = connect({ kubeConfig: plane.kubeConfig });
  for (const name of names) await write(admin, name);
  admin.close();
}

async function writeSecrets(context: string): Promise<void> {
  const text = kubeConfigOf({ [context]: { cluster, user: { token: plane.token } } });
  await forEachSecret((admin, name) =>
    admin.apply(Secret, secretOf(name, text, { namespace }), { fieldManager: 'bench' }),
  );
}

async function round() {
  const start = performance.now();
  await writeSecrets('first');
  await until('all have synced and run', () => fleet.synced === CLUSTERS && fleet.failing.size === CLUSTERS);
  const seconds = (performance.now() - start) / 1000;
  await writeSecrets('rotated');
  const full = await usage();
  await forEachSecret((admin, name) => admin.delete(Secret, { namespace, name: `${name}-kubeconfig` }));
  await until('all have left', () => fleet.members === 0);
  fleet.failing.clear();
  return { seconds, full, empty: await usage() };
}

try {
  await firstValueFrom(hub.connections$.pipe(filter(([watch]) => watch?.state === 'live')));
  const cold = await usage();
  const { empty: warm } = await round();
  let last = await round();
  for (let i = 1; i < ROUNDS; i++) last = await round();
  const { seconds, full, empty } = last;

  report(`${CLUSTERS} clusters join: Secrets written, stores synced`, seconds, 's');
  report('heap per cluster, with a store and a queue', (full.heap - empty.heap) / CLUSTERS / 1024, 'KB');
  report('sockets per cluster, after new credentials', (full.sockets - empty.sockets) / CLUSTERS, '', { atMost: 1 });
  report('timers per cluster', (full.timers - empty.timers) / CLUSTERS, '');
  report('heap kept by the first round, as code warms up', (warm.heap - cold.heap) / 1024, 'KB');
  const leaked = (empty.heap - warm.heap) / (ROUNDS * CLUSTERS);
  report(`heap, less code, left per cluster over ${ROUNDS} more rounds`, leaked, 'bytes', { atMost: 1024 });
  report('sockets left after all rounds', empty.sockets - cold.sockets, '', { atMost: 0 });
  report('timers left after all rounds', empty.timers - cold.timers, '', { atMost: 0 });
} finally {
  subscription.unsubscribe();
  await plane.stop();
}
