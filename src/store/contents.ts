import type { Indexer, IndexValues } from './indexer.js';
import type { KeyIndex } from './keyIndex.js';
import { EMPTY_TRIE, type Trie } from './trie.js';

/** One version of an object, in a store. */
export class IndexedObject<T> {
  constructor(
    readonly key: string,
    readonly object: T,
    /**
     * The object's values in each index. They are kept so that removing the object need not call the index functions,
     * which might answer differently by then.
     */
    readonly values: readonly IndexValues[],
  ) {}
}

/** All that a store holds at one moment. It is never changed. */
export interface Contents<T> {
  readonly indexers: readonly Indexer<T>[];
  readonly objects: Trie<IndexedObject<T>>;
  readonly namespaces: KeyIndex;
  /** One for each of `indexers`. */
  readonly indexes: readonly KeyIndex[];
  /** All objects in key order, once a `list` has sorted them. A `SYNC` sorts them anyway, and sets it too. */
  sorted?: readonly T[];
}

export function emptyContents<T>(indexers: readonly Indexer<T>[]): Contents<T> {
  return { indexers, objects: EMPTY_TRIE, namespaces: EMPTY_TRIE, indexes: indexers.map(() => EMPTY_TRIE) };
}
