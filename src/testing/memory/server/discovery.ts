import { withoutUndefined } from '../../../model/json.js';
import { groupOf } from '../../../model/kind.js';
import type { ApiReply } from '../../../model/transport.js';
import type { Document } from '../document.js';
import { versionIn, type ListedKind } from '../kinds/listedKind.js';
import { isInBuiltInGroup } from '../kinds/makeResource.js';
import { noSuchPath } from '../refusal.js';
import type { RoutedRequest } from '../routing.js';

/** Whether `request` asks which API groups there are, for the versions of one, or for the kinds of a version. */
export function isDiscovery({ verb, unrouted = '' }: RoutedRequest): boolean {
  return verb === 'get' && /^\/(api(\/[^/]+)?|apis(\/[^/]+){0,2})$/.test(unrouted);
}

/** Answers discovery, in the aggregated form when the request accepts that, and else in the older one. */
export function discover({ unrouted = '', headers }: RoutedRequest, served: readonly ListedKind[]): ApiReply {
  const [, root, ...below] = unrouted.split('/');
  const isCore = root === 'api';
  if (below.length === (isCore ? 1 : 2)) return { code: 200, body: resourceList(below.join('/'), served) };

  const kindsOf = grouped(served, ({ kind }) => kind.apiVersion);
  const apiVersions = [...kindsOf.keys()].filter((apiVersion) => (groupOf(apiVersion) === '') === isCore);
  const byGroup = grouped(apiVersions, groupOf);
  const groups = [...byGroup.keys()];
  const versionsOf = (group: string): string[] => byGroup.get(group)!;
  const [group] = below;
  if (group) {
    if (!groups.includes(group)) throw noSuchPath(false);
    return { code: 200, body: { kind: 'APIGroup', apiVersion: 'v1', ...groupEntry(group, versionsOf(group)) } };
  }
  if (headers?.accept?.includes('v=v2;as=APIGroupDiscoveryList')) {
    const items = groups.map((name) => ({
      metadata: name ? { name } : {},
      versions: versionsOf(name).map((apiVersion) => aggregatedVersion(apiVersion, kindsOf.get(apiVersion)!)),
    }));
    const body = { kind: 'APIGroupDiscoveryList', apiVersion: 'apidiscovery.k8s.io/v2', metadata: {}, items };
    return { code: 200, body };
  }
  if (isCore) return { code: 200, body: { kind: 'APIVersions', versions: apiVersions } };
  const entries = groups.map((name) => groupEntry(name, versionsOf(name)));
  return { code: 200, body: { kind: 'APIGroupList', apiVersion: 'v1', groups: entries } };
}

function aggregatedVersion(apiVersion: string, listed: readonly ListedKind[]): Document {
  const version = versionIn({ apiVersion });
  // Only a custom kind's entries say which group and version they are of.
  const own = isInBuiltInGroup({ apiVersion }) ? { group: '', version: '' } : { group: groupOf(apiVersion), version };
  const resources = listed.map(({ kind, singular, subresources, ...lists }) =>
    withoutUndefined({
      resource: kind.plural,
      responseKind: { ...own, kind: kind.kind },
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      singularResource: singular,
      ...lists,
      ...(subresources.length > 0 && {
        subresources: subresources.map(({ name, type, verbs }) => ({
          subresource: name,
          responseKind: { ...own, ...type },
          verbs,
        })),
      }),
    }),
  );
  return { version, resources, freshness: 'Current' };
}

function groupEntry(name: string, apiVersions: readonly string[]): Document {
  const versions = apiVersions.map((apiVersion) => ({ groupVersion: apiVersion, version: versionIn({ apiVersion }) }));
  return { name, versions, preferredVersion: versions[0] };
}

function resourceList(apiVersion: string, served: readonly ListedKind[]): Document {
  const listed = served.filter(({ kind }) => kind.apiVersion === apiVersion);
  const resources = listed.flatMap(({ kind, singular, subresources, ...lists }) => {
    const { plural, namespaced } = kind;
    return [
      withoutUndefined({ name: plural, singularName: singular, namespaced, kind: kind.kind, ...lists }),
      ...subresources.map(({ name, type, verbs }) => ({
        name: `${plural}/${name}`,
        singularName: '',
        namespaced,
        ...type,
        verbs,
      })),
    ];
  });
  if (resources.length === 0) throw noSuchPath(isInBuiltInGroup({ apiVersion }));
  return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: apiVersion, resources };
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map(items.map((item) => [keyOf(item), [] as T[]]));
  for (const item of items) groups.get(keyOf(item))!.push(item);
  return groups;
}
