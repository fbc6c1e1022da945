import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { dump } from 'js-yaml';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer, type RequestListener } from 'node:http';
import { createServer as createHttpsServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { networkInterfaces, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { firstValueFrom, skip } from 'rxjs';
import { KubeConfigError } from '../../../src/model/errors/errors.js';
import { authority } from '../../http/support/certificates.js';
import { configOf, pluginIn, useFolder } from '../../http/support/files.js';
import { issuerCa, oidcIssuer } from '../../http/support/issuer.js';
import { ca, connectProxy, forwarder, listen, socksProxy } from '../../http/support/servers.js';
import { ask, kind as ConfigMap, open } from '../../http/support/transports.js';
import { TRUST_CASES } from '../../http/support/trustCases.js';
import { base64 } from '../../support/objects.js';
import { manualClock } from '../../support/virtualTime.js';
import { identityOf, kubectlIdentity, kubectlWith } from '../support/kubectlAgreement.js';
import { eventually, freshNamespace, kubectl, usePlane } from '../support/plane.js';

const clients = authority('clients');
const flags: string[] = [];
let authorityFolder: string;
const issuer = oidcIssuer();
beforeAll(async () => {
  authorityFolder = mkdtempSync(join(tmpdir(), 'rxkube-clients-'));
  writeFileSync(join(authorityFolder, 'ca.crt'), clients.cert);
  flags.push(`--client-ca-file=${join(authorityFolder, 'ca.crt')}`);

  await once(issuer.server.listen(0, '127.0.0.1'), 'listening');
  issuer.url = `https://127.0.0.1:${(issuer.server.address() as AddressInfo).port}`;
  writeFileSync(join(authorityFolder, 'issuer.crt'), issuerCa.cert);
  flags.push(`--oidc-issuer-url=${issuer.url}`, `--oidc-ca-file=${join(authorityFolder, 'issuer.crt')}`);
  flags.push('--oidc-client-id=kube', '--oidc-signing-algs=ES256', '--oidc-username-prefix=oidc:');
});
afterAll(() => {
  rmSync(authorityFolder, { recursive: true });
  issuer.server.close().closeAllConnections();
});
const plane = usePlane({ apiServerFlags: flags });
const folder = useFolder();

const port = () => Number(new URL(plane.url).port);
const cluster = (more: object = {}) => ({ server: plane.url, 'certificate-authority-data': base64(plane.ca), ...more });
const admin = (more: object = {}) => ({ token: plane.token, ...more });
const inline = ({ cert, key }: { cert: string; key: string }) => ({
  'client-certificate-data': base64(cert),
  'client-key-data': base64(key),
});
const envOf = (...configs: (string | Uint8Array | object)[]) => ({
  HOME: folder.path('home'),
  KUBECONFIG: configs.map((config, index) => folder.write(`config-${index}`, config)).join(delimiter),
});
const openIn = (env: { HOME: string; KUBECONFIG?: string }) =>
  open({ machine: { env, home: env.HOME, serviceAccount: folder.path('account') } });

/** Checks that the server sees the same user, groups and extras through both, and gives them. */
async function agreed(env: { HOME: string; KUBECONFIG?: string }) {
  const identity = await identityOf(openIn(env));
  expect(identity).toEqual(await kubectlIdentity(env));
  return identity;
}

const agreedName = async (...configs: (string | Uint8Array | object)[]) => (await agreed(envOf(...configs))).username;

/** Checks that both are taken for the user `outcome`, or that both fail with an error that matches it. */
async function expectBoth(outcome: string | RegExp, config: object) {
  if (typeof outcome === 'string') return expect(await agreedName(config)).toBe(outcome);
  const env = envOf(config);
  await expect(identityOf(openIn(env))).rejects.toThrow(outcome);
  await expect(kubectlIdentity(env)).rejects.toThrow(outcome);
}

/** Passes requests under `prefix` on to the API server, with `headers` added. */
function gateway(prefix: string, headers: object = {}): RequestListener {
  return (incoming, response) => {
    if (!incoming.url!.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    const options = {
      method: incoming.method,
      headers: { ...incoming.headers, ...headers },
      ca: plane.ca,
      agent: false,
    };
    const outgoing = request(plane.url + incoming.url!.slice(prefix.length), options, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    return incoming.pipe(outgoing.on('error', () => response.destroy()));
  };
}

describe('kubectl and rxkube agree on a file', () => {
  const yaml = () => dump(configOf(cluster(), admin()));

  it.each([
    ['in YAML', yaml],
    ['in JSON', () => JSON.stringify(configOf(cluster(), admin()), null, '\t')],
    ['with a BOM', () => `\ufeff${yaml()}`],
    ['in JSON with a BOM', () => `\ufeff${JSON.stringify(configOf(cluster(), admin()))}`],
    ['with CRLF', () => yaml().replaceAll('\n', '\r\n')],
    ['in UTF-16', () => Buffer.from(`\ufeff${yaml()}`, 'utf16le')],
    [
      'with tags of Python',
      () =>
        yaml()
          .replace(plane.token, `!!binary ${base64(plane.token)}`)
          .replace('kind: ', 'kind: !!python/unicode '),
    ],
    ['with a repeated key', () => `current-context: other\n${yaml()}`],
    ['with a second document', () => `${yaml()}---\ncurrent-context: other\n`],
  ])('%s', async (_, content) => expect(await agreedName(content())).toBe('admin'));

  it('in the home folder', async () => {
    folder.write('home/.kube/config', yaml());
    expect((await agreed({ HOME: folder.path('home') })).username).toBe('admin');
  });

  it('that comes first in KUBECONFIG winning a name', async () => {
    const as = (name: string) => configOf(cluster(), inline(clients.issue(name)));
    expect(await agreedName(as('first'), as('second'))).toBe('first');
  });

  it('whose entry wins whole, with no field from a later file', async () => {
    expect(await agreedName(configOf(cluster(), admin()), configOf(cluster(), admin({ as: 'ann' })))).toBe('admin');
  });

  it("with a context's namespace", async () => {
    const namespace = await freshNamespace(plane);
    const env = envOf(configOf(cluster(), admin(), { namespace }));
    const made = JSON.parse(await kubectlWith(env, 'create', 'configmap', 'a', '--output=json'));
    expect([await openIn(env).defaultNamespace(), made.metadata.namespace]).toEqual([namespace, namespace]);
  });

  it.each([
    [
      'repeats a name',
      () => ({ ...configOf(cluster(), admin()), users: Array(2).fill({ name: 'main', user: admin() }) }),
    ],
    ['names an unknown context', () => ({ ...configOf(cluster(), admin()), 'current-context': 'other' })],
    ['has an authority and skips the check', () => configOf(cluster({ 'insecure-skip-tls-verify': true }), admin())],
    ['has a token and a password', () => configOf(cluster(), admin({ username: 'ann', password: 'x' }))],
    ['has as-groups without as', () => configOf(cluster(), admin({ 'as-groups': ['a'] }))],
    ['names a missing token file', () => configOf(cluster(), { tokenFile: 'missing' })],
  ])('that %s being unusable', async (_, config) => {
    const env = envOf(config());
    await expect(identityOf(openIn(env))).rejects.toBeInstanceOf(KubeConfigError);
    await expect(kubectlIdentity(env)).rejects.toThrow(/error/i);
  });
});

describe('kubectl and rxkube agree on a server', () => {
  it('with insecure-skip-tls-verify, and refuse it without', async () => {
    expect(await agreedName(configOf({ server: plane.url, 'insecure-skip-tls-verify': true }, admin()))).toBe('admin');
    const env = envOf(configOf({ server: plane.url }, admin()));
    await expect(identityOf(openIn(env))).rejects.toThrow('certificate');
    await expect(kubectlIdentity(env)).rejects.toThrow('certificate');
  });

  it('with tls-server-name', async () => {
    const named = (name: string) => configOf(cluster({ 'tls-server-name': name }), admin());
    expect(await agreedName(named('kubernetes.default.svc'))).toBe('admin');
    await expect(identityOf(openIn(envOf(named('other.test'))))).rejects.toThrow('other.test');
    await expect(kubectlIdentity(envOf(named('other.test')))).rejects.toThrow('other.test');
  });

  it.each(TRUST_CASES)('with %s as the authority: %p', async (_, isTrusted, authority, tls) => {
    const front = await listen(createHttpsServer(tls, gateway('')));
    const entry = { server: `https://127.0.0.1:${front.port}`, 'certificate-authority-data': base64(authority) };
    await expectBoth(isTrusted ? 'admin' : /cert|purpose/i, configOf(entry, admin()));
  });

  it.each([
    ['admin', "the kubeconfig's authority", () => ca.issue('proxy', ['127.0.0.1']), {}],
    ['admin', 'the tls-server-name', () => ca.issue('proxy', ['kubernetes']), { 'tls-server-name': 'kubernetes' }],
    [
      'admin',
      'anyone, when nothing is checked',
      () => clients.issue('proxy'),
      { 'certificate-authority-data': null, 'insecure-skip-tls-verify': true },
    ],
    [/certificate/, 'another authority', () => clients.issue('proxy', ['127.0.0.1']), {}],
    [/certificate/, 'another host', () => ca.issue('proxy', ['kubernetes']), {}],
  ])('giving %p behind an https:// proxy with a certificate of %s', async (outcome, _, tls, more) => {
    const proxy = await connectProxy(port(), { tls: tls() });
    const entry = {
      server: 'https://kubernetes',
      'proxy-url': `https://127.0.0.1:${proxy.port}`,
      'certificate-authority-data': base64(plane.ca + ca.cert),
    };
    await expectBoth(outcome, configOf({ ...entry, ...more }, admin()));
  });

  const hasIPv6 = Object.values(networkInterfaces()).some((list) => list?.some(({ address }) => address === '::1'));
  (hasIPv6 ? it : it.skip)('at an IPv6 address', async () => {
    const server = `https://[::1]:${(await forwarder('::1', port())).port}`;
    expect(await agreedName(configOf(cluster({ server, 'tls-server-name': 'kubernetes' }), admin()))).toBe('admin');
  });

  it.each(['/k8s/clusters/c-1', '/k8s/clusters/c-1/'])('under the path prefix %s', async (path) => {
    const front = await listen(createHttpsServer(ca.issue('gateway', ['127.0.0.1']), gateway('/k8s/clusters/c-1')));
    const entry = { server: `https://127.0.0.1:${front.port}${path}`, 'certificate-authority-data': base64(ca.cert) };
    expect(await agreedName(configOf(entry, admin()))).toBe('admin');
  });

  it.each(['http://', ''])('with the scheme "%s", as behind kubectl proxy', async (scheme) => {
    const front = await listen(createHttpServer(gateway('', { authorization: `Bearer ${plane.token}` })));
    expect(await agreedName(configOf({ server: `${scheme}127.0.0.1:${front.port}` }))).toBe('admin');
  });

  it('on http:// getting no token', async () => {
    const front = await listen(createHttpServer(gateway('')));
    const env = envOf(configOf({ server: `http://127.0.0.1:${front.port}` }, admin()));
    await expect(identityOf(openIn(env))).rejects.toThrow('403');
    await expect(kubectlWith(env, 'get', '--raw=/api')).rejects.toThrow('system:anonymous');
  });

  it.each([
    ['http', () => connectProxy(port(), { login: 'ann:p@ss' }), 'ann:p%40ss@', 'kubernetes:443'],
    ['socks5', () => socksProxy(port(), { login: 'ann:p@ss' }), 'ann:p%40ss@', 'kubernetes:443'],
  ])('behind a proxy-url of %s', async (scheme, start, login, target) => {
    const proxy = await start();
    const entry = cluster({ server: 'https://kubernetes', 'proxy-url': `${scheme}://${login}127.0.0.1:${proxy.port}` });
    expect(await agreedName(configOf(entry, admin()))).toBe('admin');
    expect(new Set(proxy.targets)).toEqual(new Set([target]));
  });
});

describe('kubectl and rxkube agree on a user', () => {
  it('with certificates at relative paths', async () => {
    const { cert, key } = clients.issue('ann');
    folder.write('pki/ca.crt', plane.ca.replaceAll('\n', '\r\n'));
    folder.write('pki/ann.crt', cert);
    folder.write('pki/ann.key', key);
    const user = { 'client-certificate': 'pki/ann.crt', 'client-key': './pki/ann.key' };
    expect(await agreedName(configOf({ server: plane.url, 'certificate-authority': 'pki/ca.crt' }, user))).toBe('ann');
  });

  it('with a tokenFile, which wins over a token while it exists', async () => {
    expect(await agreedName(configOf(cluster(), admin({ tokenFile: 'token' })))).toBe('admin');
    folder.write('token', `${plane.token}\n`);
    expect(await agreedName(configOf(cluster(), { tokenFile: 'token' }))).toBe('admin');
    expect(await agreedName(configOf(cluster(), { tokenFile: 'token', token: 'stale' }))).toBe('admin');
  });

  it('with a name and password', async () => {
    const seen = new Set<string | undefined>();
    const server = createHttpsServer(
      ca.issue('gateway', ['127.0.0.1']),
      gateway('', { authorization: `Bearer ${plane.token}` }),
    );
    const front = await listen(server.on('request', ({ headers }) => seen.add(headers.authorization)));
    const entry = { server: `https://127.0.0.1:${front.port}`, 'certificate-authority-data': base64(ca.cert) };
    await agreedName(configOf(entry, { username: 'ann', password: 'pä:ss' }));
    expect([...seen]).toEqual([`Basic ${base64('ann:pä:ss')}`]);
  });

  it('who impersonates, with groups, a uid and extras', async () => {
    const extra = { 'example.com/scopes': ['read', 'write, all'], 'ü %': ['日本'] };
    const user = admin({ as: 'zoë', 'as-uid': '42', 'as-groups': ['dev', 'a, b'], 'as-user-extra': extra });
    const groups = ['dev', 'a, b', 'system:authenticated'];
    expect(await agreed(envOf(configOf(cluster(), user)))).toEqual({ username: 'zoë', uid: '42', groups, extra });
  });

  it('with an exec plugin at a relative path, and on what it is told', async () => {
    const plugin = pluginIn(folder, 'bin/login.cjs');
    plugin.will({ status: { token: plane.token } });
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'shop', tries: 2 } }];
    const exec = { ...plugin.exec, command: 'bin/login.cjs', args: ['a b'], provideClusterInfo: true };
    expect(await agreedName(configOf(cluster({ extensions, 'tls-server-name': 'kubernetes' }), { exec }))).toBe(
      'admin',
    );
    const [ours, theirs] = plugin.runs().map(({ args, info }) => ({ args, info }));
    expect(ours).toEqual(theirs);
  });

  it('with an exec plugin that gives a certificate', async () => {
    const plugin = pluginIn(folder);
    const { cert, key } = clients.issue('ann');
    plugin.will({ status: { clientCertificateData: cert, clientKeyData: key } });
    expect(await agreedName(configOf(cluster(), { exec: plugin.exec }))).toBe('ann');
  });

  const head = 'apiVersion: client.authentication.k8s.io/v1\nkind: ExecCredential\n';
  const json = (status = '') =>
    `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{${status}"token":"TOKEN"}}`;
  it.each([
    ['YAML', 'admin', `${head}status:\n  token: TOKEN\n  expirationTimestamp: 2049-01-01T00:00:00Z\n`],
    [
      'YAML with a comment, CRLF and two documents',
      'admin',
      `# hi\n---\n${head}status: {token: TOKEN}\n---\na: 1`.replaceAll('\n', '\r\n'),
    ],
    ['YAML in UTF-16', 'admin', `\ufeff${head}status: {token: TOKEN}`],
    ['JSON with a BOM', 'admin', `\ufeff${json()}`],
    [
      'JSON among blank lines, with nulls, unknown and repeated fields',
      'admin',
      `\n ${json('"clientKeyData":null,"a":1,"token":"x",')}\n\n`,
    ],
    [
      'a time with an offset and nanoseconds',
      'admin',
      json('"expirationTimestamp":"2049-01-01T00:00:00,123456789+05:30",'),
    ],
    ['a credential that has expired', 'admin', json('"expirationTimestamp":"2001-01-01T00:00:00Z",')],
    ['a line of its own first', /credential/, `Logging in\n${json()}`],
    ['a line of its own last', /credential/, `${json()}\nLogged in`],
  ])('with an exec plugin that prints %s', async (name, outcome, text) => {
    const output = Buffer.from(text.replace('TOKEN', plane.token), name.endsWith('UTF-16') ? 'utf16le' : 'utf8');
    const exec = { ...pluginIn(folder).exec, command: '/bin/cat', args: [folder.write('output', output)] };
    await expectBoth(outcome, configOf(cluster(), { exec }));
  });

  it.each(['header', 'form'] as const)('whose OIDC issuer wants the secret in the %s', async (secretIn) => {
    issuer.secretIn = secretIn;
    // The server refuses every id token until it has the issuer's keys.
    await eventually(() => identityOf(openIn(envOf(configOf(cluster(), { token: issuer.idToken() })))));
    const refreshing = async (identify: (env: ReturnType<typeof envOf>) => Promise<any>) => {
      issuer.requests.length = 0;
      const { username } = await identify(envOf(configOf(cluster(), issuer.login())));
      const requests = issuer.requests.map(({ form: { refresh_token, ...form }, ...request }) => ({
        ...request,
        form,
      }));
      return { username, requests };
    };
    const ours = await refreshing((env) => identityOf(openIn(env)));
    expect([ours.username, ours]).toEqual(['oidc:ann', await refreshing(kubectlIdentity)]);
  });

  it('with a token or a certificate, whose exec plugin is not run', async () => {
    const { exec, runs } = pluginIn(folder);
    expect(await agreedName(configOf(cluster(), admin({ exec })))).toBe('admin');
    expect(await agreedName(configOf(cluster(), { ...inline(clients.issue('ann')), exec }))).toBe('ann');
    expect(runs()).toEqual([]);
  });
});

describe('after a 401 from the API server', () => {
  const openAs = (user: object) => openIn(envOf(configOf(cluster(), user)));

  it("a pod's replaced service account token is used at once", async () => {
    const namespace = await freshNamespace(plane);
    const account = async (name: string) => {
      await kubectl(plane, 'create', 'serviceaccount', name, '-n', namespace);
      return kubectl(plane, 'create', 'token', name, '-n', namespace);
    };
    folder.write('account/ca.crt', plane.ca);
    folder.write('account/namespace', namespace);
    folder.write('account/token', await account('old'));
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(port()) };
    // The clock stands still, so only the 401 can cause the second read.
    const { scheduler } = manualClock();
    const transport = open({ machine: { env, serviceAccount: folder.path('account') }, scheduler });
    expect(await transport.defaultNamespace()).toBe(namespace);
    expect((await identityOf(transport)).username).toBe(`system:serviceaccount:${namespace}:old`);

    folder.write('account/token', await account('new'));
    await kubectl(plane, 'delete', 'serviceaccount', 'old', '-n', namespace);
    const seen = new Set<string>();
    // The server remembers a good token for some seconds.
    await eventually(async () => {
      const name = await identityOf(transport).then(({ username }) => username.split(':').pop(), String);
      return seen.add(name).has('new');
    });
    expect([...seen].filter((name) => name !== 'old')).toEqual(['new']);
  });

  it('rotated certificate files are used at once', async () => {
    const install = ({ cert, key }: { cert: string; key: string }) => ({
      'client-certificate': folder.write('tls.crt', cert),
      'client-key': folder.write('tls.key', key),
    });
    const transport = openAs(install(authority('clients').issue('stranger')));
    await expect(identityOf(transport)).rejects.toThrow('401');
    install(clients.issue('ann'));
    expect((await identityOf(transport)).username).toBe('ann');
  });

  it('an exec plugin runs again', async () => {
    const plugin = pluginIn(folder);
    plugin.will({ status: { token: 'revoked' } });
    const { scheduler, advance } = manualClock();
    const transport = open({
      kubeConfig: folder.write('config', configOf(cluster(), { exec: plugin.exec })),
      scheduler,
    });
    await expect(identityOf(transport)).rejects.toThrow('401');
    plugin.will({ status: { token: plane.token } });
    advance(1000);
    expect((await identityOf(transport)).username).toBe('admin');
  });
});

