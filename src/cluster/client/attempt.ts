import { Subscription, takeUntil, type Observable, type Subscriber } from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import { whenClosed } from '../../rx/feed.js';
import type { ReplyHead } from './middleware.js';

/**
 * One request to the server. It gives the head of the reply to the middleware, and holds the rest back until the
 * middleware has chosen this attempt or another.
 */
export class Attempt<T> {
  /** Set once the server has answered. */
  head: ReplyHead | undefined;
  private readonly connection = new Subscription();
  private readonly held: ((caller: Subscriber<T>) => void)[] = [];
  private caller: Subscriber<T> | undefined;

  constructor(private readonly heads: Subscriber<ReplyHead>) {}

  /** Whether the server's answer is still to come. */
  get isWaiting(): boolean {
    return !this.head && !this.connection.closed;
  }

  /** Sends the request. `onEmpty` is called when `reply$` completes with nothing at all. */
  start(reply$: Observable<T>, codeOf: (first: T) => number, onEmpty: () => void): void {
    const { heads } = this;
    heads.add(() => this.head || this.abort());
    reply$.pipe(takeUntil(whenClosed(this.connection))).subscribe({
      next: (value) => {
        if (this.caller) return this.caller.next(value);
        this.held.push((caller) => caller.next(value));
        if (!this.head) this.announce({ code: codeOf(value) });
      },
      error: (error: unknown) => {
        if (!this.head && !(error instanceof ApiError)) return heads.error(error);
        this.end((caller) => caller.error(error));
        if (this.head) return;
        const { code, retryAfter } = error as ApiError;
        this.announce(retryAfter === undefined ? { code } : { code, retryAfter });
      },
      complete: () => {
        if (this.head) this.end((caller) => caller.complete());
        else if (!this.connection.closed) onEmpty();
      },
    });
  }

  /** Gives `caller` all that has come and all that follows, until it unsubscribes. */
  deliverTo(caller: Subscriber<T>): void {
    caller.add(this.connection);
    // The list grows when a value makes an in-memory server send another.
    for (const notify of this.held) notify(caller);
    this.held.length = 0;
    this.caller = caller;
  }

  /** Completes the `next` that made this attempt, or fails it with `error`. */
  leaveChain(error?: Error): void {
    if (error) this.heads.error(error);
    else this.heads.complete();
  }

  abort(): void {
    this.connection.unsubscribe();
  }

  private announce(head: ReplyHead): void {
    this.head = Object.freeze(head);
    this.heads.next(head);
    this.heads.complete();
  }

  private end(notify: (caller: Subscriber<T>) => void): void {
    if (this.caller) notify(this.caller);
    else this.held.push(notify);
  }
}
