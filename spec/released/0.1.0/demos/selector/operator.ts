import type { Observable } from 'rxjs';
import { controller, labelsChanged, selected, TerminalError, type Cluster, type Outcome } from 'rxkube';
import { Pod } from 'rxkube/kinds';
import { PodGroup } from './kinds.js';

/** Makes each PodGroup list the pods that its selector matches. */
export function selectorOperator(cluster: Cluster, { namespace }: { namespace?: string } = {}): Observable<Outcome> {
  return controller(cluster, PodGroup, {
    name: 'pod-groups',
    watch: { namespace },
    related: {
      // Pods are many, large and busy. Only their metadata is fetched, and only their labels matter.
      pods: selected(cluster, Pod, (group) => group.spec.selector, {
        watch: { metadataOnly: true },
        filter: labelsChanged,
      }),
    },
    // A rollout changes many pods at once, and one write can tell of them all.
    debounce: 100,
    reconcile: (_group, { related, setStatus }) =>
      setStatus({
        pods: related.pods.map((pod) => pod.metadata.name),
        conditions: [{ type: 'Listed', status: 'True', reason: 'Selected', message: 'The list is up to date' }],
      }),
    // Reading `related.pods` throws a TerminalError when the selector is malformed. This status has no list.
    onFailure: (error, _group, { setStatus }) =>
      error instanceof TerminalError &&
      setStatus({
        conditions: [{ type: 'Listed', status: 'False', reason: 'InvalidSelector', message: error.message }],
      }),
  });
}
