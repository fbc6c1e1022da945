import { describe, expect, it } from '@jest/globals';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually } from '../../support/eventually.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { base64 } from '../../support/objects.js';
import { authority, type KeyPair } from '../support/certificates.js';
import { configOf, useFolder } from '../support/files.js';
import { ca, connectProxy, listen, socksProxy, stubServer } from '../support/servers.js';
import { ask, CREATE, open, WATCH } from '../support/transports.js';

const folder = useFolder();

function through(proxy: string, server = 'https://api.test', more: object = {}, user: object = {}) {
  const cluster = { server, 'proxy-url': proxy, 'certificate-authority-data': base64(ca.cert), ...more };
  return open({ kubeConfig: folder.write('config', configOf(cluster, user)) });
}

describe.each([
  ['http', connectProxy, 'it answered 407', ['127.0.0.1:6443', '[::1]:6443']],
  ['socks5', socksProxy, 'Socks5 Authentication failed', ['7f000001:6443', `${'0'.repeat(31)}1:6443`]],
])('a proxy of %s', (scheme, startProxy, refusal, addresses) => {
  const at = (port: number, login = '') => `${scheme}://${login}127.0.0.1:${port}`;

  it("gets its login and the server's name, and carries one reused connection until close", async () => {
    const stub = await stubServer(undefined, ['api.test']);
    const proxy = await startProxy(stub.port, { login: 'ann:p@ss' });
    const { cert, key } = ca.issue('ann');
    const user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
    const transport = through(at(proxy.port, 'ann:p%40ss@'), undefined, {}, user);
    await ask(transport);
    await ask(transport);
    expect(proxy.targets).toEqual(['api.test:443']);
    expect(stub.requests[1]).toMatchObject({ client: 'ann', headers: { host: 'api.test' } });
    transport.close();
    await eventually(() => proxy.open.size === 0);
  });

  it('gets an IPv4 or IPv6 address as such', async () => {
    const proxy = await startProxy((await stubServer()).port);
    for (const server of ['https://127.0.0.1:6443', 'https://[::1]:6443']) {
      await ask(through(at(proxy.port), server, { 'tls-server-name': '127.0.0.1' }));
    }
    expect(proxy.targets).toEqual(addresses);
  });

  it('reaches an http:// server', async () => {
    const server = await listen(createHttpServer((_, response) => response.end('{}')));
    const { port } = await startProxy(server.port);
    expect((await ask(through(at(port), 'http://api.test'))).code).toBe(200);
  });

  it("does not weaken the check of the server's certificate", async () => {
    const { port } = await startProxy((await stubServer()).port);
    await expect(ask(through(at(port)))).rejects.toMatchObject({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
  });

  it('that refuses is named, without its password', async () => {
    const { port } = await startProxy((await stubServer()).port, { login: 'ann:other' });
    const error = await failureOf(ask(through(at(port, 'ann:hunter2@'))));
    expect(error.message).toContain(`the proxy 127.0.0.1:${port} gave no tunnel: ${refusal}`);
    expect(everythingIn(error)).not.toContain('hunter2');
  });

  it.each(['', '\x05', 'nonsense\r\n\r\n'])('that hangs up after %j is an error', async (text) => {
    const { port } = await listen(createServer((socket) => socket.once('data', () => socket.end(text))));
    await expect(ask(through(at(port)))).rejects.toThrow('gave no tunnel');
  });

  it('that does not answer is left by unsubscribing', async () => {
    const mute = await listen(createServer((socket) => socket.resume()));
    const watch = through(at(mute.port)).watch(WATCH).subscribe();
    await eventually(() => mute.open.size === 1);
    watch.unsubscribe();
    await eventually(() => mute.open.size === 0);
  });
});

it('a password that SOCKS5 cannot carry is an error, and no connection is made', async () => {
  const proxy = await socksProxy((await stubServer()).port, { login: 'ann:other' });
  await expect(ask(through(`socks5://ann:${'x'.repeat(256)}@127.0.0.1:${proxy.port}`))).rejects.toThrow('255 bytes');
  expect(proxy.all).toEqual([]);
});

describe('an https:// proxy', () => {
  const secureProxy = async (tls: object) =>
    connectProxy((await stubServer(undefined, ['api.test'])).port, { tls: tls as KeyPair });

  it("is vouched for by the kubeconfig's authority, and may ask for the client certificate", async () => {
    const { port } = await secureProxy({ ...ca.issue('proxy', ['127.0.0.1']), ca: ca.cert, requestCert: true });
    const { cert, key } = ca.issue('ann');
    const user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
    expect((await ask(through(`https://127.0.0.1:${port}`, undefined, {}, user))).code).toBe(200);
  });

  it("that hangs up on the server's tls-server-name is met again under its own name", async () => {
    const SNICallback = (_: string, done: (error: Error) => void) => done(new Error('unknown name'));
    const proxy = await secureProxy({ ...authority('other').issue('proxy', ['127.0.0.1']), SNICallback });
    const transport = through(`https://127.0.0.1:${proxy.port}`, undefined, { 'tls-server-name': 'api.test' });
    await expect(ask(transport)).rejects.toThrow('unable to verify the first certificate');
  });

  it.each([
    ['of another authority', () => authority('other').issue('proxy', ['127.0.0.1'])],
    ["for the server's name", () => ca.issue('proxy', ['api.test'])],
  ])('with a certificate %s is not told the password', async (_, tls) => {
    const proxy = await secureProxy(tls());
    await expect(ask(through(`https://ann:secret@127.0.0.1:${proxy.port}`))).rejects.toThrow(
      /gave no tunnel.*certificate/,
    );
    expect(proxy.targets).toEqual([]);
  });
});

it('a proxy that gives no tunnel to an http:// server is asked to forward, with its login', async () => {
  const seen: unknown[] = [];
  const proxy = createHttpServer(async (request, response) => {
    seen.push([request.url, request.headers['proxy-authorization'], await text(request)]);
    response.end('{}');
  }).on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  const { port, all } = await listen(proxy);
  const transport = through(`http://:secret@127.0.0.1:${port}`, 'http://api.test:8001');
  await ask(transport);
  await ask(transport, CREATE);
  const [url, login] = ['http://api.test:8001/api/v1/namespaces/shop/configmaps', `Basic ${base64(':secret')}`];
  expect(seen).toEqual([
    [`${url}/settings`, login, ''],
    [url, login, JSON.stringify(CREATE.body)],
  ]);
  expect(all).toHaveLength(2);
  await expect(ask(through(`http://127.0.0.1:${port}`))).rejects.toThrow('it answered 403');
});
