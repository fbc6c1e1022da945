import { deepEqual } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { localKeyOf } from '../../model/ref.js';
import { isSameVersion } from '../change.js';
import { changesBetween } from '../changesBetween.js';
import { emptyContents, indexValuesOf, type Contents, type IndexedObject } from '../contents.js';
import { NO_VALUES, type IndexValues } from '../indexer.js';
import type { AnySnapshot } from '../snapshot.js';
import { diffTries, differingParts } from '../trie.js';
import { INDEX_VALUES, TrieSnapshot } from '../trieSnapshot.js';

/** An object as one snapshot holds it. */
export interface Version {
  readonly key: string;
  readonly object: KubeObject;
  valuesIn(index: string): IndexValues;
}

/** The versions at one key in two snapshots. At least one is there. */
export interface VersionPair {
  readonly before: Version | undefined;
  readonly after: Version | undefined;
}

/** Stands before a store's first snapshot. */
export const NO_SNAPSHOT: AnySnapshot = new TrieSnapshot(emptyContents<KubeObject>([]));

/**
 * What differs between two snapshots, in no order, and found as it is read. Unlike their changes, it tells each object's
 * index values, and includes an object that differs in those alone, as after a `switchMap` to other indexes.
 */
export function* differencesBetween(older: AnySnapshot, newer: AnySnapshot): Iterable<VersionPair> {
  const [from, to] = [TrieSnapshot.contentsOf(older), TrieSnapshot.contentsOf(newer)];
  if (!from || !to) return yield* foreignDifferences(older, newer);
  for (const [olderPart, newerPart] of differingParts(from.objects, to.objects)) {
    const found: VersionPair[] = [];
    diffTries(olderPart, newerPart, (was, is) => {
      const [before, after] = [was && new HeldVersion(was, from), is && new HeldVersion(is, to)];
      if (from.era === to.era || !before || !after || !before.equals(after)) found.push({ before, after });
    });
    yield* found;
  }
}

class HeldVersion implements Version {
  readonly key: string;
  readonly object: KubeObject;

  constructor(
    private readonly held: IndexedObject<KubeObject>,
    private readonly contents: Contents<KubeObject>,
  ) {
    this.key = held.key;
    this.object = held.object;
  }

  valuesIn(index: string): IndexValues {
    return indexValuesOf(this.contents, this.held, index);
  }

  equals(other: HeldVersion): boolean {
    const isIndexedAlike = ({ name }: { name: string }) => deepEqual(this.valuesIn(name), other.valuesIn(name));
    return isSameVersion(this.object, other.object) && other.contents.indexers.every(isIndexedAlike);
  }
}

/**
 * For a snapshot from another copy of rxkube, or an application's own implementation, which costs O(n). An object that
 * has not changed is taken to have kept its index values.
 */
function foreignDifferences(older: AnySnapshot, newer: AnySnapshot): VersionPair[] {
  const [olderVersion, newerVersion] = [versionsIn(older), versionsIn(newer)];
  return changesBetween(older, newer).map(({ before, after }) => ({
    before: before && olderVersion(before),
    after: after && newerVersion(after),
  }));
}

function versionsIn(snapshot: AnySnapshot): (object: KubeObject) => Version {
  const inverted = new Map<string, Map<string, string[]>>();
  return (object) => ({
    key: localKeyOf(object),
    object,
    valuesIn(index) {
      if (INDEX_VALUES in snapshot) return (snapshot as TrieSnapshot<KubeObject>)[INDEX_VALUES](this.key, index);
      if (!inverted.has(index)) inverted.set(index, valuesByKey(snapshot, index));
      return inverted.get(index)!.get(this.key) ?? NO_VALUES;
    },
  });
}

function valuesByKey(snapshot: AnySnapshot, index: string): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const value of snapshot.countByIndex(index).keys()) {
    for (const key of snapshot.byIndex(index, value).map(localKeyOf))
      values.set(key, [...(values.get(key) ?? []), value]);
  }
  return values;
}
