import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { controller, deriveGroups, referrers, requeueAfter, selected } from 'rxkube';
import { crdOf } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition, Namespace, Pod } from 'rxkube/kinds';
import { combineLatest, map, Subject, Subscription } from 'rxjs';
import { run as runDemo } from '../../../demos/things/demo.js';
import { MyThing, MyThingConfig } from '../../../demos/things/kinds.js';
import { thingOperator } from '../../../demos/things/operator.js';
import { useFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, usePlane } from '../support/plane.js';

const plane = usePlane({ crds: [crdOf(MyThing), crdOf(MyThingConfig)] });
const proxy = useFaultProxy(plane);
let namespace: string;
let running: Subscription;

beforeEach(async () => {
  namespace = await freshNamespace(plane);
  running = new Subscription();
});
afterEach(() => running.unsubscribe());

const at = (name) => ({ namespace, name });
const read = (name) => plane.cluster.get(MyThing, at(name));
const createThing = (name, metadata = {}) => plane.cluster.create(MyThing, { metadata: { ...at(name), ...metadata } });
const lists = (wanted) =>
  eventually(async () => {
    const things = await plane.cluster.list(MyThing, { namespace });
    expect(Object.fromEntries(things.map(({ metadata, status }) => [metadata.name, status?.configs]))).toEqual(wanted);
  });
const names = (objects) => objects.map(({ metadata }) => metadata.name);

function start(cluster, options) {
  const outcomes: any[] = [];
  running.add(
    controller(cluster, MyThing, { name: 'things', watch: { namespace }, ...options }).subscribe((outcome) =>
      outcomes.push(outcome),
    ),
  );
  return outcomes;
}

describe.each([
  ['the pipeline of the demo', () => thingOperator(plane.cluster, namespace)],
  [
    'the same operator as a controller',
    () =>
      controller(plane.cluster, MyThing, {
        name: 'things',
        watch: { namespace },
        related: { configs: referrers(plane.cluster, MyThingConfig, (config) => ({ name: config.spec.myThingRef })) },
        reconcile: (_, { related, setStatus }) => setStatus({ configs: names(related.configs) }),
      }),
  ],
  [
    'the same operator, tracking a derived collection',
    () =>
      controller(plane.cluster, MyThing, {
        name: 'things',
        watch: { namespace },
        tracked: {
          rows: combineLatest({
            configs: plane.cluster.reflect(MyThingConfig, {
              namespace,
              indexes: { thing: ({ spec }) => spec.myThingRef },
            }),
          }).pipe(
            deriveGroups('rows', 'configs', 'thing', (configs) => ({ configs: names(configs) })),
            map(({ rows }) => rows),
          ),
        },
        reconcile: ({ metadata: { name } }, { tracked, setStatus }) =>
          setStatus({ configs: tracked.rows.get({ name })?.configs ?? [] }),
      }),
  ],
])('%s', (_, operator) => {
  it('follows a reference that moves while it runs, and while it is stopped', async () => {
    await Promise.all(['a', 'b'].map((name) => createThing(name)));
    await plane.cluster.create(MyThingConfig, { metadata: at('x'), spec: { myThingRef: 'a' } });
    const first = operator().subscribe();
    running.add(first);
    await lists({ a: ['x'], b: [] });
    await plane.cluster.patch(MyThingConfig, at('x'), { spec: { myThingRef: 'b' } });
    await lists({ a: [], b: ['x'] });

    first.unsubscribe();
    await plane.cluster.patch(MyThingConfig, at('x'), { spec: { myThingRef: 'a' } });
    running.add(operator().subscribe());
    await lists({ a: ['x'], b: [] });
  });
});

describe('the things demo', () => {
  it('tells its story on a real cluster, and removes its namespace but not the definitions that it found', async () => {
    const lines: string[] = [];
    await runDemo({
      kubeConfig: plane.kubeConfig,
      say: (line) => lines.push(line),
      signal: new AbortController().signal,
    });
    expect(lines.join('\n')).toMatch(
      /right: it lists \[blue\].*attempt 4 for left failed with 409.*left: it lists \[green\]/s,
    );
    const own = await plane.cluster.get(Namespace, { name: /rxkube-demo-\w+/.exec(lines[0])![0] });
    expect(own!.metadata.deletionTimestamp).toBeDefined();
    expect(await plane.cluster.list(CustomResourceDefinition)).toHaveLength(2);
  });
});

