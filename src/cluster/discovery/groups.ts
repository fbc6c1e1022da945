import { catchError, concatMap, defaultIfEmpty, forkJoin, map, of, type Observable } from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import { ConnectionError } from '../../model/errors/connectionError.js';
import { isRecord } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import type { PathRequest } from '../../model/request.js';

/** Sends a request for a path, and emits the body of its reply. A refusal is an error. */
export type ReadPath = (request: PathRequest) => Observable<unknown>;

/** A kind in one version, as discovery lists it. Every method of a `Cluster` takes it. */
export interface ServedKind extends Kind {
  /** Such as `deployment`. */
  readonly singular: string;
  /** What the server can do with the kind, whatever RBAC allows you: `list`, `watch`, `deletecollection` and so on. */
  readonly verbs: readonly string[];
  /** Such as `deploy`. */
  readonly shortNames: readonly string[];
  /** Such as `all`. */
  readonly categories: readonly string[];
  /** Such as `status` and `scale`. */
  readonly subresources: readonly string[];
  /** Whether the server prefers this version to the kind's others. */
  readonly preferred: boolean;
}

/** A resource that discovery lists. Its `kind` is empty when it only carries subresources. */
export type DiscoveredResource = Omit<ServedKind, 'apiVersion' | 'preferred'>;

/** One version of an API group. */
export interface DiscoveredVersion {
  readonly apiVersion: string;
  /** `undefined` while the API that serves it is down. */
  readonly resources: readonly DiscoveredResource[] | undefined;
}

type Fields = Record<string, unknown>;

// Aggregated discovery is `v2` from Kubernetes 1.30. A server without it answers with the names of its groups alone.
const ACCEPT = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

/**
 * Emits the versions that the server lists of an API group now, the preferred one first; none when it lists no such
 * group. It fails when the reply is not the API server's discovery. Every authenticated user may ask.
 */
export function discoverGroup(read: ReadPath, group: string): Observable<DiscoveredVersion[]> {
  return discoverBelow(read, group ? '/apis' : '/api', (name) => name === group);
}

/** {@link discoverGroup} for each group that `isWanted`, in the server's order, which has the core group first. */
export function discoverGroups(read: ReadPath, isWanted: (group: string) => boolean): Observable<DiscoveredVersion[]> {
  const roots = isWanted('') ? ['/api', '/apis'] : ['/apis'];
  return forkJoin(roots.map((root) => discoverBelow(read, root, isWanted))).pipe(map((lists) => lists.flat()));
}

function discoverBelow(
  read: ReadPath,
  root: string,
  isWanted: (group: string) => boolean,
): Observable<DiscoveredVersion[]> {
  const discoverEach = (apiVersions: readonly string[]): Observable<DiscoveredVersion[]> =>
    forkJoin(apiVersions.map((apiVersion) => discoverVersion(read, root, apiVersion))).pipe(defaultIfEmpty([]));

  return read({ verb: 'get', path: root, headers: { accept: ACCEPT } }).pipe(
    concatMap((body) => {
      const reply = fieldsOf(body);
      switch (reply.kind) {
        case 'APIGroupDiscoveryList':
          return of(listOf(reply.items).flatMap((item) => aggregatedGroup(item, isWanted)));
        case 'APIGroupList': {
          const groups = listOf(reply.groups).filter(({ name }) => isWanted(textOf(name)));
          const versions = groups.flatMap((group) => listOf(group.versions));
          return discoverEach(versions.map(({ groupVersion }) => textOf(groupVersion)));
        }
        case 'APIVersions':
          return discoverEach(textsOf(reply.versions));
        default:
          throw new NotDiscovery();
      }
    }),
  );
}

function aggregatedGroup({ metadata, versions }: Fields, isWanted: (group: string) => boolean): DiscoveredVersion[] {
  // The core group has no name.
  const group = textOf(fieldsOf(metadata ?? {}).name ?? '');
  if (!isWanted(group)) return [];
  return listOf(versions).map(({ version, freshness, resources = [] }) => ({
    apiVersion: [group, version].filter(Boolean).join('/'),
    resources: freshness === 'Stale' ? undefined : listOf(resources).map(aggregatedResource),
  }));
}

function aggregatedResource(entry: Fields): DiscoveredResource {
  return {
    // The group and version of `responseKind` are empty for a built-in kind.
    ...namesOf(fieldsOf(entry.responseKind ?? {}).kind ?? '', entry.resource, entry.singularResource),
    namespaced: entry.scope === 'Namespaced',
    ...listsOf(entry),
    subresources: listOf(entry.subresources ?? []).map(({ subresource }) => textOf(subresource)),
  };
}

/** Reads one version in the older form, which lists subresources beside their resource, as `pods/status`. */
function discoverVersion(read: ReadPath, root: string, apiVersion: string): Observable<DiscoveredVersion> {
  return read({ verb: 'get', path: `${root}/${apiVersion}` }).pipe(
    map((body) => {
      const reply = fieldsOf(body);
      if (reply.kind !== 'APIResourceList') throw new NotDiscovery();
      const entries = listOf(reply.resources);
      const paths = entries.map(({ name }) => textOf(name).split('/'));
      const resources = entries
        .filter(({ name }) => !textOf(name).includes('/'))
        .map((entry) => ({
          ...namesOf(entry.kind, entry.name, entry.singularName),
          namespaced: entry.namespaced === true,
          ...listsOf(entry),
          subresources: paths.flatMap(([plural, below]) => (below && plural === entry.name ? below : [])),
        }));
      return { apiVersion, resources };
    }),
    catchError((error: unknown) => {
      const isDown = error instanceof ApiError || error instanceof ConnectionError || error instanceof NotDiscovery;
      if (isDown) return of({ apiVersion, resources: undefined });
      throw error;
    }),
  );
}

function namesOf(kind: unknown, plural: unknown, singular: unknown): Pick<ServedKind, 'kind' | 'plural' | 'singular'> {
  return { kind: textOf(kind), plural: textOf(plural), singular: textOf(singular || textOf(kind).toLowerCase()) };
}

function listsOf({ verbs, shortNames, categories }: Fields): Pick<ServedKind, 'verbs' | 'shortNames' | 'categories'> {
  return { verbs: textsOf(verbs), shortNames: textsOf(shortNames), categories: textsOf(categories) };
}

function fieldsOf(value: unknown): Fields {
  if (!isRecord(value)) throw new NotDiscovery();
  return value;
}

function listOf(value: unknown): Fields[] {
  return itemsOf(value).map(fieldsOf);
}

function textsOf(value: unknown = []): string[] {
  return itemsOf(value).map(textOf);
}

function itemsOf(value: unknown): unknown[] {
  // Go writes an empty list as null.
  if (value === null) return [];
  if (!Array.isArray(value)) throw new NotDiscovery();
  return value;
}

function textOf(value: unknown): string {
  if (typeof value !== 'string') throw new NotDiscovery();
  return value;
}

class NotDiscovery extends Error {
  constructor() {
    super("the reply is not the API server's discovery; did a proxy answer?");
  }
}
