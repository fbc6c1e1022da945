import { describe, expect, it, jest } from '@jest/globals';
import { defer, NEVER, of, throwError, timeout } from 'rxjs';
import { reconcile, requeueAfter } from 'rxkube';
import { record } from '../support/observables.js';
import { pass, sleep, useVirtualTime } from '../support/virtualTime.js';

useVirtualTime({ jitter: false });

async function outcomesOf(work, options) {
  const seen = record(of('a').pipe(reconcile(work, options)));
  await pass(100);
  seen.stop();
  return seen.values;
}

describe('reconcile: around', () => {
  it('is told the trigger and the number of each attempt', async () => {
    const told: unknown[] = [];
    const around = ({ trigger, attempt, name }, next) => (told.push([trigger, attempt, name]), next());
    await outcomesOf((_, { attempt }) => attempt === 1 && throwError(() => 'error'), { around });
    expect(told).toEqual([
      ['a', 1, undefined],
      ['a', 2, undefined],
    ]);
  });

  it.each([
    ['value', { size: 1 }],
    ['Promise', Promise.resolve(1)],
    ['Observable', of(1)],
  ])('gets from next the very %s that the work returns', async (_, result) => {
    const [outcome] = await outcomesOf(() => result, { around: (_, next) => next() === result });
    expect(outcome).toMatchObject({ type: 'done', value: true });
  });

  it.each([
    ['a Promise', (next) => Promise.race([next(), sleep(10).then(() => Promise.reject(new Error('slow')))])],
    ['an Observable', (next) => defer(next).pipe(timeout(10))],
  ])('that gives up on the work, as %s, aborts its signal and keeps its key locked', async (_, giveUp) => {
    const runs: { at: number; signal: AbortSignal }[] = [];
    const work = (_, { signal }) => (runs.push({ at: Date.now(), signal }), sleep(80));
    const outcomes = await outcomesOf(work, { around: (_, next) => giveUp(next), backoff: { initial: 1 } });
    expect([outcomes[0].type, runs.length, runs[0]!.signal.aborted]).toEqual(['retrying', 2, true]);
    expect(runs[1]!.at - runs[0]!.at).toBeGreaterThanOrEqual(80);
  });

  it('that forgets to return the work fails the run', async () => {
    const [outcome] = await outcomesOf(() => sleep(10), { around: (_, next) => void next() });
    expect(outcome.error.message).toContain('return what next() gives');
  });

  it('cannot start the work after its run has ended', async () => {
    const [work, kept] = [jest.fn(), [] as any[]];
    await outcomesOf(work, { around: (_, next) => kept.push(next) });
    expect(kept[0]).toThrow('called next after its run had ended');
    expect(work).not.toHaveBeenCalled();
  });

  it('can put a run off without calling the work', async () => {
    const work = jest.fn();
    expect(await outcomesOf(work, { around: () => requeueAfter(500) })).toMatchObject([{ requeueAfter: 500 }]);
    expect(work).not.toHaveBeenCalled();
  });

  it('fails the run, and not the stream, when it throws', async () => {
    const around = ({ attempt }, next) => (attempt === 1 ? JSON.parse('{') : next());
    expect(await outcomesOf(() => 'ok', { around })).toMatchObject([{ type: 'retrying' }, { value: 'ok' }]);
  });

  it("shares the run's signal, which the timeout aborts", async () => {
    const signals: AbortSignal[] = [];
    const around = ({ signal }, next) => (signals.push(signal), next());
    await outcomesOf((_, { signal }) => (signals.push(signal), NEVER), { around, timeout: 90 });
    expect(signals[0]).toBe(signals[1]);
    expect(signals[0].reason.name).toBe('TimeoutError');
  });

  it('costs no AbortController unless it reads the signal', async () => {
    const read = jest.spyOn(AbortController.prototype, 'signal', 'get');
    await outcomesOf(() => 1, { around: (_, next) => next() });
    expect(read).not.toHaveBeenCalled();
    await outcomesOf(() => 1, { around: ({ signal }) => signal.aborted });
    expect(read).toHaveBeenCalled();
  });

  it('must be a function', () => {
    expect(() => reconcile(() => 1, { around: [] })).toThrow('reconcile: option "around" must be a function');
  });
});
