import { Observable, takeUntil, type Subscriber, type Subscription } from 'rxjs';

/**
 * Subscribes to `source` on behalf of an operator's `subscriber`. An error of the source, or a throw from `next`, goes
 * to `subscriber`; and when `subscriber` closes, so does the source, even in the middle of a synchronous emission.
 *
 * A re-entrant value reaches `next` at once. An operator that needs it to wait its turn uses a `Sequencer`.
 */
export function feed<T>(
  source: Observable<T>,
  subscriber: Subscriber<never>,
  { next, complete }: { next(value: T): void; complete?(): void },
): Subscription {
  return source.pipe(takeUntil(whenClosed(subscriber))).subscribe({
    next: (value) => {
      try {
        next(value);
      } catch (error) {
        subscriber.error(error);
      }
    },
    error: (error: unknown) => subscriber.error(error),
    complete: () => {
      if (!subscriber.closed) complete?.();
    },
  });
}

/** Emits when `lifetime` closes; at once if it already has. */
export function whenClosed(lifetime: Subscription): Observable<void> {
  return new Observable((listener) => lifetime.add(() => listener.next()));
}
