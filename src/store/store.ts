import type { KubeObject, WatchEvent } from '../model/object.js';
import { applyEvent } from './applyEvent.js';
import { emptyContents, type Contents } from './contents.js';
import { ContentsEditor } from './contentsEditor.js';
import { Coverage } from './coverage.js';
import type { Indexer } from './indexer.js';
import { LabelSearch } from './labelSearch.js';
import { ListDraft } from './listDraft.js';
import { find } from './trie.js';
import { TrieSnapshot } from './trieSnapshot.js';

/** What a store takes: watch events and, from a cluster's own watches, the steps of a list. */
export type StoreInput<T> = WatchEvent<T> | ListStep<T> | CoverageStep<T>;

/**
 * A `PAGE` lets the store work ahead, and shows nothing. `LISTED` is a `SYNC` of one namespace, with all its objects,
 * each once. Without a `namespace`, they are about the whole store, as they must be until its first snapshot.
 */
export interface ListStep<T> {
  readonly type: 'PAGE' | 'LISTED';
  readonly namespace: string | undefined;
  readonly objects: readonly T[];
}

/** Several lists that make one snapshot, and the namespaces that the store covers from then on. */
interface CoverageStep<T> {
  readonly type: 'COVERED';
  readonly lists: readonly ListStep<T>[];
  readonly coverage: Coverage;
}

/** One pass over this many objects takes some tens of milliseconds, and half the time of a pass for each page. */
const BATCH = 10_000;

/** The state of one subscription to `scanStore`, or to `derive` and its kin. */
export class Store<T extends KubeObject> {
  #contents: Contents<T>;
  #coverage: Coverage = Coverage.UNTOLD;
  #isSynced = false;
  readonly #labels = new LabelSearch<T>();
  readonly #drafts = new Map<string | undefined, ListDraft<T>>();

  constructor(
    indexers: readonly Indexer<T>[],
    private readonly batch = BATCH,
  ) {
    this.#contents = emptyContents(indexers);
  }

  /** The snapshot after `input`, or `undefined` when there is nothing new to see. */
  take(input: StoreInput<T>): TrieSnapshot<T> | undefined {
    switch (input?.type) {
      case 'ADDED':
      case 'MODIFIED':
      case 'DELETED':
        return this.#isSynced ? this.#moveTo(applyEvent(this.#contents, input)) : undefined;
      case 'PAGE':
        return void this.#draftOf(input.namespace).addPage(input.objects);
      case 'LISTED':
        return this.#moveTo(this.#withList(this.#contents, input));
      case 'COVERED': {
        const contents = input.lists.reduce((before, list) => this.#withList(before, list), this.#contents);
        return this.#moveTo(contents, input.coverage);
      }
      default:
        // Not only `SYNC`: a source of something other than watch events must error instead of waiting for ever.
        return this.#moveTo(applyEvent(this.#contents, input));
    }
  }

  /** The object at `key` in the latest snapshot. */
  get(key: string): T | undefined {
    return find(this.#contents.objects, key)?.object;
  }

  /** {@link take}, for objects that no watch brings. It puts each at its key, and removes those that are `undefined`. */
  edit(objects: ReadonlyMap<string, T | undefined>, coverage: Coverage): TrieSnapshot<T> | undefined {
    const editor = new ContentsEditor(this.#contents);
    for (const [key, object] of objects) editor.replace(key, find(this.#contents.objects, key), object);
    return this.#moveTo(editor.finish(), coverage);
  }

  #withList(contents: Contents<T>, { namespace, objects }: ListStep<T>): Contents<T> {
    const draft = this.#drafts.get(namespace) ?? new ListDraft(contents, namespace, this.batch);
    this.#drafts.delete(namespace);
    return draft.finish(contents, objects);
  }

  #draftOf(namespace: string | undefined): ListDraft<T> {
    let draft = this.#drafts.get(namespace);
    if (!draft) this.#drafts.set(namespace, (draft = new ListDraft(this.#contents, namespace, this.batch)));
    return draft;
  }

  #moveTo(contents: Contents<T>, coverage = this.#coverage): TrieSnapshot<T> | undefined {
    if (this.#isSynced && contents === this.#contents && coverage === this.#coverage) return undefined;
    this.#isSynced = true;
    this.#contents = contents;
    this.#coverage = coverage;
    this.#labels.follow(contents);
    return new TrieSnapshot(contents, this.#labels, coverage);
  }
}
