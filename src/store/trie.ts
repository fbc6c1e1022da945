import { Immer } from 'immer';
import {
  byKey,
  diffBuckets,
  editBucket,
  editOf,
  HASH_BITS,
  hashOfKey,
  keyOfItem,
  positionOf,
  type Bucket,
  type Edit,
  type Item,
} from './bucket.js';

const SLOT_BITS = 5;
const SLOTS = 2 ** SLOT_BITS;
/**
 * A bucket with more items is split, unless their hashes are the same in every bit. Copying a bucket this long is
 * quicker than going one level deeper, and fewer nodes take less memory.
 */
const BUCKET_LIMIT = 128;

/**
 * A persistent 32-way hash trie. An edit copies the nodes on the way to its key and shares all others, so it costs
 * O(log n), and so does finding it again by comparing two versions.
 */
export type Trie<I extends Item> = Bucket<I> | Branch<I>;

// A class, like `IndexedObject` and `Group`, because Immer does not look inside class instances. So Immer handles one
// list of slots at a time, and never walks the rest of the trie or a user's object.
class Branch<I extends Item> {
  constructor(
    readonly slots: readonly Trie<I>[],
    readonly size: number,
  ) {}
}

// No node is ever handed out, so freezing them would only cost time.
const immer = new Immer({ autoFreeze: false });

export const EMPTY_TRIE: Trie<never> = [];

export function sizeOf(trie: Trie<Item>): number {
  return trie instanceof Branch ? trie.size : trie.length;
}

/** The item at `key`. */
export function find<I extends Item>(trie: Trie<I>, key: string, hash = hashOfKey(key)): I | undefined {
  let node = trie;
  for (; node instanceof Branch; hash >>>= SLOT_BITS) node = node.slots[hash % SLOTS]!;
  const at = positionOf(node, key);
  return at < 0 ? undefined : node[at];
}

/** Calls `visit` for each item, in no useful order. */
export function forEachItem<I extends Item>(trie: Trie<I>, visit: (item: I) => void): void {
  if (trie instanceof Branch) for (const slot of trie.slots) forEachItem(slot, visit);
  else for (const item of trie) visit(item);
}

/** All items, sorted by key. */
export function sortedItems<I extends Item>(trie: Trie<I>): readonly I[] {
  if (!(trie instanceof Branch)) return trie;
  const items: I[] = [];
  forEachItem(trie, (item) => items.push(item));
  return items.sort(byKey);
}

/** Calls `visit` for each key whose item is not the same in both tries. Nodes that they share are skipped. */
export function diffTries<I extends Item>(
  before: Trie<I>,
  after: Trie<I>,
  visit: (before: I | undefined, after: I | undefined) => void,
): void {
  if (before === after) return;
  if (before instanceof Branch && after instanceof Branch) {
    for (let slot = 0; slot < SLOTS; slot++) {
      const older = before.slots[slot]!;
      const newer = after.slots[slot]!;
      // `Object.is` is faster here: for `!==`, V8 loads both nodes to learn their types, and most are not in the CPU
      // cache.
      if (!Object.is(older, newer)) diffTries(older, newer, visit);
    }
  } else diffBuckets(sortedItems(before), sortedItems(after), visit);
}

/** A trie cut by ranges of hashes, which are the same for every trie. One that is a single bucket gives no parts. */
export function partsOf<I extends Item>(trie: Trie<I>): readonly Trie<I>[] {
  return trie instanceof Branch ? trie.slots : [];
}

/** Pairs of parts that hold all the differences between two tries, so that a long comparison can pause between them. */
export function differingParts<I extends Item>(before: Trie<I>, after: Trie<I>): [Trie<I>, Trie<I>][] {
  if (!(before instanceof Branch && after instanceof Branch)) return [[before, after]];
  const pairs: [Trie<I>, Trie<I>][] = [];
  before.slots.forEach((part, slot) => Object.is(part, after.slots[slot]) || pairs.push([part, after.slots[slot]!]));
  return pairs;
}

/** `trie` after `edits`, made in order. However many they are, each node is copied at most once. */
export function editTrie<I extends Item>(trie: Trie<I>, edits: readonly Edit<I>[]): Trie<I> {
  return edits.length === 0 ? trie : editNode(trie, edits, 0);
}

/**
 * `trie` with `item` in place of the one that it holds at the same key. It is the store's commonest edit, and as no
 * node changes its size, a plain copy of the path does.
 */
export function replaceItem<I extends Item>(trie: Trie<I>, item: I, hash: number): Trie<I> {
  if (!(trie instanceof Branch)) return trie.with(positionOf(trie, keyOfItem(item)), item);
  const slot = hash % SLOTS;
  return new Branch(trie.slots.with(slot, replaceItem(trie.slots[slot]!, item, hash >>> SLOT_BITS)), trie.size);
}

function editNode<I extends Item>(node: Trie<I>, edits: readonly Edit<I>[], shift: number): Trie<I> {
  if (node instanceof Branch) return editBranch(node, edits, shift);
  return shift >= HASH_BITS || fits(node, edits) ? editBucket(node, edits) : splitBucket(node, edits, shift);
}

function editBranch<I extends Item>(branch: Branch<I>, edits: readonly Edit<I>[], shift: number): Trie<I> {
  let { size } = branch;
  const editsBySlot = bySlot(edits, shift);
  const slots = immer.produce(branch.slots, (draft: Trie<I>[]) => {
    for (let slot = 0; slot < SLOTS; slot++) {
      const own = editsBySlot[slot];
      if (!own) continue;
      const before = branch.slots[slot]!;
      const after = editNode(before, own, shift + SLOT_BITS);
      size += sizeOf(after) - sizeOf(before);
      draft[slot] = after;
    }
  });
  return nodeOf(slots, size);
}

function splitBucket<I extends Item>(bucket: Bucket<I>, edits: readonly Edit<I>[], shift: number): Trie<I> {
  const held = bucket.map((item) => editOf(keyOfItem(item), item));
  const slots = Array.from(bySlot(held.concat(edits), shift), (own) =>
    own ? editNode<I>(EMPTY_TRIE, own, shift + SLOT_BITS) : EMPTY_TRIE,
  );
  const size = slots.reduce((sum, slot) => sum + sizeOf(slot), 0);
  return nodeOf(slots, size);
}

// A branch that has shrunk becomes a bucket again, so that memory follows the live keys. That happens only at half of
// `BUCKET_LIMIT`: at the limit itself, adding and removing one key would split and join the node each time.
function nodeOf<I extends Item>(slots: readonly Trie<I>[], size: number): Trie<I> {
  const branch = new Branch(slots, size);
  return size > BUCKET_LIMIT / 2 ? branch : sortedItems(branch).slice();
}

function fits(bucket: Bucket<Item>, edits: readonly Edit<Item>[]): boolean {
  let room = BUCKET_LIMIT - bucket.length;
  return (
    edits.length <= room ||
    edits.every(({ key, item }) => item === undefined || positionOf(bucket, key) >= 0 || --room >= 0)
  );
}

function bySlot<I extends Item>(edits: readonly Edit<I>[], shift: number): (Edit<I>[] | undefined)[] {
  const slots = new Array<Edit<I>[] | undefined>(SLOTS);
  for (const edit of edits) {
    const slot = (edit.hash >>> shift) % SLOTS;
    const own = slots[slot];
    if (own) own.push(edit);
    else slots[slot] = [edit];
  }
  return slots;
}
