import { hashOfSeed } from '../identifiers.js';

/** A treap: ordered by key from left to right, and by rank from top to bottom. Its shape follows from its keys alone. */
type Tree<V> = Node<V> | undefined;

interface Node<V> {
  readonly key: string;
  readonly value: V;
  readonly rank: number;
  readonly size: number;
  readonly left: Tree<V>;
  readonly right: Tree<V>;
}

/** A key that has another value in two maps. `before` is absent for a new key, `after` for one that is gone. */
export interface EntryChange<V> {
  readonly key: string;
  readonly before?: V;
  readonly after?: V;
}

/** An immutable map in the order of its keys. A change or a range takes logarithmic time, and shares all the rest. */
export class SortedMap<V> {
  constructor(private readonly root?: Node<V>) {}

  get size(): number {
    return this.root?.size ?? 0;
  }

  get(key: string): V | undefined {
    let node = this.root;
    while (node && node.key !== key) node = key < node.key ? node.left : node.right;
    return node?.value;
  }

  /** A map in which `key` has `value`, or is absent for `undefined`. */
  with(key: string, value: V | undefined): SortedMap<V> {
    if (value === undefined) return new SortedMap(without(this.root, key));
    const rank = hashOfSeed(key) >>> 1;
    return new SortedMap(including(this.root, { key, value, rank, size: 1, left: undefined, right: undefined }));
  }

  /** The entries whose keys come after `key`. */
  after(key: string): SortedMap<V> {
    return new SortedMap(above(this.root, key));
  }

  /** The entries whose keys are `prefix` and something more. */
  within(prefix: string): SortedMap<V> {
    const end = prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
    return prefix ? new SortedMap(below(above(this.root, prefix), end)) : this;
  }

  *values(): Generator<V, undefined> {
    const path: Node<V>[] = [];
    for (let node = this.root; node || path.length > 0; node = node.right) {
      for (; node; node = node.left) path.push(node);
      node = path.pop()!;
      yield node.value;
    }
  }

  /** What makes this map of `older`, in the order of keys. It skips all that the two share. */
  changesSince(older: SortedMap<V>): EntryChange<V>[] {
    const changes: EntryChange<V>[] = [];
    compare(older.root, this.root, changes);
    return changes;
  }
}

function withChildren<V>(node: Node<V>, left: Tree<V>, right: Tree<V>): Node<V> {
  if (left === node.left && right === node.right) return node;
  const { key, value, rank } = node;
  return { key, value, rank, size: 1 + (left?.size ?? 0) + (right?.size ?? 0), left, right };
}

function below<V>(tree: Tree<V>, key: string): Tree<V> {
  if (!tree) return undefined;
  if (tree.key === key) return tree.left;
  return tree.key < key ? withChildren(tree, tree.left, below(tree.right, key)) : below(tree.left, key);
}

function above<V>(tree: Tree<V>, key: string): Tree<V> {
  if (!tree) return undefined;
  if (tree.key === key) return tree.right;
  return tree.key > key ? withChildren(tree, above(tree.left, key), tree.right) : above(tree.right, key);
}

function outranks<V>(a: Node<V>, b: Node<V>): boolean {
  return a.rank === b.rank ? a.key < b.key : a.rank > b.rank;
}

function including<V>(tree: Tree<V>, leaf: Node<V>): Node<V> {
  const { key } = leaf;
  if (!tree || tree.key === key || outranks(leaf, tree)) return withChildren(leaf, below(tree, key), above(tree, key));
  return key < tree.key
    ? withChildren(tree, including(tree.left, leaf), tree.right)
    : withChildren(tree, tree.left, including(tree.right, leaf));
}

function without<V>(tree: Tree<V>, key: string): Tree<V> {
  if (!tree) return undefined;
  if (tree.key === key) return joined(tree.left, tree.right);
  return key < tree.key
    ? withChildren(tree, without(tree.left, key), tree.right)
    : withChildren(tree, tree.left, without(tree.right, key));
}

/** Every key of `left` must come before those of `right`. */
function joined<V>(left: Tree<V>, right: Tree<V>): Tree<V> {
  if (!left || !right) return left ?? right;
  return outranks(left, right)
    ? withChildren(left, left.left, joined(left.right, right))
    : withChildren(right, joined(left, right.left), right.right);
}

function compare<V>(old: Tree<V>, next: Tree<V>, changes: EntryChange<V>[]): void {
  if (old === next) return;
  // The higher of the two roots is the other tree's root too, or else it is not in that tree at all.
  const { key } = !old || (next && outranks(next, old)) ? next! : old;
  const before = old?.key === key ? old.value : undefined;
  const after = next?.key === key ? next.value : undefined;
  compare(below(old, key), below(next, key), changes);
  if (before !== after) changes.push({ key, before, after });
  compare(above(old, key), above(next, key), changes);
}
