import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { checkOptions } from '../../model/options.js';
import { refOf, type Ref } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { isExpired, isMissingObject } from '../client/refusal.js';
import type { Cluster } from '../cluster.js';
import { listRequestsOf, pageRequest, selectionRules, type Received } from '../selection.js';
import type { SendRequest } from './requester.js';
import { getRules, requestRules, type GetOptions, type ListOptions } from './requestOptions.js';

interface ListPage<T> {
  readonly metadata: { readonly continue?: string };
  readonly items: readonly T[];
}

/** How many times a list starts again when its page token expires. */
const LIST_RESTARTS = 3;

/** A cluster's `get` and `list`. */
export function readMethods(send: SendRequest): Pick<Cluster, 'get' | 'list'> {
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
    const lists: Received<T, M>[][] = [];
    // One namespace after another, so that a failure leaves no request running.
    for (const request of listRequestsOf('list', kind, options)) lists.push(await allPages(request, options));
    return lists.flat(1) as Received<T, M>[];
  }

  async function allPages<T>(request: ResourceRequest, options: GetOptions, restarts = 0): Promise<T[]> {
    const objects: T[] = [];
    let token: string | undefined;
    try {
      do {
        const page: ListPage<T> = await send(pageRequest(request, token), options);
        for (const item of page.items) objects.push(item);
        token = page.metadata.continue;
      } while (token);
    } catch (error) {
      if (token && isExpired(error) && restarts < LIST_RESTARTS) return allPages(request, options, restarts + 1);
      throw error;
    }
    return objects;
  }

  return { get, list };
}
