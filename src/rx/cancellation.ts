import { fromEvent, NEVER, share, takeUntil, tap, type MonoTypeOperatorFunction, type Observable } from 'rxjs';

const aborts = new WeakMap<AbortSignal, Observable<unknown>>();

/**
 * Emits when `signal` aborts. All who wait for one signal share one listener: a run hands its signal to each of its
 * parallel requests, and from the eleventh listener Node 20 warns of a leak.
 */
export function whenAborted(signal: AbortSignal | undefined): Observable<unknown> {
  if (!signal) return NEVER;
  let abort$ = aborts.get(signal);
  if (!abort$) aborts.set(signal, (abort$ = fromEvent(signal, 'abort').pipe(share())));
  return abort$;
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
