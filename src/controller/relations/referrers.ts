import type { Cluster } from '../../cluster/cluster.js';
import type { Namespaces } from '../../cluster/watch/namespaces.js';
import type { Watched } from '../../cluster/watch/watchOptions.js';
import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { aBoolean } from '../../model/options.js';
import type { Mapper } from '../../operators/mapOldAndNew.js';
import { inOwnNamespace, mappingFinder, relationOf, type Relation, type RelationOptions } from './relation.js';

/** The options of {@link referrers}. */
export interface ReferrersOptions<
  O extends KubeObject,
  R extends object = O,
  M extends boolean = false,
> extends RelationOptions<O, R, M, Namespaces> {
  /**
   * Set it when the namespaces come from an Observable, and objects point at primaries in other namespaces than their
   * own. Reading the list then fails the run until every namespace is listed. Default: only the primary's must be.
   */
  readonly acrossNamespaces?: boolean;
}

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
  options?: ReferrersOptions<NoInfer<O>, R, M>,
): NoInfer<Relation<KubeObject, Watched<O, R, M>>> {
  const given = { cluster, kind, callback: toPrimary, options, ownRules: { acrossNamespaces: aBoolean } };
  return relationOf('referrers', given, ({ primaryKind, index }) => {
    const primariesOf = inOwnNamespace(primaryKind, toPrimary as Mapper<KubeObject>);
    return {
      otherIndex: primariesOf,
      // The store's index runs the same function, and has reported its throw.
      newFinder: () => mappingFinder(primariesOf, () => undefined),
      unlistedFor: ({ metadata }, coverage) => {
        const isLocal = !options?.acrossNamespaces && coverage.stateOf(metadata.namespace) === 'listed';
        return isLocal ? undefined : coverage.namespaces('pending')[0];
      },
      othersOf: (primary, others) => others.byIndex(index, primary),
    };
  });
}