describe('the API server understands', () => {
  const openAsAdmin = () => open({ kubeConfig: plane.kubeConfig });

  it('an apply with characters that YAML treats specially', async () => {
    const data = { text: 'a\x7f\x85 \x9f\u2028 \u2029\ufeff\ufffe\uffff\t\0/😀' };
    const { body } = await ask(openAsAdmin(), {
      verb: 'patch',
      patchType: 'apply',
      kind: ConfigMap,
      namespace: 'default',
      name: 'odd',
      query: { fieldManager: 'spec' },
      body: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'odd' }, data },
    });
    expect(body).toMatchObject({ data });
  });

  it('a list that is large enough for gzip, and requests for metadata only', async () => {
    const transport = openAsAdmin();
    const target = { kind: ConfigMap, namespace: await freshNamespace(plane) };
    const data = { text: 'é😀'.repeat(100_000) };
    await ask(transport, { ...target, verb: 'create', body: { metadata: { name: 'large' }, data } });
    await eventually(async () =>
      expect((await ask(transport, { ...target, verb: 'list' })).body).toMatchObject({ items: [{ data }] }),
    );

    const metadata = { ...target, metadataOnly: true };
    const list = await ask(transport, { ...metadata, verb: 'list' });
    const object = await ask(transport, { ...metadata, verb: 'get', name: 'large' });
    const frame = await firstValueFrom(
      transport.watch({ ...metadata, verb: 'watch', query: { resourceVersion: '0' } }).pipe(skip(1)),
    );
    expect([list.body, object.body, frame]).toMatchObject([
      { kind: 'PartialObjectMetadataList' },
      { kind: 'PartialObjectMetadata' },
      { type: 'ADDED', object: { kind: 'PartialObjectMetadata' } },
    ]);
  });
});
