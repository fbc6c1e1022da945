import { isObservable, type Observable } from 'rxjs';
import type { Cluster } from '../cluster/cluster.js';
import { aCluster } from '../cluster/parts.js';
import { satisfying, type Rule } from '../model/options.js';

/** A fleet, which is an Observable of lists of clusters, or a list of clusters and fleets: `[hub, spokes$]`. */
export type ClusterSources = Observable<readonly Cluster[]> | readonly (Cluster | Observable<readonly Cluster[]>)[];

export const clusterSourcesRule: Rule = (value, label) => {
  if (isObservable(value)) return;
  satisfying(Array.isArray, 'an array of clusters, or an Observable of such arrays')(value, label);
  (value as unknown[]).forEach((item, index) => isObservable(item) || aCluster(item, `${label}[${index}]`));
};

/** The clusters that are named one by one, and the fleets. */
export function splitSources(sources: ClusterSources): {
  readonly fixed: readonly Cluster[];
  readonly fleets: readonly Observable<readonly Cluster[]>[];
} {
  const items = isObservable(sources) ? [sources] : sources;
  return {
    fixed: items.filter((item): item is Cluster => !isObservable(item)),
    fleets: items.filter((item): item is Observable<readonly Cluster[]> => isObservable(item)),
  };
}
