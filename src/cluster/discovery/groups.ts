import { catchError, concatMap, forkJoin, map, of, type Observable } from 'rxjs';
import { isRecord } from '../../model/json.js';
import type { PathRequest } from '../../model/request.js';

/** Sends a request for a path, and emits the body of its reply. A refusal is an error. */
export type ReadPath = (request: PathRequest) => Observable<unknown>;

/** A resource that discovery lists. */
export interface DiscoveredResource {
  readonly plural: string;
  readonly kind: string | undefined;
}

/** One version of an API group. `resources` is `undefined` while the API that serves it is down. */
export interface DiscoveredVersion {
  readonly resources: readonly DiscoveredResource[] | undefined;
}

type Fields = Record<string, unknown>;

// Aggregated discovery is `v2` from Kubernetes 1.30. A server without it answers with the names of its groups alone.
const ACCEPT = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

/**
 * Emits the versions that the server serves of an API group now; none when it has no such group. It fails when the
 * reply is not the API server's discovery. Every authenticated user may ask.
 */
export function discoverGroup(read: ReadPath, group: string): Observable<DiscoveredVersion[]> {
  const root = group ? '/apis' : '/api';
  const discoverEach = (versions: string[]): Observable<DiscoveredVersion[]> =>
    versions.length === 0 ? of([]) : forkJoin(versions.map((version) => discoverVersion(read, `${root}/${version}`)));

  return read({ verb: 'get', path: root, headers: { accept: ACCEPT } }).pipe(
    concatMap((body) => {
      const reply = fieldsOf(body);
      switch (reply.kind) {
        case 'APIGroupDiscoveryList': {
          // The core group has no name.
          const found = listOf(reply.items).find(({ metadata }) => (fieldsOf(metadata ?? {}).name ?? '') === group);
          return of(found ? listOf(found.versions).map(aggregatedVersion) : []);
        }
        case 'APIGroupList': {
          const found = listOf(reply.groups).find(({ name }) => name === group);
          return discoverEach(found ? listOf(found.versions).map(({ groupVersion }) => textOf(groupVersion)) : []);
        }
        case 'APIVersions':
          return discoverEach((reply.versions as unknown[]).map(textOf));
        default:
          throw notDiscovery();
      }
    }),
  );
}

function aggregatedVersion({ freshness, resources = [] }: Fields): DiscoveredVersion {
  if (freshness === 'Stale') return { resources: undefined };
  return {
    resources: listOf(resources).map(({ resource, responseKind }) => ({
      plural: textOf(resource),
      kind: fieldsOf(responseKind ?? {}).kind as string | undefined,
    })),
  };
}

function discoverVersion(read: ReadPath, path: string): Observable<DiscoveredVersion> {
  return read({ verb: 'get', path }).pipe(
    map((body) => {
      const reply = fieldsOf(body);
      if (reply.kind !== 'APIResourceList') throw notDiscovery();
      const all = listOf(reply.resources).map(({ name, kind }) => ({ plural: textOf(name), kind: textOf(kind) }));
      // Subresources are listed beside their resource, as `pods/status`.
      return { resources: all.filter(({ plural }) => !plural.includes('/')) };
    }),
    catchError(() => of({ resources: undefined })),
  );
}

function fieldsOf(value: unknown): Fields {
  if (!isRecord(value)) throw notDiscovery();
  return value;
}

function listOf(value: unknown): Fields[] {
  // Go writes an empty list as null.
  if (value === null) return [];
  if (!Array.isArray(value)) throw notDiscovery();
  return value.map(fieldsOf);
}

function textOf(value: unknown): string {
  if (typeof value !== 'string') throw notDiscovery();
  return value;
}

function notDiscovery(): Error {
  return new Error("the reply is not the API server's discovery; did a proxy answer?");
}
