import { ApiError } from './apiError.js';

/** A proxy that asks for a day must not stop an operator for that long. */
const LONGEST_RETRY_AFTER = 15 * 60_000;

/** A `cause` can be a getter that makes a new error each time. */
const MOST_CAUSES = 10_000;

/**
 * How many milliseconds a server asked to be left alone, or 0. It is the longest `Retry-After` among `error`, its
 * `cause` and the `errors` of an aggregate, at any depth.
 */
export function retryAfterIn(error: unknown): number {
  let longest = 0;
  const causes = new Set([error]);
  for (const each of causes) {
    if (each instanceof ApiError && each.retryAfter! > longest) longest = each.retryAfter!;
    if (typeof each !== 'object' || each === null || causes.size > MOST_CAUSES) continue;
    const { cause, errors } = each as Partial<AggregateError>;
    causes.add(cause);
    if (Array.isArray(errors)) for (const inner of errors) causes.add(inner);
  }
  return Math.min(longest, LONGEST_RETRY_AFTER);
}
