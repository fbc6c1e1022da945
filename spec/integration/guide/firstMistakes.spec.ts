// Makes the mistakes of docs/troubleshooting.md on a real server, and checks that the page quotes what comes of them.
import { readFileSync, writeFileSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { Subscription, firstValueFrom, lastValueFrom, of, take, toArray } from 'rxjs';
import { changes, connect, controller, defineKind, reconcile, request } from 'rxkube';
import { crdOf, customKind, installCrds } from 'rxkube/crd';
import { ConfigMap, Namespace, Secret } from 'rxkube/kinds';
import * as z from 'zod';
import { failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { eventually, kubectl, usePlane } from '../support/plane.js';

const declare = (kind: string, rest = {}): any =>
  customKind({
    group: 'example.com',
    version: 'v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
    spec: z.object({ who: z.string() }),
    ...rest,
  });
const Greeting = declare('Greeting', { status: z.object({ seen: z.string().optional() }) });
const Note = declare('Note');
const Counter = declare('Counter', { spec: z.object({ count: z.number() }) });
const Widget = declare('Widget');

const plane = usePlane({ name: 'dev', crds: [crdOf(Greeting), crdOf(Note), crdOf(Counter)] });
const oneLine = (text: string) => text.replace(/\s+/g, ' ');
const page = oneLine(readFileSync('docs/troubleshooting.md', 'utf8'));
const world = { namespace: 'default', name: 'world' };

let cluster;
let logged: string[];
let running: Subscription;

beforeEach(() => {
  const logger = recordingLogger();
  logged = logger.lines;
  running = new Subscription();
  cluster = connect({ kubeConfig: plane.kubeConfig, name: 'dev', logger });
});
afterEach(async () => {
  running.unsubscribe();
  cluster.close();
  await plane.cluster.delete(Greeting, world);
});

const createGreeting = () => cluster.create(Greeting, { metadata: world, spec: { who: 'world' } });
const start = (options) => controller(cluster, Greeting, { name: 'greeter', ...options });

const messageFrom = async (mistake: () => unknown): Promise<string> => (await failureOf(mistake)).message;

/** Asserts that `message` names the cause, and that the page has it word for word. */
function expectQuoted(message: string, cause: RegExp) {
  expect(message).toMatch(cause);
  expect(page).toContain(oneLine(message));
}

describe('connecting', () => {
  it('says where it looked for a kubeconfig', async () => {
    const { env } = process;
    process.env = { KUBECONFIG: '/etc/greeter/kubeconfig' };
    try {
      expectQuoted(await messageFrom(() => connect().list(ConfigMap)), /KUBECONFIG/);
    } finally {
      process.env = env;
    }
  });

  it('names the verb and resource that RBAC must grant', async () => {
    const kubeConfig = `${plane.kubeConfig}.greeter`;
    const server = { server: plane.url, 'certificate-authority-data': Buffer.from(plane.ca).toString('base64') };
    const content = {
      clusters: [{ name: 'dev', cluster: server }],
      users: [{ name: 'dev', user: { token: plane.token, as: 'system:serviceaccount:default:greeter' } }],
      contexts: [{ name: 'dev', context: { cluster: 'dev', user: 'dev' } }],
      'current-context': 'dev',
    };
    writeFileSync(kubeConfig, JSON.stringify(content));
    const unprivileged = connect({ kubeConfig, name: 'dev' });
    running.add(() => unprivileged.close());

    expectQuoted(await messageFrom(() => unprivileged.list(Secret)), /cannot list resource "secrets"/);
  });

  it('says when a request timed out behind others', async () => {
    const narrow = connect({ kubeConfig: plane.kubeConfig, name: 'dev', maxConnections: 1 });
    running.add(() => narrow.close());
    await narrow.list(ConfigMap);
    // The server waits 3 s for a version that it has not reached.
    request(narrow, { kind: ConfigMap, query: { resourceVersion: '999999999' } }).catch(() => {});

    expectQuoted(await messageFrom(() => narrow.get(Greeting, world, { timeout: 500 })), /maxConnections/);
  });
});

describe('kinds', () => {
  it('asks whether the CRD is installed, and then names the store that never emitted', async () => {
    const widgets = (syncTimeout) => controller(cluster, Widget, { name: 'widgets', reconcile() {}, syncTimeout });
    running.add(widgets(120_000).subscribe());
    await eventually(() => logged.length > 0);

    expectQuoted(logged[0]!, /is the CRD installed/);
    const timedOut = await messageFrom(() => lastValueFrom(widgets(1)));
    expectQuoted(timedOut.replace('after 1 ms', 'after 120000 ms'), /have not emitted/);
  });

  it.each([
    ['plural', { plural: 'greeting' }],
    ['apiVersion', { apiVersion: 'example.com/v2' }],
    ['namespaced', { namespaced: false }],
  ])('suspects a wrong %s, and does not take it for a missing object', async (field, wrong) => {
    await createGreeting();
    const right = { apiVersion: 'example.com/v1', kind: 'Greeting', plural: 'greetings', namespaced: true };

    expect(await messageFrom(() => cluster.get(defineKind({ ...right, ...wrong } as any), world))).toMatch(
      new RegExp(`the kind's .*${field}`),
    );
  });

  it('refuses a namespace on a cluster-scoped kind', async () => {
    expectQuoted(await messageFrom(() => cluster.watch(Namespace, { namespace: 'default' })), /cluster-scoped/);
  });

  it('asks for the namespace of a namespaced object', async () => {
    expectQuoted(await messageFrom(() => cluster.get(Greeting, { name: 'world' })), /needs a namespace/);
  });

  it('names a namespace that does not exist', async () => {
    const settings = { metadata: { namespace: 'shop', name: 'settings' } };

    expectQuoted(await messageFrom(() => cluster.create(ConfigMap, settings)), /namespaces "shop" not found/);
  });

  it('lists the options when one is misspelt', async () => {
    expect(await messageFrom(() => start({ reconcile() {}, own: [] }))).toMatch(/"own" is unknown.* owns/);
  });
});

describe('writing', () => {
  it('leaves the mutation of a frozen object to the runtime', async () => {
    const greeting = await createGreeting();

    expectQuoted(await messageFrom(() => (greeting.spec.who = 'you')), /read only/);
    expectQuoted(await messageFrom(() => (greeting.metadata.labels = {})), /not extensible/);
  });

  it('reports a write to an outdated object as a conflict', async () => {
    const greeting = await createGreeting();
    await cluster.patchStatus(Greeting, greeting, { seen: 'once' });

    expectQuoted(await messageFrom(() => cluster.patchStatus(Greeting, greeting, { seen: 'twice' })), /409 Conflict/);
  });

  it('suspects a CRD without a status subresource, in a request and in a controller', async () => {
    const note = await cluster.create(Note, { metadata: world, spec: { who: 'world' } });
    const notes$ = controller(cluster, Note, { name: 'notes', reconcile: (_, { setStatus }) => setStatus({ a: 1 }) });

    expectQuoted(await messageFrom(() => cluster.patchStatus(Note, note, { seen: 'yes' })), /no status subresource/);
    await firstValueFrom(notes$);
    expect(logged).toEqual([expect.stringContaining('status subresource')]);
  });

  it('loses a status field that the schema lacks, with one warning however often', async () => {
    const written = await cluster.patchStatus(Greeting, await createGreeting(), { seen: 'yes', unknown: 1 });

    await cluster.patchStatus(Greeting, written, { unknown: 2 });

    expect(written.status).toEqual({ seen: 'yes' });
    expect(logged).toEqual([expect.stringContaining('the server warns: unknown field "status.unknown"')]);
  });

  it('names the field to which a rounded integer was copied', async () => {
    await cluster.create(Counter, { metadata: world, spec: { count: 0 } });
    await kubectl(plane, 'patch', 'counter', 'world', '--type=merge', '-p', '{"spec":{"count":1758000000123456789}}');
    const { spec } = await cluster.get(Counter, world);
    const copy = { metadata: { ...world, name: 'copy' }, spec };

    expectQuoted(await messageFrom(() => cluster.create(Counter, copy)), /spec\.count/);
  });

  it('loses a status that is written with edit, without an error', async () => {
    const written = await cluster.edit(Greeting, await createGreeting(), (draft) => (draft.status = { seen: 'yes' }));

    expect(written.status).toBeUndefined();
  });
});

describe('a version that its CRD has dropped', () => {
  const crd: any = crdOf(declare('Gadget', { spec: z.object({ who: z.string(), old: z.string().optional() }) }));
  const [v1] = crd.spec.versions;
  const v2 = { ...v1, name: 'v2' };
  const install = (...versions) => installCrds(plane.cluster, [{ ...crd, spec: { ...crd.spec, versions } }]);
  const apply = (version, spec, options = {}) =>
    cluster.apply(declare('Gadget', { version }), { metadata: world, spec }, { fieldManager: 'greeter', ...options });
  const patch = '[{"op":"replace","path":"/metadata/managedFields/0/apiVersion","value":"example.com/v2"}]';

  afterEach(() => plane.cluster.delete(declare('Gadget', { version: 'v2' }), world));

  it.each([
    ["the page's command", () => kubectl(plane, 'patch', 'gadget', 'world', '--type=json', '-p', patch)],
    ['listing it again', () => install({ ...v1, served: false, storage: false }, v2)],
  ])('fails each apply until it is mended by %s, which keeps the owners of fields', async (_, mend) => {
    await install({ ...v1, storage: false }, v2);
    await eventually(() => apply('v1', { who: 'world', old: 'yes' }));
    await install(v2);
    const message = await eventually(() => messageFrom(() => apply('v2', { who: 'you' }, { dryRun: true })));
    expectQuoted(message, /served: false/);

    await mend();
    expect((await eventually(() => apply('v2', { who: 'you' }))).spec).toEqual({ who: 'you' });
    expect(page).toContain(`kubectl patch gadget world --type=json -p '${patch}'`);
  });
});

describe('running', () => {
  it('opens no watch until someone subscribes', async () => {
    await createGreeting();
    const greeter$ = start({ reconcile() {} });

    expect(await firstValueFrom(cluster.connections$)).toEqual([]);
    expect(await firstValueFrom(greeter$)).toMatchObject({ type: 'done' });
  });

  it('says that changes needs snapshots when it is given a watch', async () => {
    expectQuoted(await messageFrom(() => firstValueFrom(cluster.watch(Greeting).pipe(changes()))), /scanStore/);
  });

  it('logs nothing when a run of a bare reconcile throws', async () => {
    const outcome = await firstValueFrom(of(world).pipe(reconcile(() => Promise.reject(new Error('oops')))));

    expect(outcome).toMatchObject({ type: 'retrying', error: { message: 'oops' } });
    expect(logged).toEqual([]);
  });

  it('never rests when each run writes a new value', async () => {
    await createGreeting();
    let count = 0;
    const restless$ = start({
      reconcile: (greeting) => cluster.patchStatus(Greeting, greeting, { seen: `${++count}` }),
    });

    expect(await lastValueFrom(restless$.pipe(take(10), toArray()))).toHaveLength(10);
    expect(logged).toEqual([]);
  });

  it("holds a deleted object while cleanUp fails, until the page's command removes the finalizer", async () => {
    await createGreeting();
    const cleanUp = () => Promise.reject(new Error('the bucket is not empty'));
    running.add(start({ reconcile() {}, finalizer: { name: 'example.com/bucket', cleanUp } }).subscribe());
    await eventually(async () => (await cluster.get(Greeting, world)).metadata.finalizers !== undefined);
    await cluster.delete(Greeting, world);
    await eventually(() => logged.length > 0);
    running.unsubscribe();

    expect(await cluster.get(Greeting, world)).toMatchObject({ metadata: { finalizers: ['example.com/bucket'] } });
    const patch = '[{"op":"remove","path":"/metadata/finalizers/0"}]';
    await kubectl(plane, 'patch', 'greeting', 'world', '--type=json', '-p', patch);
    expect(await cluster.get(Greeting, world)).toBeUndefined();
    expect(page).toContain(`kubectl patch greeting world --type=json -p '${patch}'`);
    expectQuoted(logged[0]!, /the bucket is not empty/);
  });
});
