import { describe, expect, it, jest } from '@jest/globals';
import { execFile } from 'node:child_process';
import { Socket } from 'node:net';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { firstValueFrom, lastValueFrom, toArray } from 'rxjs';
import { request } from '../../src/cluster/index.js';
import { KubeConfigError } from '../../src/model/errors/errors.js';
import type { ResourceRequest } from '../../src/model/request.js';
import { eventually } from '../support/eventually.js';
import { everythingIn, failureOf } from '../support/failures.js';
import { brief } from '../support/objects.js';
import type { ResourceTransport } from '../support/resourceRequests.js';
import { configOf, useFolder } from './support/files.js';
import { afterTest, ca, connectProxy, socksProxy, stubServer, type Handler } from './support/servers.js';
import { ask, clusterOver, CREATE, GET, kind, LIST, open, WATCH } from './support/transports.js';

const folder = useFolder();
const EVENT = { type: 'ADDED', object: { name: 'é' } };
const LINE = `${JSON.stringify(EVENT)}\n`;

const configFor = (cluster: object) => folder.write('config', configOf(cluster, { token: 'hunter2' }));
const openTo = (cluster: object) => open({ kubeConfig: configFor(cluster) });

async function setUp(handle?: Handler, cluster: object = {}) {
  const stub = await stubServer(handle);
  return { stub, transport: openTo({ ...stub.cluster, ...cluster }) };
}

async function sent(request: ResourceRequest, cluster?: object) {
  const { stub, transport } = await setUp(undefined, cluster);
  await ask(transport, request);
  return stub.requests[0]!;
}

const replyTo = async (handle: Handler) => ask((await setUp(handle)).transport);

function record(transport: ResourceTransport) {
  const watch = { frames: [] as unknown[], error: undefined as any };
  const subscription = transport
    .watch(WATCH)
    .subscribe({ next: (frame) => watch.frames.push(frame), error: (error) => (watch.error = error) });
  return Object.assign(watch, { subscription });
}

describe('httpTransport', () => {
  it('reads the kubeconfig on a request, and again after it was missing', async () => {
    const stub = await stubServer();
    const transport = open({ kubeConfig: folder.path('config') });
    await expect(ask(transport)).rejects.toBeInstanceOf(KubeConfigError);
    await expect(lastValueFrom(transport.watch(WATCH))).rejects.toBeInstanceOf(KubeConfigError);
    expect(transport.host!()).toBeUndefined();
    configFor(stub.cluster);
    expect(await ask(transport)).toEqual({ code: 200, body: {} });
    expect(transport.host!()).toBe(`127.0.0.1:${stub.port}`);
  });

  it('sends nothing for a request that is given up at once', async () => {
    const { stub, transport } = await setUp();
    transport.request(CREATE).subscribe().unsubscribe();
    await ask(transport);
    expect(stub.requests.map(({ method }) => method)).toEqual(['GET']);
  });
});

describe('a request', () => {
  it.each([
    ['create', undefined, 'POST', 'application/json'],
    ['update', undefined, 'PUT', 'application/json'],
    ['delete', undefined, 'DELETE', 'application/json'],
    ['patch', 'merge', 'PATCH', 'application/merge-patch+json'],
    ['patch', 'json', 'PATCH', 'application/json-patch+json'],
    ['patch', 'strategic', 'PATCH', 'application/strategic-merge-patch+json'],
    ['patch', 'apply', 'PATCH', 'application/apply-patch+yaml'],
  ] as const)('to %s (%s) is a %s of %s', async (verb, patchType, method, type) => {
    const headers = { 'content-type': type, 'user-agent': 'rxkube', authorization: 'Bearer hunter2' };
    expect(await sent({ ...GET, verb, patchType, body: { a: '日' } })).toMatchObject({
      method,
      headers,
      url: '/api/v1/namespaces/shop/configmaps/settings',
      body: '{"a":"日"}',
    });
  });

  it('keeps names and query values as text', async () => {
    const value = 'a b&watch=true#+%\r\né';
    const { url } = await sent({ ...GET, name: 'a?b#c', query: { labelSelector: value, limit: undefined } });
    const { pathname, searchParams } = new URL(url, 'https://server');
    expect(pathname).toBe('/api/v1/namespaces/shop/configmaps/a%3Fb%23c');
    expect([...searchParams]).toEqual([['labelSelector', value]]);
  });

  it('asks for gzip for a list, unless the kubeconfig disables compression', async () => {
    const requests = [await sent(LIST), await sent(LIST, { 'disable-compression': true }), await sent(GET)];
    expect(requests.map(({ headers }) => headers['accept-encoding'])).toEqual(['gzip', undefined, undefined]);
  });
});

