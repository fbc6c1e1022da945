import type { SchedulerLike } from 'rxjs';
import type { Logger } from '../model/logger.js';
import { monotonicClock } from '../rx/scheduling.js';

/** Time is cut into periods of this length. A key that has no busy run in one of them has rested. */
const PAUSE = 500;
/** The first warning comes after this many busy runs, and each later one after ten times as many. */
const RESTLESS = 500;
/** A `requeueAfter` below this makes a busy run. */
export const HASTY_REQUEUE = 100;

/**
 * Warns of a loop that no delay can mend, because each of its writes is different or it writes nothing: a key whose
 * runs are busy hundreds of times in a row. A run is busy when it writes, or asks to run again at once.
 */
export class RestlessKeys {
  private readonly now: () => number;
  private period = -Infinity;
  /** The count of each key that was busy in this period, and in the one before. */
  private current = new Map<string, number>();
  private previous = new Map<string, number>();

  constructor(
    scheduler: SchedulerLike,
    private readonly logger: Logger,
  ) {
    this.now = monotonicClock(scheduler);
  }

  countBusyRun(key: string): void {
    const period = Math.floor(this.now() / PAUSE);
    if (period !== this.period) {
      this.previous = period === this.period + 1 ? this.current : new Map();
      this.current = new Map();
      this.period = period;
    }
    const runs = (this.current.get(key) ?? this.previous.get(key) ?? 0) + 1;
    this.current.set(key, runs);
    if (runs < RESTLESS || !Number.isInteger(Math.log10(runs / RESTLESS))) return;
    this.logger.warn({ key, runs }, 'runs again and again with no rest: each run writes, or asks to run again at once');
  }
}
