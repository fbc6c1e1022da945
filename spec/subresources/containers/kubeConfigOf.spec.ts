import { createServer } from 'node:http';
import { CoreV1Api } from '@kubernetes/client-node';
import { expect, test } from '@jest/globals';
import { connect, exec, kubeConfigOf, logs, request } from 'rxkube';
import { memoryCluster } from 'rxkube/testing';
import { connectRenewable } from '../../../src/cluster/connect.js';
import { documentOf } from '../../../src/kubeconfig/kubeConfigDocument.js';
import { profileOf } from '../../../src/kubeconfig/profile.js';
import { configOf } from '../../http/support/files.js';
import { afterTest, ca, connectProxy, listen, socksProxy } from '../../http/support/servers.js';
import { eventually } from '../../support/eventually.js';
import { failureOf } from '../../support/failures.js';
import { record } from '../../support/observables.js';
import { manualClock } from '../../support/virtualTime.js';
import { besidePod, pod, socketServer, SUCCESS, useConnect } from './server.js';

const { open, folder } = useConnect();

async function readerOf(cluster) {
  const api = (await kubeConfigOf(cluster)).makeApiClient(CoreV1Api);
  return () => api.readNamespacedPod(pod);
}

test("names the cluster's server and namespace, and holds no credential", async () => {
  const config = await kubeConfigOf({ ...open({ server: 'https://api.test/k8s/' }, { token: 'hunter2' }) });
  expect(config.getCurrentCluster()!.server).toBe('https://api.test/k8s');
  expect(config.getContextObject(config.getCurrentContext())!.namespace).toBe('shop');
  expect(config.exportConfig()).not.toContain('hunter2');
});

test('follows a token and a certificate as their files change', async () => {
  const server = await socketServer();
  const rotate = (name: string) => {
    const { cert, key } = ca.issue(name);
    return {
      tokenFile: folder.write('token', name),
      'client-certificate': folder.write('crt', cert),
      'client-key': folder.write('key', key),
    };
  };
  const { scheduler, advance } = manualClock();
  const read = await readerOf(open(server.entry, rotate('old'), { scheduler }));
  await read();
  rotate('new');
  advance(30_000);
  await read();
  expect(server.seen.map(({ client, headers }) => `${client}, ${headers.authorization}`)).toEqual([
    'old, Bearer old',
    'new, Bearer new',
  ]);
});

test('can be given to connect, which then has the same user', async () => {
  const server = await socketServer();
  const first = open(server.entry, { token: 'token', as: 'zoe', 'as-groups': ['a', 'b'] });
  const second = connect({ kubeConfig: await kubeConfigOf(first) });
  afterTest(second.close);
  await request(second, { path: '/version' });
  expect(server.seen[0]!.headers).toMatchObject({ authorization: ['Bearer token'], 'impersonate-group': ['a', 'b'] });
});

test('gets new credentials after a 401', async () => {
  const server = await socketServer();
  const read = await readerOf(
    open(server.entry, { tokenFile: folder.write('token', 'old') }, { scheduler: manualClock().scheduler }),
  );
  const { onRequest } = server;
  server.onRequest = (request, response) =>
    request.headers.authorization === 'Bearer new' ? onRequest(request, response) : response.writeHead(401).end();
  folder.write('token', 'new');
  await expect(read()).rejects.toMatchObject({ code: 401 });
  await expect(read()).resolves.toBeDefined();
});

test.each([
  ['http', connectProxy],
  ['socks5', socksProxy],
])('goes through a proxy of %s, and checks the name that the kubeconfig gives', async (scheme, start) => {
  const server = await socketServer(['inner.test']);
  const proxy = await start(server.port, { login: 'me:secret' });
  const entry = {
    ...server.entry,
    server: 'https://api.test',
    'proxy-url': `${scheme}://me:secret@127.0.0.1:${proxy.port}`,
  };
  await failureOf((await readerOf(open(entry)))());
  expect(server.seen).toEqual([]);
  await (
    await readerOf(open({ ...entry, 'tls-server-name': 'inner.test' }))
  )();
  expect(proxy.targets).toEqual(['api.test:443', 'api.test:443']);
});

test('reaches a plain HTTP server, which gets no credentials', async () => {
  const server = createServer(({ headers }, response) =>
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ kind: headers.authorization ?? 'none' })),
  );
  const read = await readerOf(open({ server: `http://127.0.0.1:${(await listen(server)).port}` }));
  expect(await read()).toMatchObject({ kind: 'none' });
});

test("when a fleet's cluster gets new credentials, what is open goes on, and all that follows uses them", async () => {
  const server = await socketServer();
  const profile = (token: string) =>
    profileOf(documentOf(configOf(server.entry, { token }), { label: 'test' }), {
      allowExec: false,
      allowFiles: false,
    });
  const { cluster, renew } = connectRenewable(profile('old'), { name: 'spoke' });
  afterTest(cluster.close);
  const { onRequest, onSocket } = server;
  const read = await readerOf(cluster);
  let socket, response;
  Object.assign(server, {
    onSocket: (given) => (socket = given),
    onRequest: besidePod((_, given) => (response = given)),
  });
  const [running, log] = [exec(cluster, pod, ['sleep']), record(logs(cluster, pod, { follow: true }))];
  await eventually(() => Boolean(socket && response));

  renew(profile('new'));
  Object.assign(server, { onRequest, onSocket });
  await Promise.all([read(), exec(cluster, pod, ['ls'])]);
  socket.send(SUCCESS);
  response.write('one\n');
  expect(await running).toMatchObject({ code: 0 });
  await eventually(() => log.values.length === 1);
  expect(server.seen.map(({ headers }) => String(headers.authorization).slice(-3))).toEqual([
    'old',
    'old',
    'old',
    'new',
    'new',
  ]);
});

test('fails for a cluster that is closed, or in memory', async () => {
  const cluster = open((await socketServer()).entry);
  const read = await readerOf(cluster);
  cluster.close();
  await expect(read()).rejects.toThrow('is closed');
  await expect(kubeConfigOf(cluster)).rejects.toThrow('is closed');
  await expect(kubeConfigOf(memoryCluster())).rejects.toThrow('cluster "memory" is in memory');
});
