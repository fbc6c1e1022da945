import { auditTime, combineLatest, map, startWith, type Observable } from 'rxjs';
import type { Cluster, Connection, Outcome, Trigger } from 'rxkube';
import { censusOf } from './census.js';
import { historyOf, textOf } from './history.js';
import type { Pods } from './pods.js';

type Table = Readonly<Record<string, unknown>>;

/** All that the page shows, as tables. An entry keeps its identity until it changes. */
export type View = Readonly<Record<'summary' | 'namespaces' | 'stories', Table>>;

/** At most four views a second, however busy the cluster is. */
export function viewsOf(
  cluster: Cluster,
  pods$: Observable<Pods>,
  outcomes$: Observable<Outcome<Trigger, string>>,
): Observable<View> {
  return combineLatest({
    connections: cluster.connections$,
    // Until the first list nothing is known, which is not the same as no pods.
    census: censusOf(pods$).pipe(startWith(undefined)),
    history: historyOf(outcomes$),
  }).pipe(
    auditTime(250),
    map(({ connections, census, history }) => ({
      summary: { cluster: cluster.name, ...watchOf(connections), ...census?.total, ...history.totals },
      namespaces: census?.namespaces ?? {},
      stories: history.stories,
    })),
  );
}

function watchOf(connections: readonly Connection[]): { watch: Connection['state']; error?: string } {
  const pods = connections.find(({ kind }) => kind.kind === 'Pod');
  return pods?.state === 'retrying'
    ? { watch: pods.state, error: textOf(pods.error) }
    : { watch: pods?.state ?? 'syncing' };
}

/** The entries that differ, with `null` for those that are gone. A table with none is left out. */
export function changesBetween(before: View, after: View): Partial<View> {
  const tables = (Object.keys(after) as (keyof View)[]).flatMap((name) => {
    const [older, newer] = [before[name], after[name]];
    const changed = Object.entries(newer).filter(([key, value]) => value !== older[key]);
    const gone = Object.keys(older).flatMap((key) => (Object.hasOwn(newer, key) ? [] : [[key, null]]));
    return changed.length + gone.length > 0 ? [[name, Object.fromEntries([...changed, ...gone])]] : [];
  });
  return Object.fromEntries(tables);
}
