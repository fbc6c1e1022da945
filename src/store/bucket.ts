/** What a trie holds: bare keys, or values that carry their key. */
export type Item = string | { readonly key: string };

/** A leaf of a trie: a few items, sorted by key. It is never changed. */
export type Bucket<I extends Item> = readonly I[];

/** Puts `item` at `key`; without an item, removes what is there. */
export interface Edit<I extends Item> {
  readonly key: string;
  readonly item: I | undefined;
  readonly hash: number;
}

/** How many bits of a hash the trie uses: six levels of five. */
export const HASH_BITS = 30;

/** FNV-1a, with a last mix so that keys that differ only at their end differ in every bit. */
export function hashOfKey(key: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> (32 - HASH_BITS);
}

export function editOf<I extends Item>(key: string, item: I | undefined, hash = hashOfKey(key)): Edit<I> {
  return { key, item, hash };
}

export function keyOfItem(item: Item): string {
  return typeof item === 'string' ? item : item.key;
}

/** Orders by UTF-16 code unit, as the API server orders a list, and the same in every locale. */
export function byKey(a: Item, b: Item): number {
  const first = keyOfItem(a);
  const second = keyOfItem(b);
  return first < second ? -1 : first === second ? 0 : 1;
}

/** Where `key` is in `bucket`; when it is absent, the complement (`~`) of where it belongs. */
export function positionOf(bucket: Bucket<Item>, key: string): number {
  return positionAmong(bucket, key, keyOfItem);
}

/** {@link positionOf}, in any list that is sorted by `keyOf`. */
export function positionAmong<V>(sorted: readonly V[], key: string, keyOf: (value: V) => string): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyOf(sorted[middle]!) < key) low = middle + 1;
    else high = middle;
  }
  return low < sorted.length && keyOf(sorted[low]!) === key ? low : ~low;
}

/** `bucket` after `edits`, made in order. */
export function editBucket<I extends Item>(bucket: Bucket<I>, edits: readonly Edit<I>[]): Bucket<I> {
  const items = bucket.slice();
  for (const { key, item } of edits) {
    // The edits of a list come in key order, so each usually belongs at the end.
    const last = items.at(-1);
    const at = last === undefined || keyOfItem(last) < key ? ~items.length : positionOf(items, key);
    if (item === undefined) {
      if (at >= 0) items.splice(at, 1);
    } else if (at >= 0) items[at] = item;
    else if (~at === items.length) items.push(item);
    else items.splice(~at, 0, item);
  }
  // V8 gives an array that grew spare room for 16 more items. Copying the array frees that room.
  return items.length === bucket.length ? items : items.slice();
}

/** Calls `visit`, in key order, for each key whose item is not the same in both buckets. */
export function diffBuckets<I extends Item>(
  before: Bucket<I>,
  after: Bucket<I>,
  visit: (before: I | undefined, after: I | undefined) => void,
): void {
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    const older = before[i];
    const newer = after[j];
    // As in `diffTries`, `Object.is` does not load the items.
    const isSame = Object.is(older, newer);
    const order = isSame ? 0 : older === undefined ? 1 : newer === undefined ? -1 : byKey(older, newer);
    if (!isSame) visit(order <= 0 ? older : undefined, order >= 0 ? newer : undefined);
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
}
