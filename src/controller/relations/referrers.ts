import type { Cluster } from '../../cluster/cluster.js';
import type { Namespaces } from '../../cluster/watch/namespaces.js';
import type { Watched } from '../../cluster/watch/watchOptions.js';
import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import type { Mapper } from '../../operators/mapOldAndNew.js';
import { inOwnNamespace, mappingFinder, relationOf, type Relation, type RelationOptions } from './relation.js';

/**
 * The objects of `kind` that point at the primary, sorted by key. When one moves its reference, both primaries run.
 *
 * ```ts
 * related: { configs: referrers(cluster, MyThingConfig, (config) => ({ name: config.spec.myThingRef })) }
 * ```
 *
 * A `Ref` without a namespace means the mapped object's own. An object for which `toPrimary` throws is logged by name,
 * and stays where its last good version pointed.
 */
export function referrers<O extends KubeObject, R extends object = never, M extends boolean = false>(
  cluster: Cluster,
  kind: Kind<O>,
  toPrimary: Mapper<NoInfer<Watched<O, R, M>>>,
  options?: RelationOptions<NoInfer<O>, R, M, Namespaces>,
): NoInfer<Relation<KubeObject, Watched<O, R, M>>> {
  return relationOf('referrers', { cluster, kind, callback: toPrimary, options }, ({ primaryKind, index }) => {
    const primariesOf = inOwnNamespace(primaryKind, toPrimary as Mapper<KubeObject>);
    return {
      otherIndex: primariesOf,
      // The store's index runs the same function, and has reported its throw.
      newFinder: () => mappingFinder(primariesOf, () => undefined),
      // A referrer may be anywhere. But a namespace that is slow must not hold up the primaries of the others.
      unlistedFor: ({ metadata }, coverage) =>
        coverage.stateOf(metadata.namespace) === 'listed' ? undefined : coverage.namespaces('pending')[0],
      othersOf: (primary, others) => others.byIndex(index, primary),
    };
  });
}
