import { describe, expect, it, jest } from '@jest/globals';
import { ConnectionError, evict } from 'rxkube';
import { ConfigMap, Pod, PodDisruptionBudget } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { scriptedCluster } from '../cluster/support/scriptedCluster.js';
import { failureOf } from '../support/failures.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';

useVirtualTime();

const pod = fixture(Pod);
const successor = { metadata: { ...pod.metadata, uid: 'later' } };
const SUCCESS = { kind: 'Status', status: 'Success', metadata: {} };
const BUDGET = { details: { causes: [{ reason: 'DisruptionBudget', message: 'no' }] } };

describe('evict', () => {
  it('retries a 429 that comes from no budget, after its wait, and stops at the first that does', async () => {
    const { cluster, calls } = scriptedCluster((call) => call.refuse(429, calls.length < 3 ? {} : BUDGET, 2_000));
    const result = evict(cluster, { namespace: 'default', name: 'pod' });
    await pass(60_000);
    expect([await result, calls.map(({ at }) => at - calls[0]!.at)]).toEqual(['blocked', [0, 2_000, 4_000]]);
  });

  it('fails when throttling outlasts its timeout, and is not blocked', async () => {
    const { cluster, calls } = scriptedCluster((call) => call.refuse(429));
    const onBlocked = jest.fn();
    const failure = failureOf(evict(cluster, { namespace: 'default', name: 'pod' }, { timeout: 2_500, onBlocked }));
    await pass(2_000);
    expect([(await failure).code, calls.length, onBlocked.mock.calls]).toEqual([429, 3, []]);
  });

  it('has one timeout for all of its attempts', async () => {
    const { cluster, calls } = scriptedCluster((call) => calls.length === 1 && call.refuse(429));
    const failed = jest.fn();
    evict(cluster, { namespace: 'default', name: 'pod' }, { timeout: 3_000 }).catch(failed);
    await pass(2_999);
    expect(failed).not.toHaveBeenCalled();
    await pass(1);
    expect(failed.mock.calls).toMatchObject([[{ code: 'ETIMEDOUT' }]]);
  });

  it('answers gone without waiting for a slow server, when a read shows another pod of that name', async () => {
    const { cluster, calls, verbs } = scriptedCluster((call) => call.request.verb === 'list' && call.page([successor]));
    const result = evict(cluster, pod);
    await pass(499);
    expect(verbs()).toBe('create');
    await pass(1);
    expect([await result, calls[0]!.isOpen, jest.getTimerCount()]).toEqual(['gone', false, 0]);
  });

  it.each([
    ['shows the same pod', (call) => call.page([pod])],
    ['shows no pod', (call) => call.page([])],
    ['is forbidden', (call) => call.refuse(403)],
    ['hangs', () => undefined],
  ])('waits for a slow server when that read %s', async (_, answer) => {
    const { cluster, calls } = scriptedCluster((call) => call.request.verb === 'list' && answer(call));
    const result = evict(cluster, pod);
    await pass(5_000);
    calls[0]!.reply(SUCCESS, 201);
    expect([await result, calls.map(({ isOpen }) => isOpen)]).toEqual(['evicted', [false, false]]);
  });

  it("rejects with its signal's reason, and leaves nothing open", async () => {
    const { cluster, calls } = scriptedCluster();
    const stop = new AbortController();
    const failure = failureOf(evict(cluster, pod, { signal: stop.signal }));
    await pass(1_000);
    stop.abort('enough');
    expect([await failure, await failureOf(evict(cluster, pod, { signal: stop.signal }))]).toEqual([
      'enough',
      'enough',
    ]);
    expect([calls.map(({ isOpen }) => isOpen), jest.getTimerCount()]).toEqual([[false, false], 0]);
  });

  it.each([
    ["a gateway's 404", (call) => call.reply('no route', 404), { code: 404 }],
    ['a conflict that is not about the uid', (call) => call.refuse(409, { message: 'modified' }), { code: 409 }],
    ["a proxy's sign-in page", (call) => call.reply('<html>'), expect.any(ConnectionError)],
  ])('takes %s for an error', async (_, answer, error) => {
    expect({ error: await failureOf(evict(scriptedCluster(answer).cluster, pod)) }).toMatchObject({ error });
  });

  it.each([
    'Operation cannot be fulfilled on poddisruptionbudgets.policy "uid-service": the object has been modified',
    'Operation cannot be fulfilled on Pod "uid-0": the ResourceVersion in the precondition (1) does not match',
    'admission webhook "uid.example.com" denied the request: not now',
  ])('does not take a name for a word about the uid, nor does delete: %s', async (message) => {
    const { cluster } = scriptedCluster((call) => call.refuse(409, { message }));
    await expect(evict(cluster, pod)).rejects.toMatchObject({ code: 409 });
    await expect(cluster.delete(Pod, pod)).rejects.toMatchObject({ code: 409 });
  });

  it('needs no budgets to be served in memory', async () => {
    const running = fixture(Pod, { status: { phase: 'Running' } });
    expect(await evict(memoryCluster({ objects: [running], absent: [PodDisruptionBudget] }), running)).toBe('evicted');
  });

  it.each<[any, any, string]>([
    [fixture(ConfigMap), {}, "expected a Pod, but the object's kind is ConfigMap"],
    [{ name: 'a' }, {}, 'needs a namespace'],
    [{ namespace: 'ns', name: '../a' }, {}, 'must not hold "/"'],
    [pod, { gracePeriodSeconds: -1 }, '"gracePeriodSeconds" must be a whole number, 0 or more'],
    [pod, { dryrun: true }, '"dryrun" is unknown'],
  ])('refuses bad input, and sends nothing (%#)', async (target, options, message) => {
    const { cluster, calls } = scriptedCluster();
    await expect(evict(cluster, target, options)).rejects.toThrow(message);
    expect([calls, jest.getTimerCount()]).toEqual([[], 0]);
  });
});
