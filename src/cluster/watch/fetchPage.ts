import { map, type Observable } from 'rxjs';
import type { ResourceRequest } from '../../model/request.js';
import { UnreadPage, type Decoding } from '../../model/transport.js';
import type { ApiClient } from '../client/apiClient.js';
import { checkedBody, type RawObject, type RawPage } from '../client/replies.js';

/** One page of a list. The last page has the list's resource `version`; the others have a continue token in `more`. */
export type Page = ({ readonly version: string; readonly more?: undefined } | { readonly more: string }) & {
  /** Hands over its objects, parsing them if that was put off, and so it may throw. A second call gives none. */
  takeItems(): RawObject[];
};

/** Emits the page that `request` asks for, unparsed if possible, so that the next page can be requested first. */
export function fetchPage(client: ApiClient, request: ResourceRequest, decoding: Decoding): Observable<Page> {
  function parsed({ token, read }: UnreadPage): RawObject[] {
    try {
      const { items, metadata } = checkedBody('list', read()) as RawPage;
      if (metadata.continue !== token) throw new Error('the list has two tokens for its next page');
      return items;
    } catch (cause) {
      throw client.failure(request, cause);
    }
  }

  return client.send(request, { decoding: { ...decoding, acceptUnread: true } }).pipe(
    map(({ body }): Page => {
      if (body instanceof UnreadPage) return { more: body.token, takeItems: once(() => parsed(body)) };
      const page = body as RawPage;
      const [version, more] = [listVersionOf(client, request, page), page.metadata.continue];
      const takeItems = once(() => page.items);
      return more ? { more, takeItems } : { version, takeItems };
    }),
  );
}

/** The resource version of a list's page. */
export function listVersionOf(client: ApiClient, request: ResourceRequest, { metadata }: RawPage): string {
  if (metadata.resourceVersion) return metadata.resourceVersion;
  throw client.failure(request, new Error('the list has no resource version, so it cannot be watched'));
}

// Dropping `take` after its first call lets the page be garbage collected while a `listing` state still refers to it.
function once(take: (() => RawObject[]) | undefined): () => RawObject[] {
  return () => {
    const taking = take;
    take = undefined;
    return taking?.() ?? [];
  };
}
