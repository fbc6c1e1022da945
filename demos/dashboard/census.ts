import { combineLatest, map, throttleTime, type Observable } from 'rxjs';
import { derive, deriveGroups } from 'rxkube';
import { obstacleOf, phaseOf, PHASES, type Phase, type Pods } from './pods.js';

/** How many pods there are: in all, with a container that cannot start, and in each phase. */
export type Counts = Readonly<Record<'pods' | 'stuck' | Phase, number>>;

export interface Census {
  readonly total: Counts;
  /** The counts of a namespace are the same object for as long as they are equal. */
  readonly namespaces: Readonly<Record<string, Counts>>;
}

/** Counts the pods. Only the pods that have changed are tested again, and only their namespaces are counted again. */
export function censusOf(pods$: Observable<Pods>): Observable<Census> {
  return combineLatest({ pods: pods$ }).pipe(
    // Snapshots can be skipped, so a namespace is counted once for a whole burst of changes.
    throttleTime(250, undefined, { leading: true, trailing: true }),
    derive('stuck', 'pods', (pod) => (obstacleOf(pod) ? {} : undefined), {
      indexes: { namespace: (row) => row.metadata.namespace },
    }),
    deriveGroups('namespaces', 'pods', 'namespace', (pods, { stuck }, namespace) => ({
      counts: {
        pods: pods.length,
        stuck: stuck.byIndex('namespace', namespace).length,
        ...byPhase((phase) => pods.filter((pod) => phaseOf(pod) === phase).length),
      },
    })),
    map(({ pods, stuck, namespaces }) => ({
      total: { pods: pods.size, stuck: stuck.size, ...byPhase((phase) => pods.countByIndex('phase').get(phase) ?? 0) },
      namespaces: Object.fromEntries(namespaces.list().map(({ metadata, counts }) => [metadata.name, counts])),
    })),
  );
}

function byPhase(count: (phase: Phase) => number): Record<Phase, number> {
  return Object.fromEntries(PHASES.map((phase) => [phase, count(phase)])) as Record<Phase, number>;
}
