import type { KubeObject } from '../model/object.js';
import { byKey } from './bucket.js';
import type { IndexedObject } from './contents.js';
import { diffTries, type Trie } from './trie.js';

/** What became of one object between two snapshots. `initial` marks the objects of the first snapshot. */
export type Change<T> =
  | { readonly type: 'added'; readonly before?: undefined; readonly after: T; readonly initial?: true }
  | { readonly type: 'modified'; readonly before: T; readonly after: T; readonly initial?: undefined }
  | { readonly type: 'deleted'; readonly before: T; readonly after?: undefined; readonly initial?: undefined };

/** The changes that lead from one trie of objects to another, sorted by key. */
export function changesBetweenTries<T extends KubeObject>(
  older: Trie<IndexedObject<T>>,
  newer: Trie<IndexedObject<T>>,
): Change<T>[] {
  const differences: { key: string; before: T | undefined; after: T | undefined }[] = [];
  diffTries(older, newer, (before, after) => {
    if (before?.object === after?.object) return;
    differences.push({ key: (before ?? after)!.key, before: before?.object, after: after?.object });
  });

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
