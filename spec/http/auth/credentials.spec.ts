import { describe, expect, it } from '@jest/globals';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tap } from 'rxjs';
import { connectRenewable } from '../../../src/cluster/connect.js';
import { request } from '../../../src/cluster/index.js';
import { readKubeConfig } from '../../../src/kubeconfig/kubeConfigDocument.js';
import { profileOf } from '../../../src/kubeconfig/profile.js';
import { KubeConfigError } from '../../../src/model/errors/errors.js';
import { eventually } from '../../support/eventually.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { base64 } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { manualClock } from '../../support/virtualTime.js';
import { authority } from '../support/certificates.js';
import { configOf, pluginIn, useFolder } from '../support/files.js';
import { afterTest, ca, listen, stubServer } from '../support/servers.js';
import { ask, clusterOver, CREATE, kind, open, WATCH } from '../support/transports.js';

const folder = useFolder();

/** A server that answers 401 to the tokens and certificate names in `refused`, and else says who asked. */
async function setUp(user: object, cluster: object = {}) {
  const refused = new Set<string | undefined>();
  const stub = await stubServer(({ headers, client, url }, response) => {
    const who = headers.authorization?.replace('Bearer ', '') ?? client;
    if (refused.has(who)) response.writeHead(401).end('{}');
    else if (url.includes('watch')) response.flushHeaders();
    else response.end(who);
  });
  const { scheduler, advance } = manualClock();
  const kubeConfig = folder.write('config', configOf({ ...stub.cluster, ...cluster }, user));
  const transport = open({ kubeConfig, scheduler });
  const client = clusterOver(transport);
  const who = async () => (await request(client, { path: '/who' })) || undefined;
  const many = () => Promise.all(Array.from({ length: 10 }, who));
  return { stub, refused, advance, transport, client, who, many };
}

describe('a 401', () => {
  it('is retried once, a write too, and then given to the caller', async () => {
    const { stub, refused, client } = await setUp({ token: 'old' });
    refused.add('old');
    await expect(request(client, CREATE as any)).rejects.toMatchObject({ code: 401 });
    expect(stub.requests.map(({ body }) => JSON.parse(body))).toEqual([CREATE.body, CREATE.body]);
  });

  it('does not show in a watch that then opens, though middleware sees both attempts', async () => {
    const stub = await stubServer(({ headers, url }, response) => {
      if (!url.includes('watch')) response.end('{"metadata":{"resourceVersion":"1"},"items":[]}');
      else if (headers.authorization === 'Bearer new') response.flushHeaders();
      else {
        folder.write('token', 'new');
        response.writeHead(401).end('{}');
      }
    });
    const [seen, logger] = [[] as string[], recordingLogger()];
    const audit = (sent, next) => next(sent).pipe(tap(({ code }) => seen.push(`${sent.verb} ${code}`)));
    const kubeConfig = folder.write('config', configOf(stub.cluster, { tokenFile: folder.write('token', 'old') }));
    const watch = record(clusterOver(open({ kubeConfig }), { middleware: [audit], logger }).watch(kind));
    await eventually(() => expect(seen).toEqual(['list 200', 'watch 401', 'watch 200']));
    expect([watch.error, logger.lines]).toEqual([undefined, []]);
    watch.stop();
  });
});

describe('a token file', () => {
  it('is trimmed, and read again within a minute', async () => {
    const { advance, who } = await setUp({ tokenFile: folder.write('token', '\ufeff old\r\n') });
    expect(await who()).toBe('old');
    folder.write('token', 'new\n');
    advance(29_999);
    expect(await who()).toBe('old');
    advance(1);
    expect(await who()).toBe('new');
  });

  it('is read again when the clock is set back', async () => {
    const { advance, who } = await setUp({ tokenFile: folder.write('token', 'old') });
    await who();
    folder.write('token', 'new');
    advance(-3_600_000);
    expect(await who()).toBe('new');
  });

  it('stays in use while it is empty or missing', async () => {
    const { advance, who } = await setUp({ tokenFile: folder.write('token', 'old') });
    await who();
    folder.write('token', '');
    advance(60_000);
    expect(await who()).toBe('old');
    rmSync(folder.path('token'));
    advance(60_000);
    expect(await who()).toBe('old');
  });

  it('must be there at first, and its error does not quote the field', async () => {
    const error = await failureOf((await setUp({ tokenFile: 'hunter2' })).who);
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).toContain(`tokenFile (relative to ${folder.path()}) cannot be read: there is no such file`);
    expect(everythingIn(error)).not.toContain('hunter2');
  });
});

