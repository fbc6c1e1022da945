import { concatMap, Observable, type SchedulerLike } from 'rxjs';
import { ConnectionError } from '../../model/errors/connectionError.js';
import { isWrite, patchTypeOf, type ClusterRequest } from '../../model/request.js';
import { StaleConnectionError } from '../../model/transport.js';
import { after } from '../../rx/scheduling.js';
import type { Middleware, ReplyHead } from './middleware.js';

// These stand before the user's middleware, which therefore sees each attempt.

/** As in client-go. */
const RETRIES = 10;
/** The wait after a broken connection, and after a 429 that names none. */
const DEFAULT_DELAY = 1000;
/** The shortest wait grows by this with each retry, so that `Retry-After: 0` causes no burst. */
const DELAY_STEP = 100;
/** The codes of a connection that was reset or closed before the end of the reply. zlib's is for gzip that stops short. */
const BROKEN = new Set<string | undefined>(['ECONNRESET', 'EPIPE', 'Z_BUF_ERROR']);

/**
 * Repeats a request when the server asks for that, and a read when its connection breaks. No retry starts later than
 * `patience` ms after the first attempt: the caller then gets the last answer at once.
 */
export function retryTransient(patience: number, scheduler: SchedulerLike): Middleware {
  return (request, next) => {
    const deadline = scheduler.now() + patience;

    function attempt(retries: number): Observable<ReplyHead> {
      function retryAfter(asked: number | undefined): Observable<ReplyHead> | undefined {
        if (asked === undefined || retries === RETRIES) return undefined;
        const delay = Math.max(asked, retries * DELAY_STEP);
        if (scheduler.now() + delay >= deadline) return undefined;
        return after(delay, scheduler).pipe(concatMap(() => attempt(retries + 1)));
      }
      return orRetry(next(request), {
        ofHead: (head) => retryAfter(delayAskedFor(request, head)),
        ofError(error) {
          const isBroken = error instanceof ConnectionError && BROKEN.has(error.code);
          return retryAfter(isBroken && !isWrite(request.verb) ? DEFAULT_DELAY : undefined);
        },
      });
    }

    return attempt(0);
  };
}

/**
 * The server gives a 429 or a 503 before it acts. Another 5xx can follow a write that was stored, as when etcd answered
 * too late. A create would then make a second object or find its own name taken, and a JSON patch would append twice.
 * A gateway's 503 can follow a command that it has passed on.
 */
function delayAskedFor(request: ClusterRequest, { code, retryAfter }: ReplyHead): number | undefined {
  if (code === 429) return retryAfter ?? DEFAULT_DELAY;
  if (request.command) return undefined;
  const canLandTwice = request.verb !== 'create' && patchTypeOf(request) !== 'json';
  return code === 503 || (code >= 500 && canLandTwice) ? retryAfter : undefined;
}

/** Repeats a request once after a 401. The server gives that before it acts, and the transport then renews its credentials. */
const retryUnauthorized: Middleware = (request, next) =>
  orRetry(next(request), { ofHead: ({ code }) => (code === 401 ? next(request) : undefined) });

/** Repeats a read at once when its idle connection had been closed. A write may have reached the server before that. */
const retryStaleRead: Middleware = (request, next) =>
  orRetry(next(request), {
    ofError(error) {
      const isStale = error instanceof ConnectionError && error.cause instanceof StaleConnectionError;
      return isStale && !isWrite(request.verb) ? next(request) : undefined;
    },
  });

/** Gives the retry for an answer, or `undefined` when the answer stands. */
interface RetryRule {
  ofHead?(head: ReplyHead): Observable<ReplyHead> | undefined;
  ofError?(error: unknown): Observable<ReplyHead> | undefined;
}

/** Mirrors `first$` until its answer has a retry, and then that. Every request passes here, so it is one subscription. */
function orRetry(first$: Observable<ReplyHead>, rule: RetryRule): Observable<ReplyHead> {
  return new Observable((heads) => {
    let retry$: Observable<ReplyHead> | undefined;
    return first$.subscribe({
      next(head) {
        if (retry$) return;
        if ((retry$ = rule.ofHead?.(head))) retry$.subscribe(heads);
        else heads.next(head);
      },
      error(error: unknown) {
        if (retry$) return;
        if ((retry$ = rule.ofError?.(error))) retry$.subscribe(heads);
        else heads.error(error);
      },
      complete: () => retry$ ?? heads.complete(),
    });
  });
}

/** The retries that a connection over HTTP needs. */
export const HTTP_RETRIES: readonly Middleware[] = [retryUnauthorized, retryStaleRead];
