import { beforeEach, expect, test } from '@jest/globals';
import { first, firstValueFrom } from 'rxjs';
import type { Cluster } from '../../../src/cluster/index.js';
import { httpTransport } from '../../../src/http/httpTransport.js';
import { ConfigMap, Namespace, Pod } from '../../../src/kinds/index.js';
import { KubeConfigError } from '../../../src/model/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { brief, isDeeplyFrozen } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { takingResourceRequests } from '../../support/resourceRequests.js';
import { useFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, useSharedPlane } from '../support/plane.js';
import { widgetKind } from '../support/widgets.js';

const { kind: Widget, crd } = widgetKind('watched');
const plane = useSharedPlane({ crds: [crd] });
const proxy = useFaultProxy(plane);

let cluster: Cluster;
let logger: ReturnType<typeof recordingLogger>;
let namespace: string;
beforeEach(async () => {
  logger = recordingLogger();
  cluster = proxy.connect({ logger });
  namespace = await freshNamespace(plane);
});

const make = (kind: any, name: string, body: any = {}): Promise<any> =>
  plane.cluster.create(kind, { ...body, metadata: { namespace, name, ...body.metadata } });
const sees = (events: { values: unknown[] }, ...expected: string[]) =>
  eventually(() => expect(events.values.map(brief)).toEqual(expected));

test.each<[string, any]>([
  ['a built-in kind', ConfigMap],
  ['a custom resource', Widget],
])('a watch of %s gives one SYNC of all pages, and then each change', async (_, kind) => {
  const listed = [await make(kind, 'a'), await make(kind, 'b'), await make(kind, 'c')];
  proxy.fault('list', { query: { limit: '1' } });
  const events = record<any>(cluster.watch(kind, { namespace, onError: 'terminate' }));
  await sees(events, 'SYNC a b c');
  const added = await make(kind, 'd');
  const modified = await plane.cluster.patch(kind, added, { metadata: { labels: { x: '1' } } });
  await plane.cluster.delete(kind, added);

  await sees(events, 'SYNC a b c', 'ADDED d', 'MODIFIED d', 'DELETED d');
  expect(events.values.slice(0, 3)).toEqual([
    { type: 'SYNC', objects: listed },
    { type: 'ADDED', object: added },
    { type: 'MODIFIED', object: modified },
  ]);
  expect(events.values.every(isDeeplyFrozen)).toBe(true);
  expect(logger.lines).toEqual([]);
});

test('subscribers with equal options share one connection, which closes after the last', async () => {
  const first = record(cluster.watch(ConfigMap, { namespace, labelSelector: 'a=1,b=2' }));
  await sees(first, 'SYNC');
  const options = { namespace: [namespace], labelSelector: { b: '2', a: '1' } };
  const second = record(cluster.watch(ConfigMap, options));
  const store = record(cluster.reflect(ConfigMap, options));
  first.stop();
  await make(ConfigMap, 'a', { metadata: { labels: { a: '1', b: '2' } } });

  await sees(second, 'SYNC', 'ADDED a');
  expect(store.values.map(({ size }) => size)).toEqual([0, 1]);
  // A slow watch causes a probe, which has a limit of 1.
  expect(proxy.requests.filter(({ query }) => query.limit !== '1').map(({ verb }) => verb)).toEqual(['list', 'watch']);
  second.stop();
  store.stop();
  await eventually(() => proxy.watches.length === 0);
});

test('a watch of several namespaces has a connection for each, and one SYNC', async () => {
  const [other, unwatched] = [await freshNamespace(plane), await freshNamespace(plane)];
  await make(ConfigMap, 'a');
  await make(ConfigMap, 'a', { metadata: { namespace: other } });
  const events = record(cluster.watch(ConfigMap, { namespace: [namespace, other] }));
  await sees(events, 'SYNC a a');
  await make(ConfigMap, 'b', { metadata: { namespace: unwatched } });
  await make(ConfigMap, 'c', { metadata: { namespace: other } });
  await sees(events, 'SYNC a a', 'ADDED c');
  await eventually(() => proxy.watches.length === 2);
});

test('an object that enters a selector is ADDED, and one that leaves it DELETED', async () => {
  const object = await make(ConfigMap, 'a');
  const events = record(cluster.watch(ConfigMap, { namespace, labelSelector: { tier: 'web' } }));
  await sees(events, 'SYNC');
  await plane.cluster.patch(ConfigMap, object, { metadata: { labels: { tier: 'web' } } });
  await plane.cluster.patch(ConfigMap, object, { metadata: { labels: { tier: 'db' } } });
  await sees(events, 'SYNC', 'ADDED a', 'DELETED a');
});