it.each(['the kubeconfig', 'a plugin'])('a pair from %s may have blank lines, and a misnamed key', async (source) => {
  const untidy = (pem: string) => pem.replaceAll('\n', '\n\n').replaceAll('PRIVATE', 'RSA PRIVATE');
  const pair = ca.issue('ann');
  const [cert, key] = [untidy(pair.cert), untidy(pair.key)];
  const plugin = pluginIn(folder);
  plugin.will({ status: { clientCertificateData: cert, clientKeyData: key } });
  const inline = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
  const { who } = await setUp(source === 'a plugin' ? { exec: plugin.exec } : inline);
  expect(await who()).toBe('ann');
});

describe('certificate files', () => {
  const files = { 'client-certificate': 'tls.crt', 'client-key': 'tls.key' };
  const install = (name: string) => {
    const { cert, key } = ca.issue(name);
    folder.write('tls.crt', cert);
    folder.write('tls.key', key);
  };

  it('keep their connection while they do not change', async () => {
    install('ann');
    const { stub, advance, who } = await setUp(files);
    await who();
    advance(60_000);
    expect([await who(), stub.all.length]).toEqual(['ann', 1]);
  });

  it('are reloaded within a minute, which closes idle connections and spares a watch', async () => {
    install('ann');
    const { stub, advance, transport, who } = await setUp(files);
    const watch = transport.watch(WATCH).subscribe();
    await eventually(() => stub.requests.length === 1);
    await who();
    install('bob');
    advance(60_000);
    expect(await who()).toBe('bob');
    await eventually(() => expect(stub.all.map((socket) => stub.open.has(socket))).toEqual([true, false, true]));
    watch.unsubscribe();
  });

  it('stay in use while only one of the pair is new', async () => {
    install('ann');
    const { advance, who } = await setUp(files);
    await who();
    folder.write('tls.crt', ca.issue('bob').cert);
    advance(60_000);
    expect(await who()).toBe('ann');
  });

  it('must be a pair at first', async () => {
    install('ann');
    folder.write('tls.key', ca.issue('bob').key);
    const error = await failureOf((await setUp(files)).who);
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).toMatch(/not a usable pair.*mismatch/);
  });

  it('include the certificate authority, which is checked and reloaded', async () => {
    folder.write('ca.crt', 'nonsense');
    const cluster = { 'certificate-authority': 'ca.crt', 'certificate-authority-data': null };
    const { advance, who } = await setUp({ token: 'abc' }, cluster);
    await expect(who()).rejects.toThrow('names a file that is not PEM');
    folder.write('ca.crt', '-----BEGIN CERTIFICATE-----\nnonsense\n-----END CERTIFICATE-----\n');
    await expect(who()).rejects.toThrow('names a file with no certificate that can be read');
    folder.write('ca.crt', authority('other').cert);
    await expect(who()).rejects.toThrow(/No reply from 127\.0\.0\.1:\d+: .*certificate/);
    folder.write('ca.crt', ca.cert);
    advance(60_000);
    expect(await who()).toBe('abc');
  });
});

