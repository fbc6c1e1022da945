import {
  catchError,
  concatMap,
  EMPTY,
  ignoreElements,
  map,
  merge,
  of,
  range,
  tap,
  toArray,
  type Observable,
} from 'rxjs';
import type { Decoding } from '../../model/transport.js';
import { after } from '../../rx/scheduling.js';
import type { ApiClient } from '../client/apiClient.js';
import type { RawObject } from '../client/replies.js';
import type { Pager } from '../pager.js';
import { fetchPage, type Page } from './fetchPage.js';
import { latestOf, type LatestChange } from './historyProbe.js';
import type { Notice } from './notice.js';

/** A list that is about to request a page. */
export interface Listing {
  readonly name: 'listing';
  readonly pager: Pager;
  readonly token?: string;
  /** The previous page, which is reported while the server prepares this one. */
  readonly arrived?: Page;
  /** The latest change in the pages that were reported. */
  readonly latest?: LatestChange;
}

/** What follows one page's request. After a failure, `again` would repeat that request. */
type PageResult =
  | Listing
  | { readonly name: 'listed'; readonly version: string; readonly latest: LatestChange | undefined }
  | { readonly name: 'failed'; readonly error: unknown; readonly again: Listing };

/** A whole list is taken in this many objects at a time, so that it does not hold the event loop. */
const SLICE = 2000;

/** Requests the next page of a watch's list, tells `report` of its objects, and emits what follows. It never errors. */
export function nextPage(
  client: ApiClient,
  decoding: Decoding,
  { pager, token, arrived, latest }: Listing,
  report: (notice: Notice) => void,
): Observable<PageResult> {
  const { scheduler } = client;

  function takeIn(items: readonly RawObject[]): void {
    latest = latestOf(items, latest);
    report({ type: 'page', items });
  }

  function takeInArrived(): void {
    const items = arrived?.takeItems();
    arrived = undefined;
    if (!items) return;
    pager.checkItems(items);
    takeIn(items);
  }

  function takeInLast(items: readonly RawObject[], version: string): Observable<PageResult> {
    const slices$ = range(0, Math.ceil(items.length / SLICE)).pipe(
      concatMap((index) => (index === 0 ? of(0) : after(0, scheduler).pipe(map(() => index * SLICE)))),
      tap((start) => takeIn(items.slice(start, start + SLICE))),
      toArray(),
    );
    return slices$.pipe(
      map(() => {
        report({ type: 'listed', version });
        return { name: 'listed', version, latest };
      }),
    );
  }

  if (!token) report({ type: 'listing' });
  const next$ = fetchPage(client, pager.request(token), decoding).pipe(
    tap({ next: takeInArrived, error: takeInArrived }),
    concatMap((page): Observable<PageResult> => {
      if (page.more === undefined) return takeInLast(page.takeItems(), page.version);
      pager.checkToken(page.more);
      return of({ name: 'listing', pager, token: page.more, arrived: page, latest });
    }),
  );
  const meanwhile$ = arrived ? after(0, scheduler).pipe(tap(takeInArrived), ignoreElements()) : EMPTY;
  return merge(next$, meanwhile$).pipe(
    catchError((error: unknown) =>
      of<PageResult>({ name: 'failed', error, again: { name: 'listing', pager, token, latest } }),
    ),
  );
}
