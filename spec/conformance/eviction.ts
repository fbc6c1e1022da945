import { expect, test } from '@jest/globals';
import { evict, request, type EvictionBlock } from 'rxkube';
import { Namespace, Pod, PodDisruptionBudget } from 'rxkube/kinds';
import { eventually } from '../support/eventually.js';
import { failureOf } from '../support/failures.js';
import type { Scene } from './scene.js';

const labels = { app: 'web' };
const containers = [{ name: 'main', image: 'app:1' }];
const READY = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
const UNREADY = { phase: 'Running' };
const healthy = (currentHealthy, desiredHealthy) => ({
  observedGeneration: 1,
  currentHealthy,
  desiredHealthy,
  disruptionsAllowed: Math.max(0, currentHealthy - desiredHealthy),
});

/** The eviction subresource, and `evict`. It runs in memory and on a real server that has no disruption controller. */
export function evictionRules(scene: Scene): void {
  async function pod(status: object = READY, spec = {}, metadata = {}): Promise<any> {
    const body = { metadata: { ...scene.at('a'), labels, ...metadata }, spec: { containers, ...spec } };
    return scene.direct.patchStatus(Pod, await scene.direct.create(Pod, body), status);
  }
  async function budget(status: object, spec = {}, name = 'web'): Promise<any> {
    const body = { metadata: scene.at(name), spec: { minAvailable: 2, selector: { matchLabels: labels }, ...spec } };
    return scene.direct.patchStatus(PodDisruptionBudget, await scene.direct.create(PodDisruptionBudget, body), status);
  }
  const livePod = (): Promise<any> => scene.direct.get(Pod, scene.at('a'));
  const liveBudget = (): Promise<any> => scene.direct.get(PodDisruptionBudget, scene.at('web'));
  const evictRaw = (body, more = {}) =>
    request(scene.direct, { verb: 'create', kind: Pod, ...scene.at('a'), subresource: 'eviction', body, ...more });
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: 'a' } };

  test('a pod on no node goes at once, and is then gone', async () => {
    const made = await pod();
    expect([await evict(scene.cluster, made), await livePod()]).toEqual(['evicted', undefined]);
    expect([await evict(scene.cluster, made), await evict(scene.cluster, scene.at('a'))]).toEqual(['gone', 'gone']);
    expect(scene.writes).toEqual(['create eviction 201', 'create eviction 404', 'create eviction 404']);
  });

  test('the reply is a Status, and the body must name the pod', async () => {
    await pod();
    await expect(evictRaw({ ...eviction, metadata: { name: 'b' } })).rejects.toThrow(/400 BadRequest: name in URL/);
    expect(await evictRaw(eviction)).toEqual({
      apiVersion: 'v1',
      kind: 'Status',
      metadata: {},
      status: 'Success',
      code: 201,
    });
  });

  test('a pod on a node stays, terminating and marked, until its kubelet deletes it', async () => {
    const made = await pod(READY, { nodeName: 'stand-in' });
    expect(await evict(scene.cluster, made, { gracePeriodSeconds: 20 })).toBe('evicted');
    const marked = await livePod();
    expect(marked.metadata).toMatchObject({ deletionTimestamp: expect.any(String), deletionGracePeriodSeconds: 20 });
    expect(marked.status.conditions).toMatchObject([
      { type: 'Ready' },
      { type: 'DisruptionTarget', status: 'True', reason: 'EvictionByEvictionAPI', message: 'Eviction API: evicting' },
    ]);
    await budget(healthy(2, 2));
    expect([await evict(scene.cluster, made), await livePod()]).toEqual(['evicted', marked]);
    await scene.direct.patchStatus(Pod, marked, { conditions: [] });
    expect(await livePod()).toBeDefined();
    await request(scene.direct, { verb: 'delete', kind: Pod, ...scene.at('a'), body: { gracePeriodSeconds: 0 } });
    expect(await livePod()).toBeUndefined();
  });

  test.each([
    ['gets no grace period', READY, {}, { gracePeriodSeconds: 0 }],
    ['wants no grace period', READY, { terminationGracePeriodSeconds: 0 }, {}],
    ['has ended', { phase: 'Succeeded' }, {}, {}],
  ])('a pod on a node goes at once when it %s', async (_, status, spec, options) => {
    await evict(scene.cluster, await pod(status, { nodeName: 'stand-in', ...spec }), options);
    expect(await livePod()).toBeUndefined();
  });

  test('a second eviction can only shorten the grace period, and only by asking', async () => {
    const made = await pod(READY, { nodeName: 'stand-in' });
    async function after(gracePeriodSeconds?: number) {
      await evict(scene.cluster, made, { gracePeriodSeconds });
      const metadata = (await livePod())?.metadata;
      return metadata && [metadata.deletionGracePeriodSeconds, Date.parse(metadata.deletionTimestamp)];
    }
    const [, deadline] = await after(3_000);
    await scene.direct.patchStatus(Pod, await livePod(), { phase: 'Succeeded' });
    expect([await after(), await after(4_000), await after(2_000), await after(0)]).toEqual([
      [3_000, deadline],
      [3_000, deadline],
      [2_000, deadline - 1_000_000],
      undefined,
    ]);
  });

  test('a finalizer keeps an evicted pod', async () => {
    await evict(scene.cluster, await pod(READY, {}, { finalizers: ['example.com/hold'] }));
    expect((await livePod()).metadata).toMatchObject({ deletionGracePeriodSeconds: 0 });
  });

  test.each([
    [
      'has no disruption left',
      healthy(2, 2),
      { message: 'The disruption budget web needs 2 healthy pods and has 2 currently' },
    ],
    [
      'has not been observed',
      {},
      { message: 'The disruption budget web is still being processed by the server.', retryAfter: 10_000 },
    ],
  ])('a budget that %s blocks at the first attempt, and the cause is given', async (_, status, cause) => {
    const [made] = [await pod(), await budget(status)];
    const causes: EvictionBlock[] = [];
    expect(await evict(scene.cluster, made, { onBlocked: (each) => causes.push(each) })).toBe('blocked');
    expect([causes, scene.writes, await livePod()]).toEqual([[cause], ['create eviction 429'], made]);
  });

  test('an eviction spends a disruption, and the last one closes the budget', async () => {
    await budget(healthy(3, 2));
    expect(await evict(scene.cluster, await pod())).toBe('evicted');
    expect((await liveBudget()).status).toEqual({
      ...healthy(3, 2),
      expectedPods: 0,
      disruptionsAllowed: 0,
      disruptedPods: { a: expect.any(String) },
      conditions: [
        {
          type: 'DisruptionAllowed',
          status: 'False',
          reason: 'InsufficientPods',
          message: '',
          observedGeneration: 1,
          lastTransitionTime: expect.any(String),
        },
      ],
    });
    expect(await evict(scene.cluster, await pod())).toBe('blocked');
  });

  test.each<[string, object, object, object, string]>([
    ['a Pending pod', { phase: 'Pending' }, healthy(1, 2), {}, 'evicted'],
    ['a failed pod', { phase: 'Failed' }, healthy(1, 2), {}, 'evicted'],
    ['an unready pod of a healthy application', UNREADY, healthy(3, 2), {}, 'evicted'],
    ['an unready pod of an unhealthy application', UNREADY, healthy(1, 2), {}, 'blocked'],
    [
      'an unready pod under AlwaysAllow',
      UNREADY,
      healthy(1, 2),
      { unhealthyPodEvictionPolicy: 'AlwaysAllow' },
      'evicted',
    ],
    [
      'a pod that the budget does not select',
      READY,
      healthy(1, 2),
      { selector: { matchLabels: { a: 'b' } } },
      'evicted',
    ],
    ['a pod under a budget with no selector', READY, healthy(1, 2), { selector: undefined }, 'evicted'],
    ['a pod under a budget with an empty selector', READY, healthy(1, 2), { selector: {} }, 'blocked'],
  ])('%s spends nothing', async (_, podStatus, status, spec, result) => {
    const before = await budget(status, spec);
    expect([await evict(scene.cluster, await pod(podStatus)), await liveBudget()]).toEqual([result, before]);
  });

  test('two budgets for one pod are an error', async () => {
    await Promise.all([budget(healthy(3, 2)), budget(healthy(3, 2), {}, 'second')]);
    await expect(evict(scene.cluster, await pod())).rejects.toThrow(/500.*more than one PodDisruptionBudget/);
    expect(scene.writes).toEqual(['create eviction 500']);
  });

  test('a later pod of the same name is left alone, though the server spends a disruption on it', async () => {
    const first = await pod();
    await scene.direct.delete(Pod, first);
    const [second] = [await pod(), await budget(healthy(4, 2))];
    const pinned = { ...eviction, deleteOptions: { preconditions: { uid: first.metadata.uid } } };
    expect((await failureOf(evictRaw(pinned))).code).toBe(409);
    expect((await liveBudget()).status.disruptionsAllowed).toBe(1);
    expect([await evict(scene.cluster, first), await livePod()]).toEqual(['gone', second]);
  });

  test('a later pod that is not ready is left alone, and the server blames its budget', async () => {
    const first = await pod();
    await scene.direct.delete(Pod, first);
    const [second, open] = [await pod(UNREADY), await budget(healthy(3, 2))];
    const pinned = { ...eviction, deleteOptions: { preconditions: { uid: first.metadata.uid } } };
    await expect(evictRaw(pinned, { timeout: 9_000 })).rejects.toMatchObject({ code: 429, retryAfter: 10_000 });
    expect([await livePod(), await liveBudget()]).toEqual([second, open]);
  });

  test('a later pod that is still Pending is left alone too', async () => {
    const first = await pod();
    await scene.direct.delete(Pod, first);
    const second = await pod({});
    expect([await evict(scene.cluster, first), await livePod()]).toEqual(['gone', second]);
  });

  test('a dry run is answered as the eviction would be, and changes neither the pod nor the budget', async () => {
    const [made, open] = [await pod(), await budget(healthy(3, 2))];
    expect(await evict(scene.cluster, made, { dryRun: true })).toBe('evicted');
    await evictRaw({ ...eviction, deleteOptions: { dryRun: ['All'] } });
    expect([await livePod(), await liveBudget()]).toEqual([made, open]);
    await scene.direct.patchStatus(PodDisruptionBudget, open, healthy(2, 2));
    expect(await evict(scene.cluster, made, { dryRun: true })).toBe('blocked');
  });

  test('a pod of a namespace that does not exist is gone', async () => {
    expect(await evict(scene.cluster, { namespace: `${scene.namespace}-not`, name: 'a' })).toBe('gone');
  });

  test('a terminating namespace refuses evictions', async () => {
    const made = await pod(READY, {}, { finalizers: ['example.com/hold'] });
    await scene.direct.delete(Namespace, { name: scene.namespace });
    // A real server's admission reads namespaces from a cache.
    await eventually(() =>
      expect(evict(scene.cluster, made, { dryRun: true })).rejects.toThrow(/403.*being terminated/),
    );
  });
}
