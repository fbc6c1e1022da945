import type { KubeObject } from '../model/object.js';
import type { Ref } from '../model/ref.js';
import type { Selector } from '../model/selectors/labelSelector.js';
import type { IndexValue } from './indexer.js';

/** Which objects {@link Snapshot.list} returns. */
export interface SnapshotListOptions {
  /** Only those in this namespace. The objects of other namespaces are not visited. */
  readonly namespace?: string;
  /** Only those whose labels match. The first use indexes the store's labels, so later ones visit few objects. */
  readonly labelSelector?: Selector;
}

/**
 * The objects of one kind at one moment. A snapshot never changes, so it can be read across an `await`.
 *
 * Iteration and every list are sorted by key, and the lists are frozen. A list that has not changed since the store's
 * last snapshot is the same array, so `distinctUntilChanged` and memoised views skip it. In a test, two snapshots are
 * equal when they hold equal objects, whatever their history and indexes.
 */
export interface Snapshot<out T, in IndexName extends string = never> extends Iterable<T> {
  /** How many objects it holds. */
  readonly size: number;
  /** The object with this namespace and name. A Ref's `cluster` and an object's uid are ignored. */
  get(ref: Ref | KubeObject): T | undefined;
  /** Whether `get` finds an object. */
  has(ref: Ref | KubeObject): boolean;
  /** All objects, or those that match. */
  list(options?: SnapshotListOptions): readonly T[];
  /** The objects for which index `name` gave `value`. It throws when there is no such index. */
  byIndex(name: IndexName, value: IndexValue): readonly T[];
  /** How many objects each value of index `name` has, without visiting them. A `Ref` appears as its key. */
  countByIndex(name: IndexName): ReadonlyMap<string, number>;
}

/** A snapshot as the library's own code sees it. */
export type AnySnapshot = Snapshot<KubeObject, string>;

/** Whether `value` is a snapshot: of any copy of rxkube, or an application's own. */
export function isSnapshot(value: unknown): value is AnySnapshot {
  return typeof (value as Partial<Snapshot<unknown>> | null | undefined)?.byIndex === 'function';
}
