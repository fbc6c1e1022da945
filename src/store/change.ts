import type { KubeObject } from '../model/object.js';
import { isSameValue } from '../model/sameValue.js';
import { byKey } from './bucket.js';
import type { Contents, IndexedObject } from './contents.js';
import { differingParts, diffTries, type Trie } from './trie.js';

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

/** The changes that lead from some contents to others, sorted by key. */
export function changesBetweenContents<T extends KubeObject>(older: Contents<T>, newer: Contents<T>): Change<T>[] {
  const differences = addDifferences([], older.objects, newer.objects);
  if (older.era === newer.era) return changesOf(differences);
  return changesOf(differences.filter(({ before, after }) => !(before && after && isSameVersion(before, after))));
}

/** The changes within one watch's store, which never holds equal copies, found a part of the trie at a time. */
export function* lazyChangesBetweenTries<T extends KubeObject>(
  older: Objects<T>,
  newer: Objects<T>,
): Iterable<Change<T>> {
  const differences: Difference<T>[] = [];
  for (const [before, after] of differingParts(older, newer)) {
    if (addDifferences(differences, before, after).length > SORTED_RUN) yield* changesOf(differences.splice(0));
  }
  yield* changesOf(differences);
}

/**
 * Whether one object is the other, or an equal copy. The resource version alone does not tell: a derived row changes
 * without it, and so does an object after an etcd restore.
 */
export function isSameVersion(a: KubeObject, b: KubeObject): boolean {
  return a === b || (a.metadata.resourceVersion === b.metadata.resourceVersion && isSameValue(a, b));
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
