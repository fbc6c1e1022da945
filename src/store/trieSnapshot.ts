import type { KubeObject } from '../model/object.js';
import { aName, checkOptions } from '../model/options.js';
import { localKeyOf, type Ref } from '../model/ref.js';
import { aSelector, firstUnmet, requirementsOf, requirementsText } from '../model/selectors/labelSelector.js';
import { changesBetweenContents, type Change } from './change.js';
import { indexValuesOf, type Contents } from './contents.js';
import { Coverage, COVERAGE } from './coverage.js';
import { indexTextOf, type IndexValue, type IndexValues } from './indexer.js';
import type { Group, KeyIndex } from './keyIndex.js';
import { knownListOfGroup, knownListOfSelector } from './knownLists.js';
import { LabelSearch, type Scope } from './labelSearch.js';
import type { Snapshot, SnapshotListOptions } from './snapshot.js';
import { find, sizeOf, sortedItems } from './trie.js';

/** A registered symbol, so that the ES module and CommonJS copies of rxkube can compare each other's snapshots. */
export const CHANGES_SINCE = Symbol.for('rxkube.changesSince');

/** Likewise, so that one copy can derive from the other's snapshots at the cost of their changes. */
export const INDEX_VALUES = Symbol.for('rxkube.indexValues');

/** How Node's `util.inspect` and test frameworks ask an object what to show. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

const NO_OBJECTS: readonly never[] = Object.freeze([]);

// Test frameworks compare and print an object's own enumerable fields. So each snapshot has the getter `objects`, which
// lists its objects and costs nothing until it is read.
export const OBJECTS_FIELD = {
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
  #isShortLived = false;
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
    const candidates = keys ? this.#objectsAt(keys.toSorted()) : this.#objectsIn(namespace);
    const objects = Object.freeze(candidates.filter((object) => !firstUnmet(requirements, object.metadata.labels)));
    if (objects.length === 0) return NO_OBJECTS;
    return this.#isShortLived
      ? objects
      : knownListOfSelector(`${namespace}/${requirementsText(requirements)}`, objects);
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
    return changesBetweenContents((older as TrieSnapshot<T>).#contents, this.#contents);
  }

  [INDEX_VALUES](key: string, index: string): IndexValues {
    return indexValuesOf(this.#contents, find(this.#contents.objects, key)!, index);
  }

  /** The steps that index a store's labels, which its next `list` with a selector would otherwise take in one go. */
  static indexLabels(snapshot: Snapshot<KubeObject>, scope: Scope): Iterable<undefined> {
    return #labels in snapshot ? snapshot.#labels.prepare(scope) : [];
  }

  /** What `snapshot` holds; `undefined` unless it is of this copy of rxkube. */
  static contentsOf<T extends KubeObject>(snapshot: Snapshot<T>): Contents<T> | undefined {
    return #contents in snapshot ? (snapshot.#contents as unknown as Contents<T>) : undefined;
  }

  /** `value`, or if it is a snapshot, a copy whose lists go when it does. It is for a reader that compares no lists. */
  static shortLived<V>(value: V): V {
    if (!(value instanceof TrieSnapshot)) return value;
    const copy = new TrieSnapshot(value.#contents, value.#labels, value.#coverage);
    copy.#isShortLived = true;
    return copy as V;
  }

  // Vitest and Chai call it too, but pass no `inspect`. They show what it returns.
  [INSPECT](depth: number, options: object, inspect?: (value: unknown, options: object) => string): unknown {
    return inspect ? `Snapshot(${this.size}) ${inspect(this.list(), { ...options, depth })}` : this.list();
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
    const contents = this.#contents;
    if (namespace !== undefined) return this.#objectsUnder(contents.namespaces, namespace);
    if (this.size === 0) return NO_OBJECTS;
    return Object.freeze((contents.sorted ??= sortedItems(contents.objects).map((indexed) => indexed.object)));
  }

  #objectsUnder(index: KeyIndex, value: string): readonly T[] {
    const group = find(index, value);
    if (!group) return NO_OBJECTS;
    this.#listsByGroup ??= new Map();
    let objects = this.#listsByGroup.get(group);
    if (!objects) {
      objects = Object.freeze(this.#objectsAt(group.sortedMembers));
      if (!this.#isShortLived) objects = knownListOfGroup(group, objects);
      this.#listsByGroup.set(group, objects);
    }
    return objects;
  }

  static {
    // Jest calls two iterables unequal when their constructors differ, as those of two copies of rxkube do.
    Reflect.deleteProperty(this.prototype, 'constructor');
  }
}
