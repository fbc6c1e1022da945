import type { KubeObject } from '../model/object.js';
import { byKey } from './bucket.js';
import type { IndexedObject } from './contents.js';
import { diffTries, partsOf, type Trie } from './trie.js';

/** What became of one object between two snapshots. `initial` marks the objects of a first list. */
export type Change<T> =
  | { readonly type: 'added'; readonly before?: undefined; readonly after: T; readonly initial?: true }
  | { readonly type: 'modified'; readonly before: T; readonly after: T; readonly initial?: undefined }
  | { readonly type: 'deleted'; readonly before: T; readonly after?: undefined; readonly initial?: undefined };

interface Difference<T> {
  readonly key: string;
  readonly before: T | undefined;
  readonly after: T | undefined;
}

type Objects<T> = Trie<IndexedObject<T>>;

/** {@link lazyChangesBetweenTries} hands over what it has found once that is more than this. */
const SORTED_RUN = 1000;

/** The changes that lead from one trie of objects to another, sorted by key. */
export function changesBetweenTries<T extends KubeObject>(older: Objects<T>, newer: Objects<T>): Change<T>[] {
  return changesOf(addDifferences([], older, newer));
}

/** The same changes, found a part of the trie at a time. */
export function* lazyChangesBetweenTries<T extends KubeObject>(
  older: Objects<T>,
  newer: Objects<T>,
): Iterable<Change<T>> {
  const [before, after] = [partsOf(older), partsOf(newer)];
  if (before.length === 0 || after.length === 0) return yield* changesBetweenTries(older, newer);
  const differences: Difference<T>[] = [];
  for (let i = 0; i < after.length; i++) {
    if (Object.is(before[i], after[i])) continue;
    if (addDifferences(differences, before[i]!, after[i]!).length > SORTED_RUN) yield* changesOf(differences.splice(0));
  }
  yield* changesOf(differences);
}

function addDifferences<T>(differences: Difference<T>[], older: Objects<T>, newer: Objects<T>): Difference<T>[] {
  diffTries(older, newer, (before, after) => {
    if (before?.object === after?.object) return;
    differences.push({ key: (before ?? after)!.key, before: before?.object, after: after?.object });
  });
  return differences;
}

function changesOf<T extends KubeObject>(differences: Difference<T>[]): Change<T>[] {
  const changes: Change<T>[] = [];
  for (const { before, after } of differences.sort(byKey)) {
    if (before && after && before.metadata.uid === after.metadata.uid) {
      changes.push({ type: 'modified', before, after });
    } else {
      if (before) changes.push({ type: 'deleted', before });
      if (after) changes.push({ type: 'added', after });
    }
  }
  return changes;
}
