import { catchError, defer, EMPTY, ignoreElements, map, merge, of, tap, type Observable } from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Decoding } from '../../model/transport.js';
import { runStates } from '../../rx/runStates.js';
import { after } from '../../rx/scheduling.js';
import type { ApiClient } from '../client/apiClient.js';
import { isExpired, isThrottled } from '../client/refusal.js';
import type { Frame, RawObject } from '../client/replies.js';
import { pageRequest } from '../selection.js';
import { fetchPage, fetchVersion, type Page } from './fetchPage.js';
import { Pacing, type Setback } from './pacing.js';
import { isLower } from './progress.js';
import { watchConnection, watchRequest } from './watchConnection.js';
import type { WatchPlan } from './watchPlan.js';

/** What one connection reports. */
export type Notice =
  /** A list begins, so the pages of an unfinished one are void. */
  | { readonly type: 'listing' }
  | { readonly type: 'page'; readonly items: readonly RawObject[] }
  /** The pages since `listing` are the whole state. */
  | { readonly type: 'listed'; readonly version: string }
  | Exclude<Frame, { type: 'BOOKMARK' }>
  /** The watch request ended or went silent, and a new one follows with no backoff. */
  | { readonly type: 'replaced'; readonly reason: 'ended' | 'idle' }
  /** The server's resource version is lower than the last one seen, as after etcd is restored from a backup. */
  | { readonly type: 'rewound' }
  | {
      readonly type: 'setback';
      readonly setback: Setback;
      readonly error: unknown;
      readonly attempt: number;
      readonly delay: number;
    };

type ListWatchState =
  /**
   * Requesting a page. `arrived` is the previous page, which is parsed and reported while the server prepares this one.
   */
  | { readonly name: 'listing'; readonly token?: string; readonly arrived?: Page }
  | { readonly name: 'watching'; readonly version: string }
  /** After silence or an outage, checking that the server's resource version has not fallen below `version`. */
  | { readonly name: 'probing'; readonly version: string }
  | { readonly name: 'waiting'; readonly delay: number; readonly then: ListWatchState };

const LIST: ListWatchState = { name: 'listing' };

/** A watch that the server ends sooner than this is backed off. */
const SHORT_WATCH = 1000;

/** How many 429s from a server whose watch cache is initializing are retried before one counts as an error. */
const STARTING_RETRIES = 3;

/**
 * Lists and watches what `list` selects until unsubscribed, and tells `report` all that happens. It never gives up: that
 * is for its subscriber to decide.
 *
 * ```text
 *              410, or history went backwards
 *          ┌─────────────┬──────────────────┐
 *          ▼             │       silence    │
 *       listing ───► watching ─────────► probing        an error: waiting, then the same state again
 *        ▲   │        ▲  │ ▲────────────────┘
 *        └───┘        └──┘
 *      next page    clean end
 * ```
 */
export function listWatch(
  client: ApiClient,
  list: ResourceRequest,
  decoding: Decoding,
  { backoff, idleTimeout }: WatchPlan,
  report: (notice: Notice) => void,
): Observable<never> {
  const { scheduler } = client;
  const pacing = new Pacing(backoff);

  function step(state: ListWatchState): Observable<ListWatchState> {
    switch (state.name) {
      case 'listing':
        return listing(state.token, state.arrived);
      case 'watching':
        return watching(state.version);
      case 'probing':
        return probing(state.version);
      case 'waiting':
        return after(state.delay, scheduler).pipe(map(() => state.then));
    }
  }

  function listing(token: string | undefined, arrived: Page | undefined): Observable<ListWatchState> {
    const takeIn = (page: Page): void => report({ type: 'page', items: page.takeItems() });
    const takeInArrived = (): void => arrived && takeIn(arrived);
    const next$ = fetchPage(client, pageRequest(list, token), decoding).pipe(
      tap({ next: takeInArrived, error: takeInArrived }),
      map((page): ListWatchState => {
        if (page.more !== undefined) return { name: 'listing', token: page.more, arrived: page };
        takeIn(page);
        report({ type: 'listed', version: page.version });
        return { name: 'watching', version: page.version };
      }),
    );
    if (!token) report({ type: 'listing' });
    const meanwhile$ = arrived ? after(0, scheduler).pipe(tap(takeInArrived), ignoreElements()) : EMPTY;
    return merge(next$, meanwhile$).pipe(
      catchError((error) => of(failed(error, isThrottled(error) ? { name: 'listing', token } : LIST))),
    );
  }

  function watching(from: string): Observable<ListWatchState> {
    const request = watchRequest(list, from);
    const sentAt = scheduler.now();
    let openedAt: number | undefined;
    let version = from;
    const onFrame = (frame: Frame): void => {
      if (frame.type === 'OPENED') openedAt = scheduler.now();
      else version = frame.object.metadata.resourceVersion || version;
      if (frame.type !== 'BOOKMARK') report(frame);
    };
    return watchConnection(client, request, { decoding, idleTimeout }, onFrame).pipe(
      map((ending): ListWatchState => {
        if (openedAt !== undefined) pacing.connected(scheduler.now() - openedAt);
        const resume: ListWatchState = { name: 'watching', version };
        const probe: ListWatchState = { name: 'probing', version };
        if (ending.type === 'error') {
          // A server that gave no answer, or a 502 or above, may be having etcd restored. Probe as soon as it is back:
          // by the idle timeout its resource version may have passed ours again, which would hide the restore.
          const wasAway = openedAt === undefined && !(ending.error instanceof ApiError && ending.error.code < 502);
          return failed(ending.error, wasAway ? probe : resume);
        }
        if (ending.type === 'ended' && scheduler.now() - sentAt < SHORT_WATCH) {
          return setBack('ended', client.failure(request, new Error('the server ended the watch at once')), resume);
        }
        report({ type: 'replaced', reason: ending.type });
        return ending.type === 'idle' ? probe : resume;
      }),
    );
  }

  // After etcd is restored, a watch from a resource version that the server has not reached gets a 200 and no events.
  // Only comparing versions shows that a new list is needed.
  function probing(version: string): Observable<ListWatchState> {
    return fetchVersion(client, list).pipe(
      map((current): ListWatchState => {
        if (!isLower(current, version)) return { name: 'watching', version };
        report({ type: 'rewound' });
        return LIST;
      }),
      catchError((error) => of(failed(error, { name: 'probing', version }))),
    );
  }

  function failed(error: unknown, retry: ListWatchState): ListWatchState {
    if (isExpired(error)) return setBack('expired', error, LIST);
    // The first watch of a new CRD gets this 429 while the server's watch cache is initializing.
    const starting =
      isThrottled(error) && /initializing/.test(error.message) && pacing.count('starting') < STARTING_RETRIES;
    return setBack(starting ? 'starting' : 'error', error, retry);
  }

  function setBack(setback: Setback, error: unknown, then: ListWatchState): ListWatchState {
    const { attempt, delay } = pacing.after(setback, error instanceof ApiError ? error.retryAfter : undefined);
    report({ type: 'setback', setback, error, attempt, delay });
    return delay === 0 ? then : { name: 'waiting', delay, then };
  }

  return runStates<ListWatchState>(LIST, (state) => defer(() => step(state)));
}
