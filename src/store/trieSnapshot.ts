import type { KubeObject } from '../model/object.js';
import { aName, checkOptions } from '../model/options.js';
import { localKeyOf, type Ref } from '../model/ref.js';
import { aSelector, firstUnmet, requirementsOf } from '../model/selectors/labelSelector.js';
import { changesBetweenTries, lazyChangesBetweenTries, type Change } from './change.js';
import type { Contents } from './contents.js';
import { Coverage, COVERAGE } from './coverage.js';
import { indexTextOf, type IndexValue } from './indexer.js';
import type { Group, KeyIndex } from './keyIndex.js';
import { LabelSearch, type Scope } from './labelSearch.js';
import type { Snapshot, SnapshotListOptions } from './snapshot.js';
import { find, sizeOf, sortedItems } from './trie.js';

/** A registered symbol, so that the ES module and CommonJS copies of rxkube can compare each other's snapshots. */
export const CHANGES_SINCE = Symbol.for('rxkube.changesSince');

const NO_OBJECTS: readonly never[] = Object.freeze([]);

// Test frameworks compare and print an object's own enumerable fields. So each snapshot has the getter `objects`, which
// lists its objects and costs nothing until it is read.
const OBJECTS_FIELD = {
  enumerable: true,
  get(this: Snapshot<unknown>): readonly unknown[] {
    return this.list();
  },
};

/** The {@link Snapshot} of a store's contents. */
export class TrieSnapshot<T extends KubeObject> implements Snapshot<T, string> {
  readonly size: number;
  readonly #contents: Contents<T>;
  readonly #labels: LabelSearch<T>;
  readonly #coverage: Coverage;
  #all: readonly T[] | undefined;
  #listsByGroup: Map<Group, readonly T[]> | undefined;

  constructor(contents: Contents<T>, labels = new LabelSearch<T>(), coverage = Coverage.WHOLE) {
    this.#contents = contents;
    this.#labels = labels;
    this.#coverage = coverage;
    this.size = sizeOf(contents.objects);
    Object.freeze(Object.defineProperty(this, 'objects', OBJECTS_FIELD));
  }

  get(ref: Ref | KubeObject): T | undefined {
    return find(this.#contents.objects, localKeyOf(ref))?.object;
  }

  has(ref: Ref | KubeObject): boolean {
    return this.get(ref) !== undefined;
  }

  list(options?: SnapshotListOptions): readonly T[] {
    checkOptions('list', options, { namespace: aName, labelSelector: aSelector });
    const { namespace, labelSelector } = options ?? {};
    const requirements = requirementsOf(labelSelector ?? '');
    if (requirements.length === 0) return this.#objectsIn(namespace);
    const keys = this.#labels.candidates(this.#contents, namespace, requirements);
    const objects = keys ? this.#objectsAt(keys.toSorted()) : this.#objectsIn(namespace);
    return Object.freeze(objects.filter((object) => !firstUnmet(requirements, object.metadata.labels)));
  }

  byIndex(name: string, value: IndexValue): readonly T[] {
    return this.#objectsUnder(this.#index(name), indexTextOf(value));
  }

  countByIndex(name: string): ReadonlyMap<string, number> {
    return new Map(sortedItems(this.#index(name)).map(({ key, members }) => [key, sizeOf(members)]));
  }

  [Symbol.iterator](): Iterator<T> {
    return this.list()[Symbol.iterator]();
  }

  get [COVERAGE](): Coverage {
    return this.#coverage;
  }

  /** The changes since `older`; `undefined` when `older` is not a `TrieSnapshot` of this copy of rxkube. */
  [CHANGES_SINCE](older: Snapshot<T>): Change<T>[] | undefined {
    if (!(#contents in older)) return undefined;
    return changesBetweenTries((older as TrieSnapshot<T>).#contents.objects, this.#contents.objects);
  }

  /** See `lazyChangesBetween`; `undefined` unless both are snapshots of this copy of rxkube. */
  static lazyChanges<T extends KubeObject>(older: Snapshot<T>, newer: Snapshot<T>): Iterable<Change<T>> | undefined {
    if (!(#contents in older && #contents in newer)) return undefined;
    const objectsOf = (snapshot: Snapshot<T>) => (snapshot as TrieSnapshot<T>).#contents.objects;
    return lazyChangesBetweenTries(objectsOf(older), objectsOf(newer));
  }

  /** The steps that index a store's labels, which its next `list` with a selector would otherwise take in one go. */
  static indexLabels(snapshot: Snapshot<KubeObject>, scope: Scope): Iterable<undefined> {
    return #labels in snapshot ? snapshot.#labels.prepare(scope) : [];
  }

  [Symbol.for('nodejs.util.inspect.custom')](
    depth: number,
    options: object,
    inspect: (value: unknown, options: object) => string,
  ): string {
    return `Snapshot(${this.size}) ${inspect(this.list(), { ...options, depth })}`;
  }

  #index(name: string): KeyIndex {
    const { indexers, indexes } = this.#contents;
    const index = indexes[indexers.findIndex((indexer) => indexer.name === name)];
    if (index) return index;
    const known = indexers.map((indexer) => `"${indexer.name}"`).join(', ') || 'none';
    throw new RangeError(`The snapshot has no index "${name}"; it has ${known}`);
  }

  #objectsAt(keys: readonly string[]): T[] {
    return keys.map((key) => find(this.#contents.objects, key)!.object);
  }

  #objectsIn(namespace: string | undefined): readonly T[] {
    const { sorted, objects, namespaces } = this.#contents;
    if (namespace !== undefined) return this.#objectsUnder(namespaces, namespace);
    return (this.#all ??= Object.freeze(sorted ?? sortedItems(objects).map((indexed) => indexed.object)));
  }

  #objectsUnder(index: KeyIndex, value: string): readonly T[] {
    const group = find(index, value);
    if (!group) return NO_OBJECTS;
    this.#listsByGroup ??= new Map();
    let objects = this.#listsByGroup.get(group);
    if (!objects) {
      objects = Object.freeze(this.#objectsAt(group.sortedMembers));
      this.#listsByGroup.set(group, objects);
    }
    return objects;
  }

  static {
    // Jest calls two iterables unequal when their constructors differ, as those of two copies of rxkube do.
    Reflect.deleteProperty(this.prototype, 'constructor');
  }
}
