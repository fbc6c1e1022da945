import { Observable, type SchedulerLike, type Subscriber, type Subscription } from 'rxjs';
import type { Backoff } from '../../model/backoff.js';
import { scheduleAfter } from '../../rx/scheduling.js';
import { Retrier, type Retry } from '../retryWithBackoff.js';

/** A new trigger retries no sooner than this after a failure, or a run that triggers itself and fails would spin. */
const MIN_WAIT = 1_000;

/** The failures in a row of one key, fed through `retryWithBackoff`. A key that does not fail never has one. */
export class FailureStreak {
  /** How many attempts have failed. */
  count = 0;
  private readonly retrier: Retrier;
  private readonly subscription: Subscription;
  private attempt: Subscriber<never> | undefined;
  private hurrying: Subscription | undefined;
  private delay: number | undefined;
  private failedAt = 0;

  /** `onDue` is called when it is time for the next attempt. */
  constructor(
    backoff: Required<Backoff>,
    private readonly scheduler: SchedulerLike,
    onDue: () => void,
  ) {
    const attempts = new Observable<never>((attempt) => {
      this.attempt = attempt;
      this.hurrying?.unsubscribe();
      this.hurrying = undefined;
      if (this.count > 0) onDue();
    });
    this.retrier = new Retrier(backoff, scheduler, this);
    this.subscription = this.retrier.retry(attempts).subscribe(IGNORE_ERROR);
  }

  /** Counts a failure. Returns the delay before the next attempt, or `undefined` when there will be none. */
  fail(error: unknown): number | undefined {
    this.count++;
    this.delay = undefined;
    this.failedAt = this.scheduler.now();
    this.attempt!.error(error);
    this.attempt = undefined;
    return this.delay;
  }

  onRetry({ delay }: Retry): void {
    this.delay = delay;
  }

  /** Ends the backoff early, for a new trigger, but no sooner than `MIN_WAIT` after the failure. */
  hurry(): void {
    const waited = Math.max(0, this.scheduler.now() - this.failedAt);
    this.hurrying ??= scheduleAfter(this.scheduler, Math.max(0, MIN_WAIT - waited), () => this.retrier.endWait());
  }

  end(): void {
    this.subscription.unsubscribe();
    this.hurrying?.unsubscribe();
  }
}

// When the `Retrier` gives up, its stream errors. `fail` then returns `undefined`, and its caller reports the error.
const IGNORE_ERROR = { error: (): void => undefined };
