import { describe, expect, it } from '@jest/globals';
import { dump } from 'js-yaml';
import { profileTransport } from '../../src/http/httpTransport.js';
import { contextsOf, parseKubeConfig, readKubeConfig } from '../../src/kubeconfig/kubeConfigDocument.js';
import { profileOf } from '../../src/kubeconfig/profile.js';
import { KubeConfigError } from '../../src/model/errors/errors.js';
import { configOf, useFolder } from '../http/support/files.js';
import { afterTest, ca, stubServer } from '../http/support/servers.js';
import { ask } from '../http/support/transports.js';
import { everythingIn, failureOf } from '../support/failures.js';
import { base64 } from '../support/objects.js';
import { takingResourceRequests } from '../support/resourceRequests.js';

const folder = useFolder();
const server = 'https://127.0.0.1:6443';
const trusted = { allowExec: true, allowFiles: true };
const parse = (content: string | Uint8Array | object) =>
  parseKubeConfig(typeof content === 'string' || Buffer.isBuffer(content) ? content : dump(content), {
    label: 'config',
    folder: '/etc/kube',
  });
const profile = (content: string | Uint8Array | object) => profileOf(parse(content), trusted);

async function expectRefusal(work: () => unknown, message: string) {
  const error = await failureOf(work);
  expect(error).toBeInstanceOf(KubeConfigError);
  expect(error.message).toContain(message);
  expect(everythingIn(error)).not.toMatch(/hunter2|aHVudGVy/);
}

describe('a kubeconfig file', () => {
  const config = configOf({ server }, { token: 'hunter2' }, { namespace: 'shop' });
  const yaml = dump(config);

  it.each([
    ['YAML', Buffer.from(yaml)],
    ['JSON indented with tabs', Buffer.from(JSON.stringify(config, null, '\t'))],
    ['YAML with a BOM and CRLF', Buffer.from(`\ufeff${yaml.replaceAll('\n', '\r\n')}`)],
    ['JSON with a BOM', Buffer.from(`\ufeff${JSON.stringify(config)}`)],
    ['UTF-16LE', Buffer.from(`\ufeff${yaml}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${yaml}`, 'utf16le').swap16()],
    ['the first of two documents', Buffer.from(`---\n${yaml}---\ncurrent-context: other\n`)],
    ['YAML with a tag of Python', Buffer.from(yaml.replace('hunter2', '!!python/unicode hunter2'))],
    ['YAML with binary text', Buffer.from(yaml.replace('hunter2', `!!binary ${base64('hunter2')}`))],
    ['YAML with a tagged mapping', Buffer.from(yaml.replace('user:\n', 'user: !!python/dict\n'))],
    ['YAML with an empty entry', Buffer.from(yaml.replace('users:\n', 'users:\n  -\n'))],
    ['YAML with a merge key', Buffer.from(yaml.replace('token: hunter2', '<<: { token: hunter2 }'))],
  ])('is read as %s', (_, bytes) => {
    const { server, user, namespace } = profile(bytes);
    expect([server.url.port, user.authorization, namespace]).toEqual(['6443', 'Bearer hunter2', 'shop']);
  });

  it('may be empty, or have null lists as kubectl writes them', () => {
    expect(contextsOf(parse(''))).toEqual([]);
    expect(contextsOf(parse('clusters: null\ncontexts: null\ncurrent-context: ""\nusers: null'))).toEqual([]);
  });

  it.each(['__proto__', 'constructor', '2024-01-01'])('may call a context %s', (name) => {
    const document = parse(yaml.replaceAll('main', name));
    expect([contextsOf(document), profileOf(document, trusted).namespace]).toEqual([[name], 'shop']);
  });

  it('is usable when only another context is broken', () => {
    const broken = { name: 'broken', cluster: { server: 7 } };
    expect(profile({ ...config, clusters: [broken, ...config.clusters] }).namespace).toBe('shop');
  });

  it.each([
    ['users:\n- user:\n    token: "hunter2\n  x: [', 'config is not valid YAML or JSON: see line 5, column 1'],
    ['token: *hunter2', 'is not valid YAML or JSON: see line 1'],
    ['token: !hunter2 x', 'is not valid YAML or JSON'],
    ['{"token": "hunter2" "a"}', 'is not valid YAML or JSON'],
    ['hunter2', 'must be a mapping with clusters, users and contexts'],
    ['kind: hunter2', 'kind must be Config'],
    ['users: hunter2', 'users must be a list'],
    ['users: [hunter2]', 'users[0] must be a mapping'],
    ['users: [{ name: a }, { name: a }]', 'users[1].name repeats the name of an earlier user'],
  ])('is refused without being quoted: %j', (text, message) => expectRefusal(() => parse(text), message));

  it('is named when it is missing or a folder', async () => {
    await expectRefusal(
      () => readKubeConfig(folder.path('none')),
      `${folder.path('none')} cannot be read: there is no`,
    );
    await expectRefusal(() => readKubeConfig(folder.path()), 'it is a folder');
  });

  it.each([yaml, JSON.stringify(config), base64(yaml)])('is not quoted when it is given in place of its path', (text) =>
    expectRefusal(() => readKubeConfig(text), 'looks like the content of a kubeconfig'),
  );

  it('is looked for at a long path of letters and slashes, which is no base64', () =>
    expectRefusal(() => readKubeConfig(`/${'workspace/'.repeat(10)}kubeconfig`), 'there is no such file'));
});

