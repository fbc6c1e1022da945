import { map, type Observable } from 'rxjs';
import type { KubeObject } from '../../model/object.js';
import { localKeyOf } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { fieldSelectorText } from '../../model/selectors/fieldSelector.js';
import { matches } from '../../model/selectors/labelSelector.js';
import type { ApiClient } from '../client/apiClient.js';
import type { RawObject, RawPage } from '../client/replies.js';
import { listVersionOf } from './fetchPage.js';
import { isLower } from './versions.js';

/** The latest change that a watch knows of. A restore that lost any of the watch's changes has lost this one. */
export interface LatestChange {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly object: RawObject;
}

/**
 * How the server's history compares with a watch's: `rewound` when its resource version is lower, `changed` when an
 * object is not as the watch left it, `ahead` when it has a later change that the watch selects, and otherwise `same`.
 */
export type History = 'same' | 'rewound' | 'changed' | 'ahead';

/** The later of `latest` and the last change that made one of `items`. */
export function latestOf(items: readonly RawObject[], latest: LatestChange | undefined): LatestChange | undefined {
  let object = latest?.object;
  for (const item of items) {
    if (!object || isLower(object.metadata.resourceVersion, item.metadata.resourceVersion)) object = item;
  }
  return object && { type: 'ADDED', object };
}

/**
 * Compares the server's history with that of a watch of `list` that has reached `version`, by listing the metadata of
 * one object. The server never says that etcd was restored: a watch from a lost version gets a 200 like any other.
 */
export function probeHistory(
  client: ApiClient,
  list: ResourceRequest,
  version: string,
  latest: LatestChange | undefined,
): Observable<History> {
  const request = probeRequest(list, latest?.object);
  const labelSelector = list.query?.labelSelector ?? '';
  return client.send(request).pipe(
    map(({ body }): History => {
      const page = body as RawPage;
      if (isLower(listVersionOf(client, request, page), version)) return 'rewound';
      const selected = (page.items as KubeObject[]).filter(({ metadata }) => matches(labelSelector, metadata.labels));
      if (selected.some(({ metadata }) => isLower(version, metadata.resourceVersion))) return 'ahead';
      // A watch that has never seen an object has missed any that is as old as its version.
      const isSame = latest ? showsChange(page, latest) : selected.length === 0;
      return isSame ? 'same' : 'changed';
    }),
  );
}

// The field selector stays, since RBAC with `resourceNames` allows a list only with `metadata.name=…`. The label
// selector goes, since the server would scan objects until one matched.
function probeRequest(list: ResourceRequest, object: RawObject | undefined): ResourceRequest {
  const byName = object && fieldSelectorText({ 'metadata.name': object.metadata.name });
  const fieldSelector = [...new Set([list.query?.fieldSelector, byName])].filter(Boolean).join() || undefined;
  const namespace = list.namespace ?? object?.metadata.namespace;
  return { ...list, namespace, query: { fieldSelector, limit: '1' }, metadataOnly: true };
}

function showsChange({ items, metadata }: RawPage, { type, object }: LatestChange): boolean {
  const known = object.metadata;
  const found = items.find((item) => localKeyOf(item.metadata) === localKeyOf(known))?.metadata;
  if (!found) return type === 'DELETED' || Boolean(metadata.continue);
  // An object that left the label selector is `DELETED` too, and lives on.
  if (type === 'DELETED') return !isLower(found.resourceVersion, known.resourceVersion);
  return found.uid === known.uid && found.resourceVersion === known.resourceVersion;
}
