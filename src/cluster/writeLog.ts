import type { Observable } from 'rxjs';
import type { KubeObject } from '../model/object.js';
import type { ResourceAddress } from '../model/paths.js';
import type { RecentMap } from '../model/recentMap.js';
import { clusterPart } from './parts.js';

/** What became of the writes that were sent through one cluster. */
export interface WriteLog {
  /** Each write that was stored, before its caller's Promise settles and in its caller's async context. */
  readonly writes$: Observable<Write>;
  /**
   * Completes when each watch that is open now has emitted the event for `write`, or never will. Subscribe at once.
   * It first emits when a new list ended the wait and does not show the object as written: the write was overtaken, or
   * lost in an etcd restore.
   */
  whenWatched(write: Write): Observable<void>;
  /** Digests of recent writes that a schema or a webhook altered, so that they are not sent again in every run. */
  readonly altered: RecentMap<string>;
  /** The field managers and resource sets under which children were applied or deleted. */
  readonly claimants: RecentMap<true>;
}

/** A change that the server has stored. */
export interface Write {
  readonly kind: ResourceAddress['kind'];
  readonly namespace?: string;
  readonly name: string;
  /** The reply, when it is the object or its Scale. */
  readonly object?: KubeObject;
  /** The object no longer exists: it was deleted at once, lost its last finalizer, or a delete did not find it. */
  readonly gone?: true;
  /**
   * The object with this uid, or else the one with this name, is either gone or terminating. The reply to an eviction or
   * to the delete of a collection does not say which, nor at what resource version.
   */
  readonly deleting?: { readonly uid?: string };
}

/** A cluster remembers this many altered writes, and all others that a run has asked about within `ALTERED_IDLE` ms. */
export const ALTERED_LIMIT = 10_000;
export const ALTERED_IDLE = 3_600_000;
export const CLAIMANTS_LIMIT = 1000;

export const writeLogPart = clusterPart<WriteLog>('writeLog');
export const writeLogOf = writeLogPart.of;
