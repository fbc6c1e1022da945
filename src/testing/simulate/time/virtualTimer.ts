import { AsyncResource } from 'node:async_hooks';
import type { Actor } from './actor.js';
import type { Alarm } from './alarmQueue.js';
import type { Clock } from './clock.js';

/** Far from the ids of real timers, which simulated code may clear too. */
const FIRST_ID = 2 ** 30;
/** The timers of each run that have been asked for their id. */
const numbered = new WeakMap<Clock, VirtualTimer[]>();

/** What `setTimeout`, `setInterval` and `setImmediate` return in a simulation. It has the methods of Node's own. */
export class VirtualTimer {
  // Carries the maker's AsyncLocalStorage values to the callback, as a real timer does.
  private readonly scope = new AsyncResource('rxkube.timer');
  private alarm: Alarm | undefined;
  private referenced = true;
  private id: number | undefined;

  constructor(
    private readonly actor: Actor,
    private readonly callback: () => void,
    private readonly delay: number,
    private readonly repeats = false,
  ) {
    this.start();
  }

  refresh(): this {
    if (!this.alarm) return this;
    this.close();
    this.start();
    return this;
  }

  close(): this {
    if (this.alarm) this.actor.clock.cancel(this.alarm);
    this.alarm = undefined;
    return this;
  }

  ref(): this {
    this.referenced = true;
    return this;
  }

  unref(): this {
    this.referenced = false;
    return this;
  }

  hasRef(): boolean {
    return this.referenced;
  }

  [Symbol.toPrimitive](): number {
    const timers = numbered.get(this.actor.clock) ?? [];
    numbered.set(this.actor.clock, timers);
    return (this.id ??= FIRST_ID + timers.push(this) - 1);
  }

  private start(): void {
    const ring = (): void => {
      if (this.repeats) this.start();
      this.callback();
    };
    this.alarm = this.actor.after(this.delay, ring, this.scope);
  }
}

/** The virtual timer that `handle` is, or whose id it is in the run of `clock`. */
export function timerOf(handle: unknown, clock: Clock | undefined): VirtualTimer | undefined {
  if (handle instanceof VirtualTimer) return handle;
  if (!clock || (typeof handle !== 'number' && typeof handle !== 'string')) return undefined;
  return numbered.get(clock)?.[Number(handle) - FIRST_ID];
}

/** The delay that Node makes of `given`. It is never 0, so a loop of timers moves the clock. */
export function delayOf(given: unknown): number {
  const delay = Number(given);
  return delay >= 1 && delay < 2 ** 31 ? Math.trunc(delay) : 1;
}
