import { defer, Subject, switchMap, tap, throwError, type MonoTypeOperatorFunction, type Observable } from 'rxjs';
import { accessOf } from '../../cluster/access.js';
import type { Output } from '../../cluster/client/apiClient.js';
import { retryTransient } from '../../cluster/client/retries.js';
import type { Cluster } from '../../cluster/cluster.js';
import { addressed } from '../../cluster/requests/address.js';
import { Pod } from '../../kinds/workloads.js';
import { timedOut } from '../../model/errors/connectionError.js';
import type { KubeObject } from '../../model/object.js';
import { isKubeObject, refOf, type Ref } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { failOnAbort, failWhen } from '../../rx/cancellation.js';
import { after, monotonicClock } from '../../rx/scheduling.js';

/** The checked request for a subresource of `pod`. `where` names the function that was given it. */
export function podRequest(
  where: string,
  pod: Ref | KubeObject,
  content: Pick<ResourceRequest, 'verb' | 'subresource' | 'command'>,
): ResourceRequest {
  // A StatefulSet or a Job may well have the name of some pod.
  if (isKubeObject(pod) && (pod.kind ?? 'Pod') !== 'Pod')
    throw new TypeError(`${where}: takes a Pod, not a ${pod.kind}`);
  const { namespace, name } = refOf(pod);
  return addressed({ ...content, kind: Pod, namespace, name });
}

/** The container that a Pod names for kubectl to use when none is asked for, as those with an injected sidecar do. */
export function defaultContainerOf(pod: Ref | KubeObject): string | undefined {
  if (!isKubeObject(pod)) return undefined;
  const { metadata, spec } = pod as Pod;
  const named = metadata.annotations?.['kubectl.kubernetes.io/default-container'] || undefined;
  // The server does not check the annotation. A pod that was read with `metadataOnly` has no spec to check it by.
  if (!spec) return named;
  const { containers = [], initContainers = [], ephemeralContainers = [] } = spec;
  return [...containers, ...initContainers, ...ephemeralContainers].find(({ name }) => name === named)?.name;
}

/** A request's query, of those `parameters` that are neither `undefined` nor `false`. */
export function queryOf(parameters: Record<string, string | number | boolean | undefined>): ResourceRequest['query'] {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== false);
  return Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
}

/** Opens a log or a command within `timeout`, with the retries of any request. Once it is open, nothing is retried. */
export function openStream(
  cluster: Cluster,
  request: ResourceRequest,
  timeout: number,
  stdin?: Uint8Array,
): Observable<Output> {
  const { client } = accessOf(cluster);
  return client.stream(request, { timeout, retry: retryTransient(timeout, client.scheduler) }, stdin);
}

/** {@link openStream}, for a stream that must also end within `timeout`. */
export function wholeStream(
  cluster: Cluster,
  request: ResourceRequest,
  timeout: number,
  stdin?: Uint8Array,
): Observable<Output> {
  const { client } = accessOf(cluster);
  return defer(() => {
    const now = monotonicClock(client.scheduler);
    const deadline = now() + timeout;
    // Until it is open the client keeps the time, since its error says what the request was waiting for.
    const opened = new Subject<void>();
    const late$ = opened.pipe(switchMap(() => after(Math.max(0, deadline - now()), client.scheduler)));
    return openStream(cluster, request, timeout, stdin).pipe(
      tap(({ type }) => type === 'OPENED' && opened.next()),
      failWhen(late$, () => {
        const cause = timedOut(timeout);
        if (request.command) cause.message += ' (option "timeout"), and the command may still be running';
        return client.failure(request, cause);
      }),
    );
  });
}

/** Fails with the reason of `signal` when that aborts, and when the cluster is closed. */
export function untilStopped<T>(cluster: Cluster, signal: AbortSignal | undefined): MonoTypeOperatorFunction<T> {
  const { client } = accessOf(cluster);
  return (source) =>
    defer(() => (signal?.aborted ? throwError(() => signal.reason as unknown) : source)).pipe(
      failOnAbort(signal),
      failWhen(client.closed$, () => client.closedError()),
    );
}
