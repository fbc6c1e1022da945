import { isObservable, takeUntil, type Observable } from 'rxjs';
import type { Result } from '../../operators/queue/settling.js';
import { whenAborted } from '../../rx/cancellation.js';
import { awaited, Task, type Steps } from './task.js';

/**
 * Calls `work`, and gives its value, that of its Promise, or the last of its Observable.
 *
 * Once `signal` has aborted, it unsubscribes from an Observable, and throws the signal's reason even if the work
 * returns: work that ended early because it was aborted has not succeeded.
 */
export function* resultOf(work: () => unknown, signal: AbortSignal | undefined): Steps {
  signal?.throwIfAborted();
  const result = yield* awaited(work());
  signal?.throwIfAborted();
  if (!isObservable(result)) return result;
  const last = yield* awaited(yield* lastOf(result.pipe(takeUntil(whenAborted(signal)))));
  signal?.throwIfAborted();
  return last;
}

/** {@link resultOf} as a Promise. */
export function settle(work: () => unknown, signal: AbortSignal | undefined): Promise<unknown> {
  return Task.run(resultOf(work, signal)).toPromise();
}

/** It settles after the teardown of `source`, so that what a `finalize` does is still a part of the work. */
function lastOf(source: Observable<unknown>): Task {
  return new Task((end) => {
    let result: Result = { value: undefined };
    source
      .subscribe({ next: (value) => (result = { value }), error: (error: unknown) => (result = { error }) })
      .add(() => end(result));
  });
}
