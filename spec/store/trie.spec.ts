import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { editOf, hashOfKey } from '../../src/store/bucket.js';
import { diffTries, editTrie, EMPTY_TRIE, find, sizeOf, sortedItems } from '../../src/store/trie.js';
import { collidingKeys, sameItems } from './things.js';

const range = (length) => Array.from({ length }, (_, i) => `key-${i}`);
const put = (key) => editOf(key, { key });
const remove = (key) => editOf<any>(key, undefined);

function differences(before, after) {
  const found: any[] = [];
  diffTries(before, after, (older, newer) => found.push([older, newer]));
  return found;
}

function nodesOf(trie): unknown[] {
  return [trie, ...(trie.slots?.flatMap(nodesOf) ?? [])];
}

describe('the trie', () => {
  // Invariants: every version, old ones too, agrees with a Map on size, lookups and order; and a comparison of any two
  // versions finds exactly the keys whose items differ, each once.
  it.each([
    ['ordinary keys', range(600)],
    ['keys with one hash among others', [...collidingKeys, ...range(100)]],
  ])('behaves as a persistent Map, with %s', (_, keys) => {
    const aRun = fc.tuple(fc.nat(keys.length), fc.oneof(fc.constant(1), fc.nat(keys.length)), fc.boolean());
    const batches = fc.array(fc.array(aRun, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 10 });
    fc.assert(
      fc.property(batches, (runsByBatch) => {
        const versions = [{ trie: EMPTY_TRIE as any, model: new Map() }];
        for (const runs of runsByBatch) {
          const edits = runs.flatMap(([from, count, puts]) => keys.slice(from, from + count).map(puts ? put : remove));
          const model = new Map(versions.at(-1)!.model);
          for (const { key, item } of edits) model.set(key, item);
          versions.push({ trie: editTrie(versions.at(-1)!.trie, edits), model });
        }

        versions.forEach(({ trie, model }, position) => {
          const items = keys.toSorted().flatMap((key) => model.get(key) ?? []);
          expect(sizeOf(trie)).toBe(items.length);
          expect(sameItems(sortedItems(trie), items)).toBe(true);
          expect(keys.filter((key) => find(trie, key) !== model.get(key))).toEqual([]);

          const other = versions[position >> 1]!;
          const found = differences(other.trie, trie);
          const keyOfPair = ([older, newer]) => (older ?? newer).key;
          expect(found.map(keyOfPair).sort()).toEqual(
            keys.filter((key) => other.model.get(key) !== model.get(key)).sort(),
          );
          const isRight = (pair) => sameItems(pair, [other.model.get(keyOfPair(pair)), model.get(keyOfPair(pair))]);
          expect(found.every(isRight)).toBe(true);
        });
      }),
      { seed: 20260101, numRuns: 40 },
    );
  });

  it('is tested with keys whose hashes really are equal', () => {
    expect(new Set(collidingKeys).size).toBe(256);
    expect(new Set(collidingKeys.map(hashOfKey)).size).toBe(1);
  });

  it('grows and shrinks one key at a time, back to a bare list', () => {
    const keys = [...range(5000), ...collidingKeys];
    const full = keys.reduce((trie, key) => editTrie(trie, [put(key)]), EMPTY_TRIE as any);
    expect(sortedItems<any>(full).map(({ key }) => key)).toEqual(keys.toSorted());
    expect(keys.slice(1).reduce((trie, key) => editTrie(trie, [remove(key)]), full)).toEqual([{ key: 'key-0' }]);
  });

  it('copies only the nodes on the way to an edited key', () => {
    const before = editTrie<any>(EMPTY_TRIE, range(20_000).map(put));
    const shared = new Set(nodesOf(before));
    const after = editTrie(before, [put('key-7')]);
    expect(nodesOf(after).filter((node) => !shared.has(node))).toHaveLength(3);
  });

  it('compares two versions without reading the items that they share', () => {
    let reads = 0;
    const watched = (key) => editOf<any>(key, new Proxy({ key }, { get: () => (reads++, key) }));
    const before = editTrie<any>(EMPTY_TRIE, range(5000).map(watched));
    const after = editTrie(before, [put('key-7')]);
    reads = 0;
    expect(differences(before, after).length).toBe(1);
    expect(reads).toBe(1);
  });
});
