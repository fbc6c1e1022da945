import {
  asyncScheduler,
  defer,
  Observable,
  retryWhen,
  take,
  tap,
  type MonoTypeOperatorFunction,
  type SchedulerLike,
  type Subscriber,
  type Subscription,
} from 'rxjs';
import { backoffDelay, backoffRules, completeBackoff, type Backoff } from '../model/backoff.js';
import { TerminalError } from '../model/errors/errors.js';
import { retryAfterIn } from '../model/errors/retryAfter.js';
import { aBoolean, aFunction, anObservable, aScheduler, checkOptions } from '../model/options.js';
import { scheduleAfter } from '../rx/scheduling.js';

/** A failure that is about to be retried. */
export interface Retry {
  readonly error: unknown;
  /** The attempt that failed, counted from 1. */
  readonly attempt: number;
  /** The wait before the next one, in milliseconds. */
  readonly delay: number;
}

/**
 * The options of {@link retryWithBackoff}. The backoff's defaults are `initial: 50`, `factor: 2`, `max: 300_000`,
 * `jitter: 0.1` and `maxAttempts: Infinity`.
 */
export interface RetryWithBackoffOptions extends Backoff {
  /** Subscribed to during each wait. A value ends the wait early, but for a `Retry-After`, and keeps the count. */
  readonly wake?: Observable<unknown>;
  /** Hears of each failure that will be retried. */
  readonly onRetry?: (retry: Retry) => void;
  /** Whether a value from the source starts the count again, as a long-lived source needs. Default: false. */
  readonly resetOnSuccess?: boolean;
  /** Default: `asyncScheduler`. */
  readonly scheduler?: SchedulerLike;
}

/**
 * Subscribes to the source again after each error, waiting longer each time.
 *
 * ```text
 * source                            -a#
 * retryWithBackoff({ initial: 2 })  -a---a-----a---------a--
 * ```
 *
 * ```ts
 * defer(() => cluster.list(Pod)).pipe(retryWithBackoff({ maxAttempts: 5 }));
 * ```
 *
 * After an `ApiError` with a `Retry-After`, also as a `cause` or in an aggregate, it waits at least that long, up to
 * 15 minutes.
 *
 * A `TerminalError`, the error of the last of `maxAttempts`, and an error from `wake` or `onRetry` end the stream.
 * Completion passes through. Unsubscribing cancels the wait.
 */
export function retryWithBackoff<T>(options: RetryWithBackoffOptions = {}): MonoTypeOperatorFunction<T> {
  checkOptions('retryWithBackoff', options, {
    ...backoffRules,
    wake: anObservable,
    onRetry: aFunction,
    resetOnSuccess: aBoolean,
    scheduler: aScheduler,
  });
  const { wake, onRetry, resetOnSuccess, scheduler = asyncScheduler } = options;
  const backoff = completeBackoff(options);

  return (source) =>
    defer(() => {
      const retrier = new Retrier(backoff, scheduler, { wake, onRetry });
      return retrier.retry(resetOnSuccess ? source.pipe(tap(() => retrier.reset())) : source);
    });
}

/**
 * The state of one subscription to {@link retryWithBackoff}. `reconcile` holds one for each failing key, tens of
 * thousands in an outage, so it is one object where a chain of operators would take twice the memory.
 */
export class Retrier {
  private attempt = 0;
  /** Set while a `Retry-After` lasts: how long the wait goes on after that. */
  private rest: number | undefined;
  private retries: Subscriber<void> | undefined;
  private timer: Subscription | undefined;
  private waking: Subscription | undefined;

  constructor(
    private readonly backoff: Required<Backoff>,
    private readonly scheduler: SchedulerLike,
    private readonly hooks: Pick<RetryWithBackoffOptions, 'wake' | 'onRetry'>,
  ) {}

  retry<T>(source: Observable<T>): Observable<T> {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the one call site, to change with RxJS 9
    return retryWhen<T>((errors) => new Observable<void>((retries) => this.listen(errors, retries)))(source);
  }

  reset(): void {
    this.attempt = 0;
  }

  /**
   * Ends the current backoff, if any, as soon as the server allows. The retry is scheduled, or a synchronous `wake`
   * would retry by recursion.
   */
  endWait(): void {
    if (this.rest !== undefined) this.rest = 0;
    else if (this.timer) this.retryAfter(0);
  }

  /** Cancels the wait. `listen` returns `this`, so RxJS calls this method as the teardown of `retryWhen`'s notifier. */
  unsubscribe(): void {
    this.timer?.unsubscribe();
    this.waking?.unsubscribe();
    this.timer = this.waking = this.rest = undefined;
  }

  private listen(errors: Observable<unknown>, retries: Subscriber<void>): this {
    this.retries = retries;
    // `retryWhen` makes a new `errors` Subject for each subscription, so there is no need to unsubscribe from it.
    errors.subscribe((error) => {
      try {
        this.wait(error);
      } catch (fatal) {
        retries.error(fatal);
      }
    });
    return this;
  }

  private wait(error: unknown): void {
    const attempt = ++this.attempt;
    if (error instanceof TerminalError || attempt >= this.backoff.maxAttempts) throw error;
    const asked = retryAfterIn(error);
    const delay = Math.max(asked, backoffDelay(this.backoff, attempt));
    this.hooks.onRetry?.({ error, attempt, delay });
    if (asked > 0) this.rest = delay - asked;
    if (!this.retries!.closed) this.retryAfter(asked || delay);
    if (!this.retries!.closed) this.waking = this.hooks.wake && this.listenTo(this.hooks.wake);
  }

  private listenTo(wake: Observable<unknown>): Subscription {
    return wake.pipe(take(1)).subscribe({ next: () => this.endWait(), error: (error) => this.retries!.error(error) });
  }

  private retryAfter(delay: number): void {
    this.timer?.unsubscribe();
    this.timer = scheduleAfter(this.scheduler, delay, () => {
      const { rest } = this;
      this.rest = undefined;
      if (rest) return this.retryAfter(rest);
      this.unsubscribe();
      this.retries!.next();
    });
  }
}
