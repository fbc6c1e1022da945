import { Observable } from 'rxjs';
import type { ResourceRequest } from '../../model/request.js';
import type { Decoding } from '../../model/transport.js';
import { scheduleAfter } from '../../rx/scheduling.js';
import { DEFAULT_TIMEOUT, type ApiClient } from '../client/apiClient.js';
import type { Frame } from '../client/replies.js';

/** How one watch request came to its end. */
export type Ending = { readonly type: 'ended' | 'idle' } | { readonly type: 'error'; readonly error: unknown };

/** The request that watches what `list` lists, from `version`. Its random timeout keeps clients from reconnecting together. */
export function watchRequest(list: ResourceRequest, version: string): ResourceRequest {
  const timeoutSeconds = String(300 + Math.floor(Math.random() * 301));
  return {
    ...list,
    verb: 'watch',
    query: { ...list.query, resourceVersion: version, allowWatchBookmarks: 'true', timeoutSeconds },
  };
}

/** Sends one watch request, gives its frames to `onFrame`, and emits how it ended. It never errors. */
export function watchConnection(
  client: ApiClient,
  request: ResourceRequest,
  { decoding, idleTimeout }: { readonly decoding: Decoding; readonly idleTimeout: number },
  onFrame: (frame: Frame) => void,
): Observable<Ending> {
  const { scheduler } = client;
  return new Observable((subscriber) => {
    let heardAt: number | undefined;
    const end = (ending: Ending): void => {
      subscriber.next(ending);
      subscriber.complete();
    };
    // Resetting a timer for each event would cost more than handling the event. Instead, when the timer fires it looks
    // at the time of the last event, and waits for the rest of `idleTimeout`.
    const awaitSilence = (delay: number): void => {
      heardAt = undefined;
      const check = (): void => {
        if (heardAt === undefined) end({ type: 'idle' });
        else awaitSilence(Math.min(idleTimeout, Math.max(0, heardAt + idleTimeout - scheduler.now())));
      };
      subscriber.add(scheduleAfter(scheduler, delay, check));
    };

    return client.open(request, { decoding, timeout: Math.min(idleTimeout, DEFAULT_TIMEOUT) }).subscribe({
      next: (frame) => {
        if (frame.type === 'OPENED') awaitSilence(idleTimeout);
        else heardAt = scheduler.now();
        onFrame(frame);
      },
      error: (error: unknown) => end({ type: 'error', error }),
      complete: () => end({ type: 'ended' }),
    });
  });
}
