import { describe, expect, test } from '@jest/globals';
import { BehaviorSubject, delay, map, NEVER } from 'rxjs';
import {
  controller,
  defineKind,
  defineResources,
  hasListed,
  keyOf,
  manifest,
  references,
  referrers,
  selected,
} from 'rxkube';
import { ConfigMap, Namespace, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { at, settle, Widget, widget, world } from './harness.js';

const resources = defineResources(Widget, { configs: ConfigMap });
const widgetIn = (namespace, spec = {}) => widget(namespace, spec, { namespace });
const secretIn = (namespace) => fixture(Secret, { metadata: { namespace, name: 'key', labels: { app: 'web' } } });

function setUp(first: string[], ...objects) {
  const scene = world(widgetIn('a'), widgetIn('b'), ...objects);
  const namespace = new BehaviorSubject(first);
  const start = (options = {}) => scene.start({ watch: { namespace }, ...options });
  return { ...scene, namespace, start, move: (...names) => scene.runsAfter(() => namespace.next(names)) };
}

const withChild = (name = 'child') => ({
  owns: resources,
  reconcile: (object, { apply }) =>
    apply(resources.prepare(object, { configs: [manifest(ConfigMap, { metadata: { name } })] })),
});

test('a new namespace opens one list and one watch for each kind, and runs only its own primaries, once', async () => {
  const { cluster, start, move } = setUp(['a']);
  await start({ owns: resources, related: { keys: references(cluster, Secret, () => ({ name: 'key' })) } });
  cluster.clearRequests();
  expect(await move('a', 'b')).toEqual(['b']);
  expect(cluster.requests.map(({ verb, kind, namespace }) => `${verb} ${kind} ${namespace}`).sort()).toEqual(
    ['list', 'watch'].flatMap((verb) => ['ConfigMap', 'Secret', 'Widget'].map((kind) => `${verb} ${kind} b`)),
  );
});

test('a primary whose namespace leaves keeps its finalizer and its children, and needs no write when it is back', async () => {
  const { cluster, other, start, move, writes, outcomes } = setUp(['a', 'b']);
  const cleaned: unknown[] = [];
  await start({
    ...withChild(),
    finalizer: { name: 'example.com/clean-up', cleanUp: (object) => cleaned.push(object) },
  });
  cluster.clearRequests();
  outcomes.length = 0;
  expect([await move(), outcomes]).toEqual([[], []]);
  expect((await other.get(Widget, at('b', 'b'))).metadata.finalizers).toEqual(['example.com/clean-up']);
  expect((await other.list(ConfigMap)).map(keyOf)).toEqual(['a/child', 'b/child']);
  expect([await move('b'), writes(), cleaned]).toEqual([['b'], [], []]);
});

describe.each(['owns', 'related', 'stores'])('while a store in %s has not listed a namespace', (place) => {
  const optionsOf = ({ cluster, namespace }) =>
    ({
      owns: { owns: resources },
      related: { related: { configs: selected(cluster, ConfigMap, () => 'app') } },
      stores: { stores: { configs: cluster.reflect(ConfigMap, { namespace }) } },
    })[place];

  test.each(['at start', 'later'])('its primaries wait and the others run: %s', async (when) => {
    const scene = setUp(when === 'later' ? ['a'] : ['a', 'b']);
    const undo = scene.cluster.faults.hang({ kind: ConfigMap, namespace: 'b' });
    await scene.start(optionsOf(scene));
    scene.namespace.next(['a', 'b']);
    await scene.other.patch(Widget, at('b', 'b'), { spec: { size: 2 } });
    await settle();
    expect([scene.runs, scene.outcomes.length]).toEqual([['a'], 1]);
    expect(await scene.runsAfter(undo)).toEqual(['b']);
  });
});

test('a key that was queued does not run once its namespace has left and is being listed again', async () => {
  const { cluster, namespace, start, runs, runsAfter } = setUp(['a', 'b']);
  await start({
    owns: resources,
    concurrency: 1,
    reconcile: () => new Promise((resolve) => setTimeout(resolve, 1000)),
  });
  const undo = cluster.faults.hang({ kind: ConfigMap });
  namespace.next(['a']);
  namespace.next(['a', 'b']);
  await settle(5000);
  expect([[...runs], await runsAfter(undo)]).toEqual([['a'], ['b']]);
});

test('it outlives syncTimeout when its only namespace is forbidden', async () => {
  const { cluster, start, move, ends, logs } = setUp(['a']);
  cluster.faults.fail({ namespace: 'a' }, { code: 403 });
  await start({ owns: resources, related: { configs: selected(cluster, Secret, () => 'app') } });
  await settle(200_000);
  expect([ends, logs[0], await move('a', 'b')]).toEqual([[], expect.objectContaining({ namespace: 'a' }), ['b']]);
  cluster.close();
  await settle();
  expect(ends).toEqual(['complete']);
});

test('namespaces that never come end it after syncTimeout, by name', async () => {
  const { start, ends } = setUp([]);
  await start({ watch: { namespace: NEVER } });
  await settle(120_000);
  expect(ends).toMatchObject([{ message: expect.stringContaining('"Widget"') }]);
});

test('a child in a namespace that is not listed is read from the server, and not written again', async () => {
  const { cluster, start, runsAfter, other, writes, logs } = setUp(['a', 'far']);
  cluster.faults.hang({ verb: 'list', namespace: 'far' });
  const configs = [manifest(ConfigMap, { metadata: at('child', 'far') })];
  await start({ owns: resources, reconcile: (object, { apply }) => apply(resources.prepare(object, { configs })) });
  expect(await runsAfter(() => other.patch(Widget, at('a', 'a'), { spec: { size: 2 } }), 5100)).toEqual(['a']);
  expect([writes().map(keyOf), logs]).toEqual([['far/child'], []]);
});

test('such a child is made again when it is deleted before its namespace has listed', async () => {
  const { cluster, start, runsAfter, other } = setUp(['a', 'far']);
  const undo = cluster.faults.hang({ verb: 'list', namespace: 'far' });
  const configs = [manifest(ConfigMap, { metadata: at('child', 'far') })];
  await start({ owns: resources, reconcile: (object, { apply }) => apply(resources.prepare(object, { configs })) });
  await other.delete(ConfigMap, at('child', 'far'));
  await runsAfter(undo);
  expect((await other.list(ConfigMap)).map(keyOf)).toEqual(['far/child']);
});

test('a run that around holds back never gets snapshots that lack its namespace', async () => {
  const { cluster, namespace, start, runs } = setUp(['a', 'b']);
  const around = (_, next) => new Promise((resolve) => setTimeout(resolve, 1000)).then(next);
  const listed: boolean[] = [];
  const stores = { configs: cluster.reflect(ConfigMap, { namespace }) };
  const reconcile = ({ metadata }, context) => listed.push(hasListed(context.stores.configs, metadata.namespace));
  await start({ stores, around, concurrency: 1, reconcile });
  const undo = cluster.faults.hang({ kind: ConfigMap });
  namespace.next(['a']);
  namespace.next(['a', 'b']);
  await settle(1400);
  undo();
  await settle(5000);
  expect([runs, listed]).toEqual([
    ['a', 'b'],
    [true, true],
  ]);
});

test('it reads its own write when the namespace left and came back during the run', async () => {
  const lateLists = (request, next) => next(request).pipe(delay(request.verb === 'list' ? 1000 : 0));
  const cluster = memoryCluster({ objects: [widgetIn('a')], middleware: [lateLists] });
  const namespace = new BehaviorSubject(['a']);
  let release;
  const seen: unknown[] = [];
  async function reconcile(object, { setStatus }) {
    if (seen.push(object.status?.done) > 1) return;
    await new Promise((resolve) => (release = resolve));
    await setStatus({ done: true });
  }
  controller(cluster, Widget, { name: 'widgets', watch: { namespace }, reconcile }).subscribe();
  await settle(2000);
  cluster.faults.delayEvents(2000);
  namespace.next([]);
  namespace.next(['a']);
  release();
  await settle(10_000);
  cluster.close();
  expect(seen).toEqual([undefined, true]);
});

test('a relation with forbidden namespaces of its own holds back no primary elsewhere', async () => {
  const { cluster, start, runs } = setUp(['a']);
  cluster.faults.fail({ namespace: 'far' }, { code: 403 });
  const watch = { namespace: new BehaviorSubject(['far']) };
  await start({ related: { keys: references(cluster, Secret, () => undefined, { watch }) } });
  expect(runs).toEqual(['a']);
});

test("a namespace's first list runs each primary once, at low priority, however many it has", async () => {
  const names = Array.from({ length: 2100 }, (_, index) => `app-${index}`);
  const objects = names.flatMap((name) => [
    widget(name, {}, { namespace: 'big' }),
    fixture(Secret, { metadata: at(name, 'big') }),
  ]);
  const { cluster, start, outcomes } = setUp(['big', 'empty'], ...objects);
  const undo = cluster.faults.hang({ kind: Secret, namespace: 'big' });
  await start({ related: { keys: references(cluster, Secret, ({ metadata }) => ({ name: metadata.name })) } });
  undo();
  await settle(10_000);
  expect(outcomes.map(({ trigger }) => trigger.priority)).toEqual(names.map(() => 'low'));
});

test('closing the cluster before its Namespaces are listed completes each controller', async () => {
  const { cluster, start, ends } = setUp([]);
  cluster.faults.hang({ kind: Namespace });
  const namespace = cluster.reflect(Namespace).pipe(map((all) => all.list().map(({ metadata }) => metadata.name)));
  namespace.subscribe();
  for (const name of ['first', 'second']) await start({ name, watch: { namespace } });
  cluster.close();
  await settle();
  expect(ends).toEqual(['complete', 'complete']);
});

describe('reading a relation in an unlisted namespace', () => {
  async function reading(scene, relation, options = {}, kind = Widget) {
    const read: string[] = [];
    const reconcile = (_, { related }) => void read.push(related.keys.map(keyOf).join(' '));
    await scene.start({ related: { keys: relation }, reconcile, backoff: { initial: 100_000 }, ...options }, kind);
    return read;
  }
  const failures = ({ outcomes }) => outcomes.flatMap(({ error }) => error?.message ?? []);

  test('fails the run, which is repeated as soon as the namespace has listed, even empty', async () => {
    const scene = setUp(['a']);
    const read = await reading(
      scene,
      references(scene.cluster, Secret, () => at('key', 'far')),
    );
    expect(failures(scene)).toEqual([
      'The relation "keys" does not watch namespace "far", so its objects there are unknown',
    ]);
    const undo = scene.cluster.faults.hang({ kind: Secret });
    scene.namespace.next(['a', 'far']);
    await settle(5000);
    expect([read, await scene.runsAfter(undo), read]).toEqual([[''], ['a'], ['']]);
  });

  test('fails it too when the namespace of a referenced object leaves', async () => {
    const scene = setUp(['a', 'far'], secretIn('far'));
    const read = await reading(
      scene,
      references(scene.cluster, Secret, () => at('key', 'far')),
    );
    await scene.move('a');
    expect([read, failures(scene)]).toEqual([['far/key'], [expect.stringContaining('does not watch namespace "far"')]]);
  });

  test("fails it when a relation's own namespaces lack the one that it selects in", async () => {
    const scene = setUp(['a'], secretIn('a'));
    const watch = { namespace: scene.namespace };
    const read = await reading(
      scene,
      selected(scene.cluster, Secret, () => 'app', { watch }),
      { watch: {} },
    );
    expect([read, failures(scene)]).toEqual([['a/key'], [expect.stringContaining('does not watch namespace "b"')]]);
  });

  test.each([
    [true, ['far/key']],
    [false, ['', 'far/key']],
  ])('fails it for referrers elsewhere when acrossNamespaces is %s', async (acrossNamespaces, lists) => {
    const scene = setUp(['a', 'far'], secretIn('far'));
    const undo = scene.cluster.faults.hang({ kind: Secret, namespace: 'far' });
    const read = await reading(
      scene,
      referrers(scene.cluster, Secret, () => at('a', 'a'), { acrossNamespaces }),
    );
    await scene.runsAfter(undo, 2000);
    expect(read).toEqual(lists);
  });

  test.each([
    ['selected', (cluster, watch) => selected(cluster, Secret, () => 'app', { watch })],
    ['referrers', (cluster, watch) => referrers(cluster, Secret, () => ({ name: 'all' }), { watch })],
  ])('fails it for a cluster-scoped primary while any is pending: %s', async (_, relationOf) => {
    const Fleet = defineKind<any>({ apiVersion: 'example.com/v1', kind: 'Fleet', plural: 'fleets', namespaced: false });
    const scene = world(fixture(Fleet, { metadata: { name: 'all' } }), secretIn('a'), secretIn('b'));
    const undo = scene.cluster.faults.hang({ namespace: 'b' });
    const read = await reading(
      scene,
      relationOf(scene.cluster, { namespace: new BehaviorSubject(['a', 'b']) }),
      {},
      Fleet,
    );
    expect(failures(scene)).toEqual([expect.stringContaining('has not listed namespace "b"')]);
    await scene.runsAfter(undo, 2000);
    expect(read).toEqual(['a/key b/key']);
  });
});
