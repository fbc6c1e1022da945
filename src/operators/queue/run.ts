import { isObservable, Subscription, type Observable } from 'rxjs';
import { carryLink, type RunLink } from './runLink.js';
import { Settling, type Result } from './settling.js';

const FORGOTTEN_NEXT = 'The option "around" ended with no result while the work went on: return what next() gives';

/** Hears how each {@link Run} goes. `target` is what the run is for. */
export interface RunListener<S> {
  /** Called with true when the work begins, and with false when it has really stopped, before `ended` or `settled`. */
  busyChanged(isBusy: boolean): void;
  /** The work returned or threw. Not called after `abort`. */
  ended(target: S, result: Result): void;
  /** The Promise of an aborted run has settled at last. */
  settled(target: S): void;
  /**
   * Called after `ended` or `settled` when the work's Promise settled. The stack is then empty, so no emission is under
   * way and the next run may start at once.
   */
  atRest(): void;
  /** Makes the link of `run`. */
  link(target: S, run: Run<S>): RunLink;
}

/** What the work of a run may use of it. */
export type RunControls = Pick<Run, 'signal' | 'include'>;

/** One call of the user's work, whether that returns a value, a Promise or an Observable. */
export class Run<S = unknown> {
  /** Whether the work may still be doing something. A Promise cannot be cancelled, so this outlasts `abort`. */
  busy = true;
  /** Whether the run's own result is still to come. */
  private isPending = true;
  /** How many of the Promises that `include` has seen are unsettled. */
  private included = 0;
  private controller: AbortController | undefined;
  private abortReason: Error | undefined;
  private link: RunLink | undefined;
  private subscription: Subscription | undefined;

  constructor(
    private readonly target: S,
    private readonly listener: RunListener<S>,
  ) {}

  /** Made on first use: an `AbortController` costs more than all the rest of a run. */
  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      carryLink(this.controller.signal, () => (this.link ??= this.makeLink()));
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
    if (result instanceof Settling) return this.join(result);
    if (typeof (result as PromiseLike<unknown> | null | undefined)?.then !== 'function') return this.take(result);
    Promise.resolve(result).then(
      (value) => (this.take(value), this.listener.atRest()),
      (error: unknown) => (this.end({ error }), this.listener.atRest()),
    );
  }

  /** Calls the `work` that an `around` wraps. The run is busy until its Promise settles, whatever `around` does with it. */
  include(work: () => unknown): unknown {
    if (!this.isPending) throw new TypeError('The option "around" called next after its run had ended');
    const result = work();
    // Any other thenable may be lazy, and a second call of its `then` would start the work again.
    if (Object.prototype.toString.call(result) !== '[object Promise]') return result;
    this.included++;
    const onSettled = (): void => {
      this.included--;
      if (this.becomeIdleIfDone()) this.listener.settled(this.target);
    };
    (result as Promise<unknown>).then(onSettled, onSettled);
    return result;
  }

  abort(reason: Error): void {
    if (this.abortReason) return;
    this.abortReason = reason;
    if (this.subscription) this.isPending = false;
    this.becomeIdleIfDone();
    this.controller?.abort(reason);
    try {
      this.subscription?.unsubscribe();
    } catch {
      // An error from the Observable's teardown is ignored, like a rejection after the abort: the run's outcome is
      // already decided.
    }
  }

  private makeLink(): RunLink {
    const link = this.listener.link(this.target, this);
    // A write that starts after its run has ended is no part of it.
    if (!this.isPending) void link.writes.close();
    return link;
  }

  /** It may end in the middle of an emission, so only a microtask later is the stack known to be empty. */
  private join(work: Settling): void {
    work.whenSettled((result) => ('error' in result ? this.end(result) : this.take(result.value)));
    if (!work.isSettled) work.whenSettled(() => void Promise.resolve().then(() => this.listener.atRest()));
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

  private becomeIdleIfDone(): boolean {
    if (!this.busy || this.isPending || this.included > 0) return false;
    this.busy = false;
    this.listener.busyChanged(false);
    return true;
  }

  private end(result: Result): void {
    if (!this.isPending) return;
    // When `around` has ended before the work, the run is about to be aborted, and its writes with it.
    const unawaited = this.included > 0 ? undefined : this.link?.writes.close();
    if (unawaited) {
      return void unawaited.then((failures) => {
        this.end('value' in result && failures.length > 0 ? { error: failures[0] } : result);
        this.listener.atRest();
      });
    }
    this.isPending = false;
    const isIdle = this.becomeIdleIfDone();
    if (this.abortReason) {
      if (isIdle) this.listener.settled(this.target);
      return;
    }
    const isForgotten = !isIdle && 'value' in result && result.value === undefined;
    this.listener.ended(this.target, isForgotten ? { error: new TypeError(FORGOTTEN_NEXT) } : result);
  }
}
