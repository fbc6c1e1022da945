import { AsyncResource } from 'node:async_hooks';
import { Settling, type Result } from '../../operators/queue/settling.js';

/** The body of a {@link Task}. It reads as an async function does, with `yield*` for `await`. */
export type Steps<R = unknown> = Generator<Task, R, void>;

/**
 * Work that has begun and settles once, like a Promise. But what waits for it goes on at once, not in a microtask,
 * which virtual time would never reach. So a task is asynchronous only where it waits for a real Promise.
 */
export class Task<R = unknown> extends Settling<R> {
  private result: Result<R> | undefined;
  private readonly waiters: (() => void)[] = [];

  constructor(start: (settle: (result: Result<R>) => void) => void) {
    super();
    start((result) => {
      this.result = result;
      for (const waiter of this.waiters.splice(0)) waiter();
    });
  }

  /** Takes `steps` up to the first that has to wait, and the rest when it can. */
  static run<R>(steps: Steps<R>): Task<R> {
    return new Task((settle) => {
      const resume = (): void => {
        let step: IteratorResult<Task, R>;
        try {
          step = steps.next();
        } catch (error) {
          return settle({ error });
        }
        if (step.done) settle({ value: step.value });
        else step.value.whenSettled(resume);
      };
      resume();
    });
  }

  get isSettled(): boolean {
    return this.result !== undefined;
  }

  whenSettled(waiter: (result: Result<R>) => void): void {
    if (this.result) return waiter(this.result);
    const context = new AsyncResource('Task');
    this.waiters.push(() => context.runInAsyncScope(waiter, undefined, this.result));
  }

  toPromise(): Promise<R> {
    return new Promise((resolve, reject) =>
      this.whenSettled((result) => ('error' in result ? reject(result.error) : resolve(result.value))),
    );
  }

  *[Symbol.iterator](): Steps<R> {
    while (!this.result) yield this;
    if ('error' in this.result) throw this.result.error;
    return this.result.value;
  }
}

/** `await` for {@link Steps}: it waits for a Promise, and gives any other value at once. */
export function* awaited<R>(work: R | PromiseLike<R>): Steps<R> {
  if (typeof (work as PromiseLike<R> | null | undefined)?.then !== 'function') return work as R;
  return yield* new Task<R>((settle) => {
    Promise.resolve(work).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ error }),
    );
  });
}
