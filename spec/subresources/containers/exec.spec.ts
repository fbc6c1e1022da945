import { getEventListeners } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, test } from '@jest/globals';
import { exec, type Middleware } from 'rxkube';
import { memoryCluster } from 'rxkube/testing';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { ca, connectProxy, listen, socksProxy } from '../../http/support/servers.js';
import { dryRunAll } from '../../support/dryRunAll.js';
import { eventually } from '../../support/eventually.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { base64 } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { manualClock } from '../../support/virtualTime.js';
import { message, pod, socketServer, SUCCESS, useConnect } from './server.js';

const { open, folder } = useConnect();
const refusal = (code: number, headers = '', body = '') =>
  `HTTP/1.1 ${code} No\r\n${headers}content-length: ${body.length}\r\n\r\n${body}`;

test.each([
  ['ls -l', {}, /the command must be a list of the program and its arguments/],
  [[], {}, /must start with a program/],
  [['ls', 1], {}, /command\[1\] must be a string/],
  [['ls', 'a\0b'], {}, /command\[1\] must not hold a NUL/],
  [['ls'], { container: '' }, /option "container"/],
  [['ls'], { stdin: 1 }, /option "stdin" must be a string or a Uint8Array/],
  [['ls'], { maxOutputBytes: Infinity }, /option "maxOutputBytes"/],
  [['ls'], { tty: true }, /option "tty" is unknown/],
  [['ls'], { signal: AbortSignal.abort(new Error('too late')) }, /too late/],
])('refuses %j with %j, and sends nothing', async (command: any, options: any, expected) => {
  const cluster = memoryCluster();
  await expect(exec(cluster, pod, command, options)).rejects.toThrow(expected);
  expect(cluster.requests).toEqual([]);
});

test.each([
  [{ namespace: 'shop', name: '../secrets/key' }, /name must not hold "\/"/],
  [{ namespace: '..', name: 'web' }, /namespace must not be "\.\."/],
  [{ name: 'web' }, /needs a namespace/],
  [{ kind: 'Job', metadata: pod }, /takes a Pod, not a Job/],
])('refuses the pod %j', async (given: any, expected) => {
  await expect(exec(memoryCluster(), given, ['ls'])).rejects.toThrow(expected);
});

test('joins a character that is split across messages, and passes over messages that it does not know', async () => {
  const server = await socketServer();
  const bytes = Buffer.from('€');
  const odd = [Buffer.alloc(0), Buffer.of(255), Buffer.of(255, 1), message(9, 'x'), 'text'];
  server.onSocket = (socket) =>
    [message(1, bytes.subarray(0, 1)), ...odd, message(2, 'e'), message(1, bytes.subarray(1)), SUCCESS].forEach(
      (each) => socket.send(each),
    );
  expect(await exec(open(server.entry), pod, ['ls'])).toEqual({ code: 0, stdout: '€', stderr: 'e' });
  await eventually(() => server.open.size === 0);
});

test('sends bytes as they are, and then closes stdin alone', async () => {
  const server = await socketServer();
  const got: string[] = [];
  server.onSocket = (socket) =>
    socket.on('message', (data) => got.push(data.toString('hex')) === 2 && socket.send(SUCCESS));
  await exec(open(server.entry), pod, ['cat'], { stdin: Uint8Array.of(0xff, 0) });
  expect(got).toEqual(['00ff00', 'ff00']);
});

test('fails when a server takes v4 for a command with input, though it was not offered', async () => {
  const server = await socketServer();
  Object.assign(server, { protocol: 'v4.channel.k8s.io', onSocket: () => undefined });
  await expect(exec(open(server.entry), pod, ['cat'], { stdin: 'a' })).rejects.toThrow(/"stdin" needs v5/);
});

describe('a command that may have run is not sent again', () => {
  test.each([
    ['the socket closes with no status', { onSocket: (socket) => socket.close() }, /no exit code/],
    ['the socket breaks', { onSocket: (socket) => socket.terminate() }, /no exit code/],
    ['the status is garbled', { onSocket: (socket) => socket.send(message(3, '{')) }, /not valid JSON/],
    ['the handshake breaks', { onUpgrade: (_, socket) => socket.destroy() }, /ECONNRESET/],
    ['a gateway answers 503', { onUpgrade: (_, socket) => socket.end(refusal(503, 'retry-after: 0\r\n')) }, /503/],
  ])('when %s', async (_, behaviour, expected) => {
    const server = Object.assign(await socketServer(), behaviour);
    await expect(exec(open(server.entry), pod, ['ls'])).rejects.toThrow(expected);
    expect(server.seen).toHaveLength(1);
  });
});

test('is sent again after a 429, and with new credentials after a 401; metrics count each attempt', async () => {
  const server = await socketServer();
  const cluster = open(server.entry, { tokenFile: folder.write('token', 'old') });
  const sent = record(telemetryOf(cluster).requests$);
  const refusals = [refusal(429, 'retry-after: 0\r\n'), refusal(401)];
  server.onUpgrade = (request, socket, head) => {
    folder.write('token', 'new');
    return refusals.length > 0 ? socket.end(refusals.shift()) : server.accept(request, socket, head);
  };
  await exec({ ...cluster }, pod, ['ls']);
  expect(server.seen.at(-1)!.headers.authorization).toEqual(['Bearer new']);
  expect(sent.values).toEqual([429, 401, 101].map((code) => ({ verb: 'create', code })));
});

