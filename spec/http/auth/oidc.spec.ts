import { describe, expect, it } from '@jest/globals';
import { KubeConfig } from '@kubernetes/client-node';
import { request } from '../../../src/cluster/index.js';
import { KubeConfigError } from '../../../src/model/errors/errors.js';
import { eventually } from '../../support/eventually.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { base64 } from '../../support/objects.js';
import { manualClock } from '../../support/virtualTime.js';
import { configOf, useFolder } from '../support/files.js';
import { issuerCa, oidcIssuer } from '../support/issuer.js';
import { ca, connectProxy, listen, stubServer } from '../support/servers.js';
import { clusterOver, open, WATCH } from '../support/transports.js';

const folder = useFolder();
const HOUR = 3_600_000;

/** An issuer, and a server that answers 401 to the tokens in `refused` and else repeats the token. */
async function setUp() {
  const { scheduler, advance } = manualClock();
  const issuer = oidcIssuer(() => scheduler.now());
  const listener = await listen(issuer.server);
  issuer.url = `https://127.0.0.1:${listener.port}`;
  const refused = new Set<unknown>();
  const stub = await stubServer(({ headers }, response) => {
    const token = headers.authorization?.replace('Bearer ', '');
    response.writeHead(refused.has(token) ? 401 : 200).end(token);
  });
  let files = 0;
  function openAs(user: object, options: object = {}) {
    const transport = open({
      kubeConfig: folder.write(`config-${files++}`, configOf(stub.cluster, user)),
      scheduler,
      ...options,
    });
    const cluster = clusterOver(transport);
    return { transport, token: () => request(cluster, { path: '/token' }) };
  }
  return { issuer, listener, stub, refused, advance, openAs };
}

describe('an OIDC id token', () => {
  it('is used until 10 s before it expires, and then each refresh uses the newest refresh token', async () => {
    const { issuer, advance, openAs } = await setUp();
    const first = issuer.idToken();
    const { token } = openAs(issuer.login({ 'id-token': first }));
    advance(HOUR - 10_001);
    expect([await token(), issuer.requests]).toEqual([first, []]);
    advance(1);
    const second = await token();
    advance(HOUR);
    expect([second, await token()]).toEqual(issuer.given);
  });

  it.each([null, 'not a token'])('is fetched when the kubeconfig has %p', async (given) => {
    const { issuer, openAs } = await setUp();
    expect([await openAs(issuer.login({ 'id-token': given })).token()]).toEqual(issuer.given);
  });

  it('is refreshed once for all the requests and clusters that share a refresh token, later ones too', async () => {
    const { issuer, advance, openAs } = await setUp();
    const user = issuer.login();
    const clusters = [openAs(user), openAs(user)];
    const tokens = await Promise.all(clusters.flatMap(({ token }) => [token(), token(), token()]));
    expect([[...new Set(tokens)], issuer.requests.length]).toEqual([issuer.given, 2]);
    for (const { transport } of clusters) transport.close();
    advance(HOUR);
    expect(await openAs(user).token()).toBe(issuer.given[1]);
  });

  it('from a newer kubeconfig is used when the one from the last refresh has expired', async () => {
    const { issuer, advance, openAs } = await setUp();
    const user = issuer.login();
    await openAs(user).token();
    advance(HOUR);
    const newer = (user['auth-provider'].config['id-token'] = issuer.idToken());
    expect([await openAs(user).token(), issuer.given.length]).toEqual([newer, 1]);
  });

  it('is not shared with another login at the same issuer', async () => {
    const { issuer, openAs } = await setUp();
    expect([await openAs(issuer.login()).token(), await openAs(issuer.login()).token()]).toEqual(issuer.given);
  });

  it('is refreshed after a 401', async () => {
    const { issuer, refused, openAs } = await setUp();
    const { token } = openAs(issuer.login({ 'id-token': issuer.idToken() }));
    refused.add(await token());
    expect([await token()]).toEqual(issuer.given);
  });

  it('is refreshed once a second while 401s go on', async () => {
    const { issuer, refused, advance, openAs } = await setUp();
    const { token } = openAs(issuer.login({ 'id-token': issuer.idToken() }));
    refused.has = () => true;
    const grants: number[] = [];
    for (const wait of [0, 0, 999, 1, 60_000]) {
      advance(wait);
      await expect(token()).rejects.toMatchObject({ code: 401 });
      grants.push(issuer.given.length);
    }
    expect(grants).toEqual([1, 1, 1, 2, 3]);
  });

  it.each([null, 'revoked'])('outlasts a passing 401 when the refresh token is %p', async (refreshToken) => {
    const { issuer, refused, openAs } = await setUp();
    const first = issuer.idToken();
    const { token } = openAs(issuer.login({ 'id-token': first, 'refresh-token': refreshToken }));
    refused.add(first);
    await expect(token()).rejects.toMatchObject({ code: 401 });
    refused.clear();
    expect(await token()).toBe(first);
  });

  it('that has expired and cannot be refreshed is a KubeConfigError, never an anonymous request', async () => {
    const { issuer, stub, openAs } = await setUp();
    const error = await failureOf(openAs(issuer.login({ 'refresh-token': null })).token);
    expect([error instanceof KubeConfigError, stub.requests]).toEqual([true, []]);
    expect(error.message).toContain('users[0].user.auth-provider has no id-token that is still valid');
  });

  it("is refreshed for client-node's KubeConfig too", async () => {
    const { issuer, stub, openAs } = await setUp();
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromString(JSON.stringify(configOf(stub.cluster, issuer.login())));
    expect([await openAs({}, { kubeConfig }).token()]).toEqual(issuer.given);
  });
});

