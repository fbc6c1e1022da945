import { defer, ignoreElements, NEVER, repeat, share, tap, type Observable, type SchedulerLike } from 'rxjs';
import { after } from '../../rx/scheduling.js';

/** Restoring etcd and restarting the API server takes at least this long. A shorter loss of contact hides nothing. */
export const SHORTEST_OUTAGE = 3000;

const TICK = 1000;

/**
 * Notices when this process did not run for as long as an outage takes: it was stopped, suspended or busy. The server
 * may have left and come back meanwhile, and all that a watch then sees is a connection that has ended.
 */
export interface Pauses {
  /** Pauses are noticed while this has subscribers. */
  readonly noticing$: Observable<never>;
  /** Whether a pause ended after `time`. */
  hasResumedSince(time: number): boolean;
}

/** For a `Transport` behind which no outage can hide. It spares a simulation a timer for each virtual second. */
export const NO_PAUSES: Pauses = { noticing$: NEVER, hasResumedSince: () => false };

/** Notices a pause by a timer that comes late. All subscribers share that timer. */
export class TimedPauses implements Pauses {
  private tickedAt = 0;
  private resumedAt = -Infinity;

  readonly noticing$: Observable<never>;

  // `now()` is the time of day, which also passes while the machine is suspended.
  constructor(private readonly scheduler: SchedulerLike) {
    this.noticing$ = defer(() => {
      this.tickedAt = scheduler.now();
      return after(TICK, scheduler).pipe(repeat());
    }).pipe(
      tap(() => this.tick()),
      ignoreElements(),
      share(),
    );
  }

  hasResumedSince(time: number): boolean {
    // After a pause, a socket's callback may come before the timer's.
    this.tick();
    return this.resumedAt > time;
  }

  private tick(): void {
    const now = this.scheduler.now();
    if (now - this.tickedAt >= SHORTEST_OUTAGE) this.resumedAt = now;
    this.tickedAt = now;
  }
}
