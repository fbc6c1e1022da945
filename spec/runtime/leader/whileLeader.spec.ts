import { beforeEach, describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import {
  concat,
  defer,
  delay,
  EMPTY,
  ignoreElements,
  map,
  merge,
  NEVER,
  of,
  range,
  retry,
  share,
  Subject,
  switchMap,
  take,
  takeUntil,
  tap,
  throwError,
  timer,
} from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { createCluster } from '../../../src/cluster/createCluster.js';
import { ConfigMap, Lease } from '../../../src/kinds/index.js';
import { KubeConfigError } from '../../../src/model/errors/errors.js';
import { reconcile } from '../../../src/operators/reconcile.js';
import { LeadershipLostError, whileLeader } from '../../../src/runtime/index.js';
import { faultyTransport } from '../../../src/testing/memory/faults/faultyTransport.js';
import { memoryCluster } from '../../../src/testing/memory/index.js';
import { MemoryServer } from '../../../src/testing/memory/memoryServer.js';
import { recordingLogger } from '../../support/loggers.js';
import { pass, sleep } from '../../support/virtualTime.js';
import { candidate, LEASE, recordIn, useCandidates, writeRecord } from '../support/election.js';

useCandidates();

let cluster;
let logger;
beforeEach(() => {
  logger = recordingLogger();
  cluster = memoryCluster({ logger });
});

const verbs = () => cluster.requests.map(({ verb }) => verb);
const THEIRS = { holderIdentity: 'other', leaseDurationSeconds: 15, renewTime: '2030-01-01T00:00:00.000000Z' };
const oneTrigger$ = concat(of('key'), NEVER);

/** A cluster on the same server whose replies to writes come `lag()` ms after the write has landed. */
function lagging(lag) {
  const { transport } = faultyTransport(new MemoryServer({ seed: 'lagging' }), () => undefined);
  const request = (sent, decoding) => transport.request(sent, decoding).pipe(sent.verb === 'get' ? tap() : lag(sent));
  return createCluster({ name: 'lagging', logger, transport: { ...transport, request } });
}

describe('acquiring', () => {
  it('creates a missing Lease in client-go’s format, and then passes its source on', async () => {
    const a = candidate(cluster, { identity: 'a', work: () => concat(of(1, 2), NEVER) });
    expect(a.events).toEqual([]);
    await pass(0);
    expect(a.values).toEqual([1, 2]);
    expect(await recordIn(cluster)).toEqual({
      holderIdentity: 'a',
      leaseDurationSeconds: 15,
      leaseTransitions: 0,
      acquireTime: '2030-01-01T00:00:00.000000Z',
      renewTime: expect.stringMatching(/^2030-01-01T00:00:00\.000\d{3}Z$/),
    });
  });

  it('sends nothing before it is subscribed', async () => {
    NEVER.pipe(whileLeader(cluster, LEASE));
    await pass(10_000);
    expect(verbs()).toEqual([]);
  });

  it('lets one of several that start together lead, quietly', async () => {
    const all = [candidate(cluster), candidate(cluster), candidate(cluster)];
    await pass(120_000);
    expect(all.flatMap(({ events }) => events)).toEqual(['started']);
    expect(logger.complaints()).toEqual([]);
  });

  it('gives each candidate an identity of its own by default', async () => {
    candidate(cluster);
    candidate(cluster, { name: 'second' });
    await pass(0);
    const [first, second] = (await cluster.direct.list(Lease)).map(({ spec }) => spec.holderIdentity);
    expect(first).toMatch(/.+_[0-9a-f-]{36}$/);
    expect(second).not.toBe(first);
  });

  it('does not let two with one identity both lead', async () => {
    const both = [candidate(cluster, { identity: 'same' }), candidate(cluster, { identity: 'same' })];
    await pass(60_000);
    expect(both.flatMap(({ events }) => events)).toEqual(['started']);
  });

  it.each([
    ['long past', '2001-01-01T00:00:00.000000Z', 15, 15_000],
    ['in the future', '2099-01-01T00:00:00.000000Z', 15, 15_000],
    ['now', THEIRS.renewTime, 41, 41_000],
    ['now', THEIRS.renewTime, 3, 3_000],
    ['now', THEIRS.renewTime, undefined, 15_000],
  ])('waits out a record renewed %s (%s) for %s s from when it saw it', async (_, renewTime, seconds, wait) => {
    await writeRecord(cluster, { ...THEIRS, renewTime, leaseDurationSeconds: seconds, leaseTransitions: 4 });
    const a = candidate(cluster, { identity: 'a' });
    await pass(wait - 1);
    expect(a.working).toBe(false);
    await pass(1);
    expect(a.working).toBe(true);
    expect(await recordIn(cluster)).toMatchObject({
      holderIdentity: 'a',
      leaseDurationSeconds: 15,
      leaseTransitions: 5,
    });
  });

  it('waits afresh when the record changes, but not when only its labels do', async () => {
    await writeRecord(cluster, THEIRS);
    const a = candidate(cluster);
    await pass(9_000);
    await writeRecord(cluster, { renewTime: '2030-01-01T00:00:09.000000Z' });
    await pass(9_000);
    await cluster.direct.patch(Lease, LEASE, { metadata: { labels: { a: 'b' } } });
    await pass(6_999);
    expect(a.working).toBe(false);
    await pass(1);
    expect(a.working).toBe(true);
  });

  it('takes a Lease with no holder at once, and keeps its other fields', async () => {
    await cluster.direct.create(Lease, {
      metadata: { ...LEASE, labels: { a: 'b' } },
      spec: { strategy: 'example.com/x' },
    });
    const a = candidate(cluster);
    await pass(0);
    expect(a.working).toBe(true);
    expect(await cluster.direct.get(Lease, LEASE)).toMatchObject({
      metadata: { labels: { a: 'b' } },
      spec: { strategy: 'example.com/x' },
    });
  });

  it('does not take over when the holder renews between its read and its write', async () => {
    await writeRecord(cluster, THEIRS);
    const resume = cluster.faults.hang({ verb: 'update' });
    const a = candidate(cluster);
    await pass(15_000);
    await writeRecord(cluster, { renewTime: '2030-01-01T00:00:15.000000Z' });
    resume();
    await pass(10_000);
    expect(a.events).toEqual([]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'other' });
  });

  it.each(['create', 'update'])('leads one period later when the reply to its %s was lost', async (verb) => {
    if (verb === 'update') await writeRecord(cluster, { leaseTransitions: 0 });
    cluster.faults.loseReply({ verb }, { times: 1 });
    const a = candidate(cluster);
    await pass(1_999);
    expect(a.working).toBe(false);
    await pass(1);
    expect(a.working).toBe(true);
    expect(await recordIn(cluster)).toMatchObject({ leaseTransitions: verb === 'update' ? 1 : 0 });
  });

  it('does not start on a reply that comes after the renew deadline, as when the process was frozen', async () => {
    const resume = cluster.faults.hang({ verb: 'create' });
    const a = candidate(cluster);
    await pass(0);
    jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 10_000);
    cluster.faults.hang({ verb: 'get' });
    resume();
    await pass(0);
    expect(await recordIn(cluster)).toBeDefined();
    expect(a.events).toEqual([]);
  });

  it('logs missing RBAC with its cause, and leads once it is granted', async () => {
    const grant = cluster.faults.fail({ kind: Lease }, { code: 403, message: 'User "op" cannot get leases' });
    const a = candidate(cluster);
    await pass(0);
    expect(logger.complaints()).toEqual([
      expect.stringMatching(/^error: .*get, create and update on leases.*"default".*User "op" cannot get leases/),
    ]);
    grant();
    await pass(2_000);
    expect(a.working).toBe(true);
  });

  it('errors when no retry can help', async () => {
    const error = new KubeConfigError('none found');
    const a = candidate(lagging(() => () => throwError(() => error)));
    cluster.close();
    const b = candidate(cluster);
    await pass(0);
    expect(a.error).toBe(error);
    expect(b.error.message).toMatch('is closed');
  });
});

