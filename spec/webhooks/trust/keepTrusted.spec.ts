import { inspect } from 'node:util';
import { beforeEach, describe, expect, it, jest } from '@jest/globals';
import {
  CustomResourceDefinition,
  MutatingWebhookConfiguration as Mutating,
  Secret,
  ValidatingWebhookConfiguration as Validating,
} from '../../../src/kinds/index.js';
import { memoryCluster, type MemoryCluster } from '../../../src/testing/index.js';
import { authoritiesIn, bundlesIn } from '../../../src/webhooks/trust/bundles.js';
import { hostsIn, readCertificates } from '../../../src/webhooks/trust/certificates.js';
import { issueAuthority, issueLeaf } from '../../../src/webhooks/trust/issue.js';
import { silentLogger } from '../../support/loggers.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { accepts, base64, definitionOf, mutator, trustOptionsOf, useReplicas, validator } from './replicas.js';

useVirtualTime();
const start = useReplicas();

const MINUTE = 60_000;
const SHOP = { name: 'shop' };
const SECRET = { namespace: 'default', name: 'shop-webhook-tls' };
const THINGS = { name: 'things.example.com' };
/** A new CA after 20 minutes, and its leaf after 21. */
const SHORT = { certificateLifetime: 30 * MINUTE };

let cluster: MemoryCluster;
beforeEach(() => void (cluster = memoryCluster({ logger: silentLogger })));

async function started(options = {}) {
  const replica = start(cluster, options);
  await pass(1000);
  return replica;
}
const stored = (kind = Validating as any, ref = SHOP) => cluster.direct.get(kind, ref) as Promise<any>;
const secretData = async () => (await stored(Secret, SECRET)).data;
const storedLeaf = async () => Buffer.from((await secretData())['tls.crt'], 'base64').toString();
const bundled = async () => authoritiesIn(bundlesIn(await stored())[0]).map(({ pem }) => pem);
const writes = () =>
  cluster.requests
    .filter(({ verb }) => !['get', 'list', 'watch'].includes(verb))
    .map(({ verb, kind }) => `${verb} ${kind}`);
const setBundle = (caBundle: string) =>
  cluster.direct.patch(Validating, SHOP, [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: caBundle }]);
const install = (options = {}, metadata = {}) =>
  cluster.direct.apply(
    Validating,
    {
      ...(trustOptionsOf({ hooks: [validator], ...options }).configurations[0] as any),
      metadata: { ...SHOP, ...metadata },
    },
    { fieldManager: 'installer', force: true },
  );

describe('at the start', () => {
  it('gives credentials before it writes a configuration, and then says that they are trusted', async () => {
    const writesAt: string[][] = [];
    const replica = start(cluster, {}, () => writesAt.push(writes().sort()));
    await pass(1000);
    expect(replica.events.map(({ type }) => type)).toEqual(['credentials', 'trusted']);
    const all = ['create MutatingWebhookConfiguration', 'create Secret', 'create ValidatingWebhookConfiguration'];
    expect([...writesAt, writes().sort()]).toEqual([['create Secret'], all, all]);
    expect(accepts(await stored(), replica.cert()) && accepts(await stored(Mutating), replica.cert())).toBe(true);
    expect(replica.complaints()).toEqual([]);
  });

  it('replicas that start together all serve the one leaf that was stored, and none complains', async () => {
    const replicas = [start(cluster), start(cluster), start(cluster)];
    await pass(1000);
    const leaf = await storedLeaf();
    for (const replica of replicas) {
      expect(replica.events).toMatchObject([{ cert: leaf }, { type: 'trusted' }]);
      expect(replica.complaints()).toEqual([]);
    }
  });

  it('a Secret whose reply was lost is adopted', async () => {
    cluster.faults.loseReply({ verb: 'create', kind: Secret }, { times: 1 });
    expect((await started()).events).toMatchObject([{ cert: await storedLeaf() }, { type: 'trusted' }]);
  });

  it('serves nothing and writes no configuration while the Secret is refused, and logs that once', async () => {
    const undo = cluster.faults.fail({ verb: 'create', kind: Secret }, { code: 403, message: 'no' });
    const replica = await started();
    await pass(MINUTE);
    expect([replica.events, await stored()]).toEqual([[], undefined]);
    expect(replica.complaints()).toEqual([expect.stringContaining('to the Secret default/shop-webhook-tls')]);
    undo();
    await pass(10_000);
    expect(replica.isTrusted()).toBe(true);
  });

  it.each(['get', 'patch'] as const)('is not trusted while a CRD refuses its %s', async (verb) => {
    await cluster.direct.create(CustomResourceDefinition, definitionOf('example.com', 'https://127.0.0.1/convert'));
    const undo = cluster.faults.fail({ verb, kind: CustomResourceDefinition });
    const replica = await started({ definitions: [THINGS.name] });
    expect(replica.isTrusted()).toBe(false);
    undo();
    await pass(10_000);
    expect(replica.isTrusted()).toBe(true);
  });

  it("leaves a Secret of cert-manager's alone, and says what to do", async () => {
    const annotations = { 'cert-manager.io/certificate-name': 'shop' };
    await cluster.direct.create(Secret, { metadata: { ...SECRET, annotations } });
    expect((await started()).complaints()).toEqual([expect.stringContaining('mount it and set "certDir"')]);
    expect(writes()).toEqual([]);
  });

  it('writes nothing at rest, or after a restart', async () => {
    await cluster.direct.create(CustomResourceDefinition, definitionOf('example.com', 'https://127.0.0.1/convert'));
    const first = await started({ definitions: [THINGS.name] });
    cluster.clearRequests();
    await pass(30 * MINUTE);
    first.stop();
    const second = await started({ definitions: [THINGS.name] });
    expect([writes(), second.cert(), second.isTrusted()]).toEqual([[], first.cert(), true]);
  });
});

