import { describe, expect, jest, test } from '@jest/globals';
import { map, VirtualTimeScheduler } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { ConfigMap, CustomResourceDefinition, Deployment, Namespace, Pod, Service } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { fixture, memoryCluster } from '../../../src/testing/memory/index.js';
import { Gadget, gadgetDefinition, Widget } from '../../conformance/kinds.js';
import { useVirtualTime } from '../../support/virtualTime.js';

const at = (name: string) => ({ namespace: 'default', name });
const named = (name: string, more = {}) => ({ metadata: { ...at(name), ...more } });
const ownerReferences = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid }];

useVirtualTime();

describe('time', () => {
  test('a watch syncs in the frame of its subscription, and a write arrives in its own', () => {
    const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
    scheduler.run(({ expectObservable }) => {
      const a = fixture(Widget, { metadata: { name: 'a' } });
      const cluster = memoryCluster({ objects: [a] });
      scheduler.schedule(() => void cluster.create(Widget, named('b')), 3);
      const seen$ = cluster.watch(Widget).pipe(map((event) => (event.type === 'SYNC' ? event.objects : event.type)));
      expectObservable(seen$, '^----!').toBe('s--b', { s: [a], b: 'ADDED' });
    });
  });

  test('requests are answered under fake timers that nobody advances, and leave no timer', async () => {
    const cluster = memoryCluster();
    await cluster.delete(Widget, await cluster.create(Widget, named('a')));
    expect([await cluster.list(Widget), jest.getTimerCount()]).toEqual([[], 0]);
  });

  test('no timer is left after the last unsubscribe', async () => {
    const cluster = memoryCluster();
    cluster.faults.delayEvents(1000);
    const watches = [{}, { labelSelector: 'a' }].map((options) => cluster.watch(Widget, options).subscribe());
    await cluster.create(Widget, named('a'));
    for (const watch of watches) watch.unsubscribe();
    await jest.advanceTimersByTimeAsync(0);
    expect(jest.getTimerCount()).toBe(0);
  });

  test('an idle watch lives for a day on one list, and misses nothing', async () => {
    const cluster = memoryCluster();
    const types: string[] = [];
    cluster.watch(Widget).subscribe(({ type }) => types.push(type));
    await jest.advanceTimersByTimeAsync(86_400_000);
    await cluster.create(Widget, named('a'));
    expect(types).toEqual(['SYNC', 'ADDED']);
    expect(cluster.requests.filter(({ query }) => query.limit === '500')).toHaveLength(1);
  });

  test('timestamps come from the scheduler', async () => {
    const scheduler = new VirtualTimeScheduler();
    scheduler.frame = 61_500;
    const { metadata } = await memoryCluster({ scheduler }).create(Widget, named('a'));
    expect(metadata.creationTimestamp).toBe('1970-01-01T00:01:01Z');
  });
});

describe('uids and generated names', () => {
  const generated = async (cluster) => {
    const { name, uid } = (await cluster.create(Widget, { metadata: { namespace: 'default', generateName: 'a-' } }))
      .metadata;
    return [name, uid];
  };

  test('are the same in every run, whatever else was written', async () => {
    const busy = memoryCluster();
    await busy.create(Widget, named('other'));
    expect(await generated(busy)).toEqual(await generated(memoryCluster()));
  });

  test('differ with the name and the seed', async () => {
    const all = await Promise.all(
      [{}, { name: 'other' }, { seed: 1 }].map((options) => generated(memoryCluster(options))),
    );
    expect(new Set(all.flat()).size).toBe(6);
  });

  test('an object that is made again has another uid', async () => {
    const cluster = memoryCluster();
    const first = await cluster.create(Widget, named('a'));
    await cluster.delete(Widget, first);
    expect((await cluster.create(Widget, named('a'))).metadata.uid).not.toBe(first.metadata.uid);
  });
});

