import type { IncomingMessage } from 'node:http';
import { map, startWith, throwError, type Observable } from 'rxjs';
import type { ClusterRequest } from '../../model/request.js';
import type { Decoding, WatchFrame } from '../../model/transport.js';
import { inTurn } from '../turns.js';
import { decodeEvents } from './decodeEvents.js';
import { isSuccess, readReply } from './readReply.js';
import { responseBytes, notJson } from './responseBody.js';

/** The frames in the response to a watch. `authorization` is as for {@link readReply}. */
export function readWatch(
  response: IncomingMessage,
  authorization: string | undefined,
  request: ClusterRequest,
  decoding: Decoding,
): Observable<WatchFrame> {
  if (!isSuccess(response)) {
    return readReply(response, authorization, request, decoding).pipe(map((reply) => ({ type: 'REFUSED', reply })));
  }
  // A proxy's page must not count as an open watch, however briefly.
  if (/html|xml/i.test(response.headers['content-type'] ?? '')) return throwError(() => notJson(response));
  return responseBytes(response, inTurn).pipe(decodeEvents(decoding), startWith({ type: 'OPENED' } as const));
}
