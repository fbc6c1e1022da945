import { Observable } from 'rxjs';

/** Subscribes to `source`, and keeps all that it gives. */
export function record<T>(source: Observable<T>) {
  const seen = { values: [] as T[], error: undefined as any, completed: false };
  const subscription = source.subscribe({
    next: (value) => seen.values.push(value),
    error: (error) => (seen.error = error),
    complete: () => (seen.completed = true),
  });
  return Object.assign(seen, { stop: () => subscription.unsubscribe() });
}

/** Subscribes, and returns the list to which each value is added, and then the error or `'complete'`. */
export function notificationsOf(source: Observable<any>): any[] {
  const seen: any[] = [];
  source.subscribe({
    next: (value) => seen.push(value),
    error: (error) => seen.push(error),
    complete: () => seen.push('complete'),
  });
  return seen;
}

/** Emits `values` from inside `subscribe` for as long as it is listened to, and counts them in `sent`. */
export function synchronous(values: readonly any[]) {
  const source = Object.assign(
    new Observable<any>((subscriber) => {
      while (!subscriber.closed && source.sent < values.length) subscriber.next(values[source.sent++]);
    }),
    { sent: 0 },
  );
  return source;
}
