import { describe, expect, it } from '@jest/globals';
import { asyncScheduler, Subject, take } from 'rxjs';
import { mapBursts, SLICE_STEPS } from '../../src/rx/mapBursts.js';
import { marbleTest } from '../support/marbles.js';
import { manualClock } from '../support/virtualTime.js';

/** Each value `n` takes `n` steps, of which only the last emits. */
function counting() {
  const { scheduler, advance } = manualClock();
  const source = new Subject<number>();
  const seen = { steps: 0, bursts: [] as (readonly number[])[], events: [] as unknown[] };
  function* project(burst: readonly number[]) {
    seen.bursts.push(burst);
    for (const n of burst) for (let i = 1; i <= n; i++) yield (seen.steps++, i === n ? n : undefined);
  }
  const subscription = source.pipe(mapBursts(() => project, scheduler)).subscribe({
    next: (value) => seen.events.push(value),
    error: (error) => seen.events.push(error),
    complete: () => seen.events.push('complete'),
  });
  return { source, seen, subscription, scheduler, turn: () => advance(0) };
}

function* twice(burst: readonly string[]) {
  for (const value of burst) {
    if (value === 'x') throw 'error';
    yield* [value, undefined, value];
  }
}

describe('mapBursts', () => {
  it.each([
    ['emits in the frame of the value', '-a----b----|', '-(aa)-(bb)-|'],
    ['passes an empty source', '|', '|'],
    ['passes a silent source', '-', '-'],
    ['passes an error', '-a----#', '-(aa)-#'],
    ['errors when the function throws', '-x-a', '-#'],
  ])('%s', (_, source, expected) =>
    marbleTest(({ cold, expectObservable }) =>
      expectObservable(cold(source).pipe(mapBursts(() => twice, asyncScheduler))).toBe(expected),
    )(),
  );

  it('never makes ordinary traffic wait, however much of it there is', () => {
    const { source, seen } = counting();
    for (let i = 0; i < 3 * SLICE_STEPS; i++) source.next(5);
    expect(seen.events).toHaveLength(3 * SLICE_STEPS);
  });

  it('pauses a long value after one slice, and completes only after its last step', () => {
    const { source, seen, turn } = counting();
    source.next(3 * SLICE_STEPS);
    source.complete();
    expect(seen).toMatchObject({ steps: SLICE_STEPS, events: [] });
    turn();
    expect(seen.events).toEqual([3 * SLICE_STEPS, 'complete']);
  });

  it('counts the steps of all the values of one turn together', () => {
    const { source, seen } = counting();
    for (let i = 0; i < 20; i++) source.next(SLICE_STEPS / 2);
    expect(seen.steps).toBeLessThan(2 * SLICE_STEPS);
  });

  it('gives the values that came during a pause as one burst, in order', () => {
    const { source, seen, turn } = counting();
    for (const n of [2 * SLICE_STEPS, 1, 2, 3]) source.next(n);
    turn();
    expect(seen.bursts).toEqual([[2 * SLICE_STEPS], [1, 2, 3]]);
  });

  it('leaves no timer when it is unsubscribed in a pause', () => {
    const { source, subscription, scheduler } = counting();
    source.next(2 * SLICE_STEPS);
    expect(scheduler.actions).toHaveLength(1);
    subscription.unsubscribe();
    expect(scheduler.actions).toEqual([]);
  });

  it('lets a value that is raised during an emission wait its turn, and stops at once when unsubscribed', () => {
    const source = new Subject<string>();
    const seen: string[] = [];
    source
      .pipe(
        mapBursts(() => twice, asyncScheduler),
        take(3),
      )
      .subscribe((value) => seen.push(value) === 1 && source.next('b'));
    source.next('a');
    expect([seen, source.observed]).toEqual([['a', 'a', 'b'], false]);
  });
});
