import { deepEqual } from '../model/json.js';
import type { KubeObject } from '../model/object.js';
import { editOf, type Edit } from './bucket.js';
import { indexedObjectOf, type Contents, type IndexedObject } from './contents.js';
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
    this.put(key, before, object && indexedObjectOf(this.#contents, key, object, before));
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
      era: this.#contents.era,
    };
  }
}
