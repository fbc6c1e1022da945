import { deepEqual } from '../model/json.js';
import type { KubeObject } from '../model/object.js';
import { NO_VALUES, type Indexer, type IndexValues } from './indexer.js';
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
  /**
   * New with each store, and each `SYNC` that changes one. Between contents with the same, each replaced object has
   * changed. Between others it may be an equal copy, from a watch that was opened again.
   */
  readonly era: object;
  /** All objects in key order, once a `list` has sorted them. A `SYNC` sorts them anyway, and sets it too. */
  sorted?: readonly T[];
}

export function emptyContents<T>(indexers: readonly Indexer<T>[]): Contents<T> {
  return { indexers, objects: EMPTY_TRIE, namespaces: EMPTY_TRIE, indexes: indexers.map(() => EMPTY_TRIE), era: {} };
}

/** `object` with its index values, to replace `before`. They are the very list that `before` has, when they are the same. */
export function indexedObjectOf<T extends KubeObject>(
  { indexers }: Contents<T>,
  key: string,
  object: T,
  before: IndexedObject<T> | undefined,
): IndexedObject<T> {
  // The indexes hold the string `before.key`. Reusing it, rather than the equal `key`, keeps one copy in memory.
  const heldKey = before?.key ?? key;
  if (indexers.length === 0) return new IndexedObject(heldKey, object, NO_VALUES);
  // When an index function throws, the object keeps its previous values in that index, or it would look deleted. An
  // object that was created again, with a new uid, has no previous values.
  const lastGood = before?.object.metadata.uid === object.metadata.uid ? before?.values : undefined;
  const values = indexers.map((indexer, position) => indexer.valuesOf(object) ?? lastGood?.[position] ?? NO_VALUES);
  return new IndexedObject(heldKey, object, before && deepEqual(before.values, values) ? before.values : values);
}

export function indexValuesOf<T>({ indexers }: Contents<T>, { values }: IndexedObject<T>, index: string): IndexValues {
  return values[indexers.findIndex(({ name }) => name === index)] ?? NO_VALUES;
}