test('an error shows neither the token nor the arguments', async () => {
  const server = await socketServer();
  server.onUpgrade = (request, socket) =>
    socket.end(refusal(502, '', `No way to ${request.url} for ${request.headers.authorization}`));
  const error = await failureOf(exec(open(server.entry), pod, ['login', 'hunter2']));
  expect(error.message).toContain('a proxy may have sent it');
  expect(everythingIn(error)).not.toMatch(/Bearer token|hunter2/);
});

test('middleware can change the command and add a header, and a dry run runs nothing', async () => {
  const server = await socketServer();
  const nice: Middleware = (sent, next) =>
    next({ ...sent, command: ['nice', ...sent.command!], headers: { ...sent.headers, 'x-trace': '1' } });
  await exec(open(server.entry, {}, { middleware: [nice] }), pod, ['ls']);
  await expect(exec(open(server.entry, {}, { middleware: [dryRunAll] }), pod, ['ls'])).rejects.toThrow('no dry run');
  expect(server.seen).toMatchObject([
    { url: expect.stringMatching(/\/exec\?.*command=nice&command=ls$/), headers: { 'x-trace': ['1'] } },
  ]);
});

test.each([
  ['http', connectProxy],
  ['socks5', socksProxy],
])("goes through a proxy of %s, with the cluster's certificate, path prefix and groups", async (scheme, start) => {
  const server = await socketServer(['api.test']);
  const proxy = await start(server.port, { login: 'me:secret' });
  const { cert, key } = ca.issue('operator');
  const cluster = open(
    { ...server.entry, server: 'https://api.test/k8s/', 'proxy-url': `${scheme}://me:secret@127.0.0.1:${proxy.port}` },
    { 'client-certificate-data': base64(cert), 'client-key-data': base64(key), as: 'zoe', 'as-groups': ['a', 'b'] },
  );
  await exec(cluster, pod, ['ls']);
  expect(proxy.targets).toEqual(['api.test:443']);
  expect(server.seen).toMatchObject([
    {
      url: expect.stringMatching(/^\/k8s\/api\/v1\//),
      client: 'operator',
      headers: { 'impersonate-group': ['a', 'b'] },
    },
  ]);
});

test('does not trust a server that the cluster does not', async () => {
  const server = await socketServer(['other.test']);
  await expect(exec(open(server.entry), pod, ['ls'])).rejects.toMatchObject({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
  expect(server.seen).toEqual([]);
});

test('pings while a command is silent, so that no proxy takes it for idle, and leaves no timer', async () => {
  const server = await socketServer();
  server.onSocket = (socket) => socket.on('ping', () => socket.send(SUCCESS));
  const { scheduler, advance } = manualClock();
  const cluster = open(server.entry, {}, { scheduler });
  const sent = record(telemetryOf(cluster).requests$);
  const running = exec(cluster, pod, ['sleep'], { timeout: Infinity });
  await eventually(() => sent.values.length === 1);
  advance(5000);
  expect(await running).toMatchObject({ code: 0 });
  expect(scheduler.actions).toEqual([]);
});

test('takes none of maxConnections', async () => {
  const server = await socketServer();
  const sockets: any[] = [];
  server.onSocket = (socket) => sockets.push(socket) === 3 && sockets.forEach((each) => each.send(SUCCESS));
  const cluster = open(server.entry, {}, { maxConnections: 1 });
  expect(await Promise.all([1, 2, 3].map(() => exec(cluster, pod, ['ls'])))).toHaveLength(3);
});

describe.each(['abort', 'timeout', 'close'])('on %s it settles, and leaves no socket or listener', (how) => {
  test.each(['tunnel', 'TLS', 'upgrade', 'refusal', 'command'])('during the %s', async (stage) => {
    const server = await socketServer();
    const silent = await listen(createServer((socket) => socket.resume()));
    const address = `127.0.0.1:${silent.port}`;
    server.onSocket = () => undefined;
    if (stage === 'upgrade') server.onUpgrade = (_, socket) => socket.resume();
    if (stage === 'refusal')
      server.onUpgrade = (_, socket) => socket.resume().write(refusal(403, '', '{}').slice(0, -1));
    const entry = { tunnel: { 'proxy-url': `http://${address}` }, TLS: { server: `https://${address}` } }[stage];
    const { scheduler, advance } = manualClock();
    const cluster = open({ ...server.entry, ...entry }, {}, { scheduler });
    const sent = record(telemetryOf(cluster).requests$);
    const stop = new AbortController();

    const failure = failureOf(exec(cluster, pod, ['sleep'], { signal: stop.signal }));
    await eventually(() => (stage === 'command' ? sent.values.length : silent.open.size + server.seen.length) === 1);
    if (how === 'abort') stop.abort(new Error('enough'));
    if (how === 'timeout') advance(60_000);
    if (how === 'close') cluster.close();

    expect((await failure).message).toMatch(
      { abort: 'enough', timeout: 'timed out after 60000 ms', close: 'is closed' }[how]!,
    );
    await eventually(() => silent.open.size + server.open.size === 0);
    expect(getEventListeners(stop.signal, 'abort')).toEqual([]);
  });
});
