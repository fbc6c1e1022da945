import { pipe, type OperatorFunction } from 'rxjs';
import type { KubeObject, WatchEvent } from '../model/object.js';
import { checkOptions } from '../model/options.js';
import { mapToMany } from '../rx/mapToMany.js';
import { shareLatest } from '../rx/shareLatest.js';
import { indexersOf, storeRules, type StoreOptions } from '../store/indexer.js';
import type { Snapshot } from '../store/snapshot.js';
import { Store, type StoreInput } from '../store/store.js';

/**
 * Folds watch events into immutable snapshots. An update costs O(log n). A `SYNC` is built in bulk, in O(n) when it
 * is in a server's order; any other is sorted first.
 *
 * ```text
 * events     --SYNC(a)--ADDED(b)--SYNC(a,b)--DELETED(a)--
 * snapshots  --{a}------{a,b}----------------{b}---------
 * ```
 *
 * ```ts
 * const pods$ = cluster.watch(Pod).pipe(scanStore({ indexes: { node: (pod) => pod.spec?.nodeName } }));
 * pods$.subscribe((pods) => console.log(pods.countByIndex('node')));
 * ```
 *
 * The first snapshot follows the first `SYNC`, and events before that are dropped, so a half-filled store is never
 * seen. An event that changes nothing, judged by the objects' identity, emits nothing.
 *
 * Subscribers share one store, and a late one gets the latest snapshot at once. An event that is raised during an
 * emission waits until every subscriber has had that one.
 *
 * The source's error or completion goes to every subscriber. An index function's error does not: see `onObjectError`,
 * whose own throw does. After an error, completion or the last unsubscription, the store is dropped, and the next
 * subscriber starts a new one.
 */
export function scanStore<T extends KubeObject, IndexName extends string = never>(
  options?: StoreOptions<NoInfer<T>, IndexName>,
): OperatorFunction<WatchEvent<T>, Snapshot<T, IndexName>> {
  checkOptions('scanStore', options, storeRules);
  return scanInputs(options ?? {});
}

/** {@link scanStore}, for a source that also tells the steps of each list. */
export function scanInputs<T extends KubeObject>(
  options: StoreOptions<T, string>,
): OperatorFunction<StoreInput<T>, Snapshot<T, string>> {
  const indexers = indexersOf(options);
  return pipe(
    mapToMany(() => {
      const store = new Store(indexers);
      return (input: StoreInput<T>) => {
        const snapshot = store.take(input);
        return snapshot ? [snapshot] : [];
      };
    }),
    shareLatest(),
  );
}
