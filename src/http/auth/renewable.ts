import { defer, map, of, share, type Observable, type SchedulerLike } from 'rxjs';
import { outliveWaiters } from './renewal.js';

/** A value, and the time on the scheduler's clock from which it must be fetched again. */
export interface Expiring<T> {
  readonly value: T;
  readonly expires: number;
}

/** A value that is fetched when needed and kept until it expires or is refused. */
export interface Renewable<T> {
  /** Emits one value. All who wait share one fetch. A failure is not kept. */
  readonly current$: Observable<T>;
  /** Expires `value`, unless it was replaced already. So many 401s for one token cause only one fetch. */
  refuse(value: T): void;
}

/**
 * `fetch` gets the last value that it gave, if any, and emits once. It stops when nobody waits any more; or, given
 * `closed$`, only when that emits.
 */
export function renewable<T>(
  fetch: (last: T | undefined) => Observable<Expiring<T>>,
  scheduler: SchedulerLike,
  closed$?: Observable<unknown>,
): Renewable<T> {
  let held: (Expiring<T> & { readonly since: number }) | undefined;
  const fetched$ = defer(() => fetch(held?.value)).pipe(
    map((fetched) => (held = { ...fetched, since: scheduler.now() }).value),
    closed$ ? (fetch$) => outliveWaiters(fetch$, closed$) : share(),
  );
  return {
    current$: defer(() => {
      const now = scheduler.now();
      // A clock that was set back must not prolong the value's life.
      return held && held.since <= now && now < held.expires ? of(held.value) : fetched$;
    }),
    refuse(value) {
      if (held?.value === value) held = { ...held, expires: -Infinity };
    },
  };
}