describe('controller on a real server', () => {
  it('runs both selecting objects when the labels of a pod move it', async () => {
    await Promise.all(['a', 'b'].map((name) => createThing(name)));
    await plane.cluster.create(Pod, {
      metadata: { ...at('x'), labels: { app: 'a' } },
      spec: { containers: [{ name: 'c', image: 'none' }] },
    });
    start(plane.cluster, {
      related: { pods: selected(plane.cluster, Pod, ({ metadata }) => ({ app: metadata.name })) },
      reconcile: (_, { related, setStatus }) => setStatus({ configs: names(related.pods) }),
    });
    await lists({ a: ['x'], b: [] });
    await plane.cluster.patch(Pod, at('x'), { metadata: { labels: { app: 'b' } } });
    await lists({ a: [], b: ['x'] });
  });

  it('writes the same status once, and runs only when it asked to', async () => {
    await createThing('a');
    const startedAt: number[] = [];
    const outcomes = start(proxy.connect(), {
      async reconcile(_, { setStatus }) {
        startedAt.push(performance.now());
        await setStatus({ configs: [] });
        return requeueAfter(400);
      },
    });
    await eventually(() => outcomes.length >= 3);
    expect(proxy.requests.filter(({ verb }) => verb === 'patch')).toHaveLength(1);
    expect(startedAt[1] - startedAt[0]).toBeGreaterThan(350);
  });

  it('removes only its own finalizer when another controller removes theirs between the read and the write', async () => {
    const [ours, theirs, third] = ['ours', 'theirs', 'third'].map((name) => `example.com/${name}`);
    await plane.cluster.delete(MyThing, await createThing('a', { finalizers: [theirs, ours, third] }));
    proxy.fault(
      'patch',
      { before: () => plane.cluster.patch(MyThing, at('a'), { metadata: { finalizers: [ours, third] } }) },
      { times: 1 },
    );
    start(proxy.connect(), { finalizer: { name: ours, cleanUp() {} }, reconcile() {} });
    await eventually(async () => expect((await read('a'))!.metadata.finalizers).toEqual([third]));
  });

  it('is not run again by its finalizer, or by statuses that the server prunes', async () => {
    await createThing('a');
    let runs = 0;
    const outcomes = start(plane.cluster, {
      concurrency: 1,
      finalizer: { name: 'example.com/ours', cleanUp() {} },
      async reconcile({ metadata: { name } }, { setStatus }) {
        if (name !== 'a') return name;
        runs++;
        for (const step of ['one', 'two']) await setStatus({ configs: [step], notInTheSchema: true });
      },
    });
    await eventually(() => outcomes.length > 0);
    // One watch has the events of both, so any run that those of the first cause is queued before that of the second.
    await createThing('b');
    await eventually(() => outcomes.some(({ value }) => value === 'b'));
    expect([runs, (await read('a'))!.status]).toEqual([1, { configs: ['two'], observedGeneration: 1 }]);
  });

  it('holds an object with its finalizer until the clean-up is done', async () => {
    await createThing('a');
    const cleaned: string[] = [];
    const outcomes = start(plane.cluster, {
      finalizer: { name: 'example.com/ours', cleanUp: ({ metadata }) => cleaned.push(metadata.name) },
      reconcile() {},
    });
    await eventually(() => outcomes.length > 0);
    await plane.cluster.delete(MyThing, at('a'));
    await eventually(async () => (await read('a')) === undefined);
    expect(cleaned).toEqual(['a']);
  });

  it('writes no status to an object that was created again under the same name during the run', async () => {
    const old = await createThing('a');
    const outcomes = start(plane.cluster, {
      async reconcile(thing, { setStatus }) {
        if (thing.metadata.uid !== old.metadata.uid) return 'new';
        await plane.cluster.delete(MyThing, thing);
        await createThing('a');
        await setStatus({ configs: ['stale'] });
      },
    });
    await eventually(() => outcomes.some(({ value }) => value === 'new'));
    expect((await read('a'))!.status).toBeUndefined();
  });

  it('creates no second object with generateName while the watch lags', async () => {
    await createThing('a');
    const cluster = proxy.connect();
    const triggers = new Subject();
    proxy.delayEvents(1_000);
    const outcomes = start(cluster, {
      triggers,
      related: { made: referrers(cluster, ConfigMap, ({ data }) => ({ name: data!.thing })) },
      async reconcile(_, { related }) {
        if (related.made.length > 0) return 'seen';
        await cluster.create(ConfigMap, { metadata: { namespace, generateName: 'made-' }, data: { thing: 'a' } });
        triggers.next(at('a'));
      },
    });
    await eventually(() => outcomes.some(({ value }) => value === 'seen'));
    expect(await plane.cluster.list(ConfigMap, { namespace })).toHaveLength(1);
  });
});
