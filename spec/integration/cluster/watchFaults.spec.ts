import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { map } from 'rxjs';
import type { Cluster, WatchOptions } from '../../../src/cluster/index.js';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { ConfigMap, CustomResourceDefinition, Role, RoleBinding, ServiceAccount } from '../../../src/kinds/index.js';
import { isForbidden, type Kind } from '../../../src/model/index.js';
import { changes } from '../../../src/operators/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { record } from '../../support/observables.js';
import { refusal, useFaultProxy, type Fault } from '../support/faultProxy.js';
import { eventually, freshNamespace, kubectl, START_LIMIT, usePlane } from '../support/plane.js';
import { widgetKind } from '../support/widgets.js';

const gadgets = widgetKind('gadgets');
const plane = usePlane({ crds: [gadgets.crd] });
const proxy = useFaultProxy(plane);

let cluster: Cluster;
let logger: ReturnType<typeof recordingLogger>;
let namespace: string;
beforeEach(async () => {
  logger = recordingLogger();
  cluster = proxy.connect({ logger });
  namespace = await freshNamespace(plane);
});

// Every watch here has the default backoff.
afterEach(() => expect(proxy.busiest(4000)).toBeLessThanOrEqual(25));

const make = (name: string, body: object = {}, kind: Kind<any> = ConfigMap) =>
  plane.cluster.create(kind, { ...body, metadata: { namespace, name } });
const sent = (verb: string) => proxy.requests.filter((request) => request.verb === verb);
const fullLists = () => sent('list').filter(({ query }) => query.limit === '500' && !query.continue);
/** How many watches went on without a full list before them. A machine that stalls may list again now and then. */
function resumed(): number {
  const steps = proxy.requests.filter(({ query }) => query.limit !== '1').map(({ verb }) => verb);
  return steps.filter((verb, index) => verb === 'watch' && steps[index - 1] === 'watch').length;
}
const gaps = (requests: { at: number }[]) => requests.slice(1).map(({ at }, index) => at - requests[index]!.at);
const inStream = (code: number, reason: string): Fault => ({
  reply: { code: 200, body: { type: 'ERROR', object: { kind: 'Status', code, reason, message: 'from the proxy' } } },
});

/** A store of the test's namespace, and its changes in short. */
function follow(options: WatchOptions<any> = {}, kind: Kind<any> = ConfigMap) {
  const store$ = cluster.reflect(kind, { namespace, ...options });
  const snapshots = record(store$);
  const brief = ({ type, before, after }: any) => `${type} ${(after ?? before).metadata.name}`;
  return {
    snapshots,
    changes: record(store$.pipe(changes(), map(brief))).values,
    equalsServer: () =>
      eventually(async () =>
        expect(snapshots.values.at(-1)!.list()).toEqual(await plane.cluster.list(kind, { namespace })),
      ),
  };
}

/** The one open watch, once there is one. */
async function openWatch() {
  await eventually(() => proxy.watches.length === 1);
  return proxy.watches[0]!;
}

test('a connection that goes mute is replaced after idleTimeout, and resumes', async () => {
  const store = follow({ idleTimeout: 5000 });
  (await openWatch()).mute();
  await make('a');
  await store.equalsServer();
  expect(store.changes).toEqual(['added a']);
  await eventually(() => resumed() > 0);
  expect(logger.lines).toEqual([]);
});

test('a watch that is never answered is sent again quietly, while the server answers other requests', async () => {
  proxy.fault('watch', 'hang', { times: 1 });
  const store = follow({ idleTimeout: 6000 });
  await eventually(() => sent('watch').length === 1);
  await make('a');
  await store.equalsServer();
  expect(logger.lines).toEqual([]);
});

