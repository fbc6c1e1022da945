import { describe, expect, it } from '@jest/globals';
import { controller, defineResources, manifest } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { dryRunAll } from '../support/dryRunAll.js';
import { record } from '../support/observables.js';
import { pass } from '../support/virtualTime.js';
import { at, widget, Widget, world } from './harness.js';

const resources = defineResources(Widget, { pages: ConfigMap });
const pagesOf = (widget) => resources.prepare(widget, { pages: [manifest(ConfigMap, { metadata: { name: 'home' } })] });
const statusOf = ({ pages }) => ({ pages: pages.length });

describe('controller: a dry run of apply', () => {
  it('stores neither the children nor the status that is computed from them, and causes no run', async () => {
    const { start, other, read, outcomes } = world(widget('a'));
    const before = await read('a');
    await start({
      owns: resources,
      reconcile: async (object, { apply, setStatus }) =>
        setStatus(await apply(pagesOf(object), { dryRun: true }), statusOf),
    });
    await pass(60_000);
    expect(outcomes).toMatchObject([{ value: { status: { pages: 1 } } }]);
    expect([await read('a'), await other.get(ConfigMap, at('home'))]).toEqual([before, undefined]);
  });

  it('does not leak into a later status write of the same run', async () => {
    const { start, read } = world(widget('a'));
    const ready = { type: 'Ready', status: 'True' };
    await start({
      async reconcile(object, { apply, setStatus, setConditions }) {
        await setStatus(await apply(pagesOf(object), { dryRun: true }), statusOf);
        await setConditions([ready]);
      },
    });
    expect((await read('a')).status).toEqual({ conditions: [expect.objectContaining(ready)] });
  });
});

describe('controller: behind a middleware that makes a dry run of every write', () => {
  const name = 'example.com/ours';

  it.each([
    ['whole', {}],
    ['transformed', { transform: ({ spec }) => ({ spec }) }],
  ])('runs each %s primary once for each change, at once, and stores nothing', async (_, watch) => {
    const objects = [widget('live'), widget('deleted', {}, { finalizers: [name] })];
    const cluster = memoryCluster({ objects, middleware: [dryRunAll] });
    await cluster.direct.delete(Widget, at('deleted'));
    const before = await cluster.direct.list(Widget);
    const outcomes = record(
      controller(cluster, Widget, {
        name: 'widgets',
        watch,
        owns: resources,
        finalizer: { name, cleanUp() {} },
        reconcile: async (object, { apply, setStatus }) => setStatus(await apply(pagesOf(object)), statusOf),
      }),
    );
    const runs = () => outcomes.values.map(({ type, trigger }) => `${trigger.name} ${type}`).sort();

    await pass(60_000);
    expect(runs()).toEqual(['deleted done', 'live done']);
    expect([await cluster.direct.list(Widget), await cluster.direct.get(ConfigMap, at('home'))]).toEqual([
      before,
      undefined,
    ]);

    await cluster.direct.patch(Widget, at('live'), { spec: { size: 2 } });
    await pass(100);
    expect(runs()).toEqual(['deleted done', 'live done', 'live done']);
    outcomes.stop();
  });
});
