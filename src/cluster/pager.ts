import { localKeyOf, type Ref } from '../model/ref.js';
import type { ResourceRequest } from '../model/request.js';
import type { ApiClient } from './client/apiClient.js';
import { isExpired } from './client/refusal.js';

const PAGE_SIZE = '500';

/** A server may send empty pages, as when a selector hides their objects. This many in a row count as endless. */
const MOST_EMPTY_PAGES = 25;

/** One pass through the pages of a list, for a watch or `cluster.list`. It notices pages that would never end. */
export class Pager {
  private readonly tokens = new Set<string>();
  /** The key of each page's first object. No object is in two pages, so one key for each shows that they repeat. */
  private readonly firstKeys = new Set<string>();
  private emptyPages = 0;
  private isEndless = false;

  /** A `whole` list asks for no pages, but follows them if the server sends some all the same. */
  constructor(
    private readonly list: ResourceRequest,
    private readonly client: ApiClient,
    private readonly size: 'paged' | 'whole' = 'paged',
  ) {}

  /** The request for the page that `token` points to, or for the first. */
  request(token: string | undefined): ResourceRequest {
    const limit = this.size === 'paged' ? PAGE_SIZE : undefined;
    return { ...this.list, query: { ...this.list.query, limit, continue: token } };
  }

  /** Takes note of the token for the next page. It throws when that was followed before. */
  checkToken(token: string): void {
    if (this.tokens.has(token)) this.giveUp('a page token came twice');
    this.tokens.add(token);
  }

  /** Takes note of the objects of a page that is not the last. It throws when the pages bring nothing new. */
  checkItems([first]: readonly { readonly metadata: Ref }[]): void {
    this.emptyPages = first ? 0 : this.emptyPages + 1;
    if (this.emptyPages >= MOST_EMPTY_PAGES) this.giveUp(`${MOST_EMPTY_PAGES} pages in a row were empty`);
    if (!first) return;
    const key = localKeyOf(first.metadata);
    if (this.firstKeys.has(key)) this.giveUp('a page came twice');
    this.firstKeys.add(key);
  }

  /**
   * The pass that asks for the whole list at once, if paging is what failed with `error`. Pages that took longer than
   * the server keeps its history would do so again.
   */
  fallbackAfter(error: unknown): Pager | undefined {
    const hasPagingFailed = this.isEndless || (this.tokens.size > 0 && isExpired(error));
    return hasPagingFailed && this.size === 'paged' ? new Pager(this.list, this.client, 'whole') : undefined;
  }

  private giveUp(sign: string): never {
    this.isEndless = true;
    throw this.client.failure(this.list, new Error(`the list never ends: ${sign}; does a proxy ignore the query?`));
  }
}
