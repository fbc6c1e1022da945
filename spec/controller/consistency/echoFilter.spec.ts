import { describe, expect, it } from '@jest/globals';
import { Subject } from 'rxjs';
import { defineResources, manifest, requeueAfter, TerminalError } from 'rxkube';
import { customKind, installCrds } from 'rxkube/crd';
import { ConfigMap } from 'rxkube/kinds';
import * as z from 'zod';
import { sleep } from '../../support/virtualTime.js';
import { at, settle, widget, Widget, world } from '../harness.js';

const condition = (type, status = 'True') => ({ type, status, reason: 'Test', message: '' });
const finalizer = { name: 'example.com/ours', cleanUp() {} };

/** Writes two statuses, each unlike any before. It takes time, so that a loop shows as a count and not as a hang. */
function restless() {
  let step = 0;
  return async (_, { setStatus }) => {
    await sleep(10);
    await setStatus({ step: ++step });
    await setStatus({ step: ++step });
  };
}

describe.each([0, 50])('controller: echoes of its own writes, with events %d ms late,', (delay) => {
  function lagging(...objects) {
    const setting = world(...objects);
    setting.cluster.faults.delayEvents(delay);
    return setting;
  }

  it('cause no run when the server adds a default to the status', async () => {
    const Gadget = customKind({
      ...{ group: 'example.com', version: 'v1', kind: 'Gadget', plural: 'gadgets', namespaced: true },
      spec: z.object({}),
      status: z.object({ step: z.int().optional(), phase: z.string().default('New') }),
    });
    const { start, other, runs } = lagging();
    await Promise.all([installCrds(other, [Gadget]), settle(1_000)]);
    await other.create(Gadget, { metadata: at('a'), spec: {} });
    await start({ reconcile: restless() }, Gadget);
    await settle(1_000);
    expect((await other.get(Gadget, at('a')))!.status!.phase).toBe('New');
    expect(runs.length).toBe(1);
  });

  it('cause no run when a transform hides the status', async () => {
    const { start, runs } = lagging(widget('a'));
    await start({ finalizer, watch: { transform: ({ spec }) => ({ spec }) }, reconcile: restless() });
    await settle(1_000);
    expect(runs.length).toBe(1);
  });

  it('do not revive a run that failed for good, when reconcile and onFailure flip a condition', async () => {
    const { start, runs, read } = lagging(widget('a'));
    await start({
      async reconcile(_, { setConditions }) {
        await setConditions([condition('Ready', 'Unknown')]);
        throw new TerminalError('invalid');
      },
      onFailure: (_error, _, { setConditions }) => setConditions([condition('Ready', 'False')]),
    });
    await settle(10_000);
    expect([runs, (await read('a')).status.conditions]).toMatchObject([['a'], [{ status: 'False' }]]);
  });

  it('do not shorten the backoff, when reconcile and onFailure flip a condition', async () => {
    const { start, runs } = lagging(widget('a'));
    await start({
      backoff: { initial: 10_000, jitter: 0 },
      reconcile: (_, { setConditions }) => setConditions([condition('Ready', 'Unknown')]).then(() => Promise.reject()),
      onFailure: (_error, _, { setConditions }) => setConditions([condition('Ready', 'False')]),
    });
    await settle(35_000);
    expect(runs.length).toBe(3);
  });

  it('do not hasten a cleanUp that reports its progress, or keep the finalizer from going', async () => {
    const { start, other, read, outcomes } = lagging(widget('a', {}, { finalizers: [finalizer.name] }));
    let calls = 0;
    async function cleanUp(_, { setStatus }) {
      await setStatus({ calls: ++calls });
      return calls < 3 ? requeueAfter(1_000) : undefined;
    }
    await other.delete(Widget, at('a'));
    await start({ finalizer: { ...finalizer, cleanUp } });
    await settle(1_500);
    expect((await read('a')).status.calls).toBe(2);
    await settle(1_000);
    expect([await read('a'), calls, outcomes.filter(({ type }) => type !== 'done')]).toEqual([undefined, 3, []]);
  });

  it('of finalizer and status do not supersede the run', async () => {
    const { start, outcomes } = lagging(widget('a'));
    const write = restless();
    await start({ abortSuperseded: true, finalizer, reconcile: (...args) => write(...args).then(() => sleep(200)) });
    await settle(1_000);
    expect(outcomes.map(({ type }) => type)).toEqual(['done']);
  });

  it('of a child supersede the run once, and the next one finishes', async () => {
    const { start, outcomes, read } = lagging(widget('a'));
    const resources = defineResources(Widget, { maps: ConfigMap });
    await start({
      abortSuperseded: true,
      owns: resources,
      async reconcile(owner, { apply, setStatus }) {
        await apply(resources.prepare(owner, { maps: [manifest(ConfigMap, { metadata: { name: 'x' } })] }));
        await sleep(200);
        await setStatus({ done: true });
      },
    });
    await settle(10_000);
    expect([outcomes.map(({ type }) => type), (await read('a')).status.done]).toEqual([['aborted', 'done'], true]);
  });
});

describe("controller: another writer's status", () => {
  const theirs = { conditions: [condition('Approved')] };

  it('causes a run when a new list shows it together with a write that kept it', async () => {
    const { start, cluster, other, runsAfter } = world(widget('a'));
    cluster.faults.delayEvents(Infinity);
    await start({
      async reconcile(object, { setConditions }) {
        if (!object.status) await other.patchStatus(Widget, object, theirs);
        await setConditions([condition('Ready')]);
      },
    });
    const relist = () => (cluster.faults.expireHistory(), cluster.faults.dropWatches(), cluster.faults.clear());
    expect(await runsAfter(relist, 5_000)).toEqual(['a']);
  });

  it('causes a run when it arrives while a write is under way', async () => {
    const { start, cluster, other, read, runsAfter } = world(widget('a'));
    const undo = cluster.faults.hang({ subresource: 'status' });
    await start({ reconcile: (_, { setConditions }) => setConditions([condition('Ready')]) });
    await other.patchStatus(Widget, await read('a'), theirs);
    await settle();
    expect(await runsAfter(undo)).toEqual(['a']);
  });

  it('is told from earlier writes of its own, however late the watch shows those', async () => {
    const { start, cluster, runsAfter, other, read } = world(widget('a'));
    const triggers = new Subject();
    cluster.faults.delayEvents(20_000);
    await start({ triggers, reconcile: restless() });
    expect(await runsAfter(() => triggers.next(at('a')), 10_000)).toEqual(['a']);
    // That run did not wait for the first write, so one more follows when it shows. The two echoes cause none.
    expect(await runsAfter(() => cluster.faults.clear(), 60_000)).toEqual(['a']);
    expect(await runsAfter(async () => other.patchStatus(Widget, await read('a'), theirs), 60_000)).toEqual(['a']);
  });
});
