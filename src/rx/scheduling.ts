import { asyncScheduler, Observable, Subscription, type SchedulerLike } from 'rxjs';

/** Node fires a timer at once when its delay is longer than this. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Calls `work` once after `delay` ms, however long that is; never, for `Infinity`. Unsubscribing cancels it. */
export function scheduleAfter(scheduler: SchedulerLike, delay: number, work: () => void): Subscription {
  if (delay <= LONGEST_TIMER) return scheduler.schedule(runOnce, delay, work);
  if (delay === Infinity) return new Subscription();
  const steps = new Subscription();
  steps.add(
    scheduleAfter(scheduler, LONGEST_TIMER, () => steps.add(scheduleAfter(scheduler, delay - LONGEST_TIMER, work))),
  );
  return steps;
}

// An RxJS action stays listed in its scheduler, and in any parent subscription, until it is unsubscribed.
function runOnce(this: Subscription, work?: () => void): void {
  this.unsubscribe();
  work?.();
}

/** RxJS's `timer`, for a delay of any length. */
export function after(delay: number, scheduler: SchedulerLike): Observable<void> {
  return new Observable((subscriber) =>
    scheduleAfter(scheduler, delay, () => {
      subscriber.next();
      subscriber.complete();
    }),
  );
}

/**
 * A clock in milliseconds that keeps pace with `scheduler`'s timers. The `now()` of RxJS's own schedulers is the time
 * of day, which jumps when the system's clock is set, so `performance.now()` replaces it. Any other scheduler, such as
 * a virtual one, keeps its `now()`.
 */
export function monotonicClock(scheduler: SchedulerLike): () => number {
  return scheduler.now === asyncScheduler.now ? () => performance.now() : () => scheduler.now();
}
