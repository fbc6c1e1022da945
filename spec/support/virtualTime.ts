import { afterEach, beforeEach, jest } from '@jest/globals';
import { VirtualTimeScheduler } from 'rxjs';

/** Not the time of day: the server's times have whole seconds, so a result can depend on where in a second a test starts. */
const START = Date.UTC(2030, 0);

/** Runs each test on Jest's fake timers, from `now`. With `jitter: false`, `Math.random` gives 0. */
export function useVirtualTime({ now = START, jitter = true }: { now?: number | Date; jitter?: boolean } = {}): void {
  beforeEach(() => {
    jest.useFakeTimers({ now });
    if (!jitter) jest.spyOn(Math, 'random').mockReturnValue(0);
  });
  afterEach(() => {
    jest.useRealTimers();
    jest.restoreAllMocks();
  });
}

/** Moves the fake timers on, and lets promises settle. */
export const pass = (time: number) => jest.advanceTimersByTimeAsync(time);

/** Waits on the global `setTimeout`, which fake timers replace. They do not replace that of `node:timers/promises`. */
export const sleep = (time: number) => new Promise((resolve) => setTimeout(resolve, time));

/** A scheduler whose time starts at 0 and moves only with `advance`. */
export function manualClock() {
  const scheduler = new VirtualTimeScheduler();
  const advance = (ms: number) => {
    scheduler.maxFrames = scheduler.frame + ms;
    scheduler.flush();
    scheduler.frame = scheduler.maxFrames;
  };
  return { scheduler, advance };
}
