import type { SchedulerLike } from 'rxjs';
import type { QueueEvent } from './monitor.js';
import type { Outcome } from './outcome.js';
import { RunClock } from './runClock.js';

export interface SlotOptions {
  readonly concurrency: number;
  readonly timeout: number;
  readonly scheduler: SchedulerLike;
  readonly monitor: ((event: QueueEvent) => void) | undefined;
}

/** One run's place among those that may be under way at once. */
export interface Slot {
  readonly since: number;
  /** How long the run's key waited for it. */
  readonly waited: number;
  clock: RunClock | undefined;
}

/** Counts the runs of one queue against its `concurrency`, and tells the monitor when each starts and finishes. */
export class Slots {
  private active = 0;
  /** Those of the active runs that pause, and so let another have their slot. */
  private paused = 0;

  constructor(
    private readonly options: SlotOptions,
    private readonly onFreed: () => void,
  ) {}

  get isAnyFree(): boolean {
    return this.active - this.paused < this.options.concurrency;
  }

  /** Takes a slot for a key that has waited since `queuedAt`. */
  take(queuedAt: number): Slot {
    const since = this.options.scheduler.now();
    this.active++;
    return { since, waited: Math.max(0, since - queuedAt), clock: undefined };
  }

  /** `depth` is how many keys still wait. */
  reportStart({ waited }: Slot, depth: number): void {
    this.options.monitor?.({ type: 'started', depth, active: this.active, waited });
  }

  /** A run that ends its pause has its slot again even when none is free. Waiting for one would make the pause longer. */
  newClock(timedOut: () => void): RunClock {
    const pauseChanged = (isPaused: boolean): void => {
      this.paused += isPaused ? 1 : -1;
      if (isPaused) this.onFreed();
    };
    return new RunClock(this.options.scheduler, this.options.timeout, { timedOut, pauseChanged });
  }

  free({ clock, since }: Slot, outcome: Outcome['type'], requeued = false): void {
    const { monitor, scheduler } = this.options;
    clock?.stop();
    this.active--;
    this.onFreed();
    monitor?.({
      type: 'finished',
      active: this.active,
      duration: Math.max(0, scheduler.now() - since),
      outcome,
      requeued,
    });
  }
}
