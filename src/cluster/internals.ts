import type { Observable, SchedulerLike } from 'rxjs';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import { satisfying, type Rule } from '../model/options.js';
import type { ResourceRequest } from '../model/transport.js';
import type { Cluster } from './cluster.js';
import type { RequestOptions } from './requests/requestOptions.js';

/** What the rest of the library may know of a cluster, beyond its public face. The streams never complete. */
export interface ClusterInternals {
  readonly scheduler: SchedulerLike;
  /**
   * Sends any request but a watch, with name checks, a timeout and retries of a 429. An object in the reply, and each
   * item of a list, is frozen, has `apiVersion` and `kind`, and keeps its `managedFields` unless `dropManagedFields`.
   */
  readonly request: (request: ResourceRequest, options?: RequestOptions) => Promise<unknown>;
  /** Each write that settles, before its caller's Promise does and in its caller's async context. */
  readonly writes$: Observable<Write>;
  /** Each request that is sent, lists and watches too, once it is answered or given up. */
  readonly requests$: Observable<SentRequest>;
  /** Each time that a watch connects again. */
  readonly restarts$: Observable<Restart>;
  /** Completes when each watch that is open now has shown `write`, or never will. Subscribe to it at once. */
  whenWatched(write: Write): Observable<never>;
  /** The fleet's pipelines for this cluster, for readiness. One that failed has no watches to show it. */
  readonly pipelines: Set<{ problem(isWatching: boolean): string | undefined }>;
  /** The server's host and port, once known. */
  host(): string | undefined;
  /** How many objects each open watch holds. */
  cacheSizes(): readonly { readonly kind: Kind; readonly size: number }[];
}

/** A write that has settled. */
export interface Write {
  readonly verb: 'create' | 'update' | 'patch' | 'delete';
  readonly kind: Kind;
  readonly namespace?: string;
  /** Absent only when a create with `generateName` failed. */
  readonly name?: string;
  readonly subresource?: 'status';
  /** The reply, when it is an object. */
  readonly object?: KubeObject;
  /** The object no longer exists: it was deleted at once, lost its last finalizer, or a delete did not find it. */
  readonly gone?: true;
  readonly error?: unknown;
}

export interface SentRequest {
  readonly verb: ResourceRequest['verb'];
  /** Absent when no reply came. */
  readonly code?: number;
}

export interface Restart {
  readonly kind: Kind;
  readonly reason: 'ended' | 'expired' | 'idle' | 'error';
}

// A registered symbol, so that the ES module and the CommonJS build accept each other's clusters.
const INTERNALS = Symbol.for('rxkube.cluster');

type WithInternals = { readonly [INTERNALS]?: ClusterInternals } | null | undefined;

/** Attaches `internals` to `cluster`. The property is enumerable, so a wrapper made by spreading is a cluster too. */
export function withInternals(cluster: Cluster, internals: ClusterInternals): Cluster {
  return Object.assign(cluster, { [INTERNALS]: internals });
}

/** The rule for an option or argument that takes a `Cluster`. */
export const aCluster: Rule = satisfying(
  (value) => (value as WithInternals)?.[INTERNALS] !== undefined,
  'a Cluster, from connect or memoryCluster',
);

/** The internals of `cluster`. Throws a `TypeError` for anything else. */
export function internalsOf(cluster: Cluster): ClusterInternals {
  aCluster(cluster, 'The cluster');
  return (cluster as WithInternals)![INTERNALS]!;
}
