import type { ServerResponse } from 'node:http';
import {
  EMPTY,
  fromEvent,
  interval,
  map,
  pairwise,
  startWith,
  switchMap,
  takeUntil,
  throttle,
  timeout,
  type Observable,
} from 'rxjs';
import { changesBetween, type View } from './view.js';

/** How long a client may leave an event unread. A page that is dropped connects again by itself. */
export const PATIENCE = 30_000;
/** The longest silence, after which an empty change is sent. By these a page tells a quiet server from a frozen one. */
export const HEARTBEAT = 2_000;

/**
 * Sends one client the whole view, and from then on what has changed, until it leaves. Nothing queues up for a slow
 * client: once it has read an event, it gets the changes from that view to the latest.
 *
 * ```text
 * views$    -a-b----c-d--------e----
 * drain     ------------x-----------     a→b filled the socket's buffer
 * response  -a-a→b------b→d----d→e--
 * ```
 */
export function streamChanges(views$: Observable<View>, response: ServerResponse): void {
  const drained$ = fromEvent(response, 'drain').pipe(timeout(PATIENCE));
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  views$
    .pipe(
      switchMap((view) =>
        interval(HEARTBEAT).pipe(
          startWith(0),
          map(() => view),
        ),
      ),
      throttle(() => (response.writableNeedDrain ? drained$ : EMPTY), { leading: true, trailing: true }),
      startWith(undefined),
      pairwise(),
      map(([sent, view]) => (sent ? changesBetween(sent, view!) : { whole: true, ...view })),
      takeUntil(fromEvent(response, 'close')),
    )
    .subscribe({
      // JSON has no line break in it, so no text can end the event or begin another.
      next: (event) => response.write(`data: ${JSON.stringify(event)}\n\n`),
      error: () => response.destroy(),
    });
}
