import type { KubeObject } from '../model/object.js';
import { localKeyOf } from '../model/ref.js';
import { applyEvent } from './applyEvent.js';
import type { Contents, IndexedObject } from './contents.js';
import { ContentsEditor } from './contentsEditor.js';
import { diffTries, EMPTY_TRIE, find, forEachItem } from './trie.js';

/**
 * The contents that a list will lead to, built as its pages arrive. Built in one go at the list's end, 100,000 objects
 * would hold the event loop for most of a second. Nobody sees a draft before {@link finish}.
 */
export class ListDraft<T extends KubeObject> {
  readonly #base: Contents<T>;
  #contents: Contents<T>;
  #pending: readonly T[] = [];

  /**
   * `namespace` is the one that is being listed; `undefined` when the list is of the whole store. Pages are
   * put aside until they hold more than `batch` objects.
   */
  constructor(
    base: Contents<T>,
    private readonly namespace: string | undefined,
    private readonly batch: number,
  ) {
    this.#base = this.#contents = base;
  }

  addPage(objects: readonly T[]): void {
    this.#pending = this.#pending.concat(objects);
    if (this.#pending.length <= this.batch) return;
    const editor = new ContentsEditor(this.#contents);
    for (const [key, object] of new Map(this.#pending.map((object) => [localKeyOf(object), object]))) {
      editor.replace(key, find(this.#contents.objects, key), object);
    }
    this.#contents = editor.finish();
    this.#pending = [];
  }

  /**
   * `current`, with `objects` in place of all that it holds in the namespace. They have distinct keys. The pages only
   * save work: the result is the same when some were missed, or belonged to a list that was given up.
   */
  finish(current: Contents<T>, objects: readonly T[]): Contents<T> {
    const isOneBatch = this.namespace === undefined && objects.length <= this.batch && this.#contents === this.#base;
    // A `SYNC` also keeps the objects in order, which saves the first reader a sort.
    if (isOneBatch) return applyEvent(current, { type: 'SYNC', objects });
    const drafted = current === this.#base ? this.#contents : this.#rebasedOn(current);
    const missing = new Set(objects);
    const stale = new Map<string, IndexedObject<T>>();
    this.#forEachHeld(drafted, (held) => missing.delete(held.object) || stale.set(held.key, held));

    const editor = new ContentsEditor(drafted);
    for (const object of missing) {
      const key = localKeyOf(object);
      editor.replace(key, stale.get(key), object);
      stale.delete(key);
    }
    for (const [key, held] of stale) editor.replace(key, held, undefined);
    return editor.finish();
  }

  /** Other namespaces have changed since the list began. */
  #rebasedOn(current: Contents<T>): Contents<T> {
    const editor = new ContentsEditor(current);
    diffTries(this.#base.objects, this.#contents.objects, (_, drafted) => {
      if (drafted) editor.put(drafted.key, find(current.objects, drafted.key), drafted);
    });
    return editor.finish();
  }

  #forEachHeld({ objects, namespaces }: Contents<T>, visit: (held: IndexedObject<T>) => void): void {
    if (this.namespace === undefined) return forEachItem(objects, visit);
    forEachItem(find(namespaces, this.namespace)?.members ?? EMPTY_TRIE, (key) => visit(find(objects, key)!));
  }
}
