import type { MemoryCluster } from 'rxkube/testing';

/** For each cluster and resource, as in `hub: Shop/status`, the verbs that RBAC has to allow. */
export type Verbs = Record<string, string[]>;

/** The verbs of all the requests that `clusters` have recorded. */
export function verbsOf(clusters: readonly MemoryCluster[]): Verbs {
  const verbs: Verbs = {};
  for (const { name, requests } of clusters) {
    for (const { verb, kind, subresource } of requests) {
      const resource = `${name}: ${kind}${subresource ? `/${subresource}` : ''}`;
      verbs[resource] = [...new Set(verbs[resource]).add(verb)].sort();
    }
  }
  return Object.fromEntries(Object.entries(verbs).sort());
}
