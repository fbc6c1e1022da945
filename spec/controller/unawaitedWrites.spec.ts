import { describe, expect, it, jest } from '@jest/globals';
import { defineResources, manifest, reconcile, request, withFinalizer } from 'rxkube';
import { ConfigMap, Event } from 'rxkube/kinds';
import { of } from 'rxjs';
import { failureOf } from '../support/failures.js';
import { sleep } from '../support/virtualTime.js';
import { at, settle, Widget, widget, world } from './harness.js';

const resources = defineResources(Widget, { configMaps: ConfigMap });
const label = { metadata: { labels: { a: 'b' } } };
const finalizer = 'example.com/widget';
const refused = expect.objectContaining({ code: 500 });

/** Runs `work` once, while the server refuses every patch. */
async function refusing(work) {
  const setting = world(widget('a'));
  const onFailure = jest.fn();
  setting.cluster.faults.fail({ verb: 'patch' }, { code: 500 });
  const reconcile = (object, context) => work({ ...context, object, cluster: setting.cluster });
  await setting.start({ reconcile, onFailure, backoff: { maxAttempts: 1 } });
  return { ...setting, heard: onFailure.mock.calls.map(([error]) => error) };
}

describe('a failed write that the run did not await', () => {
  it('is no part of the run when it begins after the reconciler has returned', async () => {
    const { outcomes, writes } = await refusing(({ cluster, object }) => {
      void Promise.resolve().then(() => failureOf(cluster.patch(Widget, object, label)));
    });
    expect([outcomes.map(({ type }) => type), writes().length]).toEqual([['done'], 1]);
  });

  it.each<[string, (context) => unknown]>([
    ['setStatus', ({ setStatus }) => setStatus({ size: 1 })],
    ['setConditions', ({ setConditions }) => setConditions([{ type: 'Ready', status: 'True' }])],
    [
      'apply',
      ({ apply, object }) =>
        apply(resources.prepare(object, { configMaps: [manifest(ConfigMap, { metadata: { name: 'x' } })] })),
    ],
    ['cluster.patch', ({ cluster }) => cluster.patch(Widget, at('a'), label)],
    ['request', ({ cluster }) => request(cluster, { verb: 'patch', kind: Widget, ...at('a'), body: label })],
    ['a chain with no catch', ({ setStatus }) => setStatus({ size: 1 }).then(String).finally(String)],
    ['a catch that throws again', ({ setStatus }) => setStatus({ size: 1 }).catch((error) => Promise.reject(error))],
    [
      'a write that another one starts',
      ({ cluster, setStatus }) => cluster.create(ConfigMap, { metadata: at('x') }).then(() => setStatus({ size: 1 })),
    ],
  ])('fails the run, and onFailure hears of it: %s', async (_, write) => {
    const { outcomes, heard } = await refusing((context) => void write(context));
    expect(outcomes).toMatchObject([{ type: 'failed', error: refused }]);
    expect(heard).toEqual([refused]);
  });

  it.each<[string, (context) => unknown]>([
    ['catch', ({ setStatus }) => void setStatus({ size: 1 }).then(String).catch(String)],
    ['allSettled', ({ cluster }) => Promise.allSettled([cluster.patch(Widget, at('a'), label)])],
    [
      'a try that awaits it long after it failed',
      async ({ setStatus }) => {
        const write = setStatus({ size: 1 });
        await sleep(50);
        try {
          await write;
        } catch {
          return;
        }
      },
    ],
  ])('stays handled after %s', async (_, work) => {
    const { outcomes, heard, logs } = await refusing(work);
    expect([outcomes.map(({ type }) => type), heard, logs]).toEqual([['done'], [], []]);
  });

  it("is logged when the run's own error comes first", async () => {
    const error = new Error('own');
    const { outcomes, logs } = await refusing(({ setStatus }) => (setStatus({ size: 1 }), Promise.reject(error)));
    expect(outcomes).toMatchObject([{ error }]);
    expect(logs.map(({ err }) => err)).toEqual([refused, error]);
  });

  it('keeps the finalizer when cleanUp started it', async () => {
    const { start, cluster, other, read } = world(widget('a', {}, { finalizers: [finalizer] }));
    const onFailure = jest.fn();
    await other.delete(Widget, at('a'));
    const undo = cluster.faults.fail({ kind: ConfigMap }, { code: 500 });
    await start({ onFailure, finalizer: { name: finalizer, cleanUp: () => void cluster.delete(ConfigMap, at('x')) } });
    expect(onFailure.mock.calls[0]![0]).toEqual(refused);
    expect(await read('a')).toBeDefined();
    undo();
    await settle(1_000);
    expect(await read('a')).toBeUndefined();
  });

  it('is logged when onFailure started it', async () => {
    const { start, cluster, logs } = world(widget('a'));
    cluster.faults.fail({ verb: 'patch' }, { code: 500 });
    await start({
      backoff: { maxAttempts: 1 },
      reconcile: () => Promise.reject(new Error('own')),
      onFailure: (_, __, { setStatus }) => void setStatus({ size: 1 }),
    });
    expect(logs[0]).toMatchObject({ message: 'onFailure failed', err: refused });
  });

  it('fails a run of a bare reconcile, when it was given the signal', async () => {
    const { cluster } = world(widget('a'));
    const outcomes: unknown[] = [];
    cluster.faults.fail({ verb: 'patch' }, { code: 500, times: 1 });
    of(at('a'))
      .pipe(reconcile((ref, { signal }) => void cluster.patch(Widget, ref, label, { signal })))
      .subscribe((outcome) => outcomes.push(outcome));
    await settle();
    expect(outcomes).toMatchObject([{ type: 'retrying', error: refused }, { type: 'done' }]);
  });

  it("keeps the finalizer when it is a write of withFinalizer's cleanUp", async () => {
    const { cluster, read } = world(widget('a', {}, { finalizers: [finalizer] }));
    await cluster.delete(Widget, at('a'));
    cluster.faults.fail({ kind: ConfigMap }, { code: 500 });
    const cleanUp = () => void cluster.delete(ConfigMap, at('x'));
    const failure = failureOf(async () =>
      withFinalizer(cluster, Widget, await read('a'), { name: finalizer, apply() {}, cleanUp }),
    );
    await settle();
    expect([await failure, (await read('a')).metadata.finalizers]).toEqual([refused, [finalizer]]);
  });
});

