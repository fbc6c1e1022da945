import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { asyncScheduler, Subscription, type SchedulerAction, type SchedulerLike } from 'rxjs';
import type { Random } from '../random.js';
import type { Alarm } from './alarmQueue.js';
import type { Clock } from './clock.js';

/** Whose code is running. Outside a simulation it is nobody's, and that code keeps real time. */
export const currentActor = new AsyncLocalStorage<Actor>();

/**
 * A simulated process: one life of the operator, the workload, or the servers. Whatever it starts, through any chain of
 * Promises and timers, is its own too.
 */
export class Actor {
  /** Is unsubscribed when the actor dies. */
  readonly lifetime = new Subscription();
  /** Sets timers that are this actor's, whoever calls it. */
  readonly scheduler: SchedulerLike = {
    now: () => this.clock.now,
    schedule: <T>(work: (this: SchedulerAction<T>, state?: T) => void, delay?: number, state?: T) =>
      this.run(() => asyncScheduler.schedule(work, delay, state)),
  };
  private readonly scope = currentActor.run(this, () => new AsyncResource('rxkube.actor'));

  /** `onUncaught` hears what a timer's callback throws. `runsAt` says when work that is due at a time gets to run. */
  constructor(
    readonly clock: Clock,
    readonly random: Random,
    private readonly onUncaught: (error: unknown) => void,
    private readonly runsAt = (due: number): number => due,
  ) {}

  get alive(): boolean {
    return !this.lifetime.closed;
  }

  run<R>(work: () => R): R {
    return this.scope.runInAsyncScope(work);
  }

  /** Calls `work` after `delay`, unless the actor is dead by then. A `scope` gives it the async context of its maker. */
  after(delay: number, work: () => void, scope = this.scope): Alarm {
    const { now } = this.clock;
    return this.clock.set(this.runsAt(now + delay) - now, () => {
      try {
        if (this.alive) scope.runInAsyncScope(work);
      } catch (error) {
        this.onUncaught(error);
      }
    });
  }

  /** Counts a call. It throws once the caller is spinning, since nothing else can end a synchronous loop. */
  guard(effort = 1): void {
    if (this.clock.spend(effort) > 1) throw new Error('simulate stopped a loop that never waits');
  }

  /** Stops the actor where it stands, as a signal stops a process: none of its code is told. */
  kill(): void {
    this.lifetime.unsubscribe();
  }
}
