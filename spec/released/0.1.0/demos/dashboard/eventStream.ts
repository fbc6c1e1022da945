import type { ServerResponse } from 'node:http';
import { EMPTY, fromEvent, takeUntil, throttle, timeout, type Observable } from 'rxjs';

/** How long a client may leave an event unread. A browser that is dropped connects again by itself. */
export const PATIENCE = 30_000;

/** A server-sent event. JSON has no line break in it, so no text can end the event or begin another. */
export function eventOf(value: unknown): string {
  return `data: ${JSON.stringify(value)}\n\n`;
}

/**
 * Sends `events$` to one client until either ends. Nothing queues up for a slow client: it skips to the latest event
 * once it has read the one before.
 *
 * ```text
 * events$   -a-b-c-d---e-
 * drain     --------x----      b filled the socket's buffer
 * response  -a-b----d--e-
 * ```
 */
export function streamEvents(events$: Observable<string>, response: ServerResponse): void {
  const drained$ = fromEvent(response, 'drain').pipe(timeout(PATIENCE));
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  events$
    .pipe(
      throttle(() => (response.writableNeedDrain ? drained$ : EMPTY), { leading: true, trailing: true }),
      takeUntil(fromEvent(response, 'close')),
    )
    .subscribe({
      next: (event) => response.write(event),
      error: () => response.destroy(),
      complete: () => response.end(),
    });
}
