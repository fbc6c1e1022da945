import { combineLatest, endWith, ignoreElements, map, take, type Observable, type SchedulerLike } from 'rxjs';
import { childIndexes, childWatchOptions, type ChildSnapshot } from '../apply/children/childCache.js';
import { childKindsOf } from '../apply/declare/defineResources.js';
import { isOptionalKind } from '../apply/declare/slotPolicy.js';
import type { Cluster } from '../cluster/cluster.js';
import { isSameCluster } from '../cluster/createCluster.js';
import { schedulerOf } from '../cluster/parts.js';
import type { Namespaces } from '../cluster/watch/namespaces.js';
import type { ReflectOptions } from '../cluster/watch/watchOptions.js';
import { TerminalError } from '../model/errors/errors.js';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import { refOf } from '../model/ref.js';
import type { Stores } from '../operators/queue/latestStores.js';
import { mapBursts } from '../rx/mapBursts.js';
import { coverageOf, type Coverage } from '../store/coverage.js';
import type { AnySnapshot } from '../store/snapshot.js';
import { pendingUntilListed, type Watching } from './consistency/pendingUntilListed.js';
import type { UnlistedReads } from './consistency/unlistedReads.js';
import type { AnyControllerOptions } from './controllerOptions.js';
import { relationPartsOf, type RelationLookups, type RelationParts } from './relations/relation.js';

type Values = Readonly<Record<string, unknown>>;

/**
 * The last value of a relation's store, once its cluster is closed. It is no error, because that would end the
 * controller with a failure whenever a shutdown closes the related cluster before the primaries'.
 */
const CLOSED = Symbol('closed');

/** The stores of one controller. The names are those that an error shows when one does not sync. */
export class Sources {
  /** What `reconcile` waits for, and gives to each run. */
  readonly stores: Stores;
  readonly primaries$: Observable<AnySnapshot>;
  /** Emits when the watch of the primaries completes, which it does when their cluster is closed. */
  readonly closed$: Observable<unknown>;
  readonly owned: readonly (Watching & { readonly kind: Kind; readonly store$: Observable<ChildSnapshot> })[];
  readonly related: readonly (RelationParts &
    RelationLookups &
    Watching & { readonly name: string; readonly store$: Observable<AnySnapshot> })[];

  constructor(
    cluster: Cluster,
    readonly kind: Kind,
    private readonly options: AnyControllerOptions,
  ) {
    const {
      name: fieldManager,
      watch = {},
      owns = [],
      related = {},
      stores = {},
      scheduler = schedulerOf(cluster),
    } = options;
    const inherited = (other: { cluster: Cluster; kind: Kind }): Namespaces | undefined =>
      isSameCluster(other.cluster, cluster) && other.kind.namespaced ? watch.namespace : undefined;

    const sets = [owns].flat();
    const kinds = sets.flatMap(childKindsOf);
    this.owned = [...new Map(kinds.map((child) => [ownedName(child), child])).values()].map((child) => {
      const namespace = inherited({ cluster, kind: child });
      const optional = sets.some((set) => isOptionalKind(set, child));
      const watch = { ...childWatchOptions(fieldManager), namespace, optional, indexes: childIndexes };
      return { cluster, namespace, kind: child, store$: cluster.reflect(child, watch) };
    });

    this.related = Object.entries(related).map(([name, relation]) => {
      const parts = relationPartsOf(relation);
      const namespace = parts.watch.namespace ?? inherited(parts);
      const link = parts.link({ primaryKind: kind, index: name });
      const indexes = link.otherIndex && { [name]: link.otherIndex };
      return {
        ...parts,
        ...link,
        name,
        namespace,
        store$: reflect(parts.cluster, parts.kind, { ...parts.watch, namespace, indexes }),
      };
    });

    const indexes = this.related.flatMap(({ name, primaryIndex }) => (primaryIndex ? [[name, primaryIndex]] : []));
    this.primaries$ = reflect(cluster, kind, { ...watch, indexes: Object.fromEntries(indexes) });
    this.closed$ = this.primaries$.pipe(ignoreElements(), endWith(true));

    this.stores = Object.fromEntries([
      [kind.kind, this.primaries$.pipe(pendingUntilListed({ cluster, namespace: watch.namespace }))],
      ...this.owned.map((child) => [ownedName(child.kind), child.store$.pipe(pendingUntilListed(child))]),
      ...this.related.map((each) => [
        `related.${each.name}`,
        oncePrepared(each, scheduler).pipe(pendingUntilListed(each), endWith(CLOSED)),
      ]),
      ...Object.entries(stores).map(([name, store$]) => [`stores.${name}`, store$]),
    ]);
  }

  primariesIn(values: Values): AnySnapshot {
    return values[this.kind.kind] as AnySnapshot;
  }

  childrenIn(values: Values, kind: Kind): ChildSnapshot | undefined {
    return values[ownedName(kind)] as ChildSnapshot | undefined;
  }

  /** `context.related`. Each list is made when first read, so a relation that throws does not also break `onFailure`. */
  relatedIn(values: Values, primary: KubeObject, reads: UnlistedReads): Values {
    const lists = {};
    for (const { name, cluster, unlistedFor, othersOf } of this.related) {
      const others = values[`related.${name}`] as AnySnapshot | typeof CLOSED;
      let list: readonly KubeObject[] | undefined;
      const get = () => {
        if (others === CLOSED)
          throw new TerminalError(`The relation "${name}" is out of date: Cluster "${cluster.name}" is closed`);
        const coverage = coverageOf(others);
        const unlisted = !list && coverage.source ? unlistedFor(primary, coverage) : undefined;
        if (unlisted === undefined) return (list ??= Object.freeze(othersOf(primary, others)));
        reads.add({
          primary: refOf(primary),
          store: `related.${name}`,
          unlistedIn: (later) => unlistedFor(primary, later),
        });
        throw unlistedError(name, unlisted, coverage);
      };
      Object.defineProperty(lists, name, { get, enumerable: true });
    }
    return lists;
  }

  ownStoresIn(values: Values): Values {
    return Object.fromEntries(Object.keys(this.options.stores ?? {}).map((name) => [name, values[`stores.${name}`]]));
  }
}

/** The relation's store, which emits nothing until the steps of `prepare` have been taken. */
function oncePrepared(
  { store$, prepare }: Sources['related'][number],
  scheduler: SchedulerLike,
): Observable<AnySnapshot> {
  if (!prepare) return store$;
  function* steps([first]: readonly AnySnapshot[]) {
    yield* prepare!(first!);
    yield true;
  }
  const prepared$ = store$.pipe(
    take(1),
    mapBursts(() => steps, scheduler),
  );
  return combineLatest([store$, prepared$]).pipe(map(([latest]) => latest));
}

function unlistedError(relation: string, namespace: string, coverage: Coverage): Error {
  const cause = coverage.stateOf(namespace) === 'pending' ? 'has not listed' : 'does not watch';
  return new Error(`The relation "${relation}" ${cause} namespace "${namespace}", so its objects there are unknown`);
}

/** The name of the store that has the children of a kind. */
export function ownedName({ apiVersion, kind }: Kind): string {
  return `owns ${apiVersion} ${kind}`;
}

function reflect(cluster: Cluster, kind: Kind, options: object): Observable<AnySnapshot> {
  return cluster.reflect(kind, options as ReflectOptions<KubeObject, never, false, string>);
}
