import { catchError, concatMap, defaultIfEmpty, defer, firstValueFrom, map, of, type Observable } from 'rxjs';
import { isNotFound } from '../../model/errors/apiError.js';
import { isRecord } from '../../model/json.js';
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
    client.send({ ...request, forWatch: true }, { decoding: { anyReply: true } }).pipe(map(({ body }) => body));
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
      versions.every((version) => lacks(version, kind)) ? isWholeGroup(read, group, versions) : of(false),
    ),
    catchError(() => of(false)),
    defaultIfEmpty(false),
  );
}

function lacks({ resources }: DiscoveredVersion, { kind, plural }: Kind): boolean {
  return resources?.every((resource) => resource.plural !== plural && resource.kind !== kind) ?? false;
}

/**
 * Whether `group` has no versions besides `listed`. An API server that is starting lists only some, or none. The group's
 * own path answers 503 until the server knows them all.
 */
function isWholeGroup(read: ReadPath, group: string, listed: readonly DiscoveredVersion[]): Observable<boolean> {
  if (!group) return of(listed.length > 0);
  return read({ verb: 'get', path: `/apis/${encodeURIComponent(group)}` }).pipe(
    map((reply) => isRecord(reply) && Array.isArray(reply.versions) && reply.versions.length === listed.length),
    catchError((error: unknown) => of(isNotFound(error))),
  );
}
