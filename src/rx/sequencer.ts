import { takeUntil, type Observable, type Observer, type Subscription } from 'rxjs';
import { whenClosed } from './feed.js';

/** Runs synchronous tasks one after another: a task that is raised during another waits until that one has ended. */
export class Sequencer {
  #waiting: (() => void)[] = [];
  #busy = false;

  /** Whether a task is running. */
  get busy(): boolean {
    return this.#busy;
  }

  run(task: () => void): void {
    if (this.#busy) {
      this.#waiting.push(task);
      return;
    }
    this.#busy = true;
    try {
      task();
      // The waiting tasks are taken out in batches, so neither the stack nor `#waiting` grows when each task raises the
      // next.
      while (this.#waiting.length > 0) for (const next of this.#waiting.splice(0)) next();
    } finally {
      this.#busy = false;
    }
  }

  /**
   * Subscribes `observer` to `source` until `lifetime` closes, with each notification as a task. A source that is still
   * emitting from inside its `subscribe` call is stopped too, which adding the subscription to `lifetime` would not do.
   */
  observe<T>(source: Observable<T>, lifetime: Subscription, observer: Observer<T>): void {
    const whileOpen = (task: () => void): void => this.run(() => lifetime.closed || task());
    source.pipe(takeUntil(whenClosed(lifetime))).subscribe({
      next: (value) => whileOpen(() => observer.next(value)),
      error: (error: unknown) => whileOpen(() => observer.error(error)),
      complete: () => whileOpen(() => observer.complete()),
    });
  }
}
