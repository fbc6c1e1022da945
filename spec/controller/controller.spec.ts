import { describe, expect, it, jest } from '@jest/globals';
import { controller, defineResources, manifest, requeueAfter, TerminalError } from 'rxkube';
import { ConfigMap, Event, Node, Pod, Secret } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';
import { NEVER, of, Subject, timer } from 'rxjs';
import { recordingLogger } from '../support/loggers.js';
import { at, settle, widget, Widget, world } from './harness.js';

const ready = (status) => ({ type: 'Ready', status, reason: 'Test', message: '' });

describe('controller: triggers', () => {
  it('runs every primary at start, and only once all stores have synced', async () => {
    const { start, runs, outcomes } = world(widget('a'), widget('b'));
    await start({ stores: { late: timer(1_000) }, reconcile: (_, { stores }) => stores });
    expect(runs).toEqual([]);
    await settle(1_000);
    expect(outcomes[0]).toEqual({
      type: 'done',
      attempt: 1,
      trigger: { ...at('a'), priority: 'low' },
      value: { late: 0 },
    });
    expect(runs).toEqual(['a', 'b']);
  });

  it('runs for a change of spec, labels or a status that someone else set, and not for a deleted object', async () => {
    const { start, other, runsAfter, read } = world(widget('a'));
    await start();
    expect(await runsAfter(() => other.patch(Widget, at('a'), { spec: { size: 2 } }))).toEqual(['a']);
    expect(await runsAfter(() => other.patch(Widget, at('a'), { metadata: { labels: { x: 'y' } } }))).toEqual(['a']);
    expect(await runsAfter(async () => other.patchStatus(Widget, await read('a'), { note: 'theirs' }))).toEqual(['a']);
    expect(await runsAfter(() => other.delete(Widget, at('a')))).toEqual([]);
  });

  it('takes outside triggers under one key per object, and logs one that names no object', async () => {
    const { start, runsAfter, logs } = world(widget('a'));
    const triggers = new Subject();
    await start({ triggers });
    const all = [{ name: 'a' }, { ...at('a'), cluster: 'east' }, widget('a')];
    expect(await runsAfter(() => all.forEach((trigger) => triggers.next(trigger)))).toEqual(['a']);
    expect(logs.map(({ err }) => err.message)).toEqual(['The Ref to Widget "a" needs a namespace']);
  });

  it('handles only the keys that pass filter', async () => {
    const { start, runs } = world(widget('a'), widget('b'));
    await start({ filter: ({ name }) => name === 'b' });
    expect(runs).toEqual(['b']);
  });

  it('debounces, and runs everything at each resync', async () => {
    const { start, runs, runsAfter } = world(widget('a'), widget('b'));
    await start({ debounce: 500, resync: 60_000 });
    expect(runs).toEqual([]);
    expect(await runsAfter(() => {}, 500)).toEqual(['a', 'b']);
    expect(await runsAfter(() => {}, 121_000)).toEqual(['a', 'a', 'b', 'b']);
  });

  it('completes when the cluster closes, whatever resync and outside triggers do', async () => {
    const { start, cluster, ends } = world(widget('a'));
    await start({ resync: 1_000, triggers: NEVER });
    cluster.close();
    expect(ends).toEqual(['complete']);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('completes when the cluster closes before a store has synced', async () => {
    const { start, cluster, ends } = world(widget('a'));
    cluster.faults.fail({ kind: Secret }, { code: 403 });
    await start({ owns: defineResources(Widget, { secrets: Secret }) });
    cluster.close();
    expect(ends).toEqual(['complete']);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('names the store that does not sync', async () => {
    const { start, cluster, ends } = world();
    cluster.faults.fail({ kind: Secret }, { code: 403 });
    await start({ owns: defineResources(Widget, { secrets: Secret }), syncTimeout: 50 });
    expect(String(ends[0])).toContain('have not emitted: "owns v1 Secret".');
  });

  it('gives its name to the monitor', async () => {
    const monitor = jest.fn();
    await world(widget('a')).start({ monitor });
    expect(monitor).toHaveBeenCalledWith({ type: 'queued', depth: 1 }, 'widgets');
  });

  it.each([
    [{ name: '' }, '"name"'],
    [{ reconcile: undefined }, '"reconcile" is required'],
    [{ finalizer: { name: 'plain', cleanUp() {} } }, 'a domain and a name'],
    [{ related: { pods: Pod } }, '"related.pods" must be a relation'],
    [{ owns: defineResources(Node, { pods: Pod }) }, 'resources of Widget, not of Node'],
    [{ watch: { labelSelector: 'a b' } }, '"watch.labelSelector"'],
  ])('refuses %j at the call', (options, message) => {
    expect(() => controller(world().cluster, Widget, { name: 'x', reconcile() {}, ...options } as any)).toThrow(
      message,
    );
  });
});

describe('controller: status', () => {
  it('writes one status and runs once a minute, when each run sets it and asks for that', async () => {
    const { start, runs, writes } = world(widget('a'));
    await start({
      reconcile: async (_, { setStatus }) => (await setStatus({ conditions: [ready('True')] }), requeueAfter(60_000)),
    });
    await settle(180_000);
    expect([runs.length, writes().length]).toEqual([4, 1]);
  });

  it.each([0, 50])('comes to rest when a run sets several statuses, with events %d ms late', async (delay) => {
    const { start, cluster, runs, read } = world(widget('a'));
    cluster.faults.delayEvents(delay);
    await start({
      reconcile: (_, { setStatus }) => Promise.all(['one', 'two', 'one'].map((step) => setStatus({ step }))),
    });
    await settle(10_000);
    expect([runs, (await read('a')).status]).toEqual([['a'], { step: 'one', observedGeneration: 1 }]);
  });

  it('does not swallow a change that arrives together with its own status', async () => {
    const { start, cluster, other, runsAfter } = world(widget('a'));
    cluster.faults.delayEvents(Infinity);
    await start({ reconcile: (_, { setStatus }) => setStatus({ done: true }) });
    await other.patch(Widget, at('a'), { metadata: { labels: { x: 'y' } } });
    const relist = () => (cluster.faults.expireHistory(), cluster.faults.dropWatches(), cluster.faults.clear());
    expect(await runsAfter(relist, 5_000)).toEqual(['a']);
  });

  it('restores a status that someone else changed', async () => {
    const { start, other, read } = world(widget('a'));
    await start({ reconcile: (_, { setStatus }) => setStatus({ size: 1 }) });
    await other.patchStatus(Widget, await read('a'), { size: 9, extra: true });
    await settle();
    expect((await read('a')).status).toEqual({ size: 1, observedGeneration: 1 });
  });

  it('touches nothing but the conditions with setConditions, also behind a transform that hides the status', async () => {
    const theirs = { ...ready('True'), type: 'Theirs' };
    const { start, read } = world({ ...widget('a'), status: { size: 3, conditions: [theirs] } });
    await start({
      watch: { transform: ({ status, ...rest }) => rest },
      reconcile: (_, { setConditions }) => setConditions([ready('False')]),
    });
    expect((await read('a')).status).toEqual({
      size: 3,
      conditions: [theirs, expect.objectContaining(ready('False'))],
    });
  });

  it('ends a run only when a write that it did not await is over', async () => {
    const { start, cluster, outcomes } = world(widget('a'));
    const undo = cluster.faults.hang({ subresource: 'status' });
    await start({ reconcile: (_, { setStatus }) => void setStatus({ size: 1 }) });
    expect(outcomes).toEqual([]);
    undo();
    await settle();
    expect(outcomes).toHaveLength(1);
  });
});

describe('controller: children', () => {
  const resources = defineResources(Widget, { configMaps: ConfigMap });
  const withChild = {
    owns: resources,
    async reconcile(owner, { apply, setStatus }) {
      const configMaps = owner.spec.children.map((name) =>
        manifest(ConfigMap, { metadata: { name }, data: { colour: 'blue' } }),
      );
      await setStatus(await apply(resources.prepare(owner, { configMaps })), (children) => ({
        count: children.configMaps.length,
      }));
    },
  };

  it('sends no request in a run that changes nothing, also after a restart', async () => {
    const { start, cluster, runs } = world(widget('a', { children: ['x', 'y'] }));
    (await start(withChild)).unsubscribe();
    cluster.clearRequests();
    runs.length = 0;
    await start(withChild);
    expect(runs).toEqual(['a']);
    expect(cluster.requests.map(({ verb }) => verb).sort()).toEqual(['list', 'list', 'watch', 'watch']);
  });

  it('restores a child that was edited, stripped of its labels or deleted, and prunes one that is unwanted', async () => {
    const { start, other } = world(widget('a', { children: ['w', 'x', 'y', 'z'] }));
    await start(withChild);
    await other.patch(ConfigMap, at('w'), { data: { colour: 'red' } });
    await other.patch(ConfigMap, at('x'), { metadata: { labels: null }, data: { colour: 'red' } });
    await other.delete(ConfigMap, at('y'));
    await settle();
    await other.patch(Widget, at('a'), { spec: { children: ['w', 'x', 'y'] } });
    await settle();
    expect((await other.list(ConfigMap)).map(({ metadata, data }) => metadata.name + data!.colour)).toEqual([
      'wblue',
      'xblue',
      'yblue',
    ]);
  });

  it('watches only marked children, in the namespaces of the primaries', async () => {
    const { start, cluster } = world();
    await start({ ...withChild, watch: { namespace: 'shop' } });
    expect(cluster.requests.find(({ kind }) => kind === 'ConfigMap')).toMatchObject({
      namespace: 'shop',
      query: { labelSelector: expect.stringContaining('rxkube/') },
    });
  });
});

describe('controller: failures', () => {
  it('logs a failure, tells onFailure, and retries', async () => {
    const { start, logs, outcomes, read } = world(widget('a'));
    await start({
      reconcile: (_, { attempt }) => (attempt === 1 ? Promise.reject(new Error('no disk')) : of('fine')),
      onFailure: (error, _, { setConditions }) => setConditions([{ ...ready('False'), message: error.message }]),
    });
    expect(outcomes).toMatchObject([{ type: 'retrying' }, { type: 'done', value: 'fine' }]);
    expect(logs).toMatchObject([
      { level: 'warn', controller: 'widgets', key: 'default/a', err: { message: 'no disk' } },
    ]);
    expect((await read('a')).status.conditions[0].message).toBe('no disk');
  });

  it('logs to a logger of its own when it has one', async () => {
    const { start, logs } = world(widget('a'));
    const logger = recordingLogger(['error']);
    await start({ logger, reconcile: () => Promise.reject(new TerminalError('invalid')) });
    expect([logs.length, logger.entries.length]).toEqual([0, 1]);
  });

  it('keeps the first error when onFailure fails too', async () => {
    const { start, logs, outcomes } = world(widget('a'));
    const error = new TerminalError('invalid');
    await start({ reconcile: () => Promise.reject(error), onFailure: () => Promise.reject(new Error('worse')) });
    expect(outcomes).toMatchObject([{ type: 'failed', error }]);
    expect(logs.map(({ level, err }) => `${level} ${err.message}`)).toEqual(['error worse', 'error invalid']);
  });

  it.each([
    ['refused', (faults) => faults.fail({ subresource: 'status' }, { code: 500, times: 1 })],
    ['unanswered', (faults) => faults.loseReply({ subresource: 'status' }, { times: 1 })],
  ])('runs again after a TerminalError whose report was %s', async (_, strike) => {
    const { start, cluster, outcomes, read } = world(widget('a'));
    const error = new TerminalError('invalid');
    strike(cluster.faults);
    await start({
      reconcile: () => Promise.reject(error),
      onFailure: (_error, _, { setConditions }) => setConditions([ready('False')]),
    });
    expect(outcomes).toMatchObject([
      { type: 'retrying', error: { message: expect.stringContaining('Could not report "invalid"') } },
      { type: 'failed', error },
    ]);
    expect((await read('a')).status.conditions).toMatchObject([ready('False')]);
  });

  it('logs nothing when it is stopped while onFailure reports', async () => {
    const { start, cluster, logs } = world(widget('a'));
    cluster.faults.hang({ subresource: 'status' });
    const subscription = await start({
      reconcile: () => Promise.reject(new Error('no disk')),
      onFailure: (_error, _, { setConditions }) => setConditions([ready('False')]),
    });
    subscription.unsubscribe();
    await settle();
    expect(logs).toEqual([]);
  });

  it('lets onFailure write about a timeout', async () => {
    const { start, read } = world(widget('a'));
    await start({
      timeout: 50,
      backoff: { maxAttempts: 1 },
      reconcile: () => NEVER,
      onFailure: (error, _, { setStatus }) => setStatus({ error: error.name }),
    });
    expect((await read('a')).status.error).toBe('TimeoutError');
  });

  it('retries a conflict quietly, until it has lasted five attempts', async () => {
    const { start, cluster, logs, outcomes } = world(widget('a'));
    const onFailure = jest.fn();
    cluster.faults.fail({ verb: 'patch' }, { code: 409, times: 6 });
    await start({ onFailure, reconcile: (object) => cluster.patchStatus(Widget, object, { size: 1 }) });
    await settle(10_000);
    expect(outcomes[6]).toMatchObject({ type: 'done', attempt: 7 });
    expect([logs.map(({ attempt }) => attempt), onFailure.mock.calls.length]).toEqual([[6], 1]);
  });

  it('records Events, and fails no run when that is refused', async () => {
    const { start, cluster, other, outcomes, logs } = world(widget('a'), widget('b'));
    cluster.faults.fail({ kind: Event }, { code: 403, times: 1 });
    await start({ reconcile: (_, { record }) => record({ reason: 'Seen', message: 'Hello' }) });
    expect(outcomes.map(({ type }) => type)).toEqual(['done', 'done']);
    expect(await other.list(Event)).toMatchObject([
      { reason: 'Seen', regarding: { name: 'b' }, reportingController: 'widgets' },
    ]);
    expect(logs).toHaveLength(1);
  });
});

describe('controller: reading its own writes', () => {
  function creator(...objects) {
    const setting = world(widget('a'), ...objects);
    const { cluster } = setting;
    const triggers = new Subject();
    const options = (watch = {}, labels = {}) => ({
      triggers,
      concurrency: 1,
      stores: { pods: cluster.reflect(Pod, watch) },
      reconcile: async ({ metadata: { name } }, { stores }) =>
        name === 'a' &&
        stores.pods.size === 0 &&
        cluster.create(Pod, {
          metadata: { namespace: 'default', generateName: 'pod-', labels },
          spec: { containers: [{ name: 'a', image: 'a' }] },
        }),
    });
    cluster.faults.delayEvents(Infinity, { kind: Pod });
    return { ...setting, options, trigger: (name) => triggers.next(at(name)) };
  }

  it('holds back the next run of that key alone, until the watch shows the write', async () => {
    const { start, options, trigger, runsAfter, cluster, other } = creator(widget('b'));
    await start(options());
    expect(await runsAfter(() => ['a', 'b'].forEach(trigger), 4_000)).toEqual(['b']);
    expect(await runsAfter(() => cluster.faults.clear())).toEqual(['a']);
    expect(await other.list(Pod)).toHaveLength(1);
  });

  it('runs again when a write shows only after the wait, so a stale status does not stay', async () => {
    const { start, cluster, read } = world({ ...widget('a'), status: { state: 'fine', observedGeneration: 1 } });
    cluster.faults.delayEvents(8_000);
    let runs = 0;
    await start({
      reconcile: (_, { setStatus }) =>
        runs++ === 0 ? Promise.reject(new Error('once')) : setStatus({ state: 'fine' }),
      onFailure: (_, __, { setStatus }) => setStatus({ state: 'failed' }),
    });
    await settle(60_000);
    expect([(await read('a')).status.state, runs]).toEqual(['fine', 3]);
  });

  it('waits for at most 5 s', async () => {
    const { start, options, trigger, runsAfter } = creator();
    await start(options());
    expect(await runsAfter(() => trigger('a'), 4_990)).toEqual([]);
    expect(await runsAfter(() => {}, 20)).toEqual(['a']);
  });

  it.each([{ namespace: 'elsewhere' }, { labelSelector: 'app=web' }, { fieldSelector: 'spec.nodeName=one' }])(
    'does not wait for a watch with %j, which will never show it',
    async (watch) => {
      const { start, options, trigger, runsAfter } = creator();
      await start(options(watch));
      expect(await runsAfter(() => trigger('a'))).toEqual(['a']);
    },
  );

  it.each([
    ['a deletion', (cluster) => cluster.delete(Pod, at('old'))],
    ['an object that left the selector', (cluster) => cluster.patch(Pod, at('old'), { metadata: { labels: null } })],
  ])('waits for %s', async (_, write) => {
    const { start, options, trigger, runsAfter, cluster } = creator(
      fixture(Pod, { metadata: { ...at('old'), labels: { app: 'web' } } }),
    );
    await start({ ...options({ labelSelector: 'app=web' }), reconcile: () => write(cluster) });
    expect(await runsAfter(() => trigger('a'), 1_000)).toEqual([]);
    expect(await runsAfter(() => cluster.faults.clear())).toEqual(['a']);
  });
});
