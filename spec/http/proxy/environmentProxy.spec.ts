import { describe, expect, it } from '@jest/globals';
import { environmentProxy } from '../../../src/http/proxy/environmentProxy.js';
import { KubeConfigError } from '../../../src/model/errors/errors.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { configOf, useFolder } from '../support/files.js';
import { connectProxy, stubServer } from '../support/servers.js';
import { ask, open } from '../support/transports.js';

const proxyFor = (server: string, env) => environmentProxy(new URL(server), env)?.href;

describe('environmentProxy', () => {
  it.each([
    ['https://api.test', {}, undefined],
    ['https://api.test', { HTTPS_PROXY: 'https://a.test', https_proxy: 'b.test' }, 'https://a.test/'],
    ['https://api.test', { HTTPS_PROXY: '', https_proxy: 'b.test:3128' }, 'http://b.test:3128/'],
    ['https://api.test', { HTTPS_PROXY: 'socks5h://a.test' }, 'socks5://a.test'],
    ['https://api.test', { HTTP_PROXY: 'a.test' }, undefined],
    ['http://api.test', { HTTP_PROXY: 'a.test', HTTPS_PROXY: 'b.test' }, 'http://a.test/'],
    ['https://api.test', { HTTPS_PROXY: 'a.test', no_proxy: 'api.test' }, undefined],
  ])('for %s in %j is %s', (server, env, proxy) => expect(proxyFor(server, env)).toBe(proxy));

  it.each(['localhost', '127.0.0.1', '127.1.2.3', '[::1]', '[::ffff:127.0.0.1]'])('never proxies %s', (host) =>
    expect(proxyFor(`https://${host}:6443`, { HTTPS_PROXY: 'a.test' })).toBeUndefined(),
  );

  it.each([
    ['*', 'api.test', true],
    ['other.test, API.test ,', 'api.test', true],
    ['api.test', 'eu.api.test', true],
    ['api.test', 'myapi.test', false],
    ['.api.test', 'eu.api.test', true],
    ['.api.test', 'api.test', false],
    ['*.api.test', 'eu.api.test', true],
    ['*.api.test', 'api.test', false],
    ['api.test:443', 'api.test', true],
    ['api.test:443', 'api.test:6443', false],
    ['192.0.2.1', '192.0.2.1:6443', true],
    ['192.0.2.1:443', '192.0.2.1:6443', false],
    ['2.1', '192.0.2.1', false],
    ['192.0.2.0/25', '192.0.2.127', true],
    ['192.0.2.0/25', '192.0.2.128', false],
    ['0.0.0.0/0', 'api.test', false],
    ['2001:db8:0::1', '[2001:db8::1]', true],
    ['[2001:db8::1]:6443', '[2001:db8::1]:6443', true],
    ['2001:db8::/32', '[2001:db8::1]', true],
    [',192.0.2.0/99,x/8,:443', '192.0.2.1', false],
    [',', 'api.test.', false],
  ])('with NO_PROXY=%s, going straight to %s is %s', (NO_PROXY, host, direct) =>
    expect(proxyFor(`https://${host}`, { HTTPS_PROXY: 'a.test', NO_PROXY }) === undefined).toBe(direct),
  );

  it('names a variable that holds no proxy, without its password', async () => {
    const error = await failureOf(() => proxyFor('https://api.test', { HTTPS_PROXY: 'ftp://ann:hunter2@a.test' }));
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).toContain('HTTPS_PROXY must be');
    expect(everythingIn(error)).not.toContain('hunter2');
  });
});

describe('a transport with HTTPS_PROXY', () => {
  const folder = useFolder();

  async function setUp() {
    const stub = await stubServer(undefined, ['api.test', '127.0.0.1']);
    const proxy = await connectProxy(stub.port, { login: 'ann:secret' });
    const machine = { env: { HTTPS_PROXY: `ann:secret@127.0.0.1:${proxy.port}` }, serviceAccount: '' };
    const askWith = (cluster: object) =>
      ask(open({ machine, kubeConfig: folder.write('config', configOf({ ...stub.cluster, ...cluster })) }));
    return { stub, proxy, askWith };
  }

  it('tunnels through it', async () => {
    const { proxy, askWith } = await setUp();
    expect((await askWith({ server: 'https://api.test' })).code).toBe(200);
    expect(proxy.targets).toEqual(['api.test:443']);
  });

  it('goes straight to a server on loopback', async () => {
    const { proxy, askWith } = await setUp();
    expect([(await askWith({})).code, proxy.targets]).toEqual([200, []]);
  });

  it("prefers the kubeconfig's proxy-url", async () => {
    const { stub, proxy, askWith } = await setUp();
    const own = await connectProxy(stub.port);
    await askWith({ server: 'https://api.test', 'proxy-url': `http://127.0.0.1:${own.port}` });
    expect([own.targets, proxy.targets]).toEqual([['api.test:443'], []]);
  });
});
