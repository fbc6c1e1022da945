import { describe, expect, jest, test } from '@jest/globals';
import { request } from '../../../src/cluster/index.js';
import { failureOf } from '../../support/failures.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing, type Call } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0, jitter: false });

const ref = { namespace: 'ns', name: 'a' };
const broken = (code: string) => Object.assign(new Error('broken'), { code });

const REQUESTS = {
  get: (cluster) => cluster.get(Thing, ref),
  list: (cluster) => cluster.list(Thing),
  create: (cluster) => cluster.create(Thing, { metadata: ref }),
  update: (cluster) => request(cluster, { verb: 'update', kind: Thing, ...ref, body: {} }),
  apply: (cluster) => cluster.apply(Thing, { metadata: ref }, { fieldManager: 'me' }),
  merge: (cluster) => cluster.patch(Thing, ref, {}),
  json: (cluster) => cluster.patch(Thing, ref, [{ op: 'add', path: '/spec/-', value: 1 }]),
  delete: (cluster) => cluster.delete(Thing, ref),
};

/** The requests that succeed with a second attempt when the first meets `fault`. The others must send no second. */
async function repeatedAfter(fault: (call: Call) => void): Promise<string[]> {
  const repeated: string[] = [];
  for (const [name, send] of Object.entries(REQUESTS)) {
    const { cluster, calls } = scriptedCluster((call) => {
      if (calls.length === 1) fault(call);
      else if (name === 'list') call.page([]);
      else call.reply(thing('a'));
    });
    const attempts = send(cluster).then(
      () => (repeated.push(name), 2),
      () => 1,
    );
    await jest.advanceTimersByTimeAsync(1000);
    expect(calls).toHaveLength(await attempts);
  }
  return repeated;
}

/** When a read is sent if it always meets `fault`, and its error. */
async function attemptsWith(fault: (call: Call) => void, timeout?: number) {
  const { cluster, calls } = scriptedCluster(fault);
  const failure = failureOf(cluster.get(Thing, ref, { timeout }));
  await jest.advanceTimersByTimeAsync(60_000);
  return { times: calls.map(({ at }) => at), error: await failure };
}

const every = (step: number) => Array.from({ length: 11 }, (_, index) => index * step);

describe('Retry-After', () => {
  test.each([429, 503])('on a %d repeats every request', async (code) => {
    expect(await repeatedAfter((call) => call.refuse(code, {}, 1000))).toEqual(Object.keys(REQUESTS));
  });

  test.each([500, 502, 504])('on a %d repeats all but a write that must not land twice', async (code) => {
    const repeated = await repeatedAfter((call) => call.refuse(code, {}, 1000));
    expect(repeated).toEqual(['get', 'list', 'update', 'apply', 'merge', 'delete']);
  });

  test.each([403, 409])('on a %d repeats nothing', async (code) => {
    expect(await repeatedAfter((call) => call.refuse(code, {}, 1000))).toEqual([]);
  });

  test.each([500, 503])('is needed for a %d to be repeated', async (code) => {
    expect(await repeatedAfter((call) => call.refuse(code))).toEqual([]);
  });

  test.each([429, 503])('on a %d is followed ten times', async (code) => {
    const result = await attemptsWith((call) => call.refuse(code, {}, 2000));
    expect(result).toMatchObject({ times: every(2000), error: { code, retryAfter: 2000 } });
  });

  test('is a second for a 429 that has none', async () => {
    expect((await attemptsWith((call) => call.refuse(429))).times).toEqual(every(1000));
  });

  test('of zero causes no burst', async () => {
    const { times } = await attemptsWith((call) => call.refuse(503, {}, 0));
    expect(times.slice(0, 5)).toEqual([0, 0, 100, 300, 600]);
  });

  test.each([5000, 1e15])('of %d ms, which would outlast the timeout, is the error at once', async (delay) => {
    const { cluster } = scriptedCluster((call) => call.refuse(503, {}, delay));
    await expect(cluster.get(Thing, ref, { timeout: 5000 })).rejects.toMatchObject({ code: 503, retryAfter: delay });
  });

  test('is in the message, with the limits of retries', async () => {
    const { error } = await attemptsWith((call) => call.refuse(429, {}, 120_000));
    expect(error.message).toContain('asks to wait 120 s, and a request is retried only within its timeout');
  });
});

describe('a broken connection', () => {
  test.each(['ECONNRESET', 'EPIPE', 'Z_BUF_ERROR'])('with %s repeats a read, and no write', async (code) => {
    expect(await repeatedAfter((call) => call.fail(broken(code)))).toEqual(['get', 'list']);
  });

  test.each(['ECONNREFUSED', 'ENOTFOUND', 'CERT_HAS_EXPIRED'])('is not what %s is', async (code) => {
    expect(await repeatedAfter((call) => call.fail(broken(code)))).toEqual([]);
  });

  test('is tried ten more times, a second apart', async () => {
    const result = await attemptsWith((call) => call.fail(broken('ECONNRESET')));
    expect(result).toMatchObject({ times: every(1000), error: { code: 'ECONNRESET' } });
  });

  test('is the error when the timeout leaves no time for another try', async () => {
    const result = await attemptsWith((call) => call.fail(broken('ECONNRESET')), 2500);
    expect(result).toMatchObject({ times: [0, 1000, 2000], error: { code: 'ECONNRESET' } });
  });

  test('shares its ten retries with Retry-After', async () => {
    const { times } = await attemptsWith((call) =>
      call.at % 2000 ? call.refuse(503, {}, 1000) : call.fail(broken('ECONNRESET')),
    );
    expect(times).toEqual(every(1000));
  });

  test('costs a list only the page that it broke', async () => {
    const { cluster, calls } = scriptedCluster((call) => {
      if (calls.length === 1) call.page([thing('a')], 1, 'next');
      else if (calls.length === 2) call.fail(broken('ECONNRESET'));
      else call.page([thing('b')]);
    });
    const list = cluster.list(Thing);
    await jest.advanceTimersByTimeAsync(1000);
    expect(await list).toEqual([thing('a'), thing('b')]);
    expect(calls.map(({ request: { query } }) => query.continue)).toEqual([undefined, 'next', 'next']);
  });
});