describe('a reply', () => {
  it('is uncompressed, and leaves its connection to the next request', async () => {
    const body = { text: 'é'.repeat(500_000) };
    const { stub, transport } = await setUp((_, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(body))),
    );
    expect([(await ask(transport, LIST)).body, (await ask(transport, LIST)).body]).toEqual([body, body]);
    expect(stub.all).toHaveLength(1);
  });

  it('to a list loses its managed fields only when the request has no use for them', async () => {
    const body = { items: [{ metadata: { name: 'a', managedFields: [{ manager: 'b' }] } }] };
    const { transport } = await setUp((_, response) => response.end(JSON.stringify(body)));
    const lean = await ask(transport, { ...LIST, dropManagedFields: true });
    expect([lean.body, (await ask(transport, LIST)).body]).toEqual([{ items: [{ metadata: { name: 'a' } }] }, body]);
  });

  it.each(['identity', 'gzip'])('to a list in %s hands over an item before the rest is sent', async (encoding) => {
    const encoded = (text: string) => (encoding === 'gzip' ? gzipSync(text) : text);
    let sendRest: () => void;
    const { transport } = await setUp((_, response) => {
      response.writeHead(200, { 'content-encoding': encoding }).write(encoded('{"items":[{"a":1}'));
      sendRest = () => response.end(encoded('],"metadata":{}}'));
    });
    const { body } = await ask(transport, { ...LIST, takeItem: ({ object }) => (sendRest(), [object]) });
    expect(body).toEqual({ items: [[{ a: 1 }]], metadata: {} });
  });

  it.each(['{"items":[hunter2]}', '{"items":[{"a":hunter2}]}', '{"items":[{"a":"hunter2"}', '<p>hunter2', ''])(
    'to a list is an error that quotes nothing, when it is %p',
    async (text) => {
      const { transport } = await setUp((_, response) => response.end(text));
      await expect(ask(transport, LIST)).rejects.toThrow(
        /^The server answered 200 with a body that is not valid JSON \(no content type\); is it a proxy\?$/,
      );
    },
  );

  it("to a watch's list leaves none of its items behind when it breaks off", async () => {
    const pageOf = (name: string) => `{"metadata":{"resourceVersion":"1"},"items":[{"metadata":{"name":"${name}"}}`;
    let first: Socket | undefined;
    const { transport } = await setUp(({ socket }, response) => {
      if (first) return response.end(`${pageOf('b')}]}`);
      first = socket;
      return response.write(pageOf('a'));
    });
    const transform = (object: object) => (first!.destroy(), object);
    const watch$ = clusterOver(transport).watch(kind, { transform, backoff: { initial: 1 } });
    expect(brief(await firstValueFrom(watch$))).toBe('SYNC b');
  });

  it('is an error when its gzip is cut short', async () => {
    const cut = gzipSync('{"a":1}').subarray(0, -6);
    const reply = replyTo((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(cut));
    await expect(reply).rejects.toThrow('not valid gzip');
  });

  it('is an error when the connection breaks before its end', async () => {
    const reply = replyTo(({ socket }, response) => response.write('{}', () => socket.destroy()));
    await expect(reply).rejects.toThrow("The connection broke before the end of the server's reply");
  });

  it.each([
    ['2', 2000],
    ['Mon, 01 Jan 2024 00:00:07 GMT', 7000],
    ['Sun, 31 Dec 2023 00:00:00 GMT', 0],
    ['+2', 2000],
    ['-1', 0],
    ['9'.repeat(400), 1e12],
    ['1.5', undefined],
    ['Soon', undefined],
  ])('with Retry-After %s has retryAfter %s', async (value, retryAfter) => {
    const headers = { 'retry-after': value, date: 'Mon, 01 Jan 2024 00:00:00 GMT' };
    const reply = await replyTo((_, response) => response.writeHead(429, headers).end('{}'));
    expect(reply).toEqual({ code: 429, body: {}, retryAfter });
  });

  it('that redirects is not followed', async () => {
    const other = await stubServer();
    const reply = await replyTo((_, response) => response.writeHead(307, { location: other.cluster.server }).end());
    expect([reply, other.all]).toEqual([{ code: 307, body: '' }, []]);
  });

  it.each([
    ['text/html', '<html>hunter2</html>'],
    ['application/json', '{"data":{"password":hunter2'],
  ])('of 200 with bad %s is an error that does not quote it', async (type, body) => {
    const error = await failureOf(
      replyTo((_, response) => response.writeHead(200, { 'content-type': type }).end(body)),
    );
    expect(error.message).toContain(`answered 200 with a body that is not valid JSON (${type})`);
    expect(everythingIn(error)).not.toContain('hunter2');
  });

  it('that refuses in text gives its start on one line, without our token', async () => {
    const { code, body } = await replyTo(({ headers }, response) =>
      response.writeHead(502).end(`<h1>Bad Gateway</h1>\r\n${headers.authorization} ${'x'.repeat(1000)}`),
    );
    expect([code, body]).toEqual([502, `<h1>Bad Gateway</h1> [redacted] ${'x'.repeat(167)}`]);
  });

  it('that refuses in JSON does not echo our token either', async () => {
    const token = 'a-token-of-a-usual-length';
    const stub = await stubServer((_, response) => response.writeHead(403).end(`{"message":"bad ${token}"}`));
    const transport = open({ kubeConfig: folder.write('config', configOf(stub.cluster, { token })) });
    expect((await ask(transport)).body).toEqual({ message: 'bad [redacted]' });
  });

  it('that refuses in broken JSON gives none of it', async () => {
    expect(await replyTo((_, response) => response.writeHead(500).end('{"a":"b'))).toEqual({ code: 500, body: '' });
  });

  it('that refuses without end is cut off', async () => {
    expect((await replyTo((_, response) => response.writeHead(503).write('x'.repeat(2 ** 23)))).code).toBe(503);
  });

  it('that is not HTTP is an error that holds none of its bytes', async () => {
    const error = await failureOf(replyTo(({ socket }) => socket.end('hunter2\r\n\r\n')));
    expect(Object.entries(error)).toEqual([['code', 'HPE_INVALID_CONSTANT']]);
    expect(error.cause).toBeUndefined();
  });
});