describe('leading', () => {
  it('renews with one update each period, changing only renewTime', async () => {
    candidate(cluster);
    await pass(0);
    const before = await recordIn(cluster);
    await pass(6_000);
    expect(verbs()).toEqual(['get', 'create', 'update', 'update', 'update']);
    expect(await recordIn(cluster)).toEqual({ ...before, renewTime: '2030-01-01T00:00:06.000000Z' });
  });

  it.each([
    ['hang', () => cluster.faults.hang({ kind: Lease }), 'timed out'],
    ['are refused', () => cluster.faults.fail({ kind: Lease }, { code: 403 }), '403'],
    ['find no server', () => cluster.faults.outage(), 'memory'],
    ['land, but lose their replies', () => cluster.faults.loseReply({ verb: 'update' }), 'memory'],
  ])('unsubscribes and then errors at the renew deadline when its requests %s', async (_, fault, cause) => {
    const a = candidate(cluster);
    await pass(4_000);
    fault();
    await pass(9_999);
    expect(a.events).toEqual(['started']);
    await pass(1);
    expect(a.events).toEqual(['started', 'stopped', 'error']);
    expect(a.error).toBeInstanceOf(LeadershipLostError);
    expect(a.error.message).toMatch('Lost the Lease default/operator: it was not renewed within 10000 ms');
    expect(a.error.cause.message).toMatch(cause);
    expect(jest.getTimerCount()).toBe(0);
  });

  it.each([
    ['acquiring', 1, 10_000],
    ['renewing', 2, 14_000],
  ])(
    'counts the deadline from when the %s request was sent, not from its late reply',
    async (_, answered, deadline) => {
      let writes = 0;
      const a = candidate(lagging(() => (++writes <= answered ? delay(4_000) : () => NEVER)));
      await pass(deadline - 5);
      expect(a.events).toEqual(['started']);
      await pass(10);
      expect(a.error).toBeInstanceOf(LeadershipLostError);
    },
  );

  it.each([
    ['one that hangs', () => cluster.faults.hang({ verb: 'update' }, { times: 1 })],
    ['a lost reply', () => cluster.faults.loseReply({ verb: 'update' }, { times: 1 })],
    ['three refusals', () => cluster.faults.fail({ verb: 'update' }, { times: 3 })],
    ['a new label', () => cluster.direct.patch(Lease, LEASE, { metadata: { labels: { a: 'b' } } })],
    ['a deleted Lease', () => cluster.direct.delete(Lease, LEASE)],
  ])('goes on renewing after %s', async (_, disturb) => {
    const a = candidate(cluster, { identity: 'a' });
    await pass(500);
    const b = candidate(cluster);
    await pass(1_600);
    await disturb();
    await pass(60_000);
    expect([a.events, b.events]).toEqual([['started'], []]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a', leaseTransitions: 0 });
  });

  it('makes a standby wait a full duration for a Lease that was deleted', async () => {
    await writeRecord(cluster, { ...THEIRS, leaseTransitions: 2 });
    const a = candidate(cluster);
    await pass(13_000);
    await cluster.direct.delete(Lease, LEASE);
    await pass(15_999);
    expect(a.working).toBe(false);
    await pass(1);
    expect(a.working).toBe(true);
    expect(await recordIn(cluster)).toMatchObject({ leaseTransitions: 3 });
  });

  it.each([
    ['other', 'it is now held by "other"'],
    ['', 'its holder was cleared'],
  ])('stops at the next renewal when the holder becomes "%s", and leaves the Lease alone', async (holder, why) => {
    const a = candidate(cluster);
    await pass(0);
    await writeRecord(cluster, { holderIdentity: holder });
    await pass(2_000);
    expect(a.events).toEqual(['started', 'stopped', 'error']);
    expect(a.error.message).toMatch(why);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: holder });
  });

  it('stops at the next renewal when its cluster is closed', async () => {
    const a = candidate(cluster);
    await pass(0);
    cluster.close();
    await pass(2_000);
    expect(a.error).toBeInstanceOf(LeadershipLostError);
  });

  it('follows other timings', async () => {
    const a = candidate(cluster, { leaseDuration: 4_000, renewDeadline: 3_000, retryPeriod: 500 });
    await pass(1_000);
    expect(await recordIn(cluster)).toMatchObject({ leaseDurationSeconds: 4 });
    cluster.faults.outage();
    await pass(2_999);
    expect(a.working).toBe(true);
    await pass(1);
    expect(a.working).toBe(false);
  });

  it('has an error class that another copy of the library recognises', async () => {
    await jest.isolateModulesAsync(async () => {
      const copy = await import('../../../src/runtime/leader/leadershipLostError.js');
      expect(copy.LeadershipLostError).not.toBe(LeadershipLostError);
      expect(new copy.LeadershipLostError()).toBeInstanceOf(LeadershipLostError);
    });
  });
});

