import { describe, expect, it } from '@jest/globals';
import { ApiError, reconcile, retryWithBackoff } from 'rxkube';
import { defer, interval, map, startWith, Subject, throwError } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { manualClock } from '../support/virtualTime.js';

const busy = (retryAfter: number) => new ApiError({ code: 503, cluster: 'c', verb: 'patch', path: '/', retryAfter });

/** When a key runs in `time` ms, if each run throws `error` and a trigger comes `every` so often. */
function runTimes(error: unknown, time: number, { every = 2 * time, ...options }: any = {}) {
  const { scheduler, advance } = manualClock();
  const times: number[] = [];
  const outcomes: any[] = [];
  const work = () => {
    times.push(scheduler.now());
    throw error;
  };
  const triggers = interval(every, scheduler).pipe(
    startWith(0),
    map(() => 'a'),
  );
  triggers.pipe(reconcile(work, { scheduler, backoff: { jitter: 0 }, ...options })).subscribe((o) => outcomes.push(o));
  advance(time);
  return { times, outcomes };
}

describe('Retry-After', () => {
  const circular: Error = new Error('circular');
  circular.cause = new AggregateError([circular, busy(30_000)]);

  it.each([
    ['the error', busy(30_000)],
    ['a cause', new Error('outer', { cause: new Error('inner', { cause: busy(30_000) }) })],
    ['an aggregate, where the longest counts', new AggregateError([busy(1_000), 'text', null, busy(30_000)])],
    ['causes that form a circle', circular],
  ])('is waited for by the queue when it is in %s', (_, error) => {
    const { times, outcomes } = runTimes(error, 60_000);
    expect(times).toEqual([0, 30_000, 60_000]);
    expect(outcomes[0]).toMatchObject({ type: 'retrying', delay: 30_000 });
  });

  it('is not shortened by triggers, or by a lower max', () => {
    const { times } = runTimes(busy(30_000), 60_000, { every: 70, backoff: { max: 10 } });
    expect(times).toEqual([0, 30_000, 60_000]);
  });

  it('does not shorten a longer backoff, which a trigger ends once the server allows', () => {
    const backoff = { initial: 20_000, factor: 1, jitter: 0 };
    expect(runTimes(busy(5_000), 20_000, { backoff }).times).toEqual([0, 20_000]);
    expect(runTimes(busy(5_000), 10_000, { backoff, every: 70 }).times).toEqual([0, 5_000, 10_000]);
  });

  it('is not begun afresh by a trigger in a marble test', () => {
    const scheduler = new TestScheduler(() => {});
    const times: number[] = [];
    const work = () => {
      if (times.push(scheduler.now()) === 1) throw busy(30_000);
    };
    scheduler.run(({ cold }) => void cold('a 10s a').pipe(reconcile(work)).subscribe());
    expect(times).toEqual([0, 30_000]);
  });

  it('counts for at most 15 minutes', () => {
    expect(runTimes(busy(86_400_000), 900_000).times).toEqual([0, 900_000]);
  });

  it.each([NaN, -1])('is ignored when it is %d', (retryAfter) => {
    expect(runTimes(busy(retryAfter), 150).times).toEqual([0, 50, 150]);
  });

  it('holds for one failure of retryWithBackoff, whatever wakes it', () => {
    const { scheduler, advance } = manualClock();
    const wake = new Subject<void>();
    const times: number[] = [];
    defer(() => throwError(() => (times.push(scheduler.now()) === 1 ? busy(5_000) : new Error('other'))))
      .pipe(retryWithBackoff({ scheduler, wake, initial: 60_000 }))
      .subscribe();
    for (const time of [5_001, 1]) {
      wake.next();
      advance(time);
    }
    expect(times).toEqual([0, 5_000, 5_001]);
  });
});