describe('a context', () => {
  const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'login' };
  const pem = base64(ca.cert);
  const withUser = (user: object) => configOf({ server }, user);
  const withCluster = (cluster: object) => configOf({ server, ...cluster });

  it.each([
    ['has no context "other"; its contexts are "main"', { ...withUser({}), 'current-context': 'other' }],
    ['has no current-context; its contexts are "main"', { ...withUser({}), 'current-context': '' }],
    ['context.cluster names the cluster "lost", which is not defined', configOf({ server }, {}, { cluster: 'lost' })],
    ['context.user names the user "lost", which is not defined', configOf({ server }, {}, { user: 'lost' })],
    ['context.namespace must be text: put it in quotes', configOf({ server }, {}, { namespace: 7 })],
    ['clusters[0].cluster.server is missing', configOf({})],
    ['server must be a URL', withCluster({ server: 'ftp://hunter2' })],
    ['server must be a URL', withCluster({ server: 'https://a:hunter2' })],
    ['server must not hold a user name or password', withCluster({ server: 'https://a:hunter2@b' })],
    ['proxy-url must be a URL', withCluster({ 'proxy-url': 'ftp://a:hunter2@b' })],
    ['insecure-skip-tls-verify must be true or false', withCluster({ 'insecure-skip-tls-verify': 'false' })],
    ['cannot be used with', withCluster({ 'insecure-skip-tls-verify': true, 'certificate-authority-data': pem })],
    ['are both set', withCluster({ 'certificate-authority': 'ca.crt', 'certificate-authority-data': pem })],
    ['client-key-data must be PEM, encoded in base64', withUser({ 'client-key-data': base64('hunter2') })],
    ['client-key or client-key-data is needed', withUser({ 'client-certificate-data': pem })],
    ['token and username are both set', withUser({ token: 'hunter2', username: 'ann' })],
    ['users[0].user.token holds a line break', withUser({ token: 'hunter2\r\nX-Other: 1' })],
    ['as holds a line break', withUser({ as: 'ann\r\nImpersonate-Group: system:masters' })],
    ['as-groups needs a user to impersonate', withUser({ 'as-groups': ['admins'] })],
    ['exec.command is missing', withUser({ exec: { ...exec, command: '' } })],
    ['exec.apiVersion must be', withUser({ exec: { ...exec, apiVersion: 'client.authentication.k8s.io/v1alpha1' } })],
    ['hold a null character', withUser({ exec: { ...exec, args: ['hunter2\0'] } })],
  ])('is refused: %s', (message, config) => expectRefusal(() => profile(config), message));

  it('needs no user and no namespace', () => {
    const { user, namespace } = profile(configOf({ server }, { token: 'unused' }, { user: '' }));
    expect([user, namespace]).toEqual([{}, 'default']);
  });

  it('may name a user who is not defined when its server is plain HTTP', () => {
    expect(profile(configOf({ server: 'http://127.0.0.1:8001' }, {}, { user: 'lost' })).user).toEqual({});
  });

  it('takes "yes" for true, as kubectl does', () => {
    expect(profile(withCluster({ 'insecure-skip-tls-verify': 'yes' })).server.insecure).toBe(true);
  });

  it('takes a server without a scheme for plain HTTP, unless it has TLS settings', async () => {
    expect(profile(configOf({ server: 'host:8001' })).server.url.origin).toBe('http://host:8001');
    const secure = configOf({ server: 'host:6443', 'certificate-authority-data': pem });
    await expectRefusal(() => profile(secure), 'server must be a URL that starts with https://');
  });

  it('looks for a bare command in PATH, and for one with a slash beside the kubeconfig', () => {
    const commandOf = (command: string) => profile(withUser({ exec: { ...exec, command } })).user.exec?.command;
    expect(['login', './login', 'bin/login'].map(commandOf)).toEqual([
      'login',
      '/etc/kube/login',
      '/etc/kube/bin/login',
    ]);
  });
});