describe('time', () => {
  it.each([3_600_000, -3_600_000])('is unmoved when the system’s clock jumps by %i ms', async (jump) => {
    await writeRecord(cluster, THEIRS);
    const a = candidate(cluster);
    await pass(1_000);
    jest.setSystemTime(Date.now() + jump);
    await pass(13_999);
    expect(a.working).toBe(false);
    await pass(1);
    cluster.faults.outage();
    jest.setSystemTime(Date.now() + jump);
    await pass(9_999);
    expect(a.working).toBe(true);
    await pass(1);
    expect(a.working).toBe(false);
  });

  it('keeps the Lease while the system’s clock stands still', async () => {
    jest.spyOn(Date, 'now').mockReturnValue(Date.now());
    const both = [candidate(cluster), candidate(cluster)];
    await pass(60_000);
    expect(both.flatMap(({ events }) => events)).toEqual(['started']);
  });

  it('runs on the cluster’s TestScheduler', async () => {
    const scheduler = new TestScheduler(() => undefined);
    const virtual = memoryCluster({ scheduler, logger });
    await writeRecord(virtual, THEIRS);
    let startedAt;
    candidate(virtual, { work: () => ((startedAt = scheduler.now()), NEVER) });
    for (scheduler.maxFrames = 0; scheduler.maxFrames <= 20_000; scheduler.maxFrames += 500) {
      scheduler.flush();
      await pass(0);
    }
    expect(startedAt).toBe(15_000);
  });
});

