import { isObservable, Subscription, type Observable } from 'rxjs';

type RunResult = { readonly value: unknown } | { readonly error: unknown };

/** Hears how each {@link Run} goes. `target` is what the run is for. */
export interface RunListener<S> {
  /** Called with true when the work begins, and with false when it has really stopped, before `ended` or `settled`. */
  busyChanged(isBusy: boolean): void;
  /** The work returned or threw. Not called after `abort`. */
  ended(target: S, result: RunResult): void;
  /** The Promise of an aborted run has settled at last. */
  settled(target: S): void;
  /**
   * Called after `ended` or `settled` when the work's Promise settled. The stack is then empty, so no emission is under
   * way and the next run may start at once.
   */
  atRest(): void;
}

/** One call of the user's work, whether that returns a value, a Promise or an Observable. */
export class Run<S = unknown> {
  /** Whether the work may still be doing something. A Promise cannot be cancelled, so this outlasts `abort`. */
  busy = true;
  private controller: AbortController | undefined;
  private abortReason: Error | undefined;
  private subscription: Subscription | undefined;

  constructor(
    private readonly target: S,
    private readonly listener: RunListener<S>,
  ) {}

  /** Made on first use: an `AbortController` costs more than all the rest of a run. */
  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      if (this.abortReason) this.controller.abort(this.abortReason);
    }
    return this.controller.signal;
  }

  start(work: () => unknown): void {
    this.listener.busyChanged(true);
    let result: unknown;
    try {
      result = work();
    } catch (error) {
      return this.end({ error });
    }
    if (typeof (result as PromiseLike<unknown> | null | undefined)?.then !== 'function') return this.take(result);
    Promise.resolve(result).then(
      (value) => (this.take(value), this.listener.atRest()),
      (error: unknown) => (this.end({ error }), this.listener.atRest()),
    );
  }

  abort(reason: Error): void {
    if (this.abortReason) return;
    this.abortReason = reason;
    if (this.subscription && this.busy) this.becomeIdle();
    this.controller?.abort(reason);
    try {
      this.subscription?.unsubscribe();
    } catch {
      // An error from the Observable's teardown is ignored, like a rejection after the abort: the run's outcome is
      // already decided.
    }
  }

  private take(result: unknown): void {
    if (isObservable(result) && !this.abortReason) this.follow(result);
    else this.end({ value: result });
  }

  private follow(result: Observable<unknown>): void {
    let value: unknown;
    this.subscription = new Subscription();
    this.subscription.add(
      result.subscribe({
        next: (latest) => (value = latest),
        error: (error: unknown) => this.end({ error }),
        complete: () => this.end({ value }),
      }),
    );
  }

  private becomeIdle(): void {
    this.busy = false;
    this.listener.busyChanged(false);
  }

  private end(result: RunResult): void {
    if (!this.busy) return;
    this.becomeIdle();
    if (this.abortReason) this.listener.settled(this.target);
    else this.listener.ended(this.target, result);
  }
}