test('while the server is away the attempts are spaced, and afterwards exactly one watch is open', async () => {
  const store = follow();
  const watch = await openWatch();
  const serverReturns = proxy.fault(() => true, 'reset');
  watch.reset();
  await make('a');
  await eventually(() => logger.lines.length === 3);
  serverReturns();
  const unanswered = proxy.requests.length;

  await store.equalsServer();
  // A gap after the first request that got through is the server's time, and no delay of ours.
  const [second, third] = gaps(proxy.requests.slice(0, unanswered + 1))
    .filter((gap) => gap > 600)
    .slice(-2);
  expect(second).toBeGreaterThan(1200);
  expect(third).toBeGreaterThan(2500);
  await openWatch();
});

test.each<[string, Fault]>([
  ['200 and no events', { reply: { code: 200 } }],
  ['an in-stream 500', inStream(500, 'InternalError')],
  ['an in-stream 410', inStream(410, 'Expired')],
])('a server that ends every watch at once with %s is backed off', async (_, fault) => {
  const mend = proxy.fault('watch', fault);
  const store = follow();
  await eventually(() => sent('watch').length >= 4);
  mend();
  await make('a');
  await store.equalsServer();
  expect(gaps(sent('watch'))[2]).toBeGreaterThan(1200);
  expect(logger.lines).not.toEqual([]);
});

test('a reset after a clean end is reported and retried, and later edits arrive', async () => {
  const object = await make('a');
  const errors: unknown[] = [];
  const store = follow({ onError: (error) => (errors.push(error), 'backoff') });
  const watch = await openWatch();
  proxy.fault('watch', 'reset', { times: 2 });
  watch.end();
  await eventually(() => expect(errors[0]).toMatchObject({ name: 'ConnectionError', code: 'ECONNRESET' }));
  await plane.cluster.patch(ConfigMap, object, { data: { x: '1' } });

  await store.equalsServer();
  expect(store.changes).toEqual(['added a', 'modified a']);
  expect(logger.lines[0]).toContain(`watch /api/v1/namespaces/${namespace}/configmaps on cluster "proxied"`);
});

describe('when the resumed watch gets 410', () => {
  /** Misses three changes, and resumes from before the CRD existed, which the real server refuses. */
  async function missChanges(faults: () => void = () => undefined) {
    const { kind } = gadgets;
    const [a, b] = [await make('a', {}, kind), await make('b', {}, kind), await make('c', {}, kind)];
    const store = follow({}, kind);
    const watch = await openWatch();
    watch.mute();
    store.changes.length = 0;
    await plane.cluster.delete(kind, a);
    await plane.cluster.patch(kind, b, { spec: { size: 1 } });
    await make('d', {}, kind);
    proxy.fault('watch', { query: { resourceVersion: '1' } }, { times: 1 });
    faults();
    watch.end();
    await store.equalsServer();
    expect(store.changes).toEqual(['deleted a', 'modified b', 'added d']);
    expect(store.snapshots.values).toHaveLength(2);
  }

  test('the stream goes on quietly, and changes reports what was missed', async () => {
    await missChanges();
    expect(logger.lines).toEqual([]);
  });

  test('a new list that is refused with 429 waits for Retry-After', async () => {
    await missChanges(() => proxy.fault('list', refusal(429, 'TooManyRequests', { 'retry-after': '2' }), { times: 1 }));
    expect(gaps(fullLists())[1]).toBeGreaterThan(1950);
  });

  test.each<[string, Fault]>([
    ['breaks', 'cut'],
    ['expires', refusal(410, 'Expired')],
  ])('a new list that %s after its first page leaves the last whole snapshot', async (_, fault) => {
    await missChanges(() => {
      proxy.fault(({ query }) => query.continue, fault, { times: 1 });
      proxy.fault('list', { query: { limit: '2' } });
    });
    const lists = sent('list').filter(({ query }) => query.limit !== '1' && !query.continue);
    expect(lists.length).toBeGreaterThanOrEqual(3);
  });
});

test('a routine timeout resumes, with no change and no warning', async () => {
  await make('a');
  proxy.fault('watch', { query: { timeoutSeconds: '1' } });
  const store = follow();
  await eventually(() => resumed() >= 3);
  expect(store.snapshots.values).toHaveLength(1);
  expect(logger.lines).toEqual([]);
});

