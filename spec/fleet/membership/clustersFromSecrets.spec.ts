import { describe, expect, it, jest } from '@jest/globals';
import { generateKeyPairSync } from 'node:crypto';
import { inspect } from 'node:util';
import { of } from 'rxjs';
import { clustersFromSecrets } from 'rxkube';
import { Secret } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { authority } from '../../http/support/certificates.js';
import { recordingLogger } from '../../support/loggers.js';
import { base64 } from '../../support/objects.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { isClosed, kubeConfigOf, secretOf } from '../clusters.js';

const good = kubeConfigOf({ main: {} });
const [OLD, NEW] = [authority('old'), authority('new')];
const settle = () => jest.advanceTimersByTimeAsync(10);

async function fleetOf(objects, options: object = { namespace: 'fleet' }) {
  const logger = recordingLogger();
  const hub = memoryCluster({ objects, logger });
  const clusters$ = clustersFromSecrets(hub, options);
  const lists = [];
  const subscription = clusters$.subscribe((list) => lists.push(list));
  await settle();
  return {
    hub,
    clusters$,
    subscription,
    lists,
    entries: logger.entries,
    names: () => lists.at(-1).map(({ name }) => name),
    put: (secret) => hub.apply(Secret, secret, { fieldManager: 'test', force: true }).then(settle),
    remove: (name) => hub.delete(Secret, { namespace: 'fleet', name }).then(settle),
  };
}

useVirtualTime();

describe('clustersFromSecrets', () => {
  it("emits Cluster API's clusters, sorted by name, with their Secrets' labels", async () => {
    const { lists } = await fleetOf([secretOf('west', good), secretOf('east', good, { labels: { env: 'prod' } })]);
    expect(lists.map((list) => list.map(({ name }) => name))).toEqual([['east', 'west']]);
    expect(lists[0][0].labels).toEqual({ 'cluster.x-k8s.io/cluster-name': 'east', env: 'prod' });
  });

  it("gives each cluster its middleware and user agent, which the hub's requests do not pass", async () => {
    const seen = [];
    const refuse = ({ cluster, headers }) => (seen.push([cluster, headers['user-agent']]), of({ code: 403 }));
    const options = { namespace: 'fleet', middleware: [refuse], userAgent: 'fleet/1' };
    const { lists } = await fleetOf([secretOf('west', good), secretOf('east', good)], options);
    for (const cluster of lists[0]) await expect(cluster.list(Secret)).rejects.toThrow('403');
    expect(seen).toEqual([
      ['east', 'fleet/1'],
      ['west', 'fleet/1'],
    ]);
  });

  it('emits an empty list when there are none', async () => {
    expect((await fleetOf([])).lists).toEqual([[]]);
  });

  it("passes over Cluster API's other Secrets without a word", async () => {
    const east = secretOf('east', good);
    const named = (name) => ({ ...east, metadata: { ...east.metadata, name } });
    const fleet = await fleetOf([east, named('east-ca'), named('east-user-kubeconfig'), named('east-md-0-abcde')]);
    expect([fleet.names(), fleet.entries]).toEqual([['east'], []]);
  });

  it.each([{}, { namespace: ['one', 'two'] }])('tells equal names apart by namespace: %j', async (options) => {
    const secrets = ['one', 'two'].map((namespace) => secretOf('east', good, { namespace }));
    expect((await fleetOf(secrets, options)).names()).toEqual(['one/east', 'two/east']);
  });

  describe('with a layout of its own', () => {
    const options = { namespace: 'fleet', labelSelector: { spoke: 'yes' }, key: 'config' };
    const own = (name, labels = { spoke: 'yes' }) => ({
      ...secretOf(name, good),
      metadata: { namespace: 'fleet', name, labels },
      data: { config: base64(good) },
    });

    it('names clusters as the selected Secrets, less -kubeconfig', async () => {
      const fleet = await fleetOf([own('east'), own('west-kubeconfig'), own('other', {})], options);
      expect(fleet.names()).toEqual(['east', 'west']);
    });

    it('leaves a name with the older Secret, and reports the newer', async () => {
      const fleet = await fleetOf([own('east-kubeconfig')], options);
      await jest.advanceTimersByTimeAsync(2000);
      await fleet.put(own('east'));
      expect(fleet.lists).toHaveLength(1);
      expect(fleet.entries.map(({ message }) => message)).toEqual(['Secret fleet/east is skipped']);
    });
  });

  it('takes the only context when none is current', async () => {
    const text = JSON.stringify({ ...JSON.parse(good), 'current-context': undefined });
    expect((await fleetOf([secretOf('east', text)])).names()).toEqual(['east']);
  });

  it('closes a cluster that leaves, after the list without it', async () => {
    const fleet = await fleetOf([secretOf('east', good)]);
    const [east] = fleet.lists[0];
    await fleet.put(secretOf('west', good));
    const closedAtEmission = [];
    fleet.clusters$.subscribe(() => closedAtEmission.push(isClosed(east)));
    await fleet.remove('east-kubeconfig');
    expect(fleet.names()).toEqual(['west']);
    expect(closedAtEmission).toEqual([false, false]);
    expect(fleet.lists[1].map(isClosed)).toEqual([true, false]);
  });

  it('shares its clusters, and closes them after the last subscriber', async () => {
    const fleet = await fleetOf([secretOf('east', good)]);
    const lists = [];
    const second = fleet.clusters$.subscribe((list) => lists.push(list));
    expect(lists[0]).toBe(fleet.lists[0]);
    fleet.subscription.unsubscribe();
    expect(isClosed(lists[0][0])).toBe(false);
    second.unsubscribe();
    await settle();
    expect([isClosed(lists[0][0]), jest.getTimerCount()]).toEqual([true, 0]);
  });

  it('completes, and closes its clusters, when the hub is closed', async () => {
    const fleet = await fleetOf([secretOf('east', good)]);
    fleet.hub.close();
    expect([fleet.subscription.closed, isClosed(fleet.lists[0][0])]).toEqual([true, true]);
  });

  it('throws at the call for a bad argument', () => {
    expect(() => clustersFromSecrets({})).toThrow('must be a Cluster');
    expect(() => clustersFromSecrets(memoryCluster(), { key: '' })).toThrow('option "key"');
    expect(() => clustersFromSecrets(memoryCluster(), { labelSelector: 'a in' })).toThrow('option "labelSelector"');
  });
});

