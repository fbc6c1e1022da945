import { describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { AsyncLocalStorage } from 'node:async_hooks';
import { map, mergeMap, of, VirtualTimeScheduler } from 'rxjs';
import { rateLimit } from 'rxkube';
import { Lease } from 'rxkube/kinds';
import { failureOf } from '../../support/failures.js';
import { marbles } from '../../support/marbles.js';
import { record } from '../../support/observables.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing } from '../support/scriptedCluster.js';

const GET = { verb: 'get', path: '/version', query: {}, headers: {} } as const;
const OK = () => of({ code: 200 });

test.each([
  ['lets a burst through, and then spaces requests out in order', 'abcd-----------', 'ab--c---d------'],
  ['regains its burst in a quiet time, and no more', 'ab------------------cde--', 'ab------------------cd--e'],
])('rateLimit %s', (_, requests, sent) =>
  marbles(({ cold, expectObservable }) => {
    const limit = rateLimit({ perSecond: 250, burst: 2 });
    expectObservable(cold(requests).pipe(mergeMap((name) => limit(GET, OK).pipe(map(() => name))))).toBe(sent);
  }),
);

test('rateLimit never passes its rate in any span of time, keeps the order, and sends all', () => {
  const arrivals = fc.array(fc.nat(3000), { maxLength: 60 });
  fc.assert(
    fc.property(
      arrivals,
      fc.integer({ min: 1, max: 300 }),
      fc.integer({ min: 1, max: 9 }),
      (times, perSecond, burst) => {
        const scheduler = new VirtualTimeScheduler();
        const limit = rateLimit({ perSecond, burst, scheduler });
        const sent: { index: number; at: number }[] = [];
        const send = (index) => limit(GET, OK).subscribe(() => sent.push({ index, at: scheduler.now() }));
        times.toSorted((a, b) => a - b).forEach((time, index) => scheduler.schedule(() => send(index), time));
        scheduler.flush();
        expect(sent.map(({ index }) => index)).toEqual([...times.keys()]);
        const excess = sent.flatMap((from) =>
          sent.slice(from.index).map((to) => to.index - from.index + 1 - ((to.at - from.at) * perSecond) / 1000),
        );
        expect(Math.max(0, ...excess)).toBeLessThanOrEqual(burst + 1e-6);
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

test("rateLimit knows a Lease under a gateway's prefix", () => {
  const limit = rateLimit({ perSecond: 1 });
  const lease = { ...GET, path: '/clusters/shop/apis/coordination.k8s.io/v1/namespaces/a/leases/b' };
  expect([lease, lease].map((sent) => record(limit(sent, OK)).completed)).toEqual([true, true]);
});

describe('a cluster with a rate limit', () => {
  useVirtualTime({ now: 0 });
  const limited = (options = { perSecond: 1 }, more = {}) =>
    scriptedCluster(
      (call) =>
        call.request.verb === 'list' ? call.page([]) : call.request.verb === 'watch' || call.reply(thing('a')),
      { middleware: [rateLimit(options)], ...more },
    );
  const get = (cluster, options = {}) => cluster.get(Thing, { namespace: 'ns', name: 'a' }, options);

  test('has a burst of one second by default', () => {
    const { cluster, calls } = limited({ perSecond: 2.5 });
    for (let count = 0; count < 5; count++) void get(cluster);
    expect(calls).toHaveLength(3);
  });

  test('neither holds up nor counts a Lease, or a watch and its list', async () => {
    const { cluster, calls } = limited();
    void get(cluster);
    void cluster.list(Thing);
    record(cluster.watch(Thing));
    void cluster.get(Lease, { namespace: 'ns', name: 'a' });
    await pass(1000);
    expect(calls.map(({ request, at }) => `${request.verb} ${request.kind.kind} ${at}`)).toEqual([
      'get Thing 0',
      'list Thing 0',
      'watch Thing 0',
      'get Lease 0',
      'list Thing 1000',
      // The watch has had no headers, and asks whether the server is there.
      'list Thing 1000',
    ]);
  });

  test('gives the turn of a request that was aborted or timed out to the next', async () => {
    const { cluster, calls } = limited();
    const abort = new AbortController();
    void get(cluster);
    const failures = [failureOf(get(cluster, { signal: abort.signal })), failureOf(get(cluster, { timeout: 500 }))];
    void get(cluster);
    abort.abort();
    await pass(1000);
    expect(calls.map(({ at }) => at)).toEqual([0, 1000]);
    expect((await failures[1]).message).toContain('such as a rate limit');
  });

  test('leaves no timer when it is closed', async () => {
    const { cluster } = limited();
    await get(cluster);
    const failure = failureOf(get(cluster));
    cluster.close();
    await failure;
    expect(jest.getTimerCount()).toBe(0);
  });

  test('does not wait for another cluster with the same limit', () => {
    const middleware = [rateLimit({ perSecond: 1 })];
    const servers = ['east', 'west', 'east'].map((name) => limited(undefined, { name, middleware }));
    for (const { cluster } of servers) void get(cluster);
    expect(servers.map(({ calls }) => calls.length)).toEqual([1, 1, 0]);
  });

  test('goes on at its rate when the clock is set back', async () => {
    const { cluster, calls } = limited();
    await get(cluster);
    jest.setSystemTime(-3_600_000);
    void get(cluster);
    await pass(1000);
    expect(calls).toHaveLength(2);
  });

  test("sends a request that waited in its own caller's async context", async () => {
    const [context, seen] = [new AsyncLocalStorage(), [] as unknown[]];
    const note = (sent, next) => (seen.push(context.getStore()), next(sent));
    const { cluster } = limited(undefined, { middleware: [rateLimit({ perSecond: 1 }), note] });
    for (const caller of ['a', 'b', 'c']) void context.run(caller, () => get(cluster));
    await pass(2000);
    expect(seen).toEqual(['a', 'b', 'c']);
  });
});

test.each<[any, string]>([
  [undefined, 'option "perSecond" is required'],
  [{ perSecond: 0 }, 'option "perSecond" must be a number above 0'],
  [{ perSecond: 1, burst: 0.5 }, 'option "burst" must be a whole number'],
  [{ perSecond: 1, qps: 1 }, 'option "qps" is unknown'],
])('rateLimit refuses %j', (options, message) => expect(() => rateLimit(options)).toThrow(message));
