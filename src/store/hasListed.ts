import { aName, withMethods } from '../model/options.js';
import { coverageOf } from './coverage.js';
import type { Snapshot } from './snapshot.js';

/**
 * Whether a snapshot from `reflect` has the objects of `namespace`: it is watched, and its first list has come. If not,
 * an object that the snapshot lacks may well exist.
 *
 * ```ts
 * reconcile((ref, { stores }) => hasListed(stores.things, ref.namespace!) && sync(ref, stores.things.get(ref)), { stores });
 * ```
 *
 * Watch events do not say what is watched, so it throws for a snapshot from `scanStore`. One from `snapshotOf` has listed
 * every namespace, and a derived one those of its source that no other store of the record is still listing.
 */
export function hasListed(snapshot: Snapshot<unknown>, namespace: string): boolean {
  withMethods('a Snapshot, from reflect', 'list')(snapshot, 'hasListed: snapshot');
  aName(namespace, 'hasListed: namespace');
  const coverage = coverageOf(snapshot);
  if (coverage.isUntold) {
    throw new TypeError('hasListed: a snapshot from scanStore does not know what is watched; use cluster.reflect');
  }
  return coverage.stateOf(namespace) === 'listed';
}
