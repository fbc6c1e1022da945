import type { KubeObject } from '../model/object.js';
import { lazyChangesBetweenTries, type Change } from './change.js';
import type { Snapshot } from './snapshot.js';
import { snapshotOf } from './snapshotOf.js';
import { CHANGES_SINCE, TrieSnapshot } from './trieSnapshot.js';

/**
 * The changes that lead from one snapshot to another, sorted by key. Between two snapshots of one store, it costs
 * O(log n) a change. Any others, an application's own implementation too, are compared object by object.
 */
export function changesBetween<T extends KubeObject>(older: Snapshot<T>, newer: Snapshot<T>): readonly Change<T>[] {
  return (
    (newer as Partial<TrieSnapshot<T>>)[CHANGES_SINCE]?.(older) ?? changesBetween(snapshotOf(older), snapshotOf(newer))
  );
}

/**
 * {@link changesBetween}, for two snapshots from one `reflect`. They are found as they are read, so that the reader can
 * pause. Up to a thousand are sorted by key. More come in several sorted runs.
 */
export function lazyChangesBetween<T extends KubeObject>(older: Snapshot<T>, newer: Snapshot<T>): Iterable<Change<T>> {
  const [from, to] = [TrieSnapshot.contentsOf(older), TrieSnapshot.contentsOf(newer)];
  return from && to ? lazyChangesBetweenTries(from.objects, to.objects) : changesBetween(older, newer);
}
