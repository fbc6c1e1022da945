import type { IncomingMessage } from 'node:http';
import { map, startWith, type Observable } from 'rxjs';
import type { ClusterRequest } from '../../model/request.js';
import type { StreamFrame } from '../../model/transport.js';
import { inTurn } from '../turns.js';
import { isSuccess, readReply } from './readReply.js';
import { responseBytes } from './responseBody.js';

/** The frames in the response to a request for a log. `authorization` is as for {@link readReply}. */
export function readLog(
  response: IncomingMessage,
  authorization: string | undefined,
  request: ClusterRequest,
): Observable<StreamFrame> {
  if (!isSuccess(response)) {
    return readReply(response, authorization, request, {}).pipe(map((reply) => ({ type: 'REFUSED', reply })));
  }
  return responseBytes(response, inTurn).pipe(
    map((bytes) => ({ type: 'STDOUT', bytes }) as const),
    startWith({ type: 'OPENED', code: response.statusCode! } as const),
  );
}
