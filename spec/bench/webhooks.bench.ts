// `webhookServer` beside a bare `node:https` server that only parses and answers. Each has a process of its own, and they
// take turns five times. Sixteen connections send a 7 KB pod to a mutator that adds a label. The list comes from a real
// API server, which calls once for each object.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { installCrds } from '../../src/crd/index.js';
import { startControlPlane } from '../../src/testing/index.js';
import { authority } from '../http/support/certificates.js';
import { report, skipWithoutControlPlane } from './measure.js';
import { withProcess, type Ask } from './measuredProcess.js';
import { mediansOf, type Figures } from './watch/medians.js';
import { pods } from './watch/pods.js';

const CONNECTIONS = 16;
const REVIEWS = 16_000;
const OBJECTS = 1_000;
const RATE = 'reviews of a pod, per second';
const WORK = "the server's processor time for each, µs";
const LIST = 'a list of 1,000 objects through conversion, ms';

skipWithoutControlPlane();
const ca = authority();
const { key, cert } = ca.issue('hooks', ['127.0.0.1']);
const certDir = mkdtempSync(join(tmpdir(), 'rxkube-bench-'));
for (const [name, text] of Object.entries({ 'tls.key': key, 'tls.crt': cert, 'ca.crt': ca.cert }))
  writeFileSync(join(certDir, name), text);

const object = { apiVersion: 'v1', kind: 'Pod', ...pods.objectAt(0, 0) };
const { name, namespace } = object.metadata;
const body = JSON.stringify({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: 'u', operation: 'CREATE', name, namespace, userInfo: { username: 'admin' }, object },
});
const message = Buffer.from(
  `POST /mutate?timeout=10s HTTP/1.1\r\nhost: a\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
);

/** The client writes ready-made bytes, so that the server is what limits the rate. */
async function sendReviews(port: number, count: number): Promise<void> {
  const socket = connect({ host: '127.0.0.1', port, ca: ca.cert }).setEncoding('latin1');
  await once(socket, 'secureConnect');
  let reply = '';
  socket.write(message);
  for await (const text of socket) {
    if (!(reply += text).includes('}}')) continue;
    assert.match(reply, /"allowed":true,"patchType":"JSONPatch"/);
    reply = '';
    if (--count === 0) return;
    socket.write(message);
  }
  throw new Error('The server closed the connection');
}

const plane = await startControlPlane();

/** Stores the objects of a contender's kind, and gives the function that measures it once. */
async function prepare(ask: Ask): Promise<() => Promise<Figures>> {
  const { port, definition } = await ask(['state']);
  definition.spec.conversion.webhook.clientConfig.caBundle = btoa(ca.cert);
  await installCrds(plane.cluster, [definition]);
  const kindIn = (version: string) => ({
    apiVersion: `${definition.spec.group}/${version}`,
    kind: 'App',
    plural: 'apps',
    namespaced: true,
  });
  const settings = Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`KEY_${i}`, `value-${i}`]));
  for (let i = 0; i < OBJECTS; i++) {
    const app = {
      metadata: { namespace: 'default', name: `app-${i}` },
      spec: { replicas: i, image: 'app:1', settings },
    };
    await plane.cluster.create(kindIn('v1'), app);
  }

  const cpu = async () => Object.values<number>((await ask(['state'])).cpu).reduce((a, b) => a + b);
  return async () => {
    const [before, start] = [await cpu(), performance.now()];
    await Promise.all(Array.from({ length: CONNECTIONS }, () => sendReviews(port, REVIEWS / CONNECTIONS)));
    const [sent, work] = [performance.now(), (await cpu()) - before];
    const listed = await plane.cluster.list(kindIn('v2'), { namespace: 'default' });
    assert.equal(listed.filter((app) => 'size' in (app as any).spec).length, OBJECTS);
    return { [RATE]: (REVIEWS * 1000) / (sent - start), [WORK]: work / REVIEWS, [LIST]: performance.now() - sent };
  };
}

try {
  const withServer = (contender: string, use: (ask: Ask) => Promise<void>) =>
    withProcess(new URL('./webhooks/server.js', import.meta.url), [contender, certDir], plane.kubeConfig, use);
  await withServer('bare', (bareServer) =>
    withServer('rxkube', async (ourServer) => {
      const measure = { bare: await prepare(bareServer), rxkube: await prepare(ourServer) };
      const { bare, rxkube } = await mediansOf(['bare', 'rxkube'] as const, 5, (contender) => measure[contender]());
      report('the size of a review', body.length, 'bytes');
      for (const [label, target] of [[RATE, { atLeast: 0.5 }], [WORK], [LIST, { atMost: 2 }]] as const) {
        report(`${label}: bare`, bare[label]!, '');
        report(`${label}: rxkube`, rxkube[label]!, '');
        report('rxkube over bare', rxkube[label]! / bare[label]!, 'times', target);
      }
    }),
  );
} finally {
  await plane.stop();
  rmSync(certDir, { recursive: true });
}
