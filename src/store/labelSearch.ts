import { getField } from '../model/json.js';
import type { KubeObject } from '../model/object.js';
import { requirementText, satisfies } from '../model/selectors/labelSelector.js';
import type { Requirement } from '../model/selectors/labelSyntax.js';
import type { Contents, IndexedObject } from './contents.js';
import { LabelIndex } from './labelIndex.js';
import { diffTries, EMPTY_TRIE, find, forEachItem, partsOf, sizeOf, type Trie } from './trie.js';

/** Whether selectors are used in one namespace at a time, or on the whole store. */
export type Scope = 'namespace' | 'store';

type Objects<T> = Trie<IndexedObject<T>>;

/** Trying a selector on this many objects is as quick as asking an index. */
const FEW_OBJECTS = 128;

/**
 * Finds objects by their labels, for all the snapshots of a store. They are indexed when a selector is first used, so a
 * store that nobody selects from pays nothing.
 *
 * Unlike a snapshot it changes: it moves to the contents that it is asked about, at the cost of their differences.
 */
export class LabelSearch<T extends KubeObject> {
  readonly #scopes = { namespace: new ScopeIndexes<T>('namespace'), store: new ScopeIndexes<T>('store') };

  /** Moves to `contents`, and lets go of those before. */
  follow({ objects }: Contents<T>): void {
    this.#scopes.namespace.follow(objects);
    this.#scopes.store.follow(objects);
  }

  /** Indexes ahead of the first selector. It yields once for each object, so that the caller can pause. */
  *prepare(contents: Contents<T>, scope: Scope): Iterable<undefined> {
    const indexes = this.#scopes[scope];
    indexes.follow(contents.objects);
    while (!indexes.isComplete) for (let left = indexes.addPart(); left > 0; left--) yield undefined;
  }

  /**
   * The keys, in no order, of the objects that meet the rarest of `requirements`. It is `undefined` when they are so
   * large a part of the namespace that visiting all of it is quicker than sorting them.
   */
  candidates(
    { objects, namespaces }: Contents<T>,
    namespace: string | undefined,
    requirements: readonly Requirement[],
  ): readonly string[] | undefined {
    const members = namespace === undefined ? objects : (find(namespaces, namespace)?.members ?? EMPTY_TRIE);
    if (sizeOf(members) <= FEW_OBJECTS) return undefined;
    const indexes = this.#scopes[namespace === undefined ? 'store' : 'namespace'];
    indexes.follow(objects);
    while (!indexes.isComplete) indexes.addPart();
    const index = indexes.byNamespace.get(namespace)!;

    const counted = requirements.map((requirement) => ({ requirement, count: index.countOf(requirement) }));
    const { requirement, count } = counted.reduce((rarest, next) => (next.count < rarest.count ? next : rarest));
    if (count === 0) return [];
    if (count > index.size / 2) return undefined;
    if (!satisfies(requirement, undefined)) return index.keysWithLabel(requirement);
    // `NotIn` and `DoesNotExist` also take the objects that lack the label, which only a visit to each can find.
    return index.remembered(requirementText(requirement), () => {
      const keys: string[] = [];
      forEachItem<IndexedObject<T> | string>(members, (member) => {
        const { key, object } = typeof member === 'string' ? find(objects, member)! : member;
        if (satisfies(requirement, getField(object.metadata.labels, requirement.key))) keys.push(key);
      });
      return keys;
    });
  }
}

/** The label indexes of one {@link Scope}. They take in a trie part by part, and follow the parts that they have. */
class ScopeIndexes<T extends KubeObject> {
  /** For the scope `store`, all is under `undefined`. */
  readonly byNamespace = new Map<string | undefined, LabelIndex>();
  #parts: readonly Objects<T>[] = [];
  #partsAdded = 0;

  constructor(private readonly scope: Scope) {}

  get isComplete(): boolean {
    return this.#partsAdded === this.#parts.length;
  }

  /** Returns how many objects the part has. */
  addPart(): number {
    const part = this.#parts[this.#partsAdded++]!;
    forEachItem(part, (added) => this.#replace(undefined, added));
    return sizeOf(part);
  }

  follow(objects: Objects<T>): void {
    const before = this.#parts;
    this.#parts = partsOf(objects);
    if (this.#parts.length === 0) {
      this.#partsAdded = 0;
      this.byNamespace.clear();
    }
    for (let i = 0; i < this.#partsAdded; i++) diffTries(before[i]!, this.#parts[i]!, this.#replace);
  }

  readonly #replace = (before: IndexedObject<T> | undefined, after: IndexedObject<T> | undefined): void => {
    const { key, object } = (before ?? after)!;
    if (before && after && object.metadata.labels === after.object.metadata.labels) return;
    const namespace = this.scope === 'namespace' ? object.metadata.namespace : undefined;
    let index = this.byNamespace.get(namespace);
    if (!index) this.byNamespace.set(namespace, (index = new LabelIndex()));
    index.replace(key, before && (object.metadata.labels ?? {}), after && (after.object.metadata.labels ?? {}));
    if (index.size === 0) this.byNamespace.delete(namespace);
  };
}