describe('a watch', () => {
  const framesOf = async (handle: Handler) =>
    lastValueFrom((await setUp(handle)).transport.watch(WATCH).pipe(toArray()));

  it('opens, gives its events and completes', async () => {
    const frames = await framesOf(({ url }, response) => response.end(url.endsWith('?watch=true') ? LINE + LINE : ''));
    expect(frames).toEqual([{ type: 'OPENED' }, EVENT, EVENT]);
  });

  it('that is refused gives the reply and completes', async () => {
    const frames = await framesOf((_, response) => response.writeHead(404).end('404 page not found\n'));
    expect(frames).toEqual([{ type: 'REFUSED', reply: { code: 404, body: '404 page not found' } }]);
  });

  it('that a proxy answers with a page never opens', async () => {
    const page: Handler = (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Log in');
    const watch = record((await setUp(page)).transport);
    await eventually(() => expect(watch.error.message).toContain('not valid JSON (text/html)'));
    expect(watch.frames).toEqual([]);
  });

  it('gives its whole events and then errors when the connection breaks', async () => {
    const broken: Handler = ({ socket }, response) => response.write(LINE + LINE.trim(), () => socket.destroy());
    const watch = record((await setUp(broken)).transport);
    await eventually(() => expect(watch.error.code).toBe('ECONNRESET'));
    expect(watch.frames).toEqual([{ type: 'OPENED' }, EVENT]);
  });

  it('hangs up on an event over 64 MiB', async () => {
    const { stub, transport } = await setUp((_, response) => response.write(Buffer.alloc(65 * 2 ** 20, 'x')));
    const watch = record(transport);
    await eventually(() => expect(watch.error.message).toContain('larger than the limit of 64 MiB'));
    await eventually(() => stub.open.size === 0);
  });

  it('has TCP keep-alive on', async () => {
    const setKeepAlive = jest.spyOn(Socket.prototype, 'setKeepAlive');
    afterTest(() => setKeepAlive.mockRestore());
    const watch = record((await setUp((_, response) => response.flushHeaders())).transport);
    await eventually(() => watch.frames.length === 1);
    expect(setKeepAlive).toHaveBeenCalledWith(true, 30_000);
  });
});

describe('connections', () => {
  it.each([
    ['before the reply', () => undefined],
    ['during the reply', (_, response) => response.write(LINE)],
  ] as [string, Handler][])('are destroyed by unsubscribing %s', async (_, handle) => {
    const { stub, transport } = await setUp(handle);
    const { subscription } = record(transport);
    await eventually(() => stub.requests.length === 1);
    subscription.unsubscribe();
    await eventually(() => stub.open.size === 0);
  });

  it('are not left behind, and carry no write, when a request is given up before it has its socket', async () => {
    const { stub, transport } = await setUp();
    await ask(transport);
    const writes = [transport.request(CREATE).subscribe(), transport.request(CREATE).subscribe()];
    // A request starts in a microtask, and gets its socket when they have all run.
    for (let turn = 0; turn < 10; turn++) await Promise.resolve();
    writes.forEach((write) => write.unsubscribe());
    await eventually(() => stub.open.size === 0);
    await ask(transport);
    expect([stub.requests.map(({ method }) => method), stub.open.size]).toEqual([['GET', 'GET'], 1]);
  });

  it('are all freed by close, which fails running and later requests', async () => {
    const { stub, transport } = await setUp(({ url }, response) => url.includes('watch') || response.end('{}'));
    const watch = record(transport);
    await eventually(() => stub.requests.length === 1);
    await ask(transport);
    expect(stub.open.size).toBe(2);
    transport.close();
    expect(watch.error.message).toBe('The connection to the cluster is closed');
    await expect(ask(transport)).rejects.toThrow('closed');
    await eventually(() => stub.open.size === 0);
  });

  /** Resets each connection at its second request, as a server does that closed it while it was idle. */
  function staleAfterOne(): Handler {
    const used = new Set<Socket>();
    return ({ socket }, response) => (used.has(socket) ? socket.destroy() : used.add(socket) && response.end('{}'));
  }

  it('that went stale cost a read one more attempt, on a new one', async () => {
    const { stub, transport } = await setUp(staleAfterOne());
    await Promise.all([ask(transport), ask(transport), ask(transport)]);
    expect(await request(clusterOver(transport), { path: '/version' })).toBe('{}');
    expect([stub.requests.length, stub.all.length]).toEqual([5, 4]);
  });

  it.each(['create', 'update', 'patch', 'delete'] as const)('that went stale never repeat a %s', async (verb) => {
    const { stub, transport } = await setUp(staleAfterOne());
    await ask(transport);
    await expect(request(clusterOver(transport), { verb, path: '/a', body: {} })).rejects.toMatchObject({
      code: 'ECONNRESET',
    });
    expect(stub.requests).toHaveLength(2);
  });

  it('that are new and break are reported, with the address and no credential', async () => {
    const { stub, transport } = await setUp(({ socket }) => socket.destroy());
    const error = await failureOf(ask(transport));
    expect(error.message).toBe(`No reply from 127.0.0.1:${stub.port}: socket hang up (ECONNRESET)`);
    expect(everythingIn(error)).not.toContain('hunter2');
    expect(stub.requests).toHaveLength(1);
  });

  it('are checked against tls-server-name, be it a name or an address', async () => {
    const stub = await stubServer(undefined, ['api.test', '127.0.0.2']);
    const codeWith = (name?: string) =>
      ask(openTo({ ...stub.cluster, 'tls-server-name': name })).then(
        ({ code }) => code,
        ({ code }) => code,
      );
    expect([await codeWith('api.test'), await codeWith('127.0.0.2')]).toEqual([200, 200]);
    expect([await codeWith(), await codeWith('other.test')]).toEqual(Array(2).fill('ERR_TLS_CERT_ALTNAME_INVALID'));
  });
});

describe('a process', () => {
  const SCRIPT = `
    import { register } from 'node:module';
    import { firstValueFrom, lastValueFrom } from 'rxjs';
    const refuse = 'export const resolve = (name, at, next) => next(name.replace("@kubernetes/", "unwanted/"), at)';
    register('data:text/javascript,' + refuse);
    const { httpTransport } = await import('./src/http/httpTransport.ts');
    const transport = httpTransport({ kubeConfig: process.argv[1] });
    const pods = { path: '/api/v1/pods', query: {}, headers: {} };
    console.log((await firstValueFrom(transport.watch({ ...pods, verb: 'watch' }, {}))).type);
    console.log(String((await lastValueFrom(transport.request({ ...pods, verb: 'list' }, {}))).code));
    // An idle connection closes by itself in the end, so exiting would prove too little.
    setTimeout(() => console.log(String(process.getActiveResourcesInfo().filter((name) => /TCP|TLS/.test(name)).length)), 100);`;

  it.each(['no', 'http', 'https', 'socks5'])(
    'with %s proxy loads no client-node, and exits by itself with an idle connection',
    async (scheme) => {
      const stub = await stubServer(({ url }, response) => response[url.includes('watch') ? 'write' : 'end'](LINE));
      const proxy = await (scheme === 'socks5' ? socksProxy : connectProxy)(stub.port, {
        tls: scheme === 'https' ? ca.issue('p', ['127.0.0.1']) : undefined,
      });
      const config = configFor({
        ...stub.cluster,
        'proxy-url': scheme === 'no' ? '' : `${scheme}://127.0.0.1:${proxy.port}`,
      });
      const env = { ...process.env, NODE_EXTRA_CA_CERTS: folder.write('ca.crt', ca.cert) };
      const args = ['--import', 'tsx', '--input-type=module', '-e', SCRIPT, config];
      const { stdout } = await promisify(execFile)(process.execPath, args, { env, timeout: 100_000 });
      expect([stdout, proxy.targets.length]).toEqual(['OPENED\n200\n0\n', scheme === 'no' ? 0 : 2]);
    },
    120_000,
  );
});
