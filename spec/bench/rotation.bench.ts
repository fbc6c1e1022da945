// Failed writes on a real API server, through five CA rotations and a rolling restart of two webhook replicas. Four
// clients write ConfigMaps through a mutator and a validator that fail closed. A TCP balancer stands in for the Service:
// it adds a replica once `/readyz` answers. Every tenth reply ends its connection, since a kept one would hide a bad
// certificate.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { watchOne } from 'rxkube';
import { ConfigMap, Namespace, Secret } from 'rxkube/kinds';
import { startControlPlane } from 'rxkube/testing';
import { eventually } from '../support/eventually.js';
import { report, skipWithoutControlPlane } from './measure.js';
import { startBalancer, type Backend } from '../integration/support/balancer.js';

skipWithoutControlPlane();

const ROTATIONS = 5;
const WRITERS = 4;
/** A new CA every 12 s, and its leaf 3 s later. */
const TIMES = { certificateLifetime: 18_000, trustDelay: 3000 };
/** How long a Service goes on routing to a pod that was told to stop. */
const ROUTING_LAG = 1000;

const plane = await startControlPlane();
const { cluster, kubeConfig } = plane;
const backends: Backend[] = [];
const children: ChildProcess[] = [];
const balancer = await startBalancer(backends);

async function freePort(): Promise<number> {
  const { port, close } = await startBalancer([]);
  close();
  return port;
}

/** Resolves, once the replica is ready, to a function that stops it as the kubelet does. */
async function startReplica(): Promise<() => Promise<void>> {
  const backend = { port: await freePort(), isReady: false };
  const url = `https://127.0.0.1:${balancer.port}`;
  const options = { kubeConfig, name: 'rotation', namespace: 'default', port: backend.port, url, ...TIMES };
  const child = fork(new URL('rotation/replicaProcess.ts', import.meta.url), [JSON.stringify(options)]);
  children.push(child);
  backends.push(backend);
  const [{ probes }] = await once(child, 'message', { signal: AbortSignal.timeout(60_000) });
  await eventually(async () => (await fetch(`http://127.0.0.1:${probes}/readyz`)).ok);
  backend.isReady = true;
  return async () => {
    child.kill('SIGTERM');
    const [[code]] = await Promise.all([once(child, 'exit'), sleep(ROUTING_LAG).then(() => (backend.isReady = false))]);
    if (code !== 0) throw new Error(`A replica exited with ${code}`);
  };
}

const count = { writes: 0, failed: 0, unreviewed: 0 };
let isOver = false;

async function write(name: string): Promise<void> {
  while (!isOver) {
    const map = { metadata: { namespace: 'load', name }, data: { write: String(++count.writes) } };
    try {
      const { data } = await cluster.apply(ConfigMap, map, { fieldManager: 'load', force: true });
      if (data?.['reviewed'] !== 'yes' || data['write']) count.unreviewed++;
    } catch (error) {
      if (++count.failed <= 5) console.log(`  ${(error as Error).message}`);
    }
    await sleep(20);
  }
}

try {
  await cluster.create(Namespace, { metadata: { name: 'load' } });
  const replicas = [await startReplica(), await startReplica()];
  const leaves = new Set<string | undefined>();
  const secret$ = watchOne(cluster, Secret, { namespace: 'default', name: 'rotation-webhook-tls' });
  secret$.subscribe((secret) => leaves.add(secret?.data?.['tls.crt']));
  const rotated = (times: number) => eventually(() => leaves.size > times, { timeout: 120_000 });

  const [started, connections] = [performance.now(), balancer.connections()];
  const writers = Array.from({ length: WRITERS }, (_, index) => write(`map-${index}`));
  await rotated(1);
  for (const stop of replicas) await startReplica().then(stop);
  await rotated(ROTATIONS);
  // Until the last old leaf has expired, a replica that failed to switch would go unnoticed.
  await sleep(TIMES.certificateLifetime / 3);
  isOver = true;
  await Promise.all(writers);

  report('duration', (performance.now() - started) / 1000, 's');
  report('CA rotations', leaves.size - 1, 'rotations', { atLeast: ROTATIONS });
  report('writes, each with two reviews', count.writes, 'writes');
  report('new TLS connections to the replicas', balancer.connections() - connections, 'connections');
  report('writes that skipped the mutator', count.unreviewed, 'writes', { atMost: 0 });
  report('failed writes', count.failed, 'writes', { atMost: 0 });
} finally {
  isOver = true;
  for (const child of children) child.kill('SIGKILL');
  balancer.close();
  await plane.stop();
}
