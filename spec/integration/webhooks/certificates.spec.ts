import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { connect, type Cluster } from '../../../src/cluster/index.js';
import { installCrds } from '../../../src/crd/index.js';
import {
  ConfigMap,
  CustomResourceDefinition,
  Secret,
  ValidatingWebhookConfiguration as Validating,
} from '../../../src/kinds/index.js';
import { defineKind } from '../../../src/model/index.js';
import { validating } from '../../../src/webhooks/index.js';
import { authoritiesIn, bundlesIn } from '../../../src/webhooks/trust/bundles.js';
import { covers, readCertificates } from '../../../src/webhooks/trust/certificates.js';
import { issueAuthority, issueLeaf } from '../../../src/webhooks/trust/issue.js';
import { dataOf } from '../../../src/webhooks/trust/keyring.js';
import { silentLogger } from '../../support/loggers.js';
import {
  accepts,
  base64,
  definitionOf,
  mutator,
  trustOptionsOf,
  useReplicas,
  validator,
  type ReplicaOptions,
} from '../../webhooks/trust/replicas.js';
import { eventually, freshNamespace, kubectl, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();
const startReplica = useReplicas();

const DAY = 86_400_000;

/** The name of the test's namespace, operator and configurations. */
let name: string;
let url: string;
let front: ReturnType<typeof createServer>;
let clusters: Cluster[];
/** The credentials of each replica that is trusted. The front takes them in turn, as a Service would. */
let serving: Map<object, { key: string; cert: string }>;

// Each reply ends its connection: the API server would not notice a bad leaf on one that it keeps.
beforeEach(async () => {
  [name, clusters, serving] = [await freshNamespace(plane), [], new Map()];
  let turn = 0;
  front = createServer(async (request, response) => {
    const { apiVersion, kind, request: review }: any = await json(request);
    const convertedObjects = review.objects?.map((object) => ({ ...object, apiVersion: review.desiredAPIVersion }));
    const answer = { uid: review.uid, allowed: true, convertedObjects, result: { status: 'Success' } };
    const patch = { patchType: 'JSONPatch', patch: base64('[{"op":"add","path":"/data","value":{"reviewed":"yes"}}]') };
    response.writeHead(200, { connection: 'close', 'content-type': 'application/json' });
    response.end(
      JSON.stringify({ apiVersion, kind, response: { ...answer, ...(request.url!.includes('mutate') && patch) } }),
    );
  });
  front.prependListener('connection', () => front.setSecureContext([...serving.values()][turn++ % serving.size] ?? {}));
  await once(front.listen(0, '127.0.0.1'), 'listening');
  url = `https://127.0.0.1:${(front.address() as AddressInfo).port}`;
});
afterEach(() => {
  for (const cluster of clusters) cluster.close();
  front.close();
});

function optionsOf(options: ReplicaOptions = {}): ReplicaOptions {
  const namespaceSelector = { 'kubernetes.io/metadata.name': name };
  const hooks = [mutator, validator].map((hook) => ({ ...hook, options: { namespaceSelector, spare: [] } }));
  return { name, namespace: name, address: { url }, hooks, trustDelay: 3000, ...options };
}

function start(options?: ReplicaOptions) {
  const cluster = connect({ kubeConfig: plane.kubeConfig, logger: silentLogger });
  clusters.push(cluster);
  const replica = startReplica(cluster, optionsOf(options), () => {
    if (replica.isTrusted()) serving.set(cluster, replica.credentials().at(-1)!);
  });
  replica.subscription.add(() => void serving.delete(cluster));
  return replica;
}

async function trusted(options?: ReplicaOptions) {
  const replica = start(options);
  await eventually(replica.isTrusted);
  return replica;
}

const secretRef = () => ({ namespace: name, name: `${name}-webhook-tls` });
const stored = async () => (await plane.cluster.get(Validating, { name }))!;
const write = () =>
  plane.cluster.create(ConfigMap, { metadata: { namespace: name, generateName: 'a-' } }, { dryRun: true });
const isReviewed = async () => (await write()).data?.reviewed === 'yes';
const manifestsOf = (options?: ReplicaOptions) => ({
  apiVersion: 'v1',
  kind: 'List',
  items: trustOptionsOf(optionsOf(options)).configurations,
});

/** A CRD with one object. `read` needs a conversion. */
async function convertedKind() {
  const group = `${name}.example.com`;
  const kindOf = (version) =>
    defineKind<any>({ apiVersion: `${group}/${version}`, kind: 'Thing', plural: 'things', namespaced: true });
  await installCrds(plane.cluster, [definitionOf(group)]);
  const thing = await plane.cluster.create(kindOf('v1'), { metadata: { namespace: name, name: 'a' } });
  const install = (at?: string) =>
    plane.cluster.apply(CustomResourceDefinition, definitionOf(group, at), { fieldManager: 'installer', force: true });
  await install(`${url}/convert`);
  // Once the conversion is in force, it fails for want of a CA.
  const read = () => plane.cluster.get(kindOf('v2'), { namespace: name, name: thing.metadata.name });
  await eventually(() => expect(read()).rejects.toThrow());
  return {
    definitions: [`things.${group}`],
    read,
    install,
    stored: () => plane.cluster.get(CustomResourceDefinition, { name: `things.${group}` }),
  };
}

/** Sends requests without a pause while `during` runs, and gives their errors. */
async function failuresOf(request: () => Promise<unknown>, during: () => Promise<unknown>): Promise<string[]> {
  const failures: string[] = [];
  let isOver = false;
  const load = (async () => {
    while (!isOver) await request().catch((error) => failures.push(error.message));
  })();
  await during().finally(() => (isOver = true));
  await load;
  return failures;
}

it.each(['127.0.0.1', 'localhost'])(
  'the API server accepts a leaf for %s, which is served from memory',
  async (host) => {
    const replica = await trusted({ address: { url: url.replace('127.0.0.1', host) } });
    await eventually(isReviewed);
    expect(replica.complaints()).toEqual([]);
  },
);

it('the API server accepts a certificate that ends after 2050', async () => {
  await trusted({ certificateLifetime: 99 * 365 * DAY });
  await eventually(isReviewed);
});

it('a leaf for a Service has the name that the API server checks', async () => {
  const replica = await trusted({ address: { service: { name: 'shop', namespace: name } }, hooks: [validator] });
  expect(covers(readCertificates(replica.cert())[0], `shop.${name}.svc`)).toBe(true);
  expect(replica.complaints()).toEqual([]);
});

it('of several replicas that start with no Secret, one writes it and all serve its leaf', async () => {
  const replicas = [start(), start(), start(), start()];
  await eventually(() => replicas.every((replica) => replica.isTrusted()));
  const cert = Buffer.from((await plane.cluster.get(Secret, secretRef()))!.data!['tls.crt'], 'base64').toString();
  for (const replica of replicas) expect([replica.credentials(), replica.complaints()]).toMatchObject([[{ cert }], []]);
  await eventually(isReviewed);
});

it('two installations share no key', async () => {
  const [first, second] = [await trusted(), await trusted({ name: `${name}-b`, hooks: [] })];
  expect(first.credentials()[0].key).not.toBe(second.credentials()[0].key);
});

it('no write or conversion fails while an old CA is renewed, nor when the Secret is deleted or damaged', async () => {
  const { definitions, read } = await convertedKind();
  const replicas = [await trusted({ definitions }), await trusted({ definitions })];
  await eventually(read);
  await eventually(isReviewed);
  async function rotatesAfter(change: () => Promise<unknown>) {
    const before = replicas[0].cert();
    await change();
    await eventually(() =>
      replicas.every((replica) => replica.cert() !== before && replica.cert() === replicas[0].cert()),
    );
  }
  const old = issueAuthority(Date.now() - 300 * DAY, 365 * DAY);
  const aged = dataOf({ authorities: [old.certificate], signer: old, leaf: issueLeaf(old, ['127.0.0.1'], Date.now()) });

  const failures = await failuresOf(
    () => Promise.all([write(), read()]),
    async () => {
      await rotatesAfter(() => plane.cluster.delete(Secret, secretRef()));
      await rotatesAfter(() =>
        plane.cluster.patch(Secret, secretRef(), { data: { 'ca.key': base64('oops'), 'ca.crt': '' } }),
      );
      await rotatesAfter(() => plane.cluster.patch(Secret, secretRef(), { data: aged }));
      await eventually(() =>
        replicas.every((replica) => readCertificates(replica.cert())[0].notAfter > Date.now() + 300 * DAY),
      );
    },
  );
  expect([failures, replicas.flatMap((replica) => replica.complaints())]).toEqual([[], []]);
});

it('a leaf that the bundle does not vouch for fails a write, so the test above can fail', async () => {
  await trusted();
  await eventually(isReviewed);
  const { key, certificate } = issueLeaf(issueAuthority(Date.now(), DAY), ['127.0.0.1'], Date.now());
  for (const replica of serving.keys()) serving.set(replica, { key, cert: certificate.pem });
  await expect(write()).rejects.toThrow('unknown authority');
});

it('an installation whose certificates have expired gets new ones, and loses the old CA', async () => {
  const then = Date.now() - 400 * DAY;
  const signer = issueAuthority(then, 365 * DAY);
  const data = dataOf({ authorities: [signer.certificate], signer, leaf: issueLeaf(signer, ['127.0.0.1'], then) });
  await plane.cluster.create(Secret, { metadata: secretRef(), type: 'kubernetes.io/tls', data });
  const manifests: any = manifestsOf();
  for (const { webhooks } of manifests.items) webhooks[0].clientConfig.caBundle = data['ca.crt'];
  await kubectl(plane, 'create', '-f', '-', { input: manifests });
  await trusted();
  await eventually(isReviewed);
  expect(authoritiesIn(bundlesIn(await stored())[0])).toHaveLength(1);
});

it.each([[[]], [['--server-side']]])(
  'the bundles survive kubectl apply %j, which can still remove an entry',
  async (flags) => {
    const apply = (hooks) => kubectl(plane, 'apply', ...flags, '-f', '-', { input: manifestsOf({ hooks }) });
    await apply([validator, validator]);
    const replica = await trusted({ hooks: [validator] });
    replica.stop();
    const before = await stored();
    await apply([validator, validator]);
    expect((await stored()).webhooks).toEqual(before.webhooks);
    await apply([validator]);
    expect([(await stored()).webhooks, accepts(before, replica.cert())]).toEqual([[before.webhooks![0]], true]);
  },
);

it('a bundle that kubectl replace has wiped is restored, and a deleted configuration too', async () => {
  const replica = await trusted();
  await kubectl(plane, 'delete', '-f', '-', { input: manifestsOf() });
  await eventually(async () => accepts(await stored(), replica.cert()));
  await eventually(() => kubectl(plane, 'replace', '-f', '-', { input: manifestsOf() }));
  await eventually(async () => accepts(await stored(), replica.cert()));
  await eventually(isReviewed);
});

it("a CRD's bundle survives its installer's apply, which can still remove the conversion", async () => {
  const { definitions, read, install, stored } = await convertedKind();
  const replica = await trusted({ definitions, hooks: [] });
  await eventually(read);
  const { generation } = (await stored())!.metadata;
  expect((await install(`${url}/convert`)).metadata.generation).toBe(generation);
  expect((await install()).spec.conversion).toEqual({ strategy: 'None' });
  replica.stop();
  await trusted({ definitions, hooks: [] });
  expect((await stored())!.spec.conversion).toEqual({ strategy: 'None' });
});

it("a restart writes nothing, in spite of the server's defaults", async () => {
  const { definitions } = await convertedKind();
  (await trusted({ definitions })).stop();
  expect((await trusted({ definitions })).logger.entries).toEqual([]);
});

it("a restart writes nothing, in spite of the defaults of a Service's entries and a control plane's selector", async () => {
  const options = { address: { service: { name: 'shop', namespace: name } }, hooks: [mutator, validator] };
  (await trusted(options)).stop();
  const value = { key: 'control-plane', operator: 'DoesNotExist' };
  const path = '/webhooks/0/namespaceSelector/matchExpressions/-';
  await plane.cluster.patch(Validating, { name }, [{ op: 'add', path, value }], {
    fieldManager: 'admissionsenforcer',
  });
  expect((await trusted(options)).logger.entries).toEqual([]);
});

it.each([
  ['failurePolicy', 'Ignore'],
  ['namespaceSelector/matchExpressions/-', { key: 'skip', operator: 'DoesNotExist' }],
  ['objectSelector', { matchLabels: { never: 'true' } }],
  ['matchConditions', [{ name: 'never', expression: 'false' }]],
])("kubectl's edit of %s is left by a running replica, and undone by one that starts", async (field, value) => {
  const running = await trusted();
  const { webhooks } = await stored();
  const patch = JSON.stringify([{ op: 'add', path: `/webhooks/0/${field}`, value }]);
  await kubectl(plane, 'patch', 'validatingwebhookconfiguration', name, '--type=json', '-p', patch);
  await eventually(() => expect(running.complaints()).toEqual([expect.stringContaining('has edited')]));
  expect((await stored()).webhooks).not.toEqual(webhooks);
  await trusted();
  expect((await stored()).webhooks).toEqual(webhooks);
});

it('a version that runs on gets its configurations back from one that has gone', async () => {
  await trusted({ hooks: [mutator, validator] });
  const both = () =>
    kubectl(
      plane,
      'get',
      'mutatingwebhookconfiguration,validatingwebhookconfiguration',
      name,
      '-o',
      'jsonpath={.items[*].webhooks}',
    );
  const before = await both();
  (await trusted({ hooks: [validator, validator] })).stop();
  await eventually(async () => expect(await both()).toBe(before), { timeout: 150_000 });
}, 180_000);

it('a new version updates its own configuration and deletes the other, and the old version lets it', async () => {
  const older = await trusted({ hooks: [mutator, validator] });
  const newer = await trusted({ hooks: [validating(Secret, () => undefined, validator.options)] });
  await eventually(() => expect(older.complaints()).toContainEqual(expect.stringContaining('has removed')));
  expect(await kubectl(plane, 'get', 'mutatingwebhookconfigurations', name, '--ignore-not-found')).toBe('');
  expect((await stored()).webhooks).toMatchObject([{ rules: [{ resources: ['secrets'] }] }]);
  expect([accepts(await stored(), newer.cert()), newer.complaints()]).toEqual([true, []]);
});

it('no write fails while the files of certDir change to another CA', async () => {
  const certDir = mkdtempSync(join(tmpdir(), 'rxkube-certs-'));
  function renew(): string {
    const { key, certificate, authorities } = issueLeaf(issueAuthority(Date.now(), DAY), ['127.0.0.1'], Date.now());
    const files = { 'ca.crt': authorities[0].pem, 'tls.key': key, 'tls.crt': certificate.pem };
    for (const [file, text] of Object.entries(files)) writeFileSync(join(certDir, file), text);
    return certificate.pem;
  }
  try {
    renew();
    const replica = await trusted({ certDir });
    await eventually(isReviewed);
    const next = renew();
    expect(await failuresOf(write, () => eventually(() => replica.cert() === next))).toEqual([]);
    expect([await isReviewed(), await plane.cluster.list(Secret, { namespace: name })]).toEqual([true, []]);
  } finally {
    rmSync(certDir, { recursive: true });
  }
});
