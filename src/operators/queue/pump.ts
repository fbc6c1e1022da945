import type { SchedulerLike, Subscription } from 'rxjs';
import { scheduleAfter } from '../../rx/scheduling.js';

/** A slice ends after this many steps or this many milliseconds, and the event loop gets a turn. */
const SLICE_STEPS = 2_000;
const SLICE_TIME = 10;

/** Repeats a step in a loop, never by recursion, while there is work; and yields to the event loop between slices. */
export class Pump {
  private tick: Subscription | undefined;
  private stepsLeft = 0;
  private sliceEnd = 0;

  constructor(
    private readonly scheduler: SchedulerLike,
    private readonly hasWork: () => boolean,
    private readonly step: () => void,
  ) {}

  /** Runs the loop once the caller's stack has unwound. */
  later(): void {
    if (this.tick || !this.hasWork()) return;
    this.tick = scheduleAfter(this.scheduler, 0, () => {
      this.tick = undefined;
      this.stepsLeft = SLICE_STEPS;
      this.sliceEnd = this.scheduler.now() + SLICE_TIME;
      this.now();
    });
  }

  /**
   * Runs the loop for what is left of the slice. Call it only from a timer or a Promise callback, never in an emission.
   */
  now(): void {
    for (; this.stepsLeft > 0 && this.hasWork(); this.stepsLeft--) {
      if (this.stepsLeft < SLICE_STEPS && this.scheduler.now() > this.sliceEnd) break;
      this.step();
    }
    this.later();
  }

  stop(): void {
    this.tick?.unsubscribe();
  }
}
