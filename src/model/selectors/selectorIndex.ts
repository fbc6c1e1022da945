import { getField } from '../json.js';
import type { Labels } from '../object.js';
import { firstUnmet, requirementText, satisfies } from './labelSelector.js';
import type { Requirement } from './labelSyntax.js';

/** A selector, and what to find by it. */
interface Entry<V> {
  readonly requirements: readonly Requirement[];
  readonly value: V;
  /** Where it is filed: in several places when an `In` has several values. */
  readonly nodes: Node<V>[];
}

/** Holds the selectors that need all the terms on the way to it. A term is `app=web`, or `app` for any value. */
interface Node<V> {
  readonly term: string;
  readonly parent: Node<V> | undefined;
  children?: Map<string, Node<V>>;
  entries?: Set<Entry<V>>;
}

/** Selectors that a search has not matched yet, by the text of a requirement that they all failed on last time. */
type Unmatched<V> = Map<string, { readonly failed?: Requirement; readonly entries: Entry<V>[] }>;

/** Two `In`s of three values have nine combinations. A selector is filed under at most this many for each value. */
const PLACES_PER_VALUE = 8;

/**
 * Finds the selectors that match a set of labels, without trying the others.
 *
 * It is a tree of the labels that selectors need. `app=web,tier=a` and `app=web,tier=b` share the node `app=web`, and an
 * object goes down only where it has the label. `NotIn` and `DoesNotExist` need no label, so they are tried at the node
 * that the rest of their selector leads to.
 */
export class SelectorIndex<V> {
  readonly #root: Node<V> = { term: '', parent: undefined };
  readonly #entries = new Map<string, Entry<V>>();

  /** Files a selector under `key`, in place of any other. Only searches in the same `scope` find it. */
  set(key: string, scope: string, requirements: readonly Requirement[], value: V): void {
    this.delete(key);
    const entry = { requirements, value, nodes: [childOf(this.#root, scope)] };
    for (const terms of levelsOf(requirements)) {
      entry.nodes = entry.nodes.flatMap((node) => terms.map((term) => childOf(node, term)));
    }
    for (const node of entry.nodes) (node.entries ??= new Set()).add(entry);
    this.#entries.set(key, entry);
  }

  delete(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    for (let node of entry.nodes) {
      node.entries!.delete(entry);
      for (; node.parent && !node.entries?.size && !node.children?.size; node = node.parent) {
        node.parent.children!.delete(node.term);
      }
    }
  }

  /**
   * Starts a search with many sets of labels, during which the index must not change. Each call gives the values that
   * match, but may leave out those that an earlier call gave: so 100,000 pods that match 10,000 selectors cost their
   * sum, not their product. It yields `undefined` for each try in vain, so that the caller can pause.
   */
  search(): (scope: string, labels: Labels | undefined) => Iterable<V | undefined> {
    const root = this.#root;
    const unmatchedAt = new Map<Node<V>, Unmatched<V>>();
    return function* (scope, labels) {
      for (const node of nodesReached(root.children?.get(scope), labels)) {
        if (!node.entries?.size) continue;
        if (!unmatchedAt.has(node)) unmatchedAt.set(node, new Map([['', { entries: [...node.entries] }]]));
        yield* takeMatches(unmatchedAt.get(node)!, labels);
      }
    };
  }
}

function childOf<V>(parent: Node<V>, term: string): Node<V> {
  let child = parent.children?.get(term);
  if (!child) (parent.children ??= new Map()).set(term, (child = { term, parent }));
  return child;
}

/** For each level of the tree, the terms of which an object must have one to match. */
function levelsOf(requirements: readonly Requirement[]): string[][] {
  const levels = requirements
    .filter((requirement) => !satisfies(requirement, undefined))
    .map(({ key, operator, values }) => (operator === 'In' ? values.map((value) => `${key}=${value}`) : [key]))
    .sort((a, b) => a.length - b.length || (a[0]! < b[0]! ? -1 : 1));
  let room = PLACES_PER_VALUE * levels.reduce((sum, terms) => sum + terms.length, 0);
  return levels.filter((terms) => (room /= terms.length) >= 1);
}

function nodesReached<V>(start: Node<V> | undefined, labels: Labels | undefined): Node<V>[] {
  if (!start) return [];
  const terms = new Set<string>();
  for (const key in labels) terms.add(key).add(`${key}=${labels[key]}`);
  const reached = [start];
  // The loop also visits the nodes that it adds.
  for (const { children } of reached) {
    if (!children) continue;
    for (const term of children.size < terms.size ? children.keys() : terms) {
      if (terms.has(term) && children.has(term)) reached.push(children.get(term)!);
    }
  }
  return reached;
}

// Selectors that failed on one requirement, such as `!canary`, are passed over together while it still fails.
function* takeMatches<V>(unmatched: Unmatched<V>, labels: Labels | undefined): Iterable<V | undefined> {
  for (const [text, { failed, entries }] of unmatched) {
    if (failed && !satisfies(failed, getField(labels, failed.key))) {
      yield undefined;
      continue;
    }
    unmatched.delete(text);
    for (const entry of entries) {
      const unmet = firstUnmet(entry.requirements, labels);
      if (unmet) {
        const name = requirementText(unmet);
        if (!unmatched.has(name)) unmatched.set(name, { failed: unmet, entries: [] });
        unmatched.get(name)!.entries.push(entry);
      }
      yield unmet ? undefined : entry.value;
    }
  }
}
