import type { Observable } from 'rxjs';
import { changes, mapOldAndNew, reconcile, TerminalError, toSelf, type Outcome, type Trigger } from 'rxkube';
import type { Pod } from 'rxkube/kinds';
import { obstacleOf, phaseOf, type Pods } from './pods.js';

/** Checks each pod when it changes. It stands in for an application's own reconciler, and writes nothing. */
export function podChecker(pods$: Observable<Pods>): Observable<Outcome<Trigger, string>> {
  return pods$.pipe(
    changes(),
    mapOldAndNew(toSelf),
    reconcile((ref, { stores }) => check(stores.pods.get(ref)), {
      stores: { pods: pods$ },
      backoff: { initial: 2_000, maxAttempts: 4 },
    }),
  );
}

/** What the pod is doing. It throws for a stuck container, which may recover, and for a failed pod, which will not. */
function check(pod: Pod | undefined): string {
  if (!pod) return 'Deleted';
  if (phaseOf(pod) === 'Failed') throw new TerminalError(pod.status?.message ?? 'The pod has failed');
  const obstacle = obstacleOf(pod);
  if (obstacle) throw new Error(obstacle);
  return phaseOf(pod);
}
