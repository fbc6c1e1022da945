import { describe, expect, it, jest } from '@jest/globals';
import { asyncScheduler } from 'rxjs';
import { after, scheduleAfter } from '../../src/rx/scheduling.js';
import { marbles } from '../support/marbles.js';
import { useVirtualTime } from '../support/virtualTime.js';

const LONGEST_TIMER = 2 ** 31 - 1;

describe('scheduleAfter', () => {
  useVirtualTime();

  it.each([10, LONGEST_TIMER, LONGEST_TIMER + 1, 3 * LONGEST_TIMER + 5])(
    'runs once after %d ms, not earlier',
    (delay) => {
      const work = jest.fn();
      scheduleAfter(asyncScheduler, delay, work);
      jest.advanceTimersByTime(delay - 1);
      expect(work).not.toHaveBeenCalled();
      jest.advanceTimersByTime(1);
      expect([work.mock.calls.length, jest.getTimerCount()]).toEqual([1, 0]);
    },
  );

  it('is cancelled in any step of a long delay', () => {
    const timer = scheduleAfter(asyncScheduler, 3 * LONGEST_TIMER, () => {});
    jest.advanceTimersByTime(2 * LONGEST_TIMER + 1);
    expect(jest.getTimerCount()).toBe(1);
    timer.unsubscribe();
    expect(jest.getTimerCount()).toBe(0);
  });

  it('sets no timer for Infinity', () => {
    scheduleAfter(asyncScheduler, Infinity, () => {});
    expect(jest.getTimerCount()).toBe(0);
  });

  it('closes its subscription once it has run, so that a parent lets go of it', () => {
    const timer = scheduleAfter(asyncScheduler, 10, () => {});
    jest.advanceTimersByTime(10);
    expect(timer.closed).toBe(true);
  });
});

it('after emits once and completes, unless it is unsubscribed first', () =>
  marbles(({ expectObservable }) => {
    expectObservable(after(3, asyncScheduler)).toBe('---(a|)', { a: undefined });
    expectObservable(after(3, asyncScheduler), '^-!').toBe('');
    expectObservable(after(2 ** 32, asyncScheduler)).toBe(`${2 ** 32}ms (a|)`, { a: undefined });
  }));