describe('garbled bytes', () => {
  test('an event that is cut mid-line is not seen, and the watch resumes from the last whole one', async () => {
    const cutB = (line: Buffer) => [line.includes('"name":"b"') ? line.subarray(0, 60) : line];
    proxy.fault('watch', { rewrite: cutB }, { times: 1 });
    const store = follow();
    const watch = await openWatch();
    const a = await make('a');
    await make('b');
    await make('c');
    await store.equalsServer();
    expect(store.changes).toEqual(['added a', 'added b', 'added c']);
    expect(await openWatch()).not.toBe(watch);
    // A stall of the machine leads to a new list instead.
    if (fullLists().length === 1) expect(sent('watch')[1]!.query.resourceVersion).toBe(a.metadata.resourceVersion);
  });

  test('a connection that breaks inside an event loses nothing', async () => {
    proxy.fault('watch', 'cut', { times: 1 });
    const store = follow();
    await openWatch();
    await make('a');
    await store.equalsServer();
    expect(store.changes).toEqual(['added a']);
  });

  test('a character that is split over two chunks arrives whole', async () => {
    const split = (line: Buffer) => [line.subarray(0, line.indexOf('🙂') + 2), line.subarray(line.indexOf('🙂') + 2)];
    proxy.fault('watch', { rewrite: split });
    const store = follow();
    await openWatch();
    await make('a', { data: { mood: '🙂' } });
    await store.equalsServer();
    expect(logger.lines).toEqual([]);
  });

  test.each([
    ['list', 200],
    ['list', 502],
    ['watch', 200],
    ['watch', 502],
  ] as const)('an HTML answer to a %s with code %d is an error, and never an empty store', async (verb, code) => {
    await make('a');
    proxy.fault(verb, { reply: { code, body: '<html><body>Please sign in</body></html>' } }, { times: 1 });
    const store = follow();
    await openWatch();
    await make('b');
    await store.equalsServer();
    expect(store.snapshots.values.map(({ size }) => size)).toEqual([1, 2]);
    expect(logger.lines).toHaveLength(1);
  });
});

test('a server whose history went backwards is listed again', async () => {
  // What a client holds after a restore: an object, and a version, that the server has never had.
  const fromTheFuture = (bytes: Buffer) => {
    const list = JSON.parse(bytes.toString());
    const resourceVersion = String(Number(list.metadata.resourceVersion) + 1_000_000);
    const lost = { metadata: { namespace, name: 'lost', uid: 'lost', resourceVersion } };
    return [JSON.stringify({ metadata: { resourceVersion }, items: [lost] })];
  };
  proxy.fault('list', { rewrite: fromTheFuture }, { times: 1 });
  await make('a');
  const store = follow({ idleTimeout: 2000 });
  await store.equalsServer();
  expect(store.changes).toEqual(['added lost', 'added a', 'deleted lost']);
  expect(logger.lines).toEqual([expect.stringContaining('history went backwards')]);
});

test('a history that has changed is listed again, though its version is not lower', async () => {
  const withLost = (bytes: Buffer) => {
    const list = JSON.parse(bytes.toString());
    const lost = { metadata: { namespace, name: 'lost', uid: 'lost', ...list.metadata } };
    return [JSON.stringify({ ...list, items: [lost] })];
  };
  proxy.fault('list', { rewrite: withLost }, { times: 1 });
  const store = follow({ idleTimeout: 2000 });
  await store.equalsServer();
  expect(store.changes).toEqual(['added lost', 'deleted lost']);
});

