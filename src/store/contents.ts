import type { Indexer, IndexValues } from './indexer.js';
import type { KeyIndex } from './keyIndex.js';
import { EMPTY_TRIE, type Trie } from './trie.js';

/** One version of an object, in a store. */
export class IndexedObject<T> {
  constructor(
    readonly key: string,
    readonly object: T,
    /** Where each index has it. Kept, so that taking it out does not depend on what an index function says later. */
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
  /** All objects by key, where a `SYNC` has just sorted them. It spares the first `changes` from sorting again. */
  readonly sorted?: readonly T[];
}

export function emptyContents<T>(indexers: readonly Indexer<T>[]): Contents<T> {
  return { indexers, objects: EMPTY_TRIE, namespaces: EMPTY_TRIE, indexes: indexers.map(() => EMPTY_TRIE) };
}