describe('a Secret that changes', () => {
  const withCluster = (cluster) => secretOf('east', kubeConfigOf({ main: { cluster } }));
  const withCa = (...bundle) =>
    withCluster({ 'certificate-authority-data': base64(bundle.map(({ cert }) => cert).join('')) });

  it('keeps its Cluster, with no new list, for new credentials and through a rotation of its authority', async () => {
    const fleet = await fleetOf([secretOf('east', good)]);
    await fleet.put(secretOf('east', kubeConfigOf({ main: { user: { token: 'second-token' } } })));
    for (const bundle of [[OLD], [NEW, OLD], [NEW]]) await fleet.put(withCa(...bundle));
    expect(fleet.lists.map((list) => list.map(isClosed))).toEqual([[false]]);
  });

  it('keeps its Cluster, in a new list, for new labels', async () => {
    const fleet = await fleetOf([secretOf('east', good)]);
    await fleet.put(secretOf('east', good, { labels: { env: 'prod' } }));
    expect(fleet.lists[1][0]).toBe(fleet.lists[0][0]);
    expect(fleet.lists[1][0].labels.env).toBe('prod');
  });

  it.each([
    ['address', withCluster({ server: 'https://other.invalid' })],
    ['authority', withCa(NEW)],
  ])('gets a new Cluster for another %s', async (_name, secret) => {
    const fleet = await fleetOf([withCa(OLD)]);
    await fleet.put(secret);
    expect(fleet.lists.map((list) => list.map(isClosed))).toEqual([[true], [false]]);
  });

  it('keeps its Cluster when it turns broken, and is reported each time that it does', async () => {
    const fleet = await fleetOf([secretOf('east', good)]);
    for (const text of ['{', good, '{']) await fleet.put(secretOf('east', text));
    expect(fleet.lists.map((list) => list.map(isClosed))).toEqual([[false]]);
    expect(fleet.entries.map(({ message }) => message)).toEqual(
      Array(2).fill('Secret fleet/east-kubeconfig is not usable, so the last good one stays in use'),
    );
  });

  it('joins once it is mended', async () => {
    const fleet = await fleetOf([secretOf('east', '{')]);
    await fleet.put(secretOf('east', good));
    expect(fleet.lists.map(({ length }) => length)).toEqual([0, 1]);
  });
});

