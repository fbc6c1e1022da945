import { describe, expect, it } from '@jest/globals';
import { defer, Subject } from 'rxjs';
import { TerminalError } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { pass } from '../support/virtualTime.js';
import { at, widget, Widget, world } from './harness.js';

describe('controller: around', () => {
  it("is told the controller's name, and its result is the run's", async () => {
    const { start, outcomes } = world(widget('a'));
    await start({
      around: async ({ name, trigger, attempt }, next) => [name, trigger.name, attempt, await next()],
      reconcile: () => 'value',
    });
    expect(outcomes).toMatchObject([{ type: 'done', value: ['widgets', 'a', 1, 'value'] }]);
  });

  it('still has a timeout reported when its own abort listener ends the work', async () => {
    const { start } = world(widget('a'));
    const work$ = new Subject();
    const heard = [];
    await start({
      around: ({ signal }, next) => (signal.addEventListener('abort', () => work$.complete()), next()),
      reconcile: () => work$,
      timeout: 10,
      onFailure: ({ name }) => heard.push(name),
    });
    expect(heard).toEqual(['TimeoutError']);
  });

  it('wraps the finalizer, reconcile and onFailure', async () => {
    const { start, writes } = world(widget('a'));
    const steps: string[] = [];
    const note = (step) => steps.push(`${step} after ${writes().length} writes`);
    await start({
      around: (_, next) => (note('start'), next().catch(({ message }) => note(message))),
      finalizer: { name: 'example.com/ours', cleanUp() {} },
      reconcile: () => Promise.reject(new TerminalError('failure')),
      onFailure: () => note('onFailure'),
    });
    expect(steps).toEqual(['start after 0 writes', 'onFailure after 1 writes', 'failure after 1 writes']);
  });

  it('wraps the run of a primary that is gone, and gets a Promise there too', async () => {
    const { start, other, outcomes, runs } = world(widget('a'));
    await start({ around: (_, next) => next().then(() => 'wrapped') });
    await other.delete(Widget, at('a'));
    await pass(100);
    expect([runs, outcomes.map(({ value }) => value)]).toEqual([['a'], ['wrapped', 'wrapped']]);
  });

  it.each([
    ['around itself', (write) => ({ around: (_, next) => write().then(next), reconcile: (_, { stores }) => stores })],
    [
      'a next that is called only on subscription',
      (write) => ({ around: (_, next) => defer(next), reconcile: (_, { stores }) => write().then(() => stores) }),
    ],
  ])('holds back the next run until the watch shows what was written by %s', async (_, optionsWith) => {
    const { start, cluster, outcomes } = world(widget('a'));
    const triggers = new Subject();
    const write = async () => outcomes.length === 0 && cluster.create(ConfigMap, { metadata: at('made') });
    cluster.faults.delayEvents(1_000, { kind: ConfigMap });
    await start({ triggers, stores: { maps: cluster.reflect(ConfigMap) }, ...optionsWith(write) });
    triggers.next(at('a'));
    await pass(1_500);
    expect(outcomes.map(({ value }) => value.maps.has(at('made')))).toEqual([false, true]);
  });

  it('must be a function', async () => {
    await expect(world().start({ around: {} })).rejects.toThrow('controller: option "around" must be a function');
  });
});
