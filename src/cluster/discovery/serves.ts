import { defer, distinctUntilChanged, filter, map, takeUntil, type Observable } from 'rxjs';
import { checkKind, type Kind } from '../../model/kind.js';
import type { Cluster } from '../cluster.js';
import { aCluster } from '../parts.js';
import { discoveryOf } from './discovery.js';

/**
 * Emits whether the server serves `kind` in the kind's own version, and again within 30 s of each change.
 *
 * ```text
 * the CRD   ------installed-------(server restarts)-------deleted------
 * serves    f--------t---------------------------------------f---------
 * ```
 *
 * ```ts
 * serves(cluster, ServiceMonitor).pipe(switchMap((isServed) => (isServed ? monitors$ : EMPTY)));
 * ```
 *
 * It needs no RBAC rule. It is silent while it cannot tell, as when the server or the kind's API is down, and completes
 * when the cluster is closed. It errors only when the cluster was closed already. All subscribers of a cluster share one
 * poll, which stops with the last of them.
 */
export function serves(cluster: Cluster, kind: Kind): Observable<boolean> {
  aCluster(cluster, 'serves: cluster');
  checkKind('serves', kind);
  const discovery = discoveryOf(cluster);
  const { client } = discovery;
  return defer(() => {
    if (client.isClosed) throw client.closedError();
    return discovery.follow(kind).pipe(takeUntil(client.closed$));
  }).pipe(
    filter((presence) => presence !== 'unknown'),
    map((presence) => presence === 'served'),
    distinctUntilChanged(),
  );
}
