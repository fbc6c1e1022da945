import { connect, endWith, map, merge, takeUntil, type MonoTypeOperatorFunction } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { areChanging, type Namespaces } from '../../cluster/watch/namespaces.js';
import { watchStateOf } from '../../cluster/watchState.js';
import type { KubeObject } from '../../model/object.js';
import { emptyContents } from '../../store/contents.js';
import { Coverage } from '../../store/coverage.js';
import { TrieSnapshot } from '../../store/trieSnapshot.js';

/** Where a store watches. */
export interface Watching {
  readonly cluster: Cluster;
  readonly namespace: Namespaces | undefined;
}

/**
 * Until a store with changing namespaces has listed one, this gives an empty snapshot in which all are pending. So a
 * controller outlives `syncTimeout` when its only namespace is forbidden, and serves the next one that comes.
 */
export function pendingUntilListed({ cluster, namespace }: Watching): MonoTypeOperatorFunction<unknown> {
  if (!areChanging(namespace)) return (store$) => store$;
  const pending$ = watchStateOf(cluster)
    .namespacesFrom(namespace)
    .pipe(
      map((names) => new Coverage(namespace).with([...names].map((name) => [name, 'pending']))),
      map((coverage) => new TrieSnapshot(emptyContents<KubeObject>([]), undefined, coverage)),
    );
  return connect((store$) => merge(pending$.pipe(takeUntil(store$.pipe(endWith(undefined)))), store$));
}
