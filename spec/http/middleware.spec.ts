import { expect, it } from '@jest/globals';
import { concatMap, merge, NEVER, tap, throwError } from 'rxjs';
import { request, type Middleware } from 'rxkube';
import { eventually } from '../support/eventually.js';
import { record } from '../support/observables.js';
import { configOf, useFolder } from './support/files.js';
import { stubServer, type Handler } from './support/servers.js';
import { clusterOver, kind, open } from './support/transports.js';

const folder = useFolder();

async function setUp(handle: Handler, ...middleware: Middleware[]) {
  const stub = await stubServer(handle);
  const transport = open({ kubeConfig: folder.write('config', configOf(stub.cluster, { token: 'abc' })) });
  return { stub, cluster: clusterOver(transport, { middleware }) };
}

const listsAndWatches: Handler = ({ url }, response) =>
  url.includes('watch') ? response.flushHeaders() : response.end('{"metadata":{"resourceVersion":"1"},"items":[]}');

it.each<[string, Middleware]>([
  ['throws', (sent, next) => next(sent).pipe(concatMap(() => throwError(() => new Error('oops'))))],
  ['never answers', (sent, next) => next(sent).pipe(concatMap(() => NEVER))],
  ['calls next twice', (sent, next) => merge(next(sent), next(sent))],
  ['never unsubscribes', (sent, next) => (next(sent).subscribe(), NEVER)],
])('a watch whose middleware %s leaves no socket behind', async (_, middleware) => {
  const { stub, cluster } = await setUp(listsAndWatches, (sent, next) =>
    sent.verb === 'watch' ? middleware(sent, next) : next(sent),
  );
  const watch = record(cluster.watch(kind, { onError: 'terminate' }));
  await eventually(() => stub.requests.some(({ url }) => url.includes('watch')));
  watch.stop();
  await eventually(() => stub.open.size === 0);
  expect(stub.all.length).toBeGreaterThan(0);
});

it('a middleware sees the read that is repeated on a new connection', async () => {
  const seen: unknown[] = [];
  const { stub, cluster } = await setUp(
    ({ socket }, response) => (stub.requests.length === 2 ? socket.destroy() : response.end()),
    (sent, next) => next(sent).pipe(tap({ next: ({ code }) => seen.push(code), error: ({ code }) => seen.push(code) })),
  );
  await request(cluster, { path: '/livez' });
  await request(cluster, { path: '/livez' });
  expect(seen).toEqual([200, 'ECONNRESET', 200]);
});

it.each([
  ['application/json; charset=utf-8', '{"a":1}', { a: 1 }],
  ['application/vnd.example+json', '[1]', [1]],
  ['text/plain', '{"level":"info"}', '{"level":"info"}'],
  ['application/json', '', ''],
])('request reads a reply of %s, %j, as %j', async (type, body, value) => {
  const { cluster } = await setUp((_, response) => response.writeHead(200, { 'content-type': type }).end(body));
  expect(await request(cluster, { path: '/a' })).toEqual(value);
});

it('request takes broken JSON for an error, not for text', async () => {
  const { cluster } = await setUp((_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{'),
  );
  await expect(request(cluster, { path: '/a' })).rejects.toThrow('not valid JSON');
});
