import type { Observable } from 'rxjs';
import { messageOf } from '../../../src/model/errors/errors.js';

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

/** A watch event in short: `SYNC a b`, `ADDED c`. */
export function brief(event: any): string {
  return [event.type, ...(event.objects ?? [event.object]).map((object: any) => object.metadata.name)].join(' ');
}

/** A logger that keeps its warnings and errors, each as its message and its error's. */
export function recordingLogger() {
  const lines: string[] = [];
  const fields: object[] = [];
  const keep = (given: any, message: string) => {
    fields.push(given);
    lines.push(given.err === undefined ? message : `${message}: ${messageOf(given.err)}`);
  };
  return { lines, fields, debug: () => undefined, info: () => undefined, warn: keep, error: keep };
}

/** The error with which `promise` rejects. */
export function failureOf(promise: Promise<unknown>): Promise<any> {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${JSON.stringify(value)}`)),
    (error) => error,
  );
}

export function isDeeplyFrozen(value: unknown): boolean {
  return (
    typeof value !== 'object' ||
    value === null ||
    (Object.isFrozen(value) && Object.values(value).every(isDeeplyFrozen))
  );
}
