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

  /** Aims at `contents`, and takes one step there: all the way after an event, and a part of it after a list. */
  follow({ objects }: Contents<T>): void {
    for (const indexes of [this.#scopes.namespace, this.#scopes.store]) {
      indexes.aimAt(objects);
      indexes.updatePart();
    }
  }

  /** Does ahead what the next selector would do at once. It yields for each object, so that the caller can pause. */
  *prepare(scope: Scope): Iterable<undefined> {
    for (let count; (count = this.#scopes[scope].step()) !== undefined;) while (count-- > 0) yield undefined;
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
    indexes.aimAt(objects);
    while (indexes.step() !== undefined);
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

/** The label indexes of one {@link Scope}. They move to a trie part by part, and are right only when no step is left. */
class ScopeIndexes<T extends KubeObject> {
  /** For the scope `store`, all is under `undefined`. */
  readonly byNamespace = new Map<string | undefined, LabelIndex>();
  #wanted: readonly Objects<T>[] = [];
  /** The parts that are in the indexes. */
  readonly #indexed: Objects<T>[] = [];

  constructor(private readonly scope: Scope) {}

  aimAt(objects: Objects<T>): void {
    this.#wanted = partsOf(objects);
    if (this.#wanted.length > 0) return;
    this.#indexed.length = 0;
    this.byNamespace.clear();
  }

  /** Updates or adds one part, and returns how many objects that took; `undefined` when none is left. */
  step(): number | undefined {
    return this.updatePart() ?? this.#addPart();
  }

  /** {@link step}, but it adds no part. */
  updatePart(): number | undefined {
    const at = this.#indexed.findIndex((part, i) => !Object.is(part, this.#wanted[i]));
    if (at < 0) return undefined;
    let count = 0;
    diffTries(this.#indexed[at]!, this.#wanted[at]!, (before, after) => (count++, this.#replace(before, after)));
    this.#indexed[at] = this.#wanted[at]!;
    return count;
  }

  #addPart(): number | undefined {
    const part = this.#wanted[this.#indexed.length];
    if (!part) return undefined;
    forEachItem(part, (added) => this.#replace(undefined, added));
    this.#indexed.push(part);
    return sizeOf(part);
  }

  #replace(before: IndexedObject<T> | undefined, after: IndexedObject<T> | undefined): void {
    const { key, object } = (before ?? after)!;
    if (before && after && object.metadata.labels === after.object.metadata.labels) return;
    const namespace = this.scope === 'namespace' ? object.metadata.namespace : undefined;
    let index = this.byNamespace.get(namespace);
    if (!index) this.byNamespace.set(namespace, (index = new LabelIndex()));
    index.replace(key, before && (object.metadata.labels ?? {}), after && (after.object.metadata.labels ?? {}));
    if (index.size === 0) this.byNamespace.delete(namespace);
  }
}
