import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { checkOptions } from '../../model/options.js';
import { refOf, type Ref } from '../../model/ref.js';
import type { ApiClient } from '../client/apiClient.js';
import { isMissingObject } from '../client/refusal.js';
import type { Cluster } from '../cluster.js';
import { Pager } from '../pager.js';
import { listRequestsOf, selectionRules, type Received } from '../selection.js';
import type { SendRequest } from './requester.js';
import { getRules, requestRules, type GetOptions, type ListOptions } from './requestOptions.js';

interface ListPage<T> {
  readonly metadata: { readonly continue?: string };
  readonly items: readonly T[];
}

/** A cluster's `get` and `list`. */
export function readMethods(send: SendRequest, client: ApiClient): Pick<Cluster, 'get' | 'list'> {
  async function get<T extends KubeObject>(
    kind: Kind<T>,
    ref: Ref | KubeObject,
    options: GetOptions = {},
  ): Promise<T | undefined> {
    checkOptions('get', options, getRules);
    const { name, namespace } = refOf(ref);
    try {
      return await send<T>({ verb: 'get', kind, namespace, name }, options);
    } catch (error) {
      if (isMissingObject(error)) return undefined;
      throw error;
    }
  }

  async function list<T extends KubeObject, M extends boolean>(
    kind: Kind<T>,
    options: ListOptions<M> = {},
  ): Promise<Received<T, M>[]> {
    checkOptions('list', options, { ...selectionRules, ...requestRules });
    const lists: KubeObject[][] = [];
    // One namespace after another, so that a failure leaves no request running.
    for (const request of listRequestsOf('list', kind, options))
      lists.push(await allPages(new Pager(request, client), options));
    return lists.flat() as Received<T, M>[];
  }

  async function allPages<T extends KubeObject>(pager: Pager, options: GetOptions): Promise<T[]> {
    const objects: T[] = [];
    try {
      for (let token: string | undefined; ;) {
        const { items, metadata }: ListPage<T> = await send(pager.request(token), options);
        for (const item of items) objects.push(item);
        if (!(token = metadata.continue)) return objects;
        pager.checkToken(token);
        pager.checkItems(items);
      }
    } catch (error) {
      const fallback = pager.fallbackAfter(error);
      if (!fallback) throw error;
      objects.length = 0;
      return allPages(fallback, options);
    }
  }

  return { get, list };
}