test('a field selector follows one object of a cluster-scoped kind', async () => {
  const events = record(cluster.watch(Namespace, { fieldSelector: { 'metadata.name': namespace } }));
  await sees(events, `SYNC ${namespace}`);
  await freshNamespace(plane);
  await plane.cluster.patch(Namespace, { name: namespace }, { metadata: { labels: { x: '1' } } });
  await sees(events, `SYNC ${namespace}`, `MODIFIED ${namespace}`);
});

test('metadataOnly gives metadata under the real apiVersion and kind', async () => {
  const listed = await make(ConfigMap, 'a', { data: { x: '1' } });
  const events = record(cluster.watch(ConfigMap, { namespace, metadataOnly: true }));
  await sees(events, 'SYNC a');
  const added = await make(ConfigMap, 'b', { data: { x: '1' } });
  await sees(events, 'SYNC a', 'ADDED b');
  expect(events.values).toEqual([
    { type: 'SYNC', objects: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: listed.metadata }] },
    { type: 'ADDED', object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: added.metadata } },
  ]);
});

test('keepManagedFields keeps them', async () => {
  await make(ConfigMap, 'a', { data: { x: '1' } });
  const store = record(cluster.reflect(ConfigMap, { namespace, keepManagedFields: true }));
  await eventually(() => expect(store.values[0]!.list()[0]!.metadata.managedFields).toHaveLength(1));
});

test.each<[string, any, object]>([
  ['a built-in kind', Pod, { containers: [{ name: 'main', image: 'a' }] }],
  ['a custom resource', Widget, { parts: [{ size: 1 }] }],
])('the server writes %s as the guided parser reads it, in lists and events', async (_, kind, spec) => {
  const made = await make(kind, 'a', { spec });
  const transport = takingResourceRequests(httpTransport({ kubeConfig: plane.kubeConfig }));
  const request = { kind, namespace, dropManagedFields: true, held: () => made };
  try {
    // The first requests for a new CRD may be refused while the server fills its cache.
    await eventually(async () => {
      const { body } = await firstValueFrom(transport.request({ ...request, verb: 'list' }));
      // `JSON.parse` would give a copy.
      expect((body as any).items[0].spec).toBe(made.spec);
      // Version 0 begins with what the server's cache holds, however far other specs have moved etcd on.
      const frame = await firstValueFrom(
        transport
          .watch({ ...request, verb: 'watch', query: { resourceVersion: '0' } })
          .pipe(first(({ type }) => type !== 'OPENED')),
      );
      expect((frame as any).object.spec).toBe(made.spec);
    });
  } finally {
    transport.close();
  }
});

test('a change of status keeps the identity of the spec', async () => {
  const widget = await make(Widget, 'a', { spec: { parts: [{ size: 1 }] } });
  const store = record(cluster.reflect(Widget, { namespace }));
  await eventually(() => store.values.length === 1);
  await plane.cluster.patchStatus(Widget, widget, { ready: true });
  await eventually(() => store.values.length === 2);
  const [before, after] = store.values.map((snapshot) => snapshot.get(widget)!);
  expect(after!.status).toEqual({ ready: true });
  expect(after!.spec).toBe(before!.spec);
});

test('an object that does not fit a transform is reported by name, and the others arrive', async () => {
  await make(Widget, 'a', { spec: { size: 1 } });
  await make(Widget, 'b');
  await make(Widget, 'c', { spec: { size: 3 } });
  await sees(record(cluster.watch(Widget, { namespace, transform: ({ spec }) => ({ size: spec!.size }) })), 'SYNC a c');
  expect(logger.lines).toEqual([expect.stringContaining(`transform threw for Widget ${namespace}/b`)]);
});

test('close completes the watches and closes their connections', async () => {
  const events = record(cluster.watch(ConfigMap, { namespace }));
  await eventually(() => proxy.watches.length === 1);
  cluster.close();
  expect(events.completed).toBe(true);
  await eventually(() => proxy.watches.length === 0);
  expect(logger.lines).toEqual([]);
});

test.each([
  ['a missing kubeconfig', () => ({ kubeConfig: `${proxy.kubeConfig}.missing` }), 'kubeconfig.missing'],
  ['an unknown context', () => ({ context: 'nowhere' }), 'nowhere'],
])('%s ends a watch whatever its policy, and is named', async (_, options, named) => {
  const events = record(proxy.connect(options()).watch(ConfigMap, { onError: 'backoff' }));
  await eventually(() => expect(events.error).toBeInstanceOf(KubeConfigError));
  expect(events.error.message).toContain(named);
});