describe('renewal', () => {
  it('adds a CA after two thirds of the lifetime, and serves its leaf only after the trust delay', async () => {
    const replica = await started(SHORT);
    await pass(20 * MINUTE - 2000);
    expect(await bundled()).toHaveLength(1);
    await pass(MINUTE);
    expect([(await bundled()).length, replica.credentials().length]).toEqual([2, 1]);
    await pass(2000);
    expect(replica.credentials().map(({ expires }) => (expires - Date.UTC(2030, 0)) / MINUTE)).toEqual([30, 50]);
  });

  it('writes each bundle once, and drops a CA at the first renewal after it has expired', async () => {
    await started({ ...SHORT, hooks: [validator] });
    const [first] = await bundled();
    await pass(39 * MINUTE);
    const [kept, second] = await bundled();
    cluster.clearRequests();
    await pass(10 * MINUTE);
    expect([kept, await bundled()]).toEqual([first, [second, expect.any(String)]]);
    expect(writes()).toEqual(['patch Secret', 'patch ValidatingWebhookConfiguration', 'patch Secret']);
  });

  it('keeps the old leaf while one injection fails, and counts the delay from its success', async () => {
    const replica = await started(SHORT);
    const undo = cluster.faults.fail({ verb: 'patch', kind: Mutating });
    await pass(25 * MINUTE);
    undo();
    await pass(MINUTE - 1);
    expect(replica.credentials()).toHaveLength(1);
    await pass(11_000);
    expect(replica.credentials()).toHaveLength(2);
  });

  it('a replica that starts after a crash waits the whole delay again', async () => {
    const crashed = await started(SHORT);
    await pass(20.5 * MINUTE);
    crashed.stop();
    const replica = await started(SHORT);
    await pass(MINUTE - 2000);
    expect(replica.cert()).toBe(crashed.cert());
    await pass(2000);
    expect(replica.cert()).not.toBe(crashed.cert());
  });

  it('a replica whose watches are silent switches before its leaf expires', async () => {
    const replicas = [await started(SHORT), await started(SHORT)];
    cluster.faults.delayEvents(Infinity);
    await pass(25 * MINUTE);
    expect(replicas.map((replica) => replica.credentials().length)).toEqual([2, 2]);
  });

  it('a Secret that expired while no replica ran is replaced', async () => {
    (await started(SHORT)).stop();
    await pass(60 * MINUTE);
    const replica = await started(SHORT);
    expect([replica.isTrusted(), accepts(await stored(), replica.cert())]).toEqual([true, true]);
    expect(await bundled()).toHaveLength(1);
  });
});