test('a quiet watch of all namespaces resumes after its probe, also when the last change was a delete', async () => {
  const object = await make('a');
  await plane.cluster.patch(ConfigMap, object, { metadata: { labels: { watched: namespace } } });
  const store = follow({ namespace: undefined, labelSelector: { watched: namespace }, idleTimeout: 1500 });
  const probes = () => sent('list').filter(({ query, code }) => query.fieldSelector === 'metadata.name=a' && code);
  async function isProbedAndResumed() {
    const before = probes().length;
    await eventually(() => probes().length > before);
    const resumedBefore = resumed();
    await eventually(() => resumed() > resumedBefore + 1);
  }
  await isProbedAndResumed();
  await plane.cluster.delete(ConfigMap, object);
  await isProbedAndResumed();
  expect(store.changes).toEqual(['added a', 'deleted a']);
});

describe('a watch that gets 404 after an outage', () => {
  async function missChange(plural: string, change: (crd: any) => Promise<unknown>) {
    const { kind, crd } = widgetKind(plural);
    const installed = await plane.cluster.create(CustomResourceDefinition, crd);
    await eventually(() => make('a', {}, kind));
    const store = follow({}, kind);
    (await openWatch()).mute();
    await change(installed);
    await eventually(() => expect(plane.cluster.list(kind)).rejects.toMatchObject({ code: 404 }));
    for (const watch of [...proxy.watches]) watch.reset();
    return store;
  }

  test('is emptied when its CRD was deleted', async () => {
    const store = await missChange('deleteds', (crd) => plane.cluster.delete(CustomResourceDefinition, crd));
    await eventually(() => expect(store.changes).toEqual(['added a', 'deleted a']));
  });

  test('keeps its objects when only its version is no longer served', async () => {
    const store = await missChange('moveds', (crd) => {
      const [version] = crd.spec.versions;
      const versions = [
        { ...version, served: false },
        { ...version, name: 'v2', storage: false },
      ];
      return plane.cluster.patch(CustomResourceDefinition, crd, { spec: { versions } });
    });
    await eventually(() => proxy.requests.filter(({ path }) => path === '/apis').length >= 2);
    expect(store.changes).toEqual(['added a']);
  });
});

test('a missing CRD is named in the log, and the watch follows its installation and removal', async () => {
  const { kind: Widget, crd } = widgetKind();
  const store = follow({}, Widget);
  const missing = expect.stringMatching(/does not serve "widgets".*is the CRD installed/);
  await eventually(() => expect(logger.lines[0]).toEqual(missing));
  const installed = await plane.cluster.create(CustomResourceDefinition, crd);
  await eventually(() => make('a', {}, Widget));
  await store.equalsServer();
  await openWatch();

  logger.lines.length = 0;
  await plane.cluster.delete(CustomResourceDefinition, installed);
  await eventually(() => expect(logger.lines).toContainEqual(missing));
  expect(store.changes).toEqual(['added a', 'deleted a']);
});

test('missing RBAC is named in the log, ends only a subscriber that asks for it, and is recovered from', async () => {
  await make('a');
  await make('operator', {}, ServiceAccount);
  proxy.useToken((await kubectl(plane, 'create', 'token', 'operator', '-n', namespace)).trim());
  const strict = record(cluster.watch(ConfigMap, { namespace, onError: 'terminate' }));
  const store = follow();
  await eventually(() => expect(logger.lines[0]).toContain('RBAC must grant "list" on "configmaps"'));
  expect(isForbidden(strict.error)).toBe(true);

  await make('reader', { rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'watch'] }] }, Role);
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reader' };
  await make('reader', { roleRef, subjects: [{ kind: 'ServiceAccount', name: 'operator', namespace }] }, RoleBinding);
  await store.equalsServer();
});

test(
  'a watch outlives a restart of the API server',
  async () => {
    const a = await make('a');
    const restarts = record(telemetryOf(cluster).restarts$);
    const store = follow();
    await openWatch();
    await plane.apiServer.stop();
    await plane.apiServer.start();
    await eventually(() => plane.cluster.delete(ConfigMap, a));
    await make('b');
    await store.equalsServer();
    expect([...store.changes].sort()).toEqual(['added a', 'added b', 'deleted a']);
    expect(restarts.values).not.toEqual([]);
  },
  START_LIMIT,
);
