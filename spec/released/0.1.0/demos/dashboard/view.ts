import { auditTime, combineLatest, map, scan, startWith, type Observable } from 'rxjs';
import { keyOf, type Cluster, type Connection, type Outcome, type Trigger } from 'rxkube';
import type { Pods } from './pods.js';

/** All that the page shows. Each view is whole, so a client can skip any number of them. */
export interface View {
  readonly cluster: string;
  readonly watch: { readonly state: Connection['state']; readonly error?: string };
  /** Absent until the first list: nothing is known then, which is not the same as no pods. */
  readonly namespaces?: readonly { readonly name: string; readonly pods: number; readonly notRunning: number }[];
  /** How many runs have ended in each way. */
  readonly totals: Readonly<Record<Outcome['type'], number>>;
  /** The last outcome of each of the pods that ran last, newest first. */
  readonly latest: readonly { readonly key: string; readonly type: Outcome['type']; readonly detail: string }[];
}

type History = Pick<View, 'totals' | 'latest'>;

const NO_HISTORY: History = { totals: { done: 0, retrying: 0, failed: 0, aborted: 0 }, latest: [] };
const LATEST = 6;
const LONGEST_TEXT = 300;

/** At most four views a second, however busy the cluster is. */
export function viewsOf(
  cluster: Cluster,
  pods$: Observable<Pods>,
  outcomes$: Observable<Outcome<Trigger, string>>,
): Observable<View> {
  return combineLatest({
    connections: cluster.connections$,
    pods: pods$.pipe(startWith(undefined)),
    // Outcomes are events, so they are counted before the sampling. Snapshots are states, and can be skipped.
    history: outcomes$.pipe(scan(withOutcome, NO_HISTORY), startWith(NO_HISTORY)),
  }).pipe(
    auditTime(250),
    map(({ connections, pods, history }) => ({
      cluster: cluster.name,
      watch: watchOf(connections),
      namespaces: pods && namespacesOf(pods),
      ...history,
    })),
  );
}

function namespacesOf(pods: Pods): View['namespaces'] {
  const notRunning = pods.countByIndex('notRunning');
  return [...pods.countByIndex('namespace')]
    .map(([name, count]) => ({ name, pods: count, notRunning: notRunning.get(name) ?? 0 }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function watchOf(connections: readonly Connection[]): View['watch'] {
  const pods = connections.find(({ kind }) => kind.kind === 'Pod');
  return pods?.state === 'retrying'
    ? { state: pods.state, error: textOf(pods.error) }
    : { state: pods?.state ?? 'syncing' };
}

function withOutcome({ totals, latest }: History, outcome: Outcome<Trigger, string>): History {
  const { type } = outcome;
  const key = keyOf(outcome.trigger);
  const detail = 'error' in outcome ? textOf(outcome.error) : type === 'done' ? (outcome.value ?? '') : '';
  return {
    totals: { ...totals, [type]: totals[type] + 1 },
    latest: [{ key, type, detail }, ...latest.filter((other) => other.key !== key)].slice(0, LATEST),
  };
}

function textOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
