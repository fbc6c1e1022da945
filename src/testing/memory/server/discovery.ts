import { groupOf, type Kind } from '../../../model/kind.js';
import type { ApiReply } from '../../../model/transport.js';
import type { Document } from '../document.js';
import { noSuchPath, notModelled } from '../refusal.js';
import type { RoutedRequest } from '../routing.js';

/** Whether `request` asks which API groups there are, or for the versions of one. */
export function isDiscovery({ verb, unrouted = '' }: RoutedRequest): boolean {
  return verb === 'get' && /^\/(api|apis|apis\/[^/]+)$/.test(unrouted);
}

/** Answers discovery with the name, kind and scope of each of `kinds`. */
export function discover({ unrouted = '', headers }: RoutedRequest, kinds: readonly Kind[]): ApiReply {
  const [, root, group] = unrouted.split('/');
  const groups = [...new Set(kinds.map(({ apiVersion }) => groupOf(apiVersion)))];
  if (group) {
    if (!groups.includes(group)) throw noSuchPath(false);
    const versions = versionsOf(group, kinds).map((each) => ({ groupVersion: each, version: versionIn(each) }));
    return { code: 200, body: { kind: 'APIGroup', apiVersion: 'v1', name: group, versions } };
  }
  if (!headers?.accept?.includes('v=v2;as=APIGroupDiscoveryList')) {
    throw notModelled(`the request get ${unrouted}, except as aggregated discovery`);
  }
  const items = groups.filter((name) => (name === '') === (root === 'api')).map((name) => groupDocument(name, kinds));
  return {
    code: 200,
    body: { kind: 'APIGroupDiscoveryList', apiVersion: 'apidiscovery.k8s.io/v2', metadata: {}, items },
  };
}

function groupDocument(name: string, kinds: readonly Kind[]): Document {
  const versions = versionsOf(name, kinds).map((apiVersion) => ({
    version: versionIn(apiVersion),
    resources: kinds
      .filter((kind) => kind.apiVersion === apiVersion)
      .map(({ plural, kind, namespaced }) => ({
        resource: plural,
        responseKind: { kind },
        scope: namespaced ? 'Namespaced' : 'Cluster',
      })),
    freshness: 'Current',
  }));
  return { metadata: name ? { name } : {}, versions };
}

function versionsOf(group: string, kinds: readonly Kind[]): string[] {
  return [...new Set(kinds.map(({ apiVersion }) => apiVersion))].filter((each) => groupOf(each) === group);
}

function versionIn(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}