describe('a Secret whose certificates TLS cannot use', () => {
  const { cert, key } = OLD.issue('ann');
  const garbage = (type) => `-----BEGIN ${type}-----\nHUSH\n-----END ${type}-----\n`;
  const otherType = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const configOf = (given = {}) => {
    const pems = { ca: OLD.cert, cert, key, ...given };
    const user = { 'client-certificate-data': base64(pems.cert), 'client-key-data': base64(pems.key) };
    return kubeConfigOf({ main: { cluster: { 'certificate-authority-data': base64(pems.ca) }, user } });
  };

  it.each([
    ["another's key", { key: OLD.issue('bob').key }, 'not a usable pair'],
    ['a key of another algorithm', { key: otherType }, 'not a usable pair'],
    ['a garbled key', { key: garbage('PRIVATE KEY') }, 'client-key-data holds no private key'],
    ['a garbled certificate', { cert: garbage('CERTIFICATE') }, 'client-certificate-data holds no certificate'],
    ['a garbled authority', { ca: garbage('CERTIFICATE') }, 'certificate-authority-data holds no certificate'],
    ['a key for its authority', { ca: key }, 'certificate-authority-data holds no certificate'],
  ])('neither joins nor replaces a good one, and is reported once by name: %s', async (_name, given, cause) => {
    const fleet = await fleetOf([secretOf('east', configOf())]);
    for (const name of ['east', 'west']) await fleet.put(secretOf(name, configOf(given)));
    expect(fleet.lists.map((list) => list.map(isClosed))).toEqual([[false]]);
    expect(fleet.entries.map(({ message, err }) => [message, err.message])).toEqual([
      ['Secret fleet/east-kubeconfig is not usable, so the last good one stays in use', expect.stringContaining(cause)],
      ['Secret fleet/west-kubeconfig is skipped', expect.stringContaining(cause)],
    ]);
    expect(inspect(fleet.entries, { depth: null })).not.toMatch(/HUSH|BEGIN/);
  });
});

describe('onSkipped', () => {
  it('hears all that is skipped now, a bad edit of a member too, until it is mended or gone', async () => {
    const heard = [];
    const onSkipped = (sources) => heard.push(sources.toSorted());
    const fleet = await fleetOf([secretOf('east', good), secretOf('west', '{')], { namespace: 'fleet', onSkipped });
    await fleet.put(secretOf('east', '{'));
    await fleet.remove('west-kubeconfig');
    await fleet.put(secretOf('east', good));
    const [east, west] = ['east', 'west'].map((name) => `Secret fleet/${name}-kubeconfig`);
    expect(heard).toEqual([[west], [east, west], [east], []]);
  });

  it('is logged when it throws, and the fleet goes on', async () => {
    const onSkipped = jest.fn().mockImplementationOnce(() => {
      throw new Error('no gauge');
    });
    const fleet = await fleetOf([], { namespace: 'fleet', onSkipped });
    await fleet.put(secretOf('east', good));
    expect([fleet.names(), fleet.entries.map(({ err }) => err.message)]).toEqual([['east'], ['no gauge']]);
  });
});

describe('a Secret that cannot be used', () => {
  const exec = { exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'HUSH' } };
  const withUser = (user) => kubeConfigOf({ main: { user } });

  it.each([
    ['no kubeconfig', '', 'missing or empty'],
    ['bad YAML', 'users: [{token: HUSH', 'not valid YAML'],
    ['text', 'HUSH', 'must be a mapping'],
    ['no context', 'users: [{name: a, user: {token: HUSH}}]', 'no current-context'],
    ['a bad certificate', withUser({ 'client-certificate-data': base64('HUSH') }), 'must be PEM'],
    [
      'a password in its address',
      kubeConfigOf({ main: { cluster: { server: 'https://a:HUSH@b.invalid' } } }),
      'server',
    ],
    ['a command', withUser(exec), 'allowExec'],
    ['an auth provider', withUser({ 'auth-provider': { name: 'oidc', config: { 'id-token': 'HUSH' } } }), 'allowExec'],
    ['a token file', withUser({ tokenFile: 'HUSH' }), 'allowFiles'],
    ['a key file', withUser({ 'client-key': 'HUSH' }), 'allowFiles'],
    ['an authority file', kubeConfigOf({ main: { cluster: { 'certificate-authority': 'HUSH' } } }), 'allowFiles'],
  ])('is reported once by name, without its content, while the others go on: %s', async (_name, text, cause) => {
    const fleet = await fleetOf([secretOf('bad', text), secretOf('east', good)]);
    await fleet.put(secretOf('west', good));
    expect(fleet.names()).toEqual(['east', 'west']);
    expect(fleet.entries.map(({ message }) => message)).toEqual(['Secret fleet/bad-kubeconfig is skipped']);
    expect(fleet.entries[0].err.message).toContain(cause);
    expect(inspect(fleet.entries, { depth: null })).not.toContain('HUSH');
  });

  it.each([
    ['allowExec', 'command'],
    ['allowFiles', 'file'],
  ])('is used when %s allows that one thing', async (option, name) => {
    const secrets = [secretOf('command', withUser(exec)), secretOf('file', withUser({ tokenFile: 'token' }))];
    expect((await fleetOf(secrets, { namespace: 'fleet', [option]: true })).names()).toEqual([name]);
  });
});
