import { getField } from '../model/json.js';
import type { KubeObject, Labels } from '../model/object.js';
import { RecentMap } from '../model/recentMap.js';
import { requirementText, satisfies } from '../model/selectors/labelSelector.js';
import type { Requirement } from '../model/selectors/labelSyntax.js';
import type { Contents, IndexedObject } from './contents.js';
import { diffTries, EMPTY_TRIE, find, forEachItem, sizeOf, type Trie } from './trie.js';

/** Trying a selector on this many objects is as quick as asking an index. */
const FEW_OBJECTS = 64;

/**
 * Finds objects by their labels, for all the snapshots of a store. A namespace is indexed when a selector is first used
 * in it, so a store that nobody selects from pays nothing.
 *
 * Unlike a snapshot it changes: it moves to the contents that it is asked about, at the cost of their differences.
 */
export class LabelIndexes<T extends KubeObject> {
  /** By namespace; under `undefined`, the whole store. */
  readonly #indexes = new Map<string | undefined, LabelIndex>();
  #objects: Trie<IndexedObject<T>> = EMPTY_TRIE;

  /** Moves to `contents`, and lets go of those before. */
  follow({ objects }: Contents<T>): void {
    if (this.#indexes.size > 0) diffTries(this.#objects, objects, (before, after) => this.#replace(before, after));
    this.#objects = objects;
  }

  /**
   * The keys, in no order, of the objects that meet the rarest of `requirements`. It is `undefined` when they are so
   * large a part of the namespace that visiting all of it is quicker than sorting them.
   */
  candidates(
    contents: Contents<T>,
    namespace: string | undefined,
    requirements: readonly Requirement[],
  ): readonly string[] | undefined {
    const { objects, namespaces } = contents;
    const members = namespace === undefined ? objects : (find(namespaces, namespace)?.members ?? EMPTY_TRIE);
    if (sizeOf(members) <= FEW_OBJECTS) return undefined;
    const forEachMember = (visit: (member: IndexedObject<T>) => void): void =>
      forEachItem<IndexedObject<T> | string>(members, (member) =>
        visit(typeof member === 'string' ? find(objects, member)! : member),
      );

    this.follow(contents);
    const index = this.#indexes.get(namespace) ?? new LabelIndex();
    if (index.size === 0) forEachMember(({ key, object }) => index.add(key, object.metadata.labels));
    this.#indexes.set(namespace, index);

    const counted = requirements.map((requirement) => ({ requirement, count: index.countOf(requirement) }));
    const { requirement, count } = counted.reduce((rarest, next) => (next.count < rarest.count ? next : rarest));
    if (count > index.size / 2) return undefined;
    if (!satisfies(requirement, undefined)) return index.keysWithLabel(requirement);
    // `NotIn` and `DoesNotExist` also take the objects that lack the label, which only a visit to each can find.
    return index.remembered(requirementText(requirement), () => {
      const keys: string[] = [];
      forEachMember(({ key, object }) => {
        if (satisfies(requirement, getField(object.metadata.labels, requirement.key))) keys.push(key);
      });
      return keys;
    });
  }

  #replace(before: IndexedObject<T> | undefined, after: IndexedObject<T> | undefined): void {
    if (before && after && before.object.metadata.labels === after.object.metadata.labels) return;
    const { key, object } = (before ?? after)!;
    for (const scope of new Set([object.metadata.namespace, undefined])) {
      const index = this.#indexes.get(scope);
      if (before) index?.remove(key, before.object.metadata.labels);
      if (after) index?.add(key, after.object.metadata.labels);
      if (index?.size === 0) this.#indexes.delete(scope);
    }
  }
}

/** The objects that have one label. */
interface Holders {
  count: number;
  /** A single key is a bare string: a label such as a pod's own name would cost a `Set` for each object. */
  readonly byValue: Map<string, string | Set<string>>;
}

/** The keys of some objects, by label and value. */
class LabelIndex {
  size = 0;
  readonly #byLabel = new Map<string, Holders>();
  #remembered: RecentMap<readonly string[]> | undefined;

  add(key: string, labels: Labels | undefined): void {
    this.size++;
    this.#remembered = undefined;
    for (const [label, value] of Object.entries(labels ?? {})) {
      let holders = this.#byLabel.get(label);
      if (!holders) this.#byLabel.set(label, (holders = { count: 0, byValue: new Map() }));
      holders.count++;
      const keys = holders.byValue.get(value);
      if (keys instanceof Set) keys.add(key);
      else holders.byValue.set(value, keys === undefined ? key : new Set([keys, key]));
    }
  }

  remove(key: string, labels: Labels | undefined): void {
    this.size--;
    this.#remembered = undefined;
    for (const [label, value] of Object.entries(labels ?? {})) {
      const holders = this.#byLabel.get(label);
      if (!holders) continue;
      const keys = holders.byValue.get(value);
      if (keys instanceof Set && keys.size > 1) keys.delete(key);
      else holders.byValue.delete(value);
      if (--holders.count === 0) this.#byLabel.delete(label);
    }
  }

  /** How many objects meet `requirement`; for `Gt` and `Lt`, how many have the label. */
  countOf({ key, operator, values }: Requirement): number {
    const holders = this.#byLabel.get(key);
    const listed = values.reduce((sum, value) => {
      const keys = holders?.byValue.get(value);
      return sum + (keys instanceof Set ? keys.size : keys === undefined ? 0 : 1);
    }, 0);
    if (operator === 'In') return listed;
    if (operator === 'NotIn') return this.size - listed;
    return operator === 'DoesNotExist' ? this.size - (holders?.count ?? 0) : (holders?.count ?? 0);
  }

  /** The objects that have the label of `requirement`; for `In`, with one of its values. */
  keysWithLabel({ key, operator, values }: Requirement): string[] {
    const byValue = this.#byLabel.get(key)?.byValue;
    const groups = operator === 'In' ? values.map((value) => byValue?.get(value)) : [...(byValue?.values() ?? [])];
    return groups.flatMap((keys) => (keys instanceof Set ? [...keys] : (keys ?? [])));
  }

  /** What `search` gave under `name`, unless an object has come, gone or been relabelled since. */
  remembered(name: string, search: () => readonly string[]): readonly string[] {
    this.#remembered ??= new RecentMap(16);
    const keys = this.#remembered.get(name) ?? search();
    this.#remembered.set(name, keys);
    return keys;
  }
}
