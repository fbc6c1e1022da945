import type { OperatorFunction } from 'rxjs';
import type { KubeObject } from '../model/object.js';
import { withMethods } from '../model/options.js';
import { mapToMany } from '../rx/mapToMany.js';
import type { Change } from '../store/change.js';
import { changesBetween } from '../store/changesBetween.js';
import { coverageOf, isInitialAfter } from '../store/coverage.js';
import type { Snapshot } from '../store/snapshot.js';

const aSnapshot = withMethods('a Snapshot, from scanStore or reflect', 'list');

/**
 * Emits what differs between each snapshot and the one before, sorted by key. Each object of a subscriber's first
 * snapshot is `added`, with `initial: true`. So is each object of a namespace that a store from `reflect` has just
 * listed, and those of a namespace that it no longer watches are `deleted`.
 *
 * ```text
 * snapshots  --{a}-------{a',b}-----------------{b}---------
 * changes    --added a---(modified a, added b)--deleted a'--
 * ```
 *
 * ```ts
 * pods$
 *   .pipe(auditTime(1000), changes())
 *   .subscribe(({ type, before, after }) => console.log(type, keyOf(after ?? before)));
 * ```
 *
 * What two snapshots share is skipped, so a change costs O(log n). Snapshots may be left out, as by `auditTime`: the
 * changes still add up to the latest. An equal copy in a new list, as after `retry` or `switchMap`, is no change. The same
 * name with a new uid is `deleted`, then `added`.
 *
 * An error or completion follows the changes of the snapshots before it. Unsubscribing stops the emissions at once.
 */
export function changes<T extends KubeObject>(): OperatorFunction<Snapshot<T>, Change<T>> {
  return mapToMany(() => {
    let latest: Snapshot<T> | undefined;
    return (snapshot) => {
      aSnapshot(snapshot, 'changes: each value');
      const previous = latest;
      latest = snapshot;
      return previous ? laterChanges(previous, snapshot) : initialChanges(snapshot);
    };
  });
}

function laterChanges<T extends KubeObject>(older: Snapshot<T>, newer: Snapshot<T>): readonly Change<T>[] {
  const found = changesBetween(older, newer);
  const covered = coverageOf(older);
  if (covered === coverageOf(newer)) return found;
  return found.map((change) =>
    change.type === 'added' && isInitialAfter(covered, change) ? { ...change, initial: true } : change,
  );
}

function initialChanges<T>(snapshot: Snapshot<T>): Change<T>[] {
  return snapshot.list().map((after) => ({ type: 'added', after, initial: true }));
}
