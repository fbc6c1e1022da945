import type { SchedulerLike, Subscriber, Subscription } from 'rxjs';
import { monotonicClock, scheduleAfter } from '../../rx/scheduling.js';
import type { Interruption } from './runLink.js';

/** Hears of a {@link RunClock}. */
export interface ClockListener {
  timedOut(): void;
  /** A pause began, or ended. Pauses that overlap count as one. */
  pauseChanged(isPaused: boolean): void;
}

/** The timeout of one run, which stands still while the run pauses. A run with neither has no clock. */
export class RunClock {
  private readonly pauses = new Set<Subscriber<Interruption>>();
  private readonly now: () => number;
  private timer: Subscription | undefined;
  private runningSince = 0;

  constructor(
    private readonly scheduler: SchedulerLike,
    private timeLeft: number,
    private readonly listener: ClockListener,
  ) {
    this.now = monotonicClock(scheduler);
    this.run();
  }

  /** Pauses until `pause` is unsubscribed. */
  pause(pause: Subscriber<Interruption>): void {
    if (this.pauses.size === 0) {
      this.timer?.unsubscribe();
      this.timeLeft = Math.max(0, this.timeLeft - (this.now() - this.runningSince));
      this.listener.pauseChanged(true);
    }
    this.pauses.add(pause);
    pause.add(() => {
      if (!this.pauses.delete(pause) || this.pauses.size > 0) return;
      this.listener.pauseChanged(false);
      this.run();
    });
  }

  interrupt(interruption: Interruption): void {
    for (const pause of [...this.pauses]) pause.next(interruption);
  }

  stop(): void {
    this.timer?.unsubscribe();
    if (this.pauses.size > 0) this.listener.pauseChanged(false);
    this.pauses.clear();
  }

  private run(): void {
    this.runningSince = this.now();
    this.timer = scheduleAfter(this.scheduler, this.timeLeft, () => this.listener.timedOut());
  }
}
