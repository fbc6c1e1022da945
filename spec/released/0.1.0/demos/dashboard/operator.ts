import type { Observable } from 'rxjs';
import { changes, mapOldAndNew, reconcile, TerminalError, toSelf, type Outcome, type Trigger } from 'rxkube';
import type { Pod } from 'rxkube/kinds';
import type { Pods } from './pods.js';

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
  const { phase = 'Pending', message = 'The pod has failed', containerStatuses = [] } = pod.status ?? {};
  if (phase === 'Failed') throw new TerminalError(message);
  for (const { state } of containerStatuses) {
    if (state?.waiting?.message) throw new Error(state.waiting.message);
  }
  return `Phase: ${phase}`;
}
