import type { Cluster } from '../cluster/cluster.js';
import { isExpired } from '../cluster/client/refusal.js';
import { requesterOf } from '../cluster/requests/requester.js';
import type { CustomResourceDefinition } from '../kinds/index.js';
import { ApiError } from '../model/errors/apiError.js';
import { valueAt } from '../model/json.js';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';

/** The metadata of some objects, with their `managedFields`. */
export interface Page {
  readonly objects: readonly KubeObject[];
  /** The server's estimate of how many follow. */
  readonly remaining?: number;
}

interface Paging {
  readonly pageSize?: number;
  readonly signal?: AbortSignal;
}

interface ListReply {
  readonly items: readonly KubeObject[];
  readonly metadata: { readonly continue?: string; readonly remainingItemCount?: number };
}

/** How often a list starts again because a token expired, and the server offered no other. */
const MOST_RESTARTS = 3;

/** A `Kind` for each version that `crd` serves, the storage version first. */
export function servedKindsOf({ spec: { group, names, scope, versions } }: CustomResourceDefinition): Kind[] {
  const { kind, plural } = names;
  return versions
    .filter(({ served }) => served)
    .sort((a, b) => Number(b.storage) - Number(a.storage))
    .map(({ name }) => ({ apiVersion: `${group}/${name}`, kind, plural, namespaced: scope === 'Namespaced' }));
}

/**
 * Every object of `crd` that exists from the first page to the last, a page at a time. Unlike `cluster.list`, it is not
 * one state of the cluster: after a token has expired it goes on in a newer one, and may give an object twice.
 */
export async function* pagesOf(cluster: Cluster, crd: CustomResourceDefinition, paging: Paging): AsyncGenerator<Page> {
  const kinds = servedKindsOf(crd);
  if (kinds.length === 0) throw new Error(`${crd.metadata.name} serves no version`);
  for (let token: string | undefined, restarts = 0; ;) {
    let reply: ListReply;
    try {
      reply = await fetchPage(cluster, kinds, token, paging);
    } catch (error) {
      if (!token || !isExpired(error)) throw error;
      const offered = valueAt(error, ['status', 'metadata', 'continue']);
      token = typeof offered === 'string' && offered !== token ? offered : undefined;
      if (!token && ++restarts > MOST_RESTARTS) throw error;
      continue;
    }
    const { continue: next, remainingItemCount } = reply.metadata;
    if (next && next === token) throw new Error(`The list of ${crd.metadata.name} never ends: a page token came twice`);
    yield { objects: reply.items, remaining: next ? remainingItemCount : 0 };
    if (!(token = next)) return;
  }
}

/** One object that does not convert fails its whole page, which may still be read in the version that it is stored in. */
async function fetchPage(
  cluster: Cluster,
  [kind, ...others]: readonly Kind[],
  token: string | undefined,
  paging: Paging,
): Promise<ListReply> {
  const { pageSize = 500, signal } = paging;
  const query = { limit: String(pageSize), continue: token };
  try {
    const request = { verb: 'list', kind: kind!, query, metadataOnly: true } as const;
    return await requesterOf(cluster)<ListReply>(request, { signal, keepManagedFields: true });
  } catch (error) {
    if (others.length === 0 || !(error instanceof ApiError) || error.code !== 500) throw error;
    return fetchPage(cluster, others, token, paging);
  }
}
