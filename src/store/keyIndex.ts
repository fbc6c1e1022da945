import { editOf, type Edit } from './bucket.js';
import type { IndexValues } from './indexer.js';
import { editTrie, EMPTY_TRIE, find, sizeOf, sortedItems, type Trie } from './trie.js';

/**
 * For each value of an index, the keys of the objects that have it. It holds keys rather than objects, so the usual
 * update, which leaves an object's index values alone, does not touch it.
 */
export type KeyIndex = Trie<Group>;

/** The keys under one index value, which is the group's own `key`. A group is never empty. */
export class Group {
  #sorted: readonly string[] | undefined;
  /** The objects that a snapshot last listed for this group. The next one gives the same array, unless one has changed. */
  lastList: WeakRef<readonly unknown[]> | undefined;

  constructor(
    readonly key: string,
    readonly members: Trie<string>,
  ) {}

  /** Sorted once, for all the snapshots that share this group. */
  get sortedMembers(): readonly string[] {
    return (this.#sorted ??= sortedItems(this.members));
  }
}

/** Collects edits to an index, to make them in one pass. */
export class KeyIndexEditor {
  #editsByValue: Map<string, Edit<string>[]> | undefined;

  constructor(private readonly index: KeyIndex) {}

  /** Notes an edit to the keys under each of `values`. */
  edit(values: IndexValues, edit: Edit<string>): void {
    if (typeof values !== 'string') return values.forEach((value) => this.edit(value, edit));
    this.#editsByValue ??= new Map();
    const edits = this.#editsByValue.get(values);
    if (edits) edits.push(edit);
    else this.#editsByValue.set(values, [edit]);
  }

  finish(): KeyIndex {
    if (!this.#editsByValue) return this.index;
    const groups: Edit<Group>[] = [];
    this.#editsByValue.forEach((edits, value) => {
      const members = editTrie(find(this.index, value)?.members ?? EMPTY_TRIE, edits);
      groups.push(editOf(value, sizeOf(members) > 0 ? new Group(value, members) : undefined));
    });
    return editTrie(this.index, groups);
  }
}
