import { map, type Observable } from 'rxjs';
import type { ResourceRequest } from '../../model/request.js';
import type { Decoding } from '../../model/transport.js';
import type { ApiClient } from '../client/apiClient.js';
import type { RawObject, RawPage } from '../client/replies.js';

/** One page of a list. The last page has the list's resource `version`; the others have a continue token in `more`. */
export type Page = ({ readonly version: string; readonly more?: undefined } | { readonly more: string }) & {
  /** Hands over its objects. A second call gives none. */
  takeItems(): RawObject[];
};

/** Emits the page that `request` asks for. */
export function fetchPage(client: ApiClient, request: ResourceRequest, decoding: Decoding): Observable<Page> {
  return client.send(request, { decoding }).pipe(
    map(({ body }): Page => {
      const page = body as RawPage;
      const [version, more] = [listVersionOf(client, request, page), page.metadata.continue];
      const takeItems = once(page.items);
      return more ? { more, takeItems } : { version, takeItems };
    }),
  );
}

/** The resource version of a list's page. */
export function listVersionOf(client: ApiClient, request: ResourceRequest, { metadata }: RawPage): string {
  if (metadata.resourceVersion) return metadata.resourceVersion;
  throw client.failure(request, new Error('the list has no resource version, so it cannot be watched'));
}

// This lets the items be garbage collected while a `listing` state still refers to their page.
function once(items: RawObject[]): () => RawObject[] {
  return () => items.splice(0);
}
