import { defer, map, of, share, tap, throwError, type Observable, type SchedulerLike } from 'rxjs';
import { outliveWaiters } from './renewal.js';

/** A value, and the time on the scheduler's clock from which it must be fetched again. */
export interface Expiring<T> {
  readonly value: T;
  readonly expires: number;
}

/** A value that is fetched when needed and kept until it expires or is refused. */
export interface Renewable<T> {
  /** Emits one value. All who wait share one fetch. */
  readonly current$: Observable<T>;
  /** Expires `value`, unless it was replaced already. So many 401s for one token cause only one fetch. */
  refuse(value: T): void;
}

/** For a fetch that is costly, such as a run of a plugin. */
export interface Costly {
  /** Only this stops a fetch. A cheap one stops when nobody waits any more. */
  readonly closed$: Observable<unknown>;
}

/** No costly fetch follows this soon after one that failed, or that replaced a refused value. */
const PAUSE = 1000;

/** `fetch` gets the last value that it gave, if any, and emits once. */
export function renewable<T>(
  fetch: (last: T | undefined) => Observable<Expiring<T>>,
  scheduler: SchedulerLike,
  costly?: Costly,
): Renewable<T> {
  let held: (Expiring<T> & { readonly since: number; readonly isRefused?: true }) | undefined;
  let pause: { readonly outcome$: Observable<T>; readonly since: number } | undefined;
  const pauseWith = (outcome$: Observable<T>) => (pause = costly && { outcome$, since: scheduler.now() });

  const fetched$ = defer(() => fetch(held?.value)).pipe(
    tap({
      next(fetched) {
        if (held?.isRefused) pauseWith(of(fetched.value));
        held = { ...fetched, since: scheduler.now() };
      },
      error: (error: unknown) => pauseWith(throwError(() => error)),
    }),
    map(({ value }) => value),
    costly ? (fetch$) => outliveWaiters(fetch$, costly.closed$) : share(),
  );
  return {
    current$: defer(() => {
      const now = scheduler.now();
      // A clock that was set back must prolong neither a pause nor the value's life.
      if (pause && pause.since <= now && now < pause.since + PAUSE) return pause.outcome$;
      return held && !held.isRefused && held.since <= now && now < held.expires ? of(held.value) : fetched$;
    }),
    refuse(value) {
      if (held?.value === value) held = { ...held, isRefused: true };
    },
  };
}