describe('a kubeconfig that is not trusted', () => {
  const untrusted = { allowExec: false, allowFiles: false };
  const key = { 'client-key-data': base64(ca.issue('ann').key) };
  const cert = { 'client-certificate-data': base64(ca.issue('ann').cert) };

  it.each([
    ['user.exec', 'allowExec', {}, { exec: { command: 'hunter2' } }],
    ['user.auth-provider', 'allowExec', {}, { 'auth-provider': { name: 'gcp', config: { 'cmd-path': 'hunter2' } } }],
    ['cluster.certificate-authority', 'allowFiles', { 'certificate-authority': 'hunter2' }, {}],
    ['user.auth-provider', 'allowExec', {}, { 'auth-provider': { name: 'oidc', config: { 'id-token': 'hunter2' } } }],
    ['user.client-certificate', 'allowFiles', {}, { 'client-certificate': 'hunter2', ...key }],
    ['user.client-key', 'allowFiles', {}, { 'client-key': 'hunter2', ...cert }],
    ['user.tokenFile', 'allowFiles', {}, { tokenFile: 'hunter2' }],
  ])('may have %s only with %s', async (field, option, cluster, user) => {
    const document = parse(configOf({ server, ...cluster }, user));
    await expectRefusal(() => profileOf(document, untrusted), `${field} `);
    await expectRefusal(() => profileOf(document, { ...trusted, [option]: false }), option);
    expect(() => profileOf(document, { ...untrusted, [option]: true })).not.toThrow();
  });

  it.each(['tokenFile', 'idp-certificate-authority'])("may not name a file in an auth provider's %s", (field) => {
    const document = parse(configOf({ server }, { 'auth-provider': { name: 'oidc', config: { [field]: 'hunter2' } } }));
    return expectRefusal(() => profileOf(document, { ...trusted, allowFiles: false }), `config.${field}`);
  });

  it('works when everything is inline', async () => {
    const stub = await stubServer();
    const profile = profileOf(parse(configOf(stub.cluster, { token: 'abc' })), untrusted);
    const transport = takingResourceRequests(profileTransport(() => profile));
    afterTest(() => transport.close());
    await ask(transport);
    expect(stub.requests[0]!.headers.authorization).toBe('Bearer abc');
  });
});