it('a run does not wait for its Events, or for what it chains to a write', async () => {
  const { start, cluster, outcomes } = world(widget('a'));
  cluster.faults.hang({ kind: Event });
  await start({
    reconcile(_, { record, setStatus }) {
      record({ reason: 'Seen', message: 'Hello' });
      setStatus({ size: 1 }).then(() => new Promise(() => {}));
    },
  });
  expect(outcomes).toMatchObject([{ type: 'done' }]);
});

describe('onFailure', () => {
  const never = () => new Promise(() => {});
  const onFailure = (error, _, { setStatus }) => setStatus({ error: error.name });

  it('hears of the timeout of a run that never settles, which is then logged as stuck', async () => {
    const { start, read, logs } = world(widget('a'));
    await start({ timeout: 50, reconcile: never, onFailure });
    expect((await read('a')).status.error).toBe('TimeoutError');
    await settle(30_000);
    expect(logs.at(-1)).toMatchObject({ level: 'error', message: expect.stringContaining('has not stopped') });
  });

  it('is logged as stuck when it never ends its report of a timeout', async () => {
    const { start, logs } = world(widget('a'));
    await start({ timeout: 50, reconcile: () => sleep(80), onFailure: never });
    await settle(30_000);
    expect(logs.at(-1)).toMatchObject({ level: 'error', message: expect.stringContaining('has not stopped') });
  });

  it('hears of the timeout of cleanUp', async () => {
    const { start, other, read } = world(widget('a', {}, { finalizers: [finalizer] }));
    await other.delete(Widget, at('a'));
    await start({ timeout: 50, finalizer: { name: finalizer, cleanUp: never }, onFailure });
    expect((await read('a')).status.error).toBe('TimeoutError');
  });

  it('hears of a timeout once, whatever the run does later, and before the next run', async () => {
    const { start } = world(widget('a'));
    const steps: string[] = [];
    await start({
      timeout: 50,
      reconcile: (_, { attempt }) =>
        attempt > 1 ? steps.push('run') : sleep(80).then(() => Promise.reject(new Error())),
      onFailure: (error) => sleep(500).then(() => steps.push(error.name)),
    });
    await settle(1_000);
    expect(steps).toEqual(['TimeoutError', 'run']);
  });

  it('hears of a timeout that an unawaited write caused', async () => {
    const { start, cluster, read } = world(widget('a'));
    cluster.faults.hang({ kind: ConfigMap });
    await start({ timeout: 50, reconcile: () => void cluster.create(ConfigMap, { metadata: at('x') }), onFailure });
    expect((await read('a')).status.error).toBe('TimeoutError');
  });

  it('hears of a conflict that is not tried again', async () => {
    const { start, cluster, read } = world(widget('a'));
    cluster.faults.fail({ verb: 'patch' }, { code: 409, times: 2 });
    await start({ backoff: { maxAttempts: 2 }, reconcile: () => cluster.patch(Widget, at('a'), label), onFailure });
    expect((await read('a')).status.error).toBe('ApiError');
  });
});