describe('a damaged Secret', () => {
  const stranger = issueLeaf(issueAuthority(Date.UTC(2030, 0), 1e9), ['127.0.0.1'], Date.UTC(2030, 0));
  const damages = ['ca.crt', 'ca.key', 'tls.crt', 'tls.key'].flatMap(
    (key): [string, string, (text: string) => string][] => [
      [key, 'empty', () => ''],
      [key, 'not PEM', () => 'oops'],
      [key, 'cut short', (text) => text.slice(0, 100)],
      [key, "someone else's", () => (key.endsWith('key') ? stranger.key : stranger.certificate.pem)],
    ],
  );
  async function damage(key: string, change: (text: string) => string) {
    const text = Buffer.from((await secretData())[key], 'base64').toString();
    await cluster.direct.patch(Secret, SECRET, { data: { [key]: base64(change(text)) } });
  }

  it.each(damages)('whose %s is %s gets back the leaf that is served', async (key, _, change) => {
    const replica = await started();
    const leaf = replica.cert();
    await damage(key, change);
    await pass(1000);
    expect([replica.cert(), (await started()).cert()]).toEqual([leaf, leaf]);
    await pass(2 * MINUTE);
    expect([replica.cert(), accepts(await stored(), replica.cert())]).toEqual([await storedLeaf(), true]);
  });

  it.each(damages)('whose %s is %s is mended by a replica that starts', async (key, _, change) => {
    (await started()).stop();
    await damage(key, change);
    const replica = await started();
    expect([replica.cert(), accepts(await stored(), replica.cert())]).toEqual([await storedLeaf(), true]);
  });

  it('that is deleted gets back the leaf that is served, and then new keys', async () => {
    const replica = await started();
    const before = await secretData();
    await cluster.direct.delete(Secret, SECRET);
    await pass(1000);
    expect(await storedLeaf()).toBe(replica.credentials()[0].cert);
    await pass(MINUTE);
    expect(Object.entries(await secretData()).filter(([key, value]) => before[key] === value)).toEqual([]);
    expect(replica.cert()).toBe(await storedLeaf());
  });

  it('that a new replica makes afresh does not cost an older one its trust', async () => {
    const older = await started();
    cluster.faults.delayEvents(Infinity);
    await cluster.direct.delete(Secret, SECRET);
    const newer = await started();
    expect(newer.cert()).not.toBe(older.cert());
    expect([accepts(await stored(), older.cert()), accepts(await stored(), newer.cert())]).toEqual([true, true]);
  });

  it('shows no key in a log, even when the server quotes the write', async () => {
    const replica = await started();
    const { 'tls.key': encoded, 'ca.key': caKey } = await secretData();
    cluster.faults.fail({ verb: 'patch', kind: Secret }, { code: 422, message: `bad: ${encoded}`, times: 1 });
    await damage('tls.key', () => 'oops');
    await pass(1000);
    expect(replica.complaints()).toHaveLength(1);
    const log = inspect(replica.logger.entries, { depth: null, maxStringLength: null });
    for (const text of [encoded, caKey, 'PRIVATE KEY']) expect(log).not.toContain(text);
  });
});

describe('addresses', () => {
  const service = (name: string) => ({ address: { service: { name, namespace: 'default' } } });

  it('replicas with different addresses come to share one leaf with the names of both', async () => {
    const replicas = [await started(service('old')), await started(service('new'))];
    cluster.clearRequests();
    await pass(30 * MINUTE);
    expect(writes()).not.toContain('patch Secret');
    expect(replicas[0].cert()).toBe(replicas[1].cert());
    expect(hostsIn(readCertificates(replicas[0].cert())[0])).toEqual(
      ['new', 'old'].flatMap((name) => [`${name}.default.svc`, `${name}.default.svc.cluster.local`]),
    );
  });

  it('replicas with different Secrets are both trusted, and come to rest', async () => {
    const replicas = [await started(), await started({ secretName: 'other' })];
    cluster.clearRequests();
    await pass(30 * MINUTE);
    expect(writes()).toEqual([]);
    for (const replica of replicas) expect(accepts(await stored(), replica.cert())).toBe(true);
  });
});

