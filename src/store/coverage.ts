import type { KubeObject } from '../model/object.js';
import { editOf } from './bucket.js';
import type { Change } from './change.js';
import { diffTries, editTrie, EMPTY_TRIE, find, sizeOf, sortedItems, type Trie } from './trie.js';

/**
 * What a store knows of a namespace. Only in a `listed` one does a missing object not exist. A `pending` one is watched,
 * but its first list has not come.
 */
export type NamespaceState = 'listed' | 'pending' | 'unwatched';

/** Stands for every namespace, as in a request. */
export const ALL_NAMESPACES = '';

/** Which namespaces a snapshot covers. It is never changed, and an update costs O(log n). */
export class Coverage {
  static readonly WHOLE = new Coverage(undefined, [ALL_NAMESPACES]);
  /** Of a store that is made from watch events, which do not say what is watched. It passes for whole. */
  static readonly UNTOLD = Object.assign(new Coverage(undefined, [ALL_NAMESPACES]), { isUntold: true });

  readonly isUntold: boolean = false;
  #pendingNames: readonly string[] | undefined;

  constructor(
    /** The Observable whose namespaces the store follows, if they can change. */
    readonly source: object | undefined,
    private readonly listed: Trie<string> = EMPTY_TRIE,
    private readonly pending: Trie<string> = EMPTY_TRIE,
  ) {}

  stateOf(namespace = ALL_NAMESPACES): NamespaceState {
    const isIn = (names: Trie<string>) => (find(names, namespace) ?? find(names, ALL_NAMESPACES)) !== undefined;
    return isIn(this.listed) ? 'listed' : isIn(this.pending) ? 'pending' : 'unwatched';
  }

  count(state: 'listed' | 'pending'): number {
    return sizeOf(this[state]);
  }

  /** The names of the namespaces in a state, sorted. */
  namespaces(state: 'listed' | 'pending'): readonly string[] {
    return state === 'listed' ? sortedItems(this.listed) : (this.#pendingNames ??= sortedItems(this.pending));
  }

  /** With these namespaces, each named once, in new states. */
  with(states: readonly (readonly [string, NamespaceState])[]): Coverage {
    const editsFor = (wanted: NamespaceState) =>
      states.map(([name, state]) => editOf(name, state === wanted ? name : undefined));
    const { source, listed, pending } = this;
    return new Coverage(source, editTrie(listed, editsFor('listed')), editTrie(pending, editsFor('pending')));
  }

  /** Whether a store with this coverage has yet to list `namespace`, which one that follows `source` watches. */
  isBehindOn(namespace: string, source: unknown): boolean {
    if (!this.source) return false;
    const state = this.stateOf(namespace);
    return state === 'pending' || (state === 'unwatched' && this.source === source);
  }

  /** With the namespaces pending that `other` has yet to list. Only namespaces that can change ever are. */
  waitingFor(other: Coverage): Coverage {
    if (!this.source) return this;
    const late = this.namespaces('listed').filter((name) => other.isBehindOn(name, this.source));
    return late.length > 0 ? this.with(late.map((name) => [name, 'pending'])) : this;
  }

  /** The namespaces whose state is not what it was in `older`. */
  changedSince(older: Coverage): Set<string> {
    const names = new Set<string>();
    const note = (before?: string, after?: string) => void (before === after || names.add((before ?? after)!));
    diffTries(older.listed, this.listed, note);
    diffTries(older.pending, this.pending, note);
    return names;
  }
}

/** Whether `change`, since a snapshot that covered `older`, only shows the first list of a namespace. */
export function isInitialAfter(older: Coverage, { type, after }: Change<KubeObject>): boolean {
  return older.source !== undefined && type === 'added' && older.stateOf(after.metadata.namespace) !== 'listed';
}

/** A registered symbol, so that the ES module and CommonJS copies of rxkube can read each other's snapshots. */
export const COVERAGE = Symbol.for('rxkube.coverage');

/** What `value` covers. Anything but a snapshot from `reflect` counts as whole. */
export function coverageOf(value: unknown): Coverage {
  return (value as { [COVERAGE]?: Coverage } | null | undefined)?.[COVERAGE] ?? Coverage.WHOLE;
}
