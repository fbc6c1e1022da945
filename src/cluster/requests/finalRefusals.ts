import { catchError, concatMap, map, of, throwError, type Observable } from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import { clusterRequestOf, type PathRequest, type ResourceRequest } from '../../model/request.js';
import type { ApiClient, SendOptions, Success } from '../client/apiClient.js';
import type { ReplyHead } from '../client/middleware.js';

/** The head of one attempt's reply, with what the caller gets if that attempt is the last. */
interface Answer extends ReplyHead {
  readonly result$: Observable<Success>;
}

/**
 * `client.send`, except that a refusal that passes `isFinal` is never retried. Only its body may tell such a refusal
 * from another of the same code, and no body travels through the chain of middleware. So here `retry` stands outside
 * the chain, and each attempt takes the whole way.
 */
export function sendUnlessFinal(
  client: ApiClient,
  request: ResourceRequest | PathRequest,
  { retry, timeout, decoding }: Required<SendOptions>,
  isFinal: (refusal: ApiError) => boolean,
): Observable<Success> {
  let start: number | undefined;
  function attempt(): Observable<Answer> {
    const now = client.scheduler.now();
    start ??= now;
    return client.send(request, { decoding, timeout: timeout - (now - start) }).pipe(
      map((success) => ({ code: success.code, result$: of(success) })),
      catchError((error: unknown) => {
        if (!(error instanceof ApiError) || isFinal(error)) throw error;
        return of({ code: error.code, retryAfter: error.retryAfter, result$: throwError(() => error) });
      }),
    );
  }
  // The retries read its verb and its content type, and do not send it.
  const described = clusterRequestOf(request, { cluster: '', userAgent: '' });
  return retry(described, attempt).pipe(concatMap((last) => (last as Answer).result$));
}
