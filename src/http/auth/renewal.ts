import { asyncScheduler, Observable, share, takeUntil, type SchedulerLike } from 'rxjs';
import { scheduleAfter } from '../../rx/scheduling.js';

// A renewal, such as a run of a plugin, can take longer than any one request waits: an attempt on the Lease gives up
// after 5 s. So it goes on when nobody waits. It must then not keep the process alive, so its timer, process and
// sockets are all unreferenced, and it is whoever waits that keeps the process alive.

/** Subscribers share one run of `renewal$`, which outlives them. Only `closed$` stops it early. */
export function outliveWaiters<T>(renewal$: Observable<T>, closed$: Observable<unknown>): Observable<T> {
  const shared$ = renewal$.pipe(takeUntil(closed$), share({ resetOnRefCountZero: false }));
  return new Observable((subscriber) => {
    const keepAlive = setInterval(() => {}, 3_600_000);
    subscriber.add(() => clearInterval(keepAlive));
    return shared$.subscribe(subscriber);
  });
}

/** Mirrors `renewal$`, but fails with what `tooLate` gives after `limit` ms. Its timer lets the process exit. */
export function withinTime<T>(
  renewal$: Observable<T>,
  limit: number,
  scheduler: SchedulerLike,
  tooLate: () => Error,
): Observable<T> {
  return new Observable((subscriber) => {
    const fail = () => subscriber.error(tooLate());
    if (scheduler === asyncScheduler) {
      // A scheduler has no way to unreference its timer.
      const timer = setTimeout(fail, limit).unref();
      subscriber.add(() => clearTimeout(timer));
    } else {
      subscriber.add(scheduleAfter(scheduler, limit, fail));
    }
    return renewal$.subscribe(subscriber);
  });
}
