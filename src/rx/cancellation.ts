import { from, NEVER, Observable, takeUntil, tap, type MonoTypeOperatorFunction, type Subscriber } from 'rxjs';

const aborts = new WeakMap<AbortSignal, Observable<unknown>>();

/**
 * Emits when `signal` aborts. All who wait for one signal share one listener: a run hands its signal to each of its
 * parallel requests, and from the eleventh listener Node 20 warns of a leak.
 */
export function whenAborted(signal: AbortSignal | undefined): Observable<unknown> {
  if (!signal) return NEVER;
  let abort$ = aborts.get(signal);
  if (!abort$) aborts.set(signal, (abort$ = sharedAbort(signal)));
  return abort$;
}

// `share` takes time for each subscriber that leaves in proportion to those that stay.
function sharedAbort(signal: AbortSignal): Observable<unknown> {
  const waiters = new Set<Subscriber<unknown>>();
  const onAbort = (event: Event): void => [...waiters].forEach((waiter) => waiter.next(event));
  return new Observable((waiter) => {
    if (waiters.add(waiter).size === 1) signal.addEventListener('abort', onAbort);
    return () => waiters.delete(waiter) && waiters.size === 0 && signal.removeEventListener('abort', onAbort);
  });
}

/** Errors with `errorOf()` as soon as `notifier` emits. When it emits at once, the source is never subscribed. */
export function failWhen<T>(notifier: Observable<unknown>, errorOf: () => unknown): MonoTypeOperatorFunction<T> {
  return takeUntil(
    notifier.pipe(
      tap(() => {
        throw errorOf();
      }),
    ),
  );
}

/** Errors with the reason of `signal` when that aborts. */
export function failOnAbort<T>(signal: AbortSignal | undefined): MonoTypeOperatorFunction<T> {
  return failWhen(whenAborted(signal), () => signal?.reason);
}

/** Starts `work` for each subscriber, and emits its result. Unsubscribing aborts its signal. */
export function abortable<T>(work: (signal: AbortSignal) => Promise<T>): Observable<T> {
  return new Observable((subscriber) => {
    const leaving = new AbortController();
    subscriber.add(() => leaving.abort());
    from(work(leaving.signal)).subscribe(subscriber);
  });
}

/** Whether work was superseded or stopped. Unlike a timeout, that is no failure. */
export function isCancelled(signal: AbortSignal): boolean {
  return signal.aborted && (signal.reason as Error | null)?.name !== 'TimeoutError';
}
