import { isObservable, lastValueFrom, takeUntil } from 'rxjs';
import { whenAborted } from './cancellation.js';

/**
 * Calls `work`, and resolves to its value, that of its Promise, or the last of its Observable.
 *
 * Once `signal` has aborted, it unsubscribes from an Observable, and rejects with the signal's reason even if the work
 * returns: work that ended early because it was aborted has not succeeded.
 */
export async function settle(work: () => unknown, signal: AbortSignal | undefined): Promise<unknown> {
  signal?.throwIfAborted();
  const result = await work();
  signal?.throwIfAborted();
  if (!isObservable(result)) return result;
  const last = await lastValueFrom(result.pipe(takeUntil(whenAborted(signal))), { defaultValue: undefined });
  signal?.throwIfAborted();
  return last;
}