describe('an OIDC issuer', () => {
  it('may be vouched for by a file', async () => {
    const { issuer, openAs } = await setUp();
    const file = {
      'idp-certificate-authority-data': null,
      'idp-certificate-authority': folder.write('ca', issuerCa.cert),
    };
    expect([await openAs(issuer.login(file)).token()]).toEqual(issuer.given);
  });

  it('whose authority cannot be read is a KubeConfigError only until there has been a token', async () => {
    const { issuer, advance, openAs } = await setUp();
    const file = { 'idp-certificate-authority-data': null, 'idp-certificate-authority': folder.write('idp', '') };
    const { token } = openAs(issuer.login(file));
    expect(await failureOf(token)).toBeInstanceOf(KubeConfigError);
    folder.write('idp', issuerCa.cert);
    advance(1000);
    await token();
    folder.write('idp', '');
    advance(HOUR);
    const error = await failureOf(token);
    expect([error instanceof KubeConfigError, error.message]).toEqual([false, expect.stringContaining('is not PEM')]);
  });

  it.each([null, base64(ca.cert)])('that is not vouched for is told nothing', async (data) => {
    const { issuer, openAs } = await setUp();
    await expect(openAs(issuer.login({ 'idp-certificate-authority-data': data })).token()).rejects.toThrow(
      'certificate',
    );
    expect(issuer.requests).toEqual([]);
  });

  it('is reached through HTTPS_PROXY', async () => {
    const { issuer, listener, openAs } = await setUp();
    const proxy = await connectProxy(listener.port);
    issuer.url = 'https://issuer.test';
    const machine = { env: { HTTPS_PROXY: `127.0.0.1:${proxy.port}` }, serviceAccount: '' };
    expect([await openAs(issuer.login(), { machine }).token()]).toEqual(issuer.given);
    expect(proxy.targets).toEqual(['issuer.test:443', 'issuer.test:443']);
  });

  it('may redirect, answer with a form, and keep the refresh token', async () => {
    const { issuer, advance, openAs } = await setUp();
    issuer.intercept = ({ path }, response) => {
      if (path === '/new/token') return response.end(`access_token=a&id_token=${issuer.idToken()}`);
      return path.startsWith('/new')
        ? undefined
        : response.writeHead(path === '/token' ? 307 : 302, { location: `/new${path}` }).end();
    };
    const user = issuer.login();
    const { token } = openAs(user);
    await token();
    advance(HOUR);
    await token();
    const sent = issuer.requests.filter(({ path }) => path === '/new/token').map(({ form }) => form.refresh_token);
    expect(sent).toEqual(Array(2).fill(user['auth-provider'].config['refresh-token']));
  });

  it.each([
    [
      'answered 400 invalid_grant; the refresh token has expired',
      '/token',
      400,
      '{"error":"invalid_grant","a":"hunter2"}',
    ],
    ['answered 500', '/token', 500, '{"error":"hunter2"}'],
    ['answered 307', '/token', 307, ''],
    ['gave no id_token', '/token', 200, '{"access_token":"hunter2"}'],
    ['answered 200 with no tokens', '/token', 200, '<html>hunter2'],
    ['more than 1 MiB', '/token', 200, 'hunter2'.repeat(200_000)],
    ['answered 404 for its openid-configuration', '/.well-known', 404, 'hunter2'],
    ['has no token_endpoint', '/.well-known', 200, '<html>hunter2'],
    ['not an https:// URL', '/.well-known', 200, '{"token_endpoint":"http://127.0.0.1:1/hunter2"}'],
  ])('fails the request with "%s" and no secret, and is asked again after 1 s', async (message, at, status, body) => {
    const { issuer, stub, advance, openAs } = await setUp();
    issuer.intercept = ({ path }, response) =>
      path.startsWith(at) && response.writeHead(status, { location: stub.cluster.server }).end(body);
    const { token } = openAs(issuer.login());
    const error = await failureOf(token);
    expect([error instanceof KubeConfigError, error.message, stub.all]).toEqual([
      false,
      expect.stringContaining(message),
      [],
    ]);
    expect(everythingIn(error)).not.toContain('hunter2');
    issuer.intercept = undefined;
    await expect(token()).rejects.toThrow(message);
    advance(1000);
    expect([await token()]).toEqual(issuer.given);
  });

  it('that is slow is waited for though the request gives up, since it may have spent the refresh token', async () => {
    const { issuer, openAs } = await setUp();
    const { transport, token } = openAs(issuer.login());
    const watch = transport.watch(WATCH).subscribe();
    issuer.intercept = ({ path }) => void (path === '/token' && watch.unsubscribe());
    await eventually(() => issuer.given.length === 1);
    expect([[await token()], issuer.requests.length]).toEqual([issuer.given, 2]);
  });

  it('that has the refresh token is waited for though the cluster closes, for the sake of the next one', async () => {
    const { issuer, openAs } = await setUp();
    const user = issuer.login();
    const { transport, token } = openAs(user);
    issuer.intercept = ({ path }) => void (path === '/token' && transport.close());
    await expect(token()).rejects.toThrow('closed');
    expect([[await openAs(user).token()], issuer.requests.length]).toEqual([issuer.given, 2]);
  });

  it('that hangs with the refresh token is left after 30 s, though the cluster has closed', async () => {
    const { issuer, listener, advance, openAs } = await setUp();
    const { transport, token } = openAs(issuer.login());
    issuer.intercept = ({ path }) => path === '/token' && (transport.close(), true);
    await expect(token()).rejects.toThrow('closed');
    advance(30_000);
    await eventually(() => listener.open.size === 0);
  });

  it.each([
    ['after 30 s', 'gave no answer in 30 s'],
    ['when the cluster closes', 'closed'],
  ])('that hangs is left %s', async (when, message) => {
    const { issuer, listener, advance, openAs } = await setUp();
    issuer.intercept = () => true;
    const { transport, token } = openAs(issuer.login());
    const failure = failureOf(token);
    await eventually(() => issuer.requests.length === 1);
    if (when === 'after 30 s') advance(30_000);
    else transport.close();
    expect((await failure).message).toContain(message);
    await eventually(() => listener.open.size === 0);
  });
});
