import { describe, expect, it } from '@jest/globals';
import type { ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';
import { NEVER } from 'rxjs';
import { connect, whileLeader } from 'rxkube';
import { ConfigMap, Lease } from 'rxkube/kinds';
import { connectRenewable } from '../../src/cluster/connect.js';
import { readKubeConfig } from '../../src/kubeconfig/kubeConfigDocument.js';
import { profileOf } from '../../src/kubeconfig/profile.js';
import { eventually } from '../support/eventually.js';
import { silentLogger } from '../support/loggers.js';
import { record } from '../support/observables.js';
import { configOf, useFolder } from './support/files.js';
import { afterTest, connectProxy, stubServer, type Handler } from './support/servers.js';

const folder = useFolder();
const OBJECT = '{"metadata":{"name":"a"}}';
const ref = { namespace: 'shop', name: 'a' };
const range = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

function connectTo(server: object, options = {}) {
  const cluster = connect({ kubeConfig: folder.write('config', configOf(server)), logger: silentLogger, ...options });
  afterTest(cluster.close);
  return cluster;
}

/** Serves watches and the Lease `election`, and holds every other request until `release`. */
async function slowServer() {
  let held: ServerResponse[] | undefined = [];
  const stub = await stubServer(({ url, method, body }, response) => {
    if (url.includes('watch')) response.flushHeaders();
    else if (url.includes('limit')) response.end('{"metadata":{"resourceVersion":"1"},"items":[]}');
    else if (url.endsWith('/election') && method === 'GET') response.end('{"metadata":{"name":"election"}}');
    else if (url.endsWith('/election')) response.end(body);
    else if (held) held.push(response);
    else response.end(OBJECT);
  });
  return {
    ...stub,
    to: (text: string) => stub.requests.filter(({ url }) => url.includes(text)),
    release() {
      for (const response of held!) response.end(OBJECT);
      held = undefined;
    },
  };
}

describe('maxConnections', () => {
  it.each([
    ['directly', false],
    ['through a proxy', true],
  ])('is how many connections any number of requests take %s', async (_, isProxied) => {
    const server = await slowServer();
    const proxy = isProxied && { 'proxy-url': `http://127.0.0.1:${(await connectProxy(server.port)).port}` };
    const cluster = connectTo({ ...server.cluster, ...proxy }, { maxConnections: 3 });
    const writes = range(60, () => cluster.patch(ConfigMap, ref, {}));
    await eventually(() => server.requests.length === 3);
    server.release();
    await Promise.all(writes);
    expect([server.requests.length, server.all.length]).toEqual([60, 3]);
  });

  it('counts Leases that are ordinary objects, which neither delay an election nor take its connection', async () => {
    const server = await slowServer();
    const cluster = connectTo(server.cluster, { maxConnections: 2, middleware: [(sent, next) => next({ ...sent })] });
    const timing = { leaseDuration: 600_000, renewDeadline: 500_000, retryPeriod: 20 };
    const election = record(NEVER.pipe(whileLeader(cluster, { namespace: 'shop', name: 'election', ...timing })));
    await eventually(() => server.to('/election').length >= 2);
    const writes = range(20, () => cluster.patch(Lease, ref, {}));
    await eventually(() => server.to('/leases/a').length === 2);
    const before = server.to('/election').length;
    await eventually(() => server.to('/election').length > before + 2);
    expect(new Set(server.to('/election').map(({ socket }) => socket)).size).toBe(1);
    expect(server.all).toHaveLength(3);
    election.stop();
    server.release();
    await Promise.all(writes);
  });

  it('holds up no watch, and each watch goes on with the connection of its list', async () => {
    const server = await slowServer();
    const cluster = connectTo(server.cluster, { maxConnections: 1 });
    const writes = range(5, () => cluster.patch(ConfigMap, ref, {}));
    const watch = record(cluster.watch(ConfigMap, { namespace: range(10, (index) => `n${index}`) }));
    await eventually(() => server.to('watch').length === 10 && server.to('/configmaps/a').length === 1);
    expect(server.all).toHaveLength(11);
    watch.stop();
    server.release();
    await Promise.all(writes);
  });

  it('holds when credentials are replaced, and the requests that waited use the new ones', async () => {
    const server = await slowServer();
    const profileWith = async (token: string) =>
      profileOf(await readKubeConfig(folder.write(token, configOf(server.cluster, { token }))), {} as any);
    const { cluster, renew } = connectRenewable(await profileWith('old'), { name: 'east', maxConnections: 1 });
    afterTest(cluster.close);
    const first = cluster.get(ConfigMap, ref);
    const waiting = cluster.get(ConfigMap, ref);
    await eventually(() => server.requests.length === 1);
    renew(await profileWith('new'));
    await expect(cluster.get(ConfigMap, ref, { timeout: 1 })).rejects.toThrow('so it was not sent');
    server.release();
    await Promise.all([first, waiting]);
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer old', 'Bearer new']);
    await eventually(() => server.open.size === 1);
  });

  it.each([0, 1.5, '8'])('must not be %j', (maxConnections: any) => {
    expect(() => connect({ maxConnections })).toThrow('option "maxConnections" must be a whole number, 1 or more');
  });
});

const FAULTS: [string, Handler][] = [
  ['a 503 with Retry-After', (_, response) => response.writeHead(503, { 'retry-after': '0' }).end()],
  ['a reset', ({ socket }) => socket.destroy()],
  ['an end with no reply', ({ socket }) => socket.end()],
  ['a body cut short', ({ socket }, response) => response.write('{', () => socket.end())],
  [
    'gzip cut short',
    (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(OBJECT).subarray(0, -6)),
  ],
];

it('a read outlasts each fault of an ordinary network', async () => {
  const attempts = FAULTS.map(async ([name, fault]) => {
    const stub = await stubServer((seen, response) =>
      stub.requests.length === 1 ? fault(seen, response) : response.end(OBJECT),
    );
    const cluster = connect({ kubeConfig: folder.write(name, configOf(stub.cluster)) });
    afterTest(cluster.close);
    await cluster.get(ConfigMap, ref);
    return [name, stub.requests.length];
  });
  expect(await Promise.all(attempts)).toEqual(FAULTS.map(([name]) => [name, 2]));
});