describe('an exec plugin', () => {
  it('runs once however many requests wait, and once more when its token expired while idle', async () => {
    const plugin = pluginIn(folder);
    const { advance, many } = await setUp({ exec: plugin.exec });
    plugin.will({ status: { token: 'old', expirationTimestamp: '1970-01-01T01:00:00Z' } });
    expect(await many()).toEqual(Array(10).fill('old'));
    plugin.will({ status: { token: 'new' } });
    advance(3_599_999);
    expect([await many(), plugin.runs().length]).toEqual([Array(10).fill('old'), 1]);
    advance(1);
    expect([await many(), plugin.runs().length]).toEqual([Array(10).fill('new'), 2]);
  });

  it('with no expiry runs again only after a 401, once for all the requests that got one', async () => {
    const plugin = pluginIn(folder);
    const { advance, refused, who, many } = await setUp({ exec: plugin.exec });
    plugin.will({ status: { token: 'old' } });
    await who();
    plugin.will({ status: { token: 'new' } });
    advance(1e9);
    expect(await who()).toBe('old');
    refused.add('old');
    expect([await many(), plugin.runs().length]).toEqual([Array(10).fill('new'), 2]);
  });

  it.each([null, '1960-01-01T00:00:00Z'])('runs once a second while 401s go on (expiry: %s)', async (time) => {
    const plugin = pluginIn(folder);
    const { advance, refused, who } = await setUp({ exec: plugin.exec });
    plugin.will({ status: { token: 'bad', expirationTimestamp: time } });
    refused.add('bad');
    const runs: number[] = [];
    for (const wait of [0, 0, 999, 1, 60_000, -3_600_000]) {
      advance(wait);
      await expect(who()).rejects.toMatchObject({ code: 401 });
      runs.push(plugin.runs().length);
    }
    expect(runs).toEqual([2, 2, 2, 3, 4, 5]);
    plugin.will({ status: { token: 'good' } });
    advance(1000);
    expect(await who()).toBe('good');
  });

  it('is named by the timeout of a request that waits for it, and of no other', async () => {
    const plugin = pluginIn(folder);
    const stub = await stubServer(() => {});
    const { scheduler, advance } = manualClock();
    const kubeConfig = folder.write('config', configOf(stub.cluster, { exec: plugin.exec }));
    const { cluster } = connectRenewable(
      profileOf(await readKubeConfig(kubeConfig), { allowExec: true, allowFiles: true }),
      { name: 'test', scheduler },
    );
    afterTest(() => cluster.close());
    async function timeoutWhen(isUnderWay: () => boolean) {
      const failure = failureOf(request(cluster, { path: '/who', timeout: 5000 }));
      await eventually(isUnderWay);
      advance(5000);
      return (await failure).message;
    }
    plugin.will({ status: { token: 'slow' }, waitFor: folder.path('answer') });
    expect(await timeoutWhen(() => plugin.runs().length === 1)).toContain(
      `waiting for the credential plugin ${plugin.exec.command}, so it was not sent`,
    );
    folder.write('answer', '');
    expect(await timeoutWhen(() => stub.requests.length === 1)).not.toContain('plugin');
  });

  it('gets its arguments as they are, with no shell, and its environment', async () => {
    const plugin = pluginIn(folder);
    const args = ['a b', '$HOME;', ''];
    plugin.will({ status: { token: 'abc' } });
    await (await setUp({ exec: { ...plugin.exec, args, env: [{ name: 'GREETING', value: 'hi' }] } })).who();
    expect(plugin.runs()).toMatchObject([{ args, greeting: 'hi' }]);
  });

  it.each([
    ['failed with exit code 3', { status: { token: 'hunter2' }, exitCode: 3 }],
    ['printed no ExecCredential', { print: 'token: hunter2' }],
    ['printed more than 1 MiB', { print: 'hunter2'.repeat(200_000) }],
    ['gave neither a token nor a client certificate', { status: { secret: 'hunter2' } }],
    ['gave a status.token that is not text', { status: { token: ['hunter2'] } }],
    ['gave only one of a client certificate and its key', { status: { token: 'a', clientKeyData: 'hunter2' } }],
    ['that cannot be used', { status: { clientCertificateData: 'hunter2', clientKeyData: 'hunter2' } }],
    ['that cannot be used', { status: { token: 'hunter2\nhunter2' } }],
    ['is not a time', { status: { token: 'a', expirationTimestamp: 'soon' } }],
  ])('that %s fails the request without its output, and is tried again after 1 s', async (message, behaviour) => {
    const plugin = pluginIn(folder);
    const { advance, who } = await setUp({ exec: { ...plugin.exec, args: ['hunter2'] } });
    plugin.will(behaviour);
    const error = await failureOf(who);
    expect(error).not.toBeInstanceOf(KubeConfigError);
    expect(error.cause.message).toMatch(new RegExp(`^The credential plugin .*plugin.cjs .*${message}`));
    expect(everythingIn(error)).not.toContain('hunter2');
    plugin.will({ status: { token: 'abc' } });
    advance(999);
    await expect(who()).rejects.toThrow(message);
    advance(1);
    expect([await who(), plugin.runs().length]).toEqual(['abc', 2]);
  });

  it('that is not installed is a KubeConfigError with the install hint', async () => {
    const exec = { command: './missing', args: ['hunter2'], installHint: 'Ask the platform team.' };
    const error = await failureOf((await setUp({ exec })).who);
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).toBe(`The credential plugin ${folder.path('missing')} was not found. ${exec.installHint}`);
    expect(everythingIn(error)).not.toContain('hunter2');
  });

  it('that goes missing later is a failure that can be retried', async () => {
    const plugin = pluginIn(folder);
    const { refused, who } = await setUp({ exec: plugin.exec });
    plugin.will({ status: { token: 'old' } });
    refused.add(await who());
    rmSync(plugin.exec.command);
    const error = await failureOf(who);
    expect([error instanceof KubeConfigError, error.message]).toEqual([false, expect.stringContaining('not found')]);
  });

  const expectEnded = (pid: number) => eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));

  it('that hangs is killed after 50 s', async () => {
    const plugin = pluginIn(folder);
    const { advance, who } = await setUp({ exec: plugin.exec });
    plugin.will({ hang: true });
    const failure = failureOf(who);
    await eventually(() => plugin.runs().length === 1);
    advance(50_000);
    expect((await failure).message).toContain('gave no answer in 50 s');
    await expectEnded(plugin.runs()[0].pid);
  });

  it('goes on when its requests give up, and serves the next one', async () => {
    const plugin = pluginIn(folder);
    const { transport, who } = await setUp({ exec: plugin.exec });
    plugin.will({ status: { token: 'slow' }, waitFor: folder.path('go') });
    const first = transport.watch(WATCH).subscribe();
    const { pid } = await eventually(() => plugin.runs()[0] ?? false);
    first.unsubscribe();
    folder.write('go', '');
    await expectEnded(pid);
    expect([await who(), plugin.runs().length]).toEqual(['slow', 1]);
  });

  it.each(['after 50 s', 'when the cluster closes'])('that nobody waits for is killed %s', async (when) => {
    const plugin = pluginIn(folder);
    const { transport, advance } = await setUp({ exec: plugin.exec });
    plugin.will({ hang: true });
    const listeners = process.listenerCount('exit');
    const watch = transport.watch(WATCH).subscribe();
    const { pid } = await eventually(() => plugin.runs()[0] ?? false);
    watch.unsubscribe();
    expect(process.kill(pid, 0)).toBe(true);
    if (when === 'after 50 s') advance(50_000);
    else transport.close();
    await expectEnded(pid);
    expect(process.listenerCount('exit')).toBe(listeners);
  });

  it.each(['0001-01-01T00:00:00Z', null])('whose credential expires at %s runs only once', async (time) => {
    const plugin = pluginIn(folder);
    const { who } = await setUp({ exec: plugin.exec });
    plugin.will({ status: { token: 'abc', expirationTimestamp: time } });
    expect([await who(), await who(), plugin.runs().length]).toEqual(['abc', 'abc', 1]);
  });

  it("is looked for in this process's PATH, though its env sets another", async () => {
    const print = `echo '{"status":{"token":"'$PATH'"}}'`;
    const exec = { command: 'sh', args: ['-c', print], env: [{ name: 'PATH', value: '/nowhere' }] };
    expect(await (await setUp({ exec })).who()).toBe('/nowhere');
  });
});

describe('other users', () => {
  it('send a name and password as basic authentication', async () => {
    expect(await (await setUp({ username: 'ann', password: 'pä:ss' })).who()).toBe(`Basic ${base64('ann:pä:ss')}`);
  });

  it('send impersonation but no credentials to an http:// server', async () => {
    const { port } = await listen(createServer(({ headers }, response) => response.end(JSON.stringify(headers))));
    const config = configOf({ server: `http://127.0.0.1:${port}` }, { token: 'abc', as: 'ann' });
    const { body } = await ask(open({ kubeConfig: folder.write('config', config) }));
    expect(body).toHaveProperty('impersonate-user', 'ann');
    expect(body).not.toHaveProperty('authorization');
  });
});
