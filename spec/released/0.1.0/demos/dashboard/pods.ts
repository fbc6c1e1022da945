import type { Observable } from 'rxjs';
import type { Cluster, Snapshot } from 'rxkube';
import { Pod } from 'rxkube/kinds';

export type Pods = Snapshot<Pod, 'namespace' | 'notRunning'>;

/** The application's one store of pods. However many parts subscribe to the result, they share one watch. */
export function podsOf(cluster: Cluster): Observable<Pods> {
  return cluster.reflect(Pod, {
    indexes: {
      namespace: (pod) => pod.metadata.namespace,
      notRunning: (pod) => (pod.status?.phase === 'Running' ? undefined : pod.metadata.namespace),
    },
  });
}
