import type { KubeObject, WatchEvent } from '../model/object.js';
import { applyEvent } from './applyEvent.js';
import { emptyContents, type Contents } from './contents.js';
import type { Indexer } from './indexer.js';
import { LabelSearch } from './labelSearch.js';
import { ListDraft } from './listDraft.js';
import { TrieSnapshot } from './trieSnapshot.js';

/** What a store takes: watch events and, from a cluster's own watches, the steps of a list. */
export type StoreInput<T> = WatchEvent<T> | ListStep<T>;

/**
 * A `PAGE` lets the store work ahead, and shows nothing. `LISTED` is a `SYNC` of one namespace, with all its objects,
 * each once. Without a `namespace`, they are about the whole store, as they must be until its first snapshot.
 */
export interface ListStep<T> {
  readonly type: 'PAGE' | 'LISTED';
  readonly namespace: string | undefined;
  readonly objects: readonly T[];
}

/** One pass over this many objects takes some tens of milliseconds, and half the time of a pass for each page. */
const BATCH = 10_000;

/** The state of one subscription to `scanStore`. */
export class Store<T extends KubeObject> {
  #contents: Contents<T>;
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
      case 'LISTED': {
        const draft = this.#draftOf(input.namespace);
        this.#drafts.delete(input.namespace);
        return this.#moveTo(draft.finish(this.#contents, input.objects));
      }
      default:
        // Not only `SYNC`: a source of something other than watch events must error instead of waiting for ever.
        return this.#moveTo(applyEvent(this.#contents, input));
    }
  }

  #draftOf(namespace: string | undefined): ListDraft<T> {
    let draft = this.#drafts.get(namespace);
    if (!draft) this.#drafts.set(namespace, (draft = new ListDraft(this.#contents, namespace, this.batch)));
    return draft;
  }

  #moveTo(contents: Contents<T>): TrieSnapshot<T> | undefined {
    if (this.#isSynced && contents === this.#contents) return undefined;
    this.#isSynced = true;
    this.#contents = contents;
    this.#labels.follow(contents);
    return new TrieSnapshot(contents, this.#labels);
  }
}
