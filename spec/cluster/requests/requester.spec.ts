import { describe, expect, jest, test } from '@jest/globals';
import { AsyncLocalStorage } from 'node:async_hooks';
import { getEventListeners } from 'node:events';
import { ConnectionError, request } from '../../../src/cluster/index.js';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { writeLogOf } from '../../../src/cluster/writeLog.js';
import { KubeConfigError, TerminalError } from '../../../src/model/index.js';
import { failureOf } from '../../support/failures.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing, Zone } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0, jitter: false });

const ref = { namespace: 'ns', name: 'a' };

describe('an address', () => {
  test.each([
    [{ namespace: 'ns', name: '' }, 'the name must not be empty'],
    [{ namespace: 'ns', name: '.' }, 'the name must not be "."'],
    [{ namespace: 'ns', name: '..' }, 'the name must not be ".."'],
    [{ namespace: 'ns', name: 'a/status' }, 'the name must not hold "/"'],
    [{ namespace: 'ns', name: 'a%2F' }, 'the name must not hold "%"'],
    [{ namespace: 'ns', name: 'a\ud800' }, 'the name must not hold "\\ud800"'],
    [{ namespace: '..', name: 'a' }, 'the namespace must not be ".."'],
    [{ namespace: 'a/b', name: 'a' }, 'the namespace must not hold "/"'],
    [{ name: 'a' }, 'needs a namespace'],
    [{ namespace: '', name: 'a' }, 'needs a namespace'],
  ])('of %j is refused by every request, and nothing is sent', async (address, message) => {
    const { cluster, calls } = scriptedCluster();
    const object = thing('a', 1, { metadata: { namespace: undefined, ...address } });
    for (const request of [
      () => cluster.get(Thing, address),
      () => cluster.patch(Thing, address, {}),
      () => cluster.delete(Thing, address),
      () => cluster.edit(Thing, object, (draft) => (draft.spec = 1)),
      () => cluster.patchStatus(Thing, object, { ready: true }),
    ]) {
      await expect(request()).rejects.toThrow(message);
    }
    const written = address.name ? message : 'needs metadata.name';
    await expect(cluster.create(Thing, { metadata: address })).rejects.toThrow(written);
    await expect(cluster.apply(Thing, { metadata: address }, { fieldManager: 'me' })).rejects.toThrow(written);
    expect(calls).toEqual([]);
  });

  test('with a namespace is refused for listing or making a cluster-scoped kind', async () => {
    const { cluster } = scriptedCluster();
    const message = 'Zone is cluster-scoped, so it takes no namespace';
    await expect(cluster.list(Zone, { namespace: 'ns' })).rejects.toThrow(message);
    await expect(cluster.create(Zone, { metadata: ref })).rejects.toThrow(message);
    await expect(cluster.apply(Zone, { metadata: ref }, { fieldManager: 'me' })).rejects.toThrow(message);
  });
});

describe('a failure', () => {
  test('of the connection names the cluster, verb and path, and keeps its cause', async () => {
    const cause = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
    const error = await failureOf(scriptedCluster((call) => call.fail(cause)).cluster.delete(Thing, ref));
    expect(error).toBeInstanceOf(ConnectionError);
    expect(error.message).toBe('delete /apis/example.com/v1/namespaces/ns/things/a on cluster "test": refused');
    expect(error).toMatchObject({ code: 'ECONNREFUSED', cluster: 'test', verb: 'delete', cause });
  });

  test('of the kubeconfig stays what it is', async () => {
    const error = new KubeConfigError('no kubeconfig');
    expect(await failureOf(scriptedCluster((call) => call.fail(error)).cluster.get(Thing, ref))).toBe(error);
  });

  test('is what a success with no object is', async () => {
    const { cluster } = scriptedCluster((call) => call.reply({ ok: true }));
    await expect(cluster.get(Thing, ref)).rejects.toThrow('the reply is not a Kubernetes object');
  });

  test("shows a proxy's text, unless that could quote what was written", async () => {
    const { cluster } = scriptedCluster((call) => call.reply('no healthy upstream', 503));
    await expect(cluster.get(Thing, ref)).rejects.toThrow('a proxy may have sent it: no healthy upstream');
    expect((await failureOf(cluster.create(Thing, { metadata: ref }))).message).not.toContain('upstream');
  });
});

describe('a request with no reply', () => {
  test.each([
    [undefined, 60_000],
    [2 ** 32, 2 ** 32],
  ])('and a timeout of %s is aborted after %d ms', async (timeout, limit) => {
    const { cluster, last } = scriptedCluster();
    const failure = failureOf(cluster.get(Thing, ref, { timeout }));
    jest.advanceTimersByTime(limit - 1);
    expect(last().isOpen).toBe(true);
    jest.advanceTimersByTime(1);
    expect(last().isOpen).toBe(false);
    expect(await failure).toMatchObject({ name: 'ConnectionError', code: 'ETIMEDOUT' });
  });

  test.each([
    ['in flight', () => undefined],
    ['waiting after a 429', (call) => call.refuse(429)],
  ])('is aborted by its signal while %s', async (_, answer) => {
    const { cluster, last } = scriptedCluster(answer);
    const controller = new AbortController();
    const failure = failureOf(cluster.get(Thing, ref, { signal: controller.signal }));
    controller.abort('enough');
    expect(await failure).toBe('enough');
    expect(last().isOpen).toBe(false);
    expect(jest.getTimerCount()).toBe(0);
  });

  test('fails for good when the cluster is closed, as later ones do', async () => {
    const { cluster, calls } = scriptedCluster();
    const failure = failureOf(cluster.get(Thing, ref));
    cluster.close();
    expect(await failure).toBeInstanceOf(TerminalError);
    await expect(cluster.list(Thing)).rejects.toThrow('Cluster "test" is closed');
    expect(calls.map((call) => call.isOpen)).toEqual([false]);
  });
});

