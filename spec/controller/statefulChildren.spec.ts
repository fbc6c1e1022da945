import { describe, expect, it, jest } from '@jest/globals';
import { childrenReady, controller, createOnce, defineResources, keep, manifest } from 'rxkube';
import { ConfigMap, CustomResourceDefinition, Deployment, Job, ReplicaSet, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { config, deployment, WebApp } from '../apply/support/webApp.js';
import { complete, imageOf, job } from '../apply/support/workloads.js';
import { definitionOf, Widget } from '../conformance/kinds.js';
import { recordingLogger } from '../support/loggers.js';
import { namesOf } from '../support/objects.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';

useVirtualTime();

const at = (name) => ({ namespace: 'default', name });
const owners = (...names) => names.map((name) => fixture(WebApp, { metadata: at(name), spec: {} }));

/** Runs a controller of WebApps that applies `childrenOf` and reports `childrenReady`. */
function start(cluster, set, childrenOf, { target, ...options }: any = {}) {
  const runs: string[] = [];
  const subscription = controller(cluster, WebApp, {
    name: 'test',
    owns: set,
    async reconcile(app, context) {
      runs.push(app.metadata.name);
      const applied = await context.apply(set.prepare(app, childrenOf(app, context)), { target });
      await context.setStatus(applied, () => ({ conditions: [childrenReady(applied)] }));
    },
    ...options,
  }).subscribe();
  return { runs, stop: () => subscription.unsubscribe() };
}

describe('a slot that waits', () => {
  const set = defineResources(WebApp, { jobs: Job, api: Deployment }, { after: { api: ['jobs'] } });
  const both = () => ({ jobs: [job()], api: [deployment('api')] });
  const finish = async ({ direct }) => direct.patchStatus(Job, await direct.get(Job, at('migrate')), complete);

  it("goes on when only the watched child's status changes, with no polling", async () => {
    const cluster = memoryCluster({ objects: owners('shop') });
    const { runs } = start(cluster, set, both);
    await pass(1000);
    runs.length = 0;
    await pass(600_000);
    expect([runs, await cluster.direct.list(Deployment)]).toEqual([[], []]);
    await finish(cluster);
    await pass(10);
    expect(namesOf(await cluster.direct.list(Deployment))).toEqual(['api']);
  });

  it.each(['is in a target', 'is not in "owns"', 'has no marks'])(
    'is looked at every 5 s while the child %s, and no longer afterwards',
    async (how) => {
      const cluster = memoryCluster({ objects: owners('shop') });
      const where = how === 'is in a target' ? memoryCluster({ name: 'edge' }) : cluster;
      const once = () => ({ ...both(), jobs: [createOnce(Job, job(), () => ({}))] });
      if (how === 'has no marks') await cluster.create(Job, job('app:1', {}, at('migrate')));
      const options = { target: where, ...(how === 'is not in "owns"' && { owns: undefined }) };
      const { runs } = start(cluster, set, how === 'has no marks' ? once : both, options);
      await pass(4_900);
      expect(runs.length).toBe(1);
      await finish(where);
      await pass(200);
      expect(namesOf(await where.direct.list(Deployment))).toEqual(['api']);
      runs.length = 0;
      await pass(600_000);
      expect(runs).toEqual([]);
    },
  );

  it.each(['its owner is deleted', 'the controller stops'])('leaves no timer once %s', async (how) => {
    const cluster = memoryCluster({ objects: owners('shop') });
    const { runs, stop } = start(cluster, set, both, { owns: undefined });
    await pass(1000);
    const timers = jest.getTimerCount();
    if (how === 'the controller stops') stop();
    else await cluster.direct.delete(WebApp, at('shop'));
    await pass(100);
    expect(jest.getTimerCount()).toBeLessThan(timers);
    await pass(60_000);
    expect(runs).toEqual(['shop']);
  });

  it('creates a replacement as soon as the watch shows that the old child is gone', async () => {
    const cluster = memoryCluster({ objects: owners('shop'), logger: recordingLogger() });
    const replacing = defineResources(WebApp, { jobs: Job }, { replace: { jobs: {} } });
    start(cluster, replacing, ({ spec }) => ({ jobs: [job(spec.image, {}, { finalizers: ['example.com/slow'] })] }));
    await pass(1000);
    await cluster.direct.patch(WebApp, at('shop'), { spec: { image: 'app:2' } });
    await pass(1000);
    cluster.clearRequests();
    await pass(60_000);
    expect(cluster.requests).toEqual([]);
    await cluster.direct.patch(Job, at('migrate'), { metadata: { finalizers: null } });
    await pass(10);
    expect((await cluster.direct.list(Job)).map(imageOf)).toEqual(['app:2']);
  });
});

describe('an optional slot', () => {
  const set = defineResources(WebApp, { widgets: Widget, maps: ConfigMap }, { optional: ['widgets'] });
  const childrenOf = ({ metadata: { name } }) => ({
    widgets: [manifest(Widget, { metadata: { name } })],
    maps: [config(name)],
  });

  it.each(['watched', 'in a target'])('that is %s is filled each time that its CRD comes', async (how) => {
    const logger = recordingLogger();
    const cluster = memoryCluster({ objects: owners('a', 'b'), absent: [Widget], logger });
    const target = how === 'watched' ? cluster : memoryCluster({ name: 'edge', absent: [Widget] });
    const { runs } = start(cluster, set, childrenOf, { target });
    await pass(1000);
    expect(namesOf(await target.direct.list(ConfigMap))).toEqual(['a', 'b']);

    for (let round = 0; round < 2; round++) {
      runs.length = 0;
      await pass(600_000);
      expect(runs).toEqual([]);
      const definition = await target.direct.create(CustomResourceDefinition, definitionOf(Widget));
      await pass(30_000);
      expect(namesOf(await target.direct.list(Widget))).toEqual(['a', 'b']);
      await target.direct.delete(CustomResourceDefinition, definition);
      // Nothing watches a target's children, so only another run shows that they have gone.
      for (const name of ['a', 'b']) await cluster.direct.patch(WebApp, at(name), { spec: { round } });
      await pass(30_000);
    }
    expect(logger.lines).toEqual([]);
  });

  it('costs a run no request while its kind is missing, and no write after a restart', async () => {
    const sent: string[] = [];
    const middleware = [(request, next) => (sent.push(`${request.verb} ${request.path}`), next(request))];
    const cluster = memoryCluster({ objects: owners('a'), absent: [Widget], middleware });
    const first = start(cluster, set, childrenOf);
    await pass(1000);
    first.stop();
    sent.length = 0;
    const { runs, stop } = start(cluster, set, childrenOf, { resync: 2000 });
    await pass(1000);
    expect(sent.splice(0).filter((line) => !/^(get|list|watch) /.test(line))).toEqual([]);
    await pass(6000);
    expect([runs.length, sent]).toEqual([4, []]);
    stop();
    await pass(60_000);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('children', () => {
  const set = defineResources(WebApp, { front: Deployment, back: Deployment, sets: ReplicaSet });

  it("gives the primary's own children of that set from the caches, the same for the slots of one kind", async () => {
    const cluster = memoryCluster({ objects: owners('shop', 'other') });
    const more = defineResources(WebApp, { extra: Deployment }, { name: 'more' });
    const seen = {};
    controller(cluster, WebApp, {
      name: 'test',
      owns: [set, more],
      async reconcile(app, { apply, children }) {
        const { name } = app.metadata;
        seen[name] = children(set);
        await apply(set.prepare(app, { front: [deployment(`${name}-f`)], back: [deployment(`${name}-b`)], sets: [] }));
        await apply(more.prepare(app, { extra: [deployment(`${name}-x`)] }));
      },
    }).subscribe();
    await pass(1000);
    const { metadata, spec } = (await cluster.direct.get(Deployment, at('shop-f')))!;
    const copy = { ...at('copy'), labels: metadata.labels, annotations: metadata.annotations };
    await cluster.direct.create(ReplicaSet, {
      metadata: copy,
      spec: { selector: spec.selector, template: spec.template },
    });
    await pass(1000);
    const own = await Promise.all(['shop-b', 'shop-f'].map((name) => cluster.direct.get(Deployment, at(name))));
    expect(seen['shop']).toEqual({ front: own, back: own, sets: [] });
  });

  it('can be kept, which sends nothing', async () => {
    const cluster = memoryCluster({ objects: owners('shop') });
    const maps = defineResources(WebApp, { maps: ConfigMap });
    start(cluster, maps, ({ spec }, { children }) => ({
      maps: spec.paused ? children(maps).maps.map(keep) : [config('a')],
    }));
    await pass(1000);
    await cluster.direct.patch(WebApp, at('shop'), { spec: { paused: true } });
    await pass(1000);
    cluster.clearRequests();
    await cluster.direct.patch(ConfigMap, at('a'), { data: { colour: 'red' } });
    await pass(1000);
    expect([cluster.requests, (await cluster.direct.get(ConfigMap, at('a')))!.data]).toEqual([[], { colour: 'red' }]);
  });

  it('fails the run for a set whose kinds are not watched', async () => {
    const logger = recordingLogger();
    const unowned = defineResources(WebApp, { secrets: Secret });
    start(memoryCluster({ objects: owners('shop'), logger }), set, (_, { children }) => children(unowned));
    await pass(1);
    expect(logger.lines[0]).toContain('children: Secret is not watched, so add this set to the option "owns"');
  });
});
