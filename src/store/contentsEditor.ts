import { deepEqual } from '../model/json.js';
import type { KubeObject } from '../model/object.js';
import { editOf, type Edit } from './bucket.js';
import { IndexedObject, type Contents } from './contents.js';
import { NO_VALUES, type IndexValues } from './indexer.js';
import { KeyIndexEditor } from './keyIndex.js';
import { editTrie } from './trie.js';

/** Collects the edits of one event, to make them in one pass over each trie. */
export class ContentsEditor<T extends KubeObject> {
  readonly #contents: Contents<T>;
  readonly #objectEdits: Edit<IndexedObject<T>>[] = [];
  readonly #namespaces: KeyIndexEditor;
  readonly #indexes: readonly KeyIndexEditor[];

  constructor(contents: Contents<T>) {
    this.#contents = contents;
    this.#namespaces = new KeyIndexEditor(contents.namespaces);
    this.#indexes = contents.indexes.map((index) => new KeyIndexEditor(index));
  }

  /**
   * Replaces `before`, which the store holds at `key`, with `object`, or removes it. Call it at most once for a key.
   */
  replace(key: string, before: IndexedObject<T> | undefined, object: T | undefined): void {
    if (before?.object === object) return;
    // The indexes hold the string `before.key`. Reusing it, rather than the equal `key`, keeps one copy in memory.
    this.put(key, before, object && new IndexedObject(before?.key ?? key, object, this.#valuesOf(object, before)));
  }

  /** {@link replace}, for an object whose index values are known. */
  put(key: string, before: IndexedObject<T> | undefined, after: IndexedObject<T> | undefined): void {
    const edit = editOf(key, after);
    this.#objectEdits.push(edit);
    if (before?.values === after?.values) return;

    const remove = before && editOf<string>(key, undefined, edit.hash);
    const add = after && editOf(key, after.key, edit.hash);
    const { namespace } = (after ?? before)!.object.metadata;
    if (namespace && !(remove && add)) this.#namespaces.edit(namespace, (remove ?? add)!);
    for (let position = 0; position < this.#indexes.length; position++) {
      if (deepEqual(before?.values[position], after?.values[position])) continue;
      if (remove) this.#indexes[position]!.edit(before.values[position]!, remove);
      if (add) this.#indexes[position]!.edit(after.values[position]!, add);
    }
  }

  /** The contents after the edits: the very same value when there were none. */
  finish(): Contents<T> {
    if (this.#objectEdits.length === 0) return this.#contents;
    return {
      indexers: this.#contents.indexers,
      objects: editTrie(this.#contents.objects, this.#objectEdits),
      namespaces: this.#namespaces.finish(),
      indexes: this.#indexes.map((index) => index.finish()),
    };
  }

  /** The index values of `object`: the very list that `before` has, when they are the same. */
  #valuesOf(object: T, before: IndexedObject<T> | undefined): readonly IndexValues[] {
    const { indexers } = this.#contents;
    if (indexers.length === 0) return NO_VALUES;
    // When an index function throws, the object keeps its previous values in that index, or it would look deleted. An
    // object that was created again, with a new uid, has no previous values.
    const lastGood = before?.object.metadata.uid === object.metadata.uid ? before?.values : undefined;
    const values = indexers.map((indexer, position) => indexer.valuesOf(object) ?? lastGood?.[position] ?? NO_VALUES);
    return before && deepEqual(before.values, values) ? before.values : values;
  }
}
