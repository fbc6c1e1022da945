import { catchError, concatMap, defaultIfEmpty, defer, firstValueFrom, map, of, type Observable } from 'rxjs';
import { isNotFound } from '../../model/errors/apiError.js';
import { groupOf, type Kind } from '../../model/kind.js';
import type { ApiClient } from '../client/apiClient.js';
import type { Cluster } from '../cluster.js';
import { requesterOf } from '../requests/requester.js';
import { discoverGroup, type DiscoveredVersion, type ReadPath } from './groups.js';

/**
 * Emits once whether the server is proven to have no such kind, and so no objects of it: fresh discovery lists it in no
 * version of its group. A 404 does not prove that, since a gateway sends one too, and so does the server for a version
 * that it no longer serves. It never fails: whatever is unknown is `false`.
 */
export function isKindAbsent(client: ApiClient, kind: Kind): Observable<boolean> {
  const read: ReadPath = (request) =>
    client.send(request, { decoding: { anyReply: true } }).pipe(map(({ body }) => body));
  return provesAbsence(read, kind);
}

/** {@link isKindAbsent} for a caller that has a `Cluster`. It rejects only when `signal` aborts. */
export async function isKindAbsentFrom(cluster: Cluster, kind: Kind, signal?: AbortSignal): Promise<boolean> {
  const read: ReadPath = (request) => defer(() => requesterOf(cluster)(request, { signal }));
  const isAbsent = await firstValueFrom(provesAbsence(read, kind));
  signal?.throwIfAborted();
  return isAbsent;
}

function provesAbsence(read: ReadPath, kind: Kind): Observable<boolean> {
  const group = groupOf(kind.apiVersion);
  return discoverGroup(read, group).pipe(
    concatMap((versions) =>
      versions.length === 0 ? isGroupAbsent(read, group) : of(versions.every((version) => lacks(version, kind))),
    ),
    catchError(() => of(false)),
    defaultIfEmpty(false),
  );
}

function lacks({ resources }: DiscoveredVersion, { kind, plural }: Kind): boolean {
  return resources?.every((resource) => resource.plural !== plural && resource.kind !== kind) ?? false;
}

/** An API server that is starting lists only some of its groups. Until it knows them all, it answers 503 and not 404. */
function isGroupAbsent(read: ReadPath, group: string): Observable<boolean> {
  if (!group) return of(false);
  return read({ verb: 'get', path: `/apis/${encodeURIComponent(group)}` }).pipe(
    map(() => false),
    catchError((error: unknown) => of(isNotFound(error))),
  );
}