describe('configurations', () => {
  it('one that is deleted is created again, with the CA in it', async () => {
    const replica = await started();
    cluster.clearRequests();
    await cluster.direct.delete(Validating, SHOP);
    await pass(1000);
    expect([writes(), accepts(await stored(), replica.cert())]).toEqual([
      ['create ValidatingWebhookConfiguration'],
      true,
    ]);
  });

  it.each(['', 'Cg==', base64('oops')])('a bundle that is set to "%s" is restored at once', async (bundle) => {
    const replica = await started();
    await setBundle(bundle);
    await pass(10);
    expect(accepts(await stored(), replica.cert())).toBe(true);
  });

  it('a bundle is restored while the Secret cannot be read', async () => {
    const replica = await started();
    cluster.faults.fail({ kind: Secret });
    await setBundle('');
    await pass(10);
    expect(accepts(await stored(), replica.cert())).toBe(true);
  });

  it('a type with no hook needs no verb', async () => {
    cluster.faults.fail({ kind: Mutating }, { code: 403 });
    const replica = await started({ hooks: [validator] });
    expect([replica.isTrusted(), replica.complaints()]).toEqual([true, []]);
  });

  it('one from manifests gets nothing but its bundles, and a hook that it lacks is named once', async () => {
    const { webhooks } = await install();
    const replica = await started({ hooks: [validator, validator] });
    await pass(30 * MINUTE);
    const clientConfig = { ...webhooks![0].clientConfig, caBundle: expect.any(String) };
    expect((await stored()).webhooks).toEqual([{ ...webhooks![0], clientConfig }]);
    expect(replica.complaints()).toEqual([expect.stringMatching(/validate--v1-configmap-2 is never called/)]);
  });

  it('one from manifests is not deleted when its type has no hook', async () => {
    await install();
    await started({ hooks: [mutator] });
    expect(await stored()).toBeDefined();
  });

  it("one that manifests were applied over is no longer rxkube's own", async () => {
    (await started({ hooks: [validator] })).stop();
    await install();
    await started({ hooks: [validator, validator] });
    expect((await stored()).webhooks).toHaveLength(1);
  });

  it('one that asks for another injector is left to it, with a warning', async () => {
    await install({}, { annotations: { 'cert-manager.io/inject-ca-from': 'default/shop' } });
    const replica = await started();
    expect([bundlesIn(await stored()), replica.isTrusted()]).toEqual([[''], false]);
    expect(replica.complaints()).toEqual([expect.stringContaining('remove cert-manager.io/inject-ca-from')]);
  });

  it('a fight over a bundle is slowed down, and logged', async () => {
    const replica = await started();
    cluster.clearRequests();
    for (let turn = 0; turn < 100; turn++) await setBundle('').then(() => pass(100));
    expect(writes().length).toBeLessThanOrEqual(20);
    expect(replica.complaints()[0]).toContain('keeps undoing');
  });
});

describe('CRDs', () => {
  it('one that is missing does not hold up the start, and gets the CA when it appears', async () => {
    const replica = await started({ definitions: [THINGS.name] });
    expect(replica.isTrusted()).toBe(true);
    await cluster.direct.create(CustomResourceDefinition, definitionOf('example.com', 'https://127.0.0.1/convert'));
    await pass(10);
    expect(accepts(await stored(CustomResourceDefinition, THINGS), replica.cert())).toBe(true);
  });

  it('a conversion that is removed during an injection stays removed', async () => {
    await cluster.direct.create(CustomResourceDefinition, definitionOf('example.com', 'https://127.0.0.1/convert'));
    const release = cluster.faults.hang({ verb: 'patch', kind: CustomResourceDefinition });
    const replica = await started({ definitions: [THINGS.name] });
    await cluster.direct.patch(CustomResourceDefinition, THINGS, {
      spec: { conversion: { strategy: 'None', webhook: null } },
    });
    release();
    await pass(1000);
    expect((await stored(CustomResourceDefinition, THINGS)).spec.conversion).toEqual({ strategy: 'None' });
    expect([replica.isTrusted(), replica.complaints()]).toEqual([true, []]);
  });
});

describe('at the end', () => {
  it.each([false, true])('unsubscribing frees every timer and watch (with a request under way: %s)', async (hangs) => {
    if (hangs) cluster.faults.hang({ verb: 'create', kind: Secret });
    let connections: readonly unknown[] = [];
    cluster.connections$.subscribe((latest) => (connections = latest));
    const replica = await started({ definitions: [THINGS.name] });
    expect(connections).toHaveLength(4);
    replica.stop();
    cluster.clearRequests();
    await pass(1);
    expect([jest.getTimerCount(), connections, cluster.requests, replica.complaints()]).toEqual([0, [], [], []]);
  });

  it('completes when the cluster closes', async () => {
    const replica = await started();
    cluster.close();
    await pass(1);
    expect([replica.subscription.closed, jest.getTimerCount(), replica.complaints()]).toEqual([true, 0, []]);
  });
});