test('a request whose signal is already aborted is not sent', async () => {
  const { cluster, calls } = scriptedCluster();
  expect(await failureOf(cluster.delete(Thing, ref, { signal: AbortSignal.abort('enough') }))).toBe('enough');
  expect(calls).toEqual([]);
});

test('a request that has settled leaves no listener and no timer', async () => {
  const { cluster, last } = scriptedCluster();
  const { signal } = new AbortController();
  const result = cluster.get(Thing, ref, { signal });
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  last().reply(thing('a'));
  await result;
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  expect(jest.getTimerCount()).toBe(0);
});

test('many requests with one signal share a listener, so Node warns of no leak, and all are aborted', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const [first, ...others] = Array.from({ length: 20 }, () => scriptedCluster());
  const answered = first!.cluster.get(Thing, ref, { signal });
  const failures = others.map(({ cluster }) => failureOf(cluster.get(Thing, ref, { signal })));
  first!.last().reply(thing('a'));
  await answered;
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  controller.abort('enough');
  expect(await Promise.all(failures)).toEqual(others.map(() => 'enough'));
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('a Promise, a Map or a bare signal is refused, rather than taken for an empty object', async () => {
  const { cluster, calls } = scriptedCluster();
  const [promise, map, signal]: any[] = [Promise.resolve({ ready: true }), new Map([['a', 'b']]), AbortSignal.abort()];
  await expect(cluster.patchStatus(Thing, thing('a'), promise)).rejects.toThrow('not an instance of Promise');
  await expect(cluster.patch(Thing, ref, promise)).rejects.toThrow('not an instance of Promise');
  await expect(cluster.list(Thing, { fieldSelector: map })).rejects.toThrow('not an instance of Map');
  await expect(cluster.delete(Thing, ref, signal)).rejects.toThrow('not an instance of AbortSignal');
  expect(calls).toEqual([]);
});

describe('the internals', () => {
  test('request keeps managedFields, and freezes and completes the items of a list', async () => {
    const { apiVersion, kind, ...item } = thing('a', 1, { metadata: { managedFields: [{ manager: 'me' }] } });
    const { cluster } = scriptedCluster((call) => call.page([item]));
    const page = await request(cluster, { verb: 'list', kind: Thing });
    expect(page).toEqual({ metadata: { resourceVersion: '1' }, items: [{ apiVersion, kind, ...item }] });
    expect(isDeeplyFrozen(page)).toBe(true);
  });

  test("writes$ reports a write before its Promise settles, in its caller's async context", async () => {
    const { cluster, last } = scriptedCluster();
    const context = new AsyncLocalStorage();
    const order: unknown[] = [];
    writeLogOf(cluster).writes$.subscribe((write) => order.push(context.getStore(), write));
    const done = context.run('caller', () =>
      cluster.create(Thing, { metadata: { namespace: 'ns', generateName: 'a' } }),
    );
    context.run('socket', () => last().reply(thing('a1')));
    await done.then(() => order.push('settled'));
    expect(order).toEqual(['caller', { kind: Thing, namespace: 'ns', name: 'a1', object: thing('a1') }, 'settled']);
  });

  test('writes$ reports a delete that found nothing, and no read or other failure', async () => {
    const { cluster } = scriptedCluster((call) => call.refuse(404, { details: { name: 'a' } }));
    const writes = record(writeLogOf(cluster).writes$);
    await cluster.get(Thing, ref);
    await failureOf(cluster.patchStatus(Thing, thing('a'), { ready: true }));
    await cluster.delete(Thing, ref);
    expect(writes.values).toEqual([{ kind: { apiVersion: Thing.apiVersion, plural: 'things' }, ...ref, gone: true }]);
  });

  test('requests$ counts each request once, with its code when it got one', async () => {
    const { cluster, last, sync } = scriptedCluster();
    const requests = record(telemetryOf(cluster).requests$);
    const watch = record(cluster.watch(Thing));
    sync().event('ADDED', thing('a'));
    watch.stop();
    const failure = failureOf(cluster.get(Thing, ref, { timeout: 2000 }));
    last().refuse(429);
    jest.advanceTimersByTime(2000);
    await failure;
    expect(requests.values).toStrictEqual([
      { verb: 'list', code: 200 },
      { verb: 'watch', code: 200 },
      { verb: 'get', code: 429 },
      { verb: 'get' },
    ]);
  });
});
