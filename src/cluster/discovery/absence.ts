import { catchError, concatMap, defaultIfEmpty, defer, firstValueFrom, map, of, type Observable } from 'rxjs';
import { isForbidden, isNotFound } from '../../model/errors/apiError.js';
import { KubeConfigError } from '../../model/errors/errors.js';
import { isRecord } from '../../model/json.js';
import { groupOf, type Kind } from '../../model/kind.js';
import type { Cluster } from '../cluster.js';
import { requesterOf } from '../requests/requester.js';
import type { RequestOptions } from '../requests/requestOptions.js';
import { discoverGroup, type DiscoveredVersion, type ReadPath } from './groups.js';

/**
 * What discovery proves of a kind:
 *
 * - `served`: its version lists it.
 * - `absent`: no version of its group does, so it has no objects.
 * - `unusable`: its version does not list it, but its objects may live on, as in another version.
 * - `unknown`: nothing, as when a version of its group is down or the server is starting.
 */
export type Presence = 'served' | 'absent' | 'unusable' | 'unknown';

/**
 * Whether the server is proven to have no such kind, and so no objects of it: fresh discovery lists it in no version of
 * its group. A 404 does not prove that, since a gateway sends one too, and so does the server for a version that it no
 * longer serves. Whatever is unknown is `false`.
 */
export async function isKindAbsentFrom(cluster: Cluster, kind: Kind, signal?: AbortSignal): Promise<boolean> {
  const presence = await firstValueFrom(presenceOf(requestReader(cluster, { signal }), kind));
  signal?.throwIfAborted();
  return presence === 'absent';
}

/** Reads as any request does. */
export function requestReader(cluster: Cluster, options: RequestOptions): ReadPath {
  return (request) => defer(() => requesterOf(cluster)(request, options));
}

/**
 * Emits the presence of `kind` once. One that was `proven` just before needs no second proof. It fails only with a
 * `KubeConfigError`, which no retry can mend.
 */
export function presenceOf(read: ReadPath, kind: Kind, proven?: Presence): Observable<Presence> {
  const group = groupOf(kind.apiVersion);
  return discoverGroup(read, group).pipe(
    concatMap((versions) => {
      const listed = listedPresence(versions, kind);
      if (listed === 'served' || listed === 'unknown' || listed === proven) return of(listed);
      return isWholeGroup(read, group, versions).pipe(map((isWhole) => (isWhole ? listed : 'unknown')));
    }),
    catchError((error: unknown) => {
      if (error instanceof KubeConfigError) throw error;
      return of<Presence>('unknown');
    }),
    defaultIfEmpty<Presence, Presence>('unknown'),
  );
}

function listedPresence(versions: readonly DiscoveredVersion[], { apiVersion, kind, plural }: Kind): Presence {
  const own = versions.find((version) => version.apiVersion === apiVersion);
  if (own?.resources?.some((each) => each.plural === plural && each.kind === kind)) return 'served';
  if (versions.some(({ resources }) => !resources)) return 'unknown';
  const lacksIt = ({ resources }: DiscoveredVersion) =>
    resources?.every((each) => each.plural !== plural && each.kind !== kind);
  return versions.every(lacksIt) ? 'absent' : 'unusable';
}

/**
 * Whether `group` has no versions besides `listed`. An API server that is starting lists only some, or none. The group's
 * own path answers 503 until the server knows them all, and this then fails.
 */
export function isWholeGroup(read: ReadPath, group: string, listed: readonly DiscoveredVersion[]): Observable<boolean> {
  if (!group) return of(listed.length > 0);
  return read({ verb: 'get', path: `/apis/${encodeURIComponent(group)}` }).pipe(
    map((reply) => isRecord(reply) && Array.isArray(reply.versions) && reply.versions.length === listed.length),
    catchError((error: unknown) => {
      if (isNotFound(error)) return of(true);
      throw error;
    }),
  );
}

/**
 * Emits when the server knows all of its groups, and fails if it does not. It asks for a group that cannot exist: a
 * server that is starting answers 503 to that, and afterwards 404. A gateway may refuse to pass the question on.
 */
export function whenGroupsAreKnown(read: ReadPath): Observable<unknown> {
  return read({ verb: 'get', path: '/apis/rxkube.invalid' }).pipe(
    catchError((error: unknown) => {
      if (isNotFound(error) || isForbidden(error)) return of(undefined);
      throw error;
    }),
  );
}