describe('ending', () => {
  it('completes a standby at once, having started nothing, even while its request hangs', async () => {
    await writeRecord(cluster, THEIRS);
    const a = candidate(cluster);
    await pass(1_000);
    cluster.faults.hang({ kind: Lease });
    await pass(2_000);
    a.stop();
    expect(a.events).toEqual(['complete']);
    cluster.faults.clear();
    await pass(60_000);
    expect(verbs()).toEqual(['get', 'get']);
  });

  it('sends nothing and warms nothing when `until` has already emitted', () => {
    new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(
      ({ cold, expectObservable, expectSubscriptions }) => {
        const source = cold('a');
        expectObservable(source.pipe(whileLeader(cluster, { ...LEASE, until: of(0), warm: [source] }))).toBe('|');
        expectSubscriptions(source.subscriptions).toBe([]);
      },
    );
    expect(verbs()).toEqual([]);
  });

  it('is not stopped by an `until` that completes without a value', async () => {
    const a = candidate(cluster, { until: EMPTY });
    await pass(0);
    expect(a.events).toEqual(['started']);
  });

  it('releases a Lease that a stopped standby won without knowing', async () => {
    cluster.faults.loseReply({ verb: 'create' }, { times: 1 });
    const a = candidate(cluster);
    await pass(0);
    a.stop();
    await pass(0);
    expect(a.events).toEqual(['complete']);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it('keeps a stopped standby’s write from landing later', async () => {
    await writeRecord(cluster, { leaseTransitions: 0 });
    cluster.faults.hang({ verb: 'update' }, { times: 1 });
    const a = candidate(cluster);
    await pass(0);
    const claim = cluster.requests.at(-1).body;
    a.stop();
    await pass(0);
    expect(a.events).toEqual(['complete']);
    expect((await cluster.direct.get(Lease, LEASE)).metadata.resourceVersion).not.toBe(claim.metadata.resourceVersion);
  });

  it('renews through a long drain, then releases as client-go does, and the standby takes over', async () => {
    const work = (until) => oneTrigger$.pipe(reconcile(() => sleep(25_000), { until }));
    const a = candidate(cluster, { work });
    await pass(500);
    const b = candidate(cluster, { identity: 'b' });
    a.stop();
    await pass(24_000);
    expect([a.events, b.events]).toEqual([['started'], []]);
    await pass(1_000);
    expect(a.events).toEqual(['started', 'stopped', 'complete']);
    const time = expect.stringMatching(/^2030-01-01T00:00:25\.\d{6}Z$/);
    expect(await recordIn(cluster)).toEqual({
      holderIdentity: '',
      leaseDurationSeconds: 1,
      leaseTransitions: 0,
      acquireTime: time,
      renewTime: time,
    });
    await pass(1_000);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'b', leaseTransitions: 1 });
    expect(logger.complaints()).toEqual([]);
  });

  it('releases after a source that completes at once', async () => {
    const a = candidate(cluster, { work: () => of(1) });
    await pass(0);
    expect([a.values, a.events.at(-1)]).toEqual([[1], 'complete']);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
    expect(jest.getTimerCount()).toBe(0);
  });

  it('still loses the Lease during a drain', async () => {
    const a = candidate(cluster, { work: () => NEVER });
    await pass(0);
    a.stop();
    cluster.faults.outage();
    await pass(10_000);
    expect(a.error).toBeInstanceOf(LeadershipLostError);
  });

  it('does not release a Lease that another holds', async () => {
    const a = candidate(cluster);
    await pass(0);
    await writeRecord(cluster, THEIRS);
    a.stop();
    await pass(0);
    expect(await recordIn(cluster)).toMatchObject(THEIRS);
  });

  it('releases after a conflict', async () => {
    const a = candidate(cluster);
    await pass(0);
    cluster.faults.fail({ verb: 'update' }, { code: 409, times: 1 });
    a.stop();
    await pass(0);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it('logs a release that hangs, and completes', async () => {
    const a = candidate(cluster);
    await pass(0);
    cluster.faults.hang({ kind: Lease });
    a.stop();
    await pass(5_000);
    expect(a.events).toContain('complete');
    expect(logger.complaints()).toEqual(['warn: Cannot release the Lease: timed out after 5000 ms']);
  });

  const stuck = (until, options?) =>
    oneTrigger$.pipe(reconcile(() => sleep(1e6), { until, gracePeriod: 1_000, ...options }));
  const ownUntil = (until) => until.pipe(take(1));
  it.each([
    ['its outcome is seen', stuck],
    ['its outcome is mapped away', (until) => stuck(until).pipe(ignoreElements())],
    [
      'it is an Observable',
      (until) =>
        oneTrigger$.pipe(
          reconcile(() => NEVER, { until, gracePeriod: 1_000 }),
          ignoreElements(),
        ),
    ],
    ['it timed out earlier and never settled', (until) => stuck(until, { timeout: 10 }).pipe(ignoreElements())],
    ['its queue has an `until` of its own', (until) => stuck(ownUntil(until))],
    ['that outcome is wrapped', (until) => stuck(ownUntil(until)).pipe(map((value) => ({ cluster, value })))],
    [
      'its `until` is merged, and its outcome mapped',
      (until) => stuck(merge(until, NEVER)).pipe(map(({ type }) => type)),
    ],
    ['its `until` is relayed', (until) => stuck(until.pipe(share())).pipe(ignoreElements())],
    [
      'its queue started later',
      (until) =>
        timer(10).pipe(
          switchMap(() => stuck(ownUntil(until))),
          ignoreElements(),
        ),
    ],
  ])('reports a run that outlasts the grace period and lets the Lease expire, when %s', async (_, work) => {
    const a = candidate(cluster, { identity: 'a', work });
    await pass(100);
    a.stop();
    await pass(1_000);
    expect(a.events).toContain('complete');
    expect(logger.complaints()).toEqual([
      'error: The drain timed out: 1 run outlasted the grace period, so the Lease is left to expire',
    ]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it.each([
    ['an aborted run', (until) => stuck(until)],
    ['a run of a queue with no `until`', () => stuck(undefined)],
    ['a run of a queue that started later', () => timer(10).pipe(switchMap(() => stuck(undefined)))],
    ['work that its `around` gave up on', (until) => stuck(until, { around: (_, next) => (void next(), 'gave up') })],
  ])('lets the Lease expire when the source completes while %s is still at work', async (_, queue) => {
    const a = candidate(cluster, { identity: 'a', work: (until) => queue(until).pipe(takeUntil(timer(50))) });
    await pass(100);
    expect(a.events).toContain('complete');
    expect(logger.complaints()).toEqual([expect.stringContaining('1 run still at work')]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it("releases although another election's run outlasts the grace period", async () => {
    const a = candidate(cluster, { work: (until) => NEVER.pipe(takeUntil(until)) });
    const b = candidate(cluster, { name: 'other', work: stuck });
    await pass(100);
    b.stop();
    await pass(1_000);
    a.stop();
    await pass(0);
    expect(logger.complaints()).toHaveLength(1);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it('lets the Lease expire when a run of an election inside its source outlasts the grace period', async () => {
    const work = (until) => stuck(until).pipe(whileLeader(cluster, { namespace: 'default', name: 'inner', until }));
    const a = candidate(cluster, { identity: 'a', work });
    await pass(100);
    a.stop();
    await pass(1_000);
    expect(a.events).toContain('complete');
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it('lets the Lease expire when a shared queue, which started before the election, is cut short', async () => {
    const until = new Subject<void>();
    const outcomes$ = stuck(until).pipe(share());
    outcomes$.subscribe();
    candidate(cluster, { identity: 'a', work: () => outcomes$ });
    await pass(100);
    until.next();
    await pass(1_000);
    expect(logger.complaints()).toEqual([expect.stringContaining('1 run outlasted the grace period')]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it('lets the Lease expire after a retry, while a run of the earlier term is still at work', async () => {
    const terms = [merge(stuck(undefined), timer(50).pipe(switchMap(() => throwError(() => 'lost')))), of()];
    const leader = whileLeader(cluster, { ...LEASE, identity: 'a' });
    defer(() => terms.shift()!)
      .pipe(leader, retry(1))
      .subscribe();
    await pass(20_000);
    expect([terms, logger.complaints()]).toEqual([[], [expect.stringContaining('1 run still at work')]]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it('releases while an election that began later still drains', async () => {
    const a = candidate(cluster, { work: (until) => NEVER.pipe(takeUntil(until)) });
    await pass(100);
    const b = candidate(cluster, { name: 'other', work: stuck });
    await pass(100);
    b.stop();
    a.stop();
    await pass(0);
    expect(logger.complaints()).toEqual([]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it('releases although runs were superseded', async () => {
    const triggers$ = concat(of('key'), timer(50).pipe(map(() => 'key')), NEVER);
    const work = (until) => triggers$.pipe(reconcile(() => sleep(100), { until, abortSuperseded: true }));
    const a = candidate(cluster, { work });
    await pass(1_000);
    a.stop();
    await pass(0);
    expect(a.values.map(({ type }: any) => type)).toEqual(['aborted', 'done']);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it('lets the Lease expire when a queue with its own `until` was cut short before another finished', async () => {
    const slow = (until) => oneTrigger$.pipe(reconcile(() => sleep(2_000), { until }));
    const a = candidate(cluster, { identity: 'a', work: (until) => merge(stuck(ownUntil(until)), slow(until)) });
    await pass(100);
    a.stop();
    await pass(2_000);
    expect(a.events).toContain('complete');
    expect(logger.complaints()).toEqual([expect.stringContaining('1 run outlasted the grace period')]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it('releases although the last outcome is that of a superseded run', async () => {
    const triggers$ = concat(of('key'), timer(50).pipe(map(() => 'key')), NEVER);
    const work = (until) => triggers$.pipe(reconcile(() => sleep(100), { until, abortSuperseded: true }));
    const a = candidate(cluster, { work });
    await pass(60);
    a.stop();
    await pass(100);
    expect(a.values.map(({ type }: any) => type)).toEqual(['aborted']);
    expect(logger.complaints()).toEqual([]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it('releases while a queue outside the election, with the same `until`, still drains', async () => {
    const work = (until) => {
      stuck(until).subscribe();
      return NEVER.pipe(takeUntil(until));
    };
    const a = candidate(cluster, { work });
    await pass(100);
    a.stop();
    await pass(0);
    expect(logger.complaints()).toEqual([]);
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
  });

  it.each(['an error of the source', 'an error of a warm watch', 'unsubscription'])(
    'stops the work and leaves the Lease to expire on %s',
    async (ending) => {
      const [source$, warm$, error] = [new Subject(), new Subject(), new Error('fatal')];
      const a = candidate(cluster, { work: () => source$, warm: [warm$] });
      await pass(0);
      if (ending === 'unsubscription') a.subscription.unsubscribe();
      else (ending.endsWith('source') ? source$ : warm$).error(error);
      expect([a.working, warm$.observed, jest.getTimerCount()]).toEqual([false, false, 0]);
      expect(a.error).toBe(ending === 'unsubscription' ? undefined : error);
      await pass(60_000);
      expect(verbs()).toEqual(['get', 'create']);
    },
  );

  it('stops a synchronous source when its subscriber has had enough', async () => {
    let made = 0;
    range(0, 100)
      .pipe(
        tap(() => made++),
        whileLeader(cluster, LEASE),
        take(2),
      )
      .subscribe();
    await pass(0);
    expect([made, jest.getTimerCount()]).toEqual([2, 0]);
  });
});

describe('options', () => {
  it('keeps warm watches open on a standby, so that the leader does not list again', async () => {
    await writeRecord(cluster, THEIRS);
    const a = candidate(cluster, { warm: [cluster.watch(ConfigMap)], work: () => cluster.watch(ConfigMap) });
    const watchVerbs = () => cluster.requests.filter(({ kind }) => kind === 'ConfigMap').map(({ verb }) => verb);
    await pass(1_000);
    expect([watchVerbs(), a.values]).toEqual([['list', 'watch'], []]);
    await pass(15_000);
    expect([watchVerbs(), a.values]).toEqual([['list', 'watch'], [{ type: 'SYNC', objects: [] }]]);
  });

  it('tells the monitor each state once, and outlives a monitor that throws', async () => {
    const heard = [];
    const monitor = ({ type }, name) => {
      heard.push(`${name} ${type}`);
      throw new Error('broken');
    };
    await writeRecord(cluster, THEIRS);
    cluster.faults.fail({ kind: Lease }, { times: 1 });
    const a = candidate(cluster, { monitor });
    await pass(30_000);
    a.stop();
    await pass(0);
    expect(heard).toEqual(['starting', 'retrying', 'standby', 'leading', 'stopped'].map((type) => `operator ${type}`));
    expect(a.events).toEqual(['started', 'stopped', 'complete']);
  });

  it.each([
    [{ name: undefined }, '"name" is required'],
    [{ name: 'My Operator' }, '"name" must be a lower-case DNS name'],
    [{ namespace: undefined }, '"namespace" is required'],
    [{ namespace: 'a/b' }, '"namespace"'],
    [{ identity: '' }, '"identity"'],
    [{ leaseDuration: 15 }, '"leaseDuration" must be whole seconds'],
    [{ leaseDuration: 10_000 }, '"leaseDuration" (10000) must be above "renewDeadline" (10000)'],
    [{ retryPeriod: 9_000 }, '"renewDeadline" (10000) must be above 1.2 times "retryPeriod" (9000)'],
    [{ retryPeriod: 0 }, '"retryPeriod"'],
    [{ warm: [1] }, '"warm"[0]'],
    [{ leaseName: 'a' }, '"leaseName" is unknown'],
  ])('refuses %j at the call', (options, message) => {
    expect(() => whileLeader(cluster, { ...LEASE, ...options })).toThrow(message);
  });

  it('refuses what is no cluster', () => {
    expect(() => whileLeader({}, LEASE)).toThrow('whileLeader: cluster must be a Cluster');
  });
});

// Two never work at once, and once the faults end, one works.
it('has one leader at most, whatever befalls each candidate’s requests', async () => {
  const aStep = fc.record({
    who: fc.nat(2),
    what: fc.constantFrom('hang', 'loseReply', 'fail', 'heal', 'stop', 'crash'),
    verb: fc.constantFrom(undefined, 'get', 'update'),
    wait: fc.nat(18_000),
  });
  const property = fc.asyncProperty(fc.array(aStep, { minLength: 5, maxLength: 15 }), async (steps) => {
    const server = new MemoryServer({ seed: 'election' });
    const replicas = [0, 1, 2].map(() => faultyTransport(server, () => undefined));
    let most = 0;
    const working = () => lives.filter((life) => life.working).length;
    const work = (until) => ((most = Math.max(most, working())), NEVER.pipe(takeUntil(until)));
    const start = ({ transport }) => candidate(createCluster({ name: 'c', transport, logger }), { work });
    const lives = replicas.map(start);
    const restart = () => lives.forEach((life, i) => life.subscription.closed && (lives[i] = start(replicas[i])));

    for (const { who, what, verb, wait } of steps) {
      if (what === 'stop') lives[who].stop();
      else if (what === 'crash') lives[who].subscription.unsubscribe();
      else if (what === 'heal') replicas[who].faults.clear();
      else replicas[who].faults[what]({ kind: Lease, verb });
      await pass(wait);
      restart();
    }
    for (const { faults } of replicas) faults.clear();
    await pass(10_000);
    restart();
    await pass(20_000);
    expect([most, working()]).toEqual([1, 1]);
    for (const life of lives) life.subscription.unsubscribe();
  });
  await fc.assert(property, { seed: 4, numRuns: 10 });
});
