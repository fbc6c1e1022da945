import { describe, expect, it, jest } from '@jest/globals';
import { reconcile } from 'rxkube';
import { finalize, NEVER, of, range, Subject } from 'rxjs';
import { useVirtualTime } from '../support/virtualTime.js';
import { aborted, done, retrying } from './queue/outcomes.js';

useVirtualTime();

/** A `reconcile` whose runs are Promises that the test settles. */
function manual(options = {}) {
  const triggers = new Subject<string>();
  const runs: any[] = [];
  const outcomes: any[] = [];
  const complete = jest.fn();
  const subscription = triggers
    .pipe(
      reconcile(
        (key, context) => new Promise((resolve, reject) => runs.push({ key, context, resolve, reject })),
        options,
      ),
    )
    .subscribe({ next: (outcome) => outcomes.push(outcome), complete });
  const trigger = (...keys) => (keys.forEach((key) => triggers.next(key)), jest.advanceTimersByTimeAsync(1));
  return { trigger, runs, outcomes, complete, subscription };
}

describe('reconcile with Promises', () => {
  it('retries a rejection, and follows an Observable that a Promise resolves to', async () => {
    const { trigger, runs, outcomes } = manual({ backoff: { jitter: 0 } });
    await trigger('a');
    runs[0].reject('error');
    await jest.advanceTimersByTimeAsync(60);
    runs[1].resolve(of(1, 2));
    await jest.advanceTimersByTimeAsync(0);
    expect(outcomes).toEqual([retrying('a', 1, 50), done('a', 2, { value: 2 })]);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('frees the slot at a timeout, but keeps the key locked until its Promise settles', async () => {
    const { trigger, runs, outcomes } = manual({ timeout: 100, concurrency: 1 });
    await trigger('a', 'b');
    await jest.advanceTimersByTimeAsync(110);
    runs[1].resolve();
    await jest.advanceTimersByTimeAsync(5_000);
    expect(runs.map(({ key }) => key)).toEqual(['a', 'b']);
    expect(runs[0].context.signal.reason.name).toBe('TimeoutError');

    runs[0].resolve('too late');
    await jest.advanceTimersByTimeAsync(5);
    expect(runs[2]).toMatchObject({ key: 'a', context: { attempt: 2 } });
    expect(outcomes.map(({ type }) => type)).toEqual(['retrying', 'done']);
  });

  it('starts the replacement of a superseded run only when that has settled', async () => {
    const { trigger, runs, outcomes } = manual({ abortSuperseded: true });
    await trigger('a');
    const { signal } = { ...runs[0].context };
    await trigger('a');
    expect([signal.aborted, runs.length, outcomes]).toEqual([true, 1, [aborted('a')]]);

    runs[0].reject(signal.reason);
    await jest.advanceTimersByTimeAsync(5);
    expect([runs.length, outcomes]).toEqual([2, [aborted('a')]]);
  });

  it('completes after the grace period whether or not the runs listen', async () => {
    const until = new Subject<void>();
    const { trigger, runs, outcomes, complete } = manual({ until, gracePeriod: 1_000 });
    await trigger('a');
    until.next();
    await jest.advanceTimersByTimeAsync(999);
    expect([runs[0].context.signal.aborted, complete.mock.calls.length]).toEqual([false, 0]);
    await jest.advanceTimersByTimeAsync(1);
    expect([runs[0].context.signal.aborted, complete.mock.calls.length, outcomes]).toEqual([true, 1, [aborted('a')]]);
  });

  it('waits at shutdown for a run that timed out and has not settled', async () => {
    const until = new Subject<void>();
    const { trigger, runs, complete } = manual({ until, timeout: 10 });
    await trigger('a');
    await jest.advanceTimersByTimeAsync(20);
    until.next();
    await jest.advanceTimersByTimeAsync(1_000);
    expect(complete).not.toHaveBeenCalled();
    runs[0].resolve();
    await jest.advanceTimersByTimeAsync(0);
    expect(complete).toHaveBeenCalled();
  });

  it('aborts runs and leaves no timer on unsubscription', async () => {
    const { trigger, runs, subscription } = manual({ timeout: 10_000, concurrency: 2 });
    await trigger('a', 'b', 'c', 'd');
    runs[0].reject('error');
    await trigger('a');
    subscription.unsubscribe();
    expect(runs.slice(1).map(({ context }) => context.signal.aborted)).toEqual([true, true]);
    expect(jest.getTimerCount()).toBe(0);
  });

  it.each([
    ['synchronous', () => 1],
    ['already resolved', async () => 1],
  ])('yields to the event loop during %s runs', async (_, work) => {
    let finished = 0;
    let finishedAtTimer;
    range(0, 10_000)
      .pipe(reconcile(work))
      .subscribe(() => finished++);
    setTimeout(() => (finishedAtTimer = finished));
    await jest.runAllTimersAsync();
    expect(finishedAtTimer).toBeLessThan(finished);
    expect(finished).toBe(10_000);
  });
});

describe('an aborted run whose teardown throws', () => {
  function start(options) {
    const triggers = new Subject<string>();
    const outcomes: string[] = [];
    const teardown = jest.fn(() => {
      throw new Error('teardown');
    });
    const subscription = triggers
      .pipe(reconcile(() => NEVER.pipe(finalize(teardown)), options))
      .subscribe({ next: ({ type }) => outcomes.push(type), error: () => outcomes.push('error') });
    const trigger = (key) => (triggers.next(key), jest.advanceTimersByTime(1));
    return { trigger, outcomes, teardown, subscription };
  }

  it('is still retried after its timeout', () => {
    const { trigger, outcomes } = start({ timeout: 10, backoff: { maxAttempts: 2 } });
    trigger('a');
    jest.advanceTimersByTime(100);
    expect(outcomes).toEqual(['retrying', 'failed']);
  });

  it('does not end the stream when it is superseded', () => {
    const { trigger, outcomes } = start({ abortSuperseded: true });
    ['a', 'a'].forEach(trigger);
    expect(outcomes).toEqual(['aborted']);
  });

  it('does not keep unsubscribing from aborting the other runs', () => {
    const { trigger, teardown, subscription } = start({});
    ['a', 'b'].forEach(trigger);
    subscription.unsubscribe();
    expect(teardown).toHaveBeenCalledTimes(2);
  });
});
