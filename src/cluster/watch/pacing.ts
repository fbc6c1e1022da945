import { backoffDelay, type Backoff } from '../../model/backoff.js';

/**
 * Why a list or watch must start again: the server `ended` the watch at once, the resource version or continue token
 * `expired`, the server's watch cache is `starting`, or any other `error`. Only `error` is a failure; the others are
 * routine unless they keep coming.
 */
export type Setback = 'ended' | 'expired' | 'starting' | 'error';

/** Being connected for this long with no setback resets the backoff. */
const STABLE = 10_000;

/** Decides how long one connection waits before it starts again, so that nothing can make it a hot loop. */
export class Pacing {
  private readonly attempts = new Map<Setback | 'lagging', number>();
  private connectedFor = 0;

  constructor(private readonly backoff: Required<Backoff>) {}

  /** Records time spent connected. */
  connected(duration: number): void {
    this.connectedFor += duration;
    if (this.connectedFor >= STABLE) this.reset();
  }

  reset(): void {
    this.attempts.clear();
  }

  /** Records a setback, or a retry while discovery is `lagging`, and gives how many there were since the last reset. */
  tally(sort: Setback | 'lagging'): number {
    const count = (this.attempts.get(sort) ?? 0) + 1;
    this.attempts.set(sort, count);
    this.connectedFor = 0;
    return count;
  }

  /** How many setbacks of this sort there were since the last reset. */
  count(setback: Setback): number {
    return this.attempts.get(setback) ?? 0;
  }

  /**
   * Records a setback and gives the delay. Each sort has its own count, and the first `ended` or `expired` has no
   * backoff.
   */
  after(setback: Setback, retryAfter = 0): { readonly attempt: number; readonly delay: number } {
    const attempt = this.tally(setback);
    const failures = setback === 'ended' || setback === 'expired' ? attempt - 1 : attempt;
    const delay = failures === 0 ? 0 : Math.max(1, backoffDelay(this.backoff, failures));
    return { attempt, delay: Math.max(delay, retryAfter) };
  }
}
