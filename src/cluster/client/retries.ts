import { catchError, concatMap, of, type Observable, type SchedulerLike } from 'rxjs';
import { ConnectionError } from '../../model/errors/connectionError.js';
import { isWrite } from '../../model/request.js';
import { StaleConnectionError } from '../../model/transport.js';
import { after } from '../../rx/scheduling.js';
import type { Middleware, ReplyHead } from './middleware.js';

// These stand before the user's middleware, which therefore sees each attempt.

const THROTTLE_RETRIES = 5;
const THROTTLE_DELAY = 1000;

/** Repeats a request after a 429, for which the server has done nothing, unless the wait would outlast `timeout`. */
export function retryThrottled(timeout: number, scheduler: SchedulerLike): Middleware {
  return (request, next) => {
    const deadline = scheduler.now() + timeout;
    const attempt = (retries: number): Observable<ReplyHead> =>
      next(request).pipe(
        concatMap((head) => {
          const delay = head.retryAfter ?? THROTTLE_DELAY;
          if (head.code !== 429 || retries === 0 || scheduler.now() + delay >= deadline) return of(head);
          return after(delay, scheduler).pipe(concatMap(() => attempt(retries - 1)));
        }),
      );
    return attempt(THROTTLE_RETRIES);
  };
}

/** Repeats a request once after a 401. The server gives that before it acts, and the transport then renews its credentials. */
const retryUnauthorized: Middleware = (request, next) =>
  next(request).pipe(concatMap((head) => (head.code === 401 ? next(request) : of(head))));

/** Repeats a read once when its idle connection had been closed. A write may have reached the server before that. */
const retryStaleRead: Middleware = (request, next) =>
  next(request).pipe(
    catchError((error: unknown) => {
      const isStale = error instanceof ConnectionError && error.cause instanceof StaleConnectionError;
      if (isStale && !isWrite(request.verb)) return next(request);
      throw error;
    }),
  );

/** The retries that a connection over HTTP needs. */
export const HTTP_RETRIES: readonly Middleware[] = [retryUnauthorized, retryStaleRead];