describe('objects', () => {
  test('a fixture is stored as it is, so it can guard a write', async () => {
    const widget = fixture(Widget, { metadata: { resourceVersion: '40' }, status: { ready: false } });
    const cluster = memoryCluster({ objects: [widget] });
    expect(await cluster.get(Widget, widget)).toEqual(widget);
    expect((await cluster.patchStatus(Widget, widget, { ready: true })).metadata.resourceVersion).toBe('41');
  });

  test('a manifest gets its metadata and defaults, and keeps its status', async () => {
    const objects = [manifest(Pod, { ...named('a'), status: { phase: 'Running' } }), manifest(Deployment, named('a'))];
    const cluster = memoryCluster({ objects });
    const metadata = { uid: expect.any(String), resourceVersion: '1', generation: 1 };
    expect(await cluster.get(Pod, at('a'))).toMatchObject({ metadata, status: { phase: 'Running' } });
    expect(await cluster.get(Deployment, at('a'))).toMatchObject({ metadata, spec: { replicas: 1 } });
  });

  test('a definition is established, and applies to objects that are listed before it', async () => {
    const cluster = memoryCluster({ objects: [fixture(Gadget, { spec: { typo: 1 } }), gadgetDefinition] });
    const [definition] = await cluster.list(CustomResourceDefinition);
    expect(definition.status?.conditions).toContainEqual(
      expect.objectContaining({ type: 'Established', status: 'True' }),
    );
    expect((await cluster.list(Gadget))[0].spec).toEqual({ size: 1 });
  });

  test('they are collected with their owner, but stay when it was never there', async () => {
    const [owner, absent] = ['owner', 'absent'].map((name) => fixture(Widget, named(name)));
    const childOf = (name, parent) => fixture(ConfigMap, named(name, { ownerReferences: ownerReferences(parent) }));
    const cluster = memoryCluster({ objects: [childOf('a', owner), childOf('b', absent), owner] });
    await cluster.delete(Widget, owner);
    expect((await cluster.list(ConfigMap)).map(({ metadata }) => metadata.name)).toEqual(['b']);
  });

  test('one that is already being deleted goes with its last finalizer', async () => {
    const widget = fixture(
      Widget,
      named('a', { deletionTimestamp: '2030-01-01T00:00:00Z', finalizers: ['example.com/a'] }),
    );
    const cluster = memoryCluster({ objects: [widget] });
    await cluster.patch(Widget, widget, { metadata: { finalizers: null } });
    expect(await cluster.list(Widget)).toEqual([]);
  });

  test.each([
    [[{ metadata: {} }], /option "objects"\[0\] must be an object with apiVersion, kind and metadata/],
    [[fixture(Widget), fixture(Widget)], /Widget default\/widget: it is given twice/],
    [[manifest(ConfigMap, { metadata: { name: 'a' } })], /ConfigMap a: it needs a namespace/],
    [[fixture(ConfigMap, named('Bad'))], /ConfigMap default\/Bad: .*metadata.name: Invalid value/],
    [[fixture(ConfigMap, { data: { a: 1 as any } })], /data.a must be a string/],
  ])('a bad one throws at the call, naming it (%#)', (objects: any, message) => {
    expect(() => memoryCluster({ objects })).toThrow(message);
  });
});

describe('requests', () => {
  test('lists what was asked, refused requests too, in a form that suits toEqual', async () => {
    const cluster = memoryCluster();
    const created = await cluster.create(Widget, named('a'));
    await cluster.patchStatus(Widget, created, { ready: true });
    await cluster.get(ConfigMap, at('missing'));
    expect(cluster.requests).toEqual([
      { verb: 'create', kind: 'Widget', ...at('a') },
      { verb: 'patch', kind: 'Widget', ...at('a'), subresource: 'status' },
      { verb: 'get', kind: 'ConfigMap', ...at('missing') },
    ]);
  });

  test('has the patch type, query and body for whoever asks', async () => {
    const cluster = memoryCluster();
    await cluster.apply(Widget, { ...named('a'), spec: 1 }, { fieldManager: 'me' });
    expect(cluster.requests).toMatchObject([{ patchType: 'apply', query: { fieldManager: 'me' }, body: { spec: 1 } }]);
  });

  test('can be cleared, which leaves what was read before alone', async () => {
    const cluster = memoryCluster();
    await cluster.list(Widget);
    const before = cluster.requests;
    cluster.clearRequests();
    expect([before.length, cluster.requests]).toEqual([1, []]);
  });
});

test('direct reaches the same objects past the faults and the record, and closes with the cluster', async () => {
  const cluster = memoryCluster();
  const undo = cluster.faults.outage();
  const created = await cluster.direct.create(Widget, named('a'));
  expect(cluster.requests).toEqual([]);
  undo();
  expect(await cluster.get(Widget, at('a'))).toEqual(created);
  cluster.close();
  await expect(cluster.direct.list(Widget)).rejects.toThrow('is closed');
});

test('a namespace that was never created can be used, and does not appear', async () => {
  const cluster = memoryCluster();
  await cluster.create(ConfigMap, { metadata: { namespace: 'anywhere', name: 'a' } });
  expect([(await cluster.list(ConfigMap)).length, await cluster.list(Namespace)]).toEqual([1, []]);
});

test('without garbage collection, dependents outlive their owner', async () => {
  const cluster = memoryCluster({ garbageCollection: false });
  const owner = await cluster.create(Widget, named('a'));
  await cluster.create(ConfigMap, named('a', { ownerReferences: ownerReferences(owner) }));
  await cluster.delete(Widget, owner);
  expect(await cluster.list(ConfigMap)).toHaveLength(1);
});

test('a Service gets an address and a node port, and keeps them', async () => {
  const cluster = memoryCluster();
  const apply = (selector) =>
    cluster.apply(
      Service,
      { ...named('a'), spec: { type: 'NodePort', selector, ports: [{ port: 80 }] } },
      { fieldManager: 'me' },
    );
  const { clusterIP, ports } = (await apply({ app: 'a' })).spec!;
  expect([clusterIP, ports![0].nodePort! >= 30_000]).toEqual([expect.stringMatching(/^10(\.\d+){3}$/), true]);
  expect((await apply({ app: 'b' })).spec).toMatchObject({ clusterIP, ports });
});

test('it takes a name and labels, and refuses an unknown option', () => {
  expect(memoryCluster({ name: 'eu', labels: { a: 'b' } })).toMatchObject({ name: 'eu', labels: { a: 'b' } });
  expect(() => memoryCluster({ object: [] } as any)).toThrow(/memoryCluster: option "object" is unknown/);
});
