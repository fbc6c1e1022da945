import { concatMap, Observable, takeUntil } from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import { ConnectionError } from '../../model/errors/connectionError.js';
import { isRecord } from '../../model/json.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Decoding } from '../../model/transport.js';
import { whenClosed } from '../../rx/feed.js';
import { after, scheduleAfter } from '../../rx/scheduling.js';
import { DEFAULT_TIMEOUT, type ApiClient } from '../client/apiClient.js';
import type { Frame } from '../client/replies.js';
import type { History } from './historyProbe.js';

/** Why a watch request came to its end. */
type Cause =
  /**
   * The server `ended` it, it was `idle` for too long, it opened too `late` to be trusted, or the probe for its overdue
   * headers found the server's history `rewound`.
   */
  | { readonly type: 'ended' | 'idle' | 'late' | 'rewound' }
  /**
   * It `failed` before it opened. Or it was open, and then the connection was `cut`, the other end was `unreachable`, or
   * the stream was `faulty`: it held an error, garbled bytes or half an event.
   */
  | { readonly type: 'failed' | 'cut' | 'unreachable' | 'faulty'; readonly error: unknown };

/** How one watch request came to its end. */
export type Ending = Cause & {
  /** When it opened, if it did. */
  readonly openedAt: number | undefined;
  /** When its last frame came, or else when it was sent. */
  readonly heardAt: number;
  /** It counted as open before its headers came. */
  readonly wasHeld: boolean;
};

/** What {@link watchConnection} needs. */
export interface ConnectionSettings {
  readonly version: string;
  readonly decoding: Decoding;
  readonly idleTimeout: number;
  /** If it opens at this time or after, it ends as `late`, before any frame. */
  readonly lateAt: number;
  /** Whether the previous connection `wasHeld`. */
  readonly followsHeld: boolean;
  /** A request whose reply shows that the server is there. */
  readonly probe$: Observable<History>;
}

/** How long a watch waits for its headers before it asks whether the server is there. */
const HEADERS_DUE = 1000;

/** How a proxy that has sent no headers yet reports its own idle timeout. */
const PROXY_TIMEOUTS = new Set<unknown>([408, 504, 524]);

/** The least `timeoutSeconds` that a server is expected to keep to. */
const SHORTEST_TIMEOUT_SECONDS = 10;

/**
 * Sends one request that watches what `list` lists, gives its frames to `onFrame`, and emits how it ended. It never
 * errors.
 *
 * Some proxies hold a reply's headers until its first bytes, which looks like a server that hangs. So a watch also counts
 * as open when its headers are overdue and the server answers `probe$`. The next watch then asks the server to end it
 * early, which forces the headers out: if even those do not come, watches do not get through, and that is an error.
 */
export function watchConnection(
  client: ApiClient,
  list: ResourceRequest,
  { version, decoding, idleTimeout, lateAt, followsHeld, probe$ }: ConnectionSettings,
  onFrame: (frame: Frame) => void,
): Observable<Ending> {
  const { scheduler } = client;
  const timeout = Math.min(idleTimeout, DEFAULT_TIMEOUT);
  const earlySeconds = Math.floor(timeout / 1500);
  const endsEarly = followsHeld && earlySeconds >= SHORTEST_TIMEOUT_SECONDS;
  // The random timeout keeps clients from reconnecting together.
  const timeoutSeconds = String(endsEarly ? earlySeconds : 300 + Math.floor(Math.random() * 301));
  const query = { ...list.query, resourceVersion: version, allowWatchBookmarks: 'true', timeoutSeconds };

  return new Observable((subscriber) => {
    let heardAt = scheduler.now();
    let openedAt: number | undefined;
    let hasHeaders = false;
    let wasHeld = false;

    function end(cause: Cause): void {
      subscriber.next({ ...cause, openedAt, heardAt, wasHeld });
      subscriber.complete();
    }

    function open(): void {
      if (scheduler.now() >= lateAt) return end({ type: 'late' });
      openedAt = scheduler.now();
      onFrame({ type: 'OPENED' });
    }

    // Resetting a timer for each event would cost more than handling the event. Instead, when the timer fires it looks
    // at the time of the last event, and waits for the rest of `idleTimeout`.
    function awaitSilence(delay: number): void {
      const since = heardAt;
      const check = (): void => {
        if (heardAt === since) end({ type: 'idle' });
        else awaitSilence(Math.min(idleTimeout, Math.max(0, heardAt + idleTimeout - scheduler.now())));
      };
      subscriber.add(scheduleAfter(scheduler, delay, check));
    }

    function causeOf(error: unknown): Cause {
      if (openedAt === undefined) return { type: 'failed', error };
      const code = error instanceof ConnectionError || error instanceof ApiError ? error.code : undefined;
      if (code === 'ECONNRESET' || code === 'EPIPE') return { type: isMidEvent(error) ? 'faulty' : 'cut', error };
      if (hasHeaders) return { type: code === 'ETIMEDOUT' ? 'unreachable' : 'faulty', error };
      if (PROXY_TIMEOUTS.has(code)) return { type: 'cut', error };
      return code === 'ETIMEDOUT' && !endsEarly ? { type: 'idle' } : { type: 'failed', error };
    }

    const probing = after(Math.min(HEADERS_DUE, timeout / 4), scheduler)
      .pipe(concatMap(() => probe$))
      .subscribe({
        next: (history) => {
          if (history === 'rewound') return end({ type: history });
          wasHeld = true;
          open();
        },
        error: (error: unknown) => end({ type: 'failed', error }),
      });
    subscriber.add(probing);

    client
      .open({ ...list, verb: 'watch', query }, { decoding, timeout })
      .pipe(takeUntil(whenClosed(subscriber)))
      .subscribe({
        next: (frame) => {
          heardAt = scheduler.now();
          if (frame.type !== 'OPENED') return onFrame(frame);
          hasHeaders = true;
          probing.unsubscribe();
          if (!client.reportsEveryBreak) awaitSilence(idleTimeout);
          if (!wasHeld) open();
        },
        error: (error: unknown) => end(causeOf(error)),
        complete: () => end({ type: 'ended' }),
      });
  });
}

/** The decoder marks the error of a connection that broke inside an event. */
function isMidEvent(error: unknown): boolean {
  return error instanceof ConnectionError && isRecord(error.cause) && error.cause.isMidEvent === true;
}
