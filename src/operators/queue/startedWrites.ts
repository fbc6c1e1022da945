import { firstValueFrom, type SchedulerLike } from 'rxjs';
import { after } from '../../rx/scheduling.js';

/**
 * The writes that one run has started. The run is not over until they are, and a failure that its code neither awaited
 * nor caught is the run's failure, in place of an unhandled rejection.
 */
export class StartedWrites {
  private readonly pending = new Set<Promise<void>>();
  private readonly rejected = new Map<FollowedPromise<unknown>, unknown>();
  private isOpen = true;

  constructor(private readonly scheduler: SchedulerLike) {}

  /** Gives the Promise to hand to the run's code in place of `write`. */
  add<T>(write: Promise<T>): Promise<T> {
    if (!this.isOpen) return write;
    const forget = (): void => void this.pending.delete(over);
    const over = write.then(forget, forget);
    this.pending.add(over);
    return this.follow(write);
  }

  /**
   * Ends the record. Gives `undefined` when every write is over and every failure has reached a handler. Otherwise it
   * waits for the writes, and resolves to the failures that nothing handled.
   */
  close(): Promise<unknown[]> | undefined {
    if (this.isOpen && (this.pending.size > 0 || [...this.rejected.keys()].some(({ isCaught }) => !isCaught))) {
      return this.unhandledFailures();
    }
    this.isOpen = false;
    return undefined;
  }

  private async unhandledFailures(): Promise<unknown[]> {
    do {
      await Promise.all(this.pending);
      // The callbacks of a write may start another, or pass its failure on. A timer fires after all of those.
      await firstValueFrom(after(0, this.scheduler));
    } while (this.pending.size > 0);
    this.isOpen = false;
    return [...new Set([...this.rejected].flatMap(([{ isChained }, error]) => (isChained ? [] : [error])))];
  }

  private readonly follow = <T>(source: Promise<T>): Promise<T> => {
    if (!this.isOpen) return source;
    const followed = new FollowedPromise<T>((resolve, reject) => {
      source.then(resolve, (error: unknown) => {
        if (this.isOpen) {
          this.rejected.set(followed, error);
          followed.markAsHandled();
        }
        reject(error);
      });
    });
    followed.follow = this.follow;
    return followed;
  };
}

/** A Promise that knows whether anything waits for it. `await`, `catch`, `finally` and `Promise.all` all call `then`. */
class FollowedPromise<T> extends Promise<T> {
  static override readonly [Symbol.species] = Promise;

  /** Its result is passed on to another Promise, which is followed in turn. */
  isChained = false;
  isCaught = false;
  follow = <R>(chained: Promise<R>): Promise<R> => chained;

  override then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isChained = true;
    if (onRejected) this.isCaught = true;
    return this.follow(super.then(onFulfilled, onRejected));
  }

  /** Keeps the runtime from reporting its rejection as unhandled. */
  markAsHandled(): void {
    void super.then(undefined, () => undefined);
  }
}
