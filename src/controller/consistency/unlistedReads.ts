import { MultiMap } from '../../cluster/watch/multiMap.js';
import { keyOf, type Ref } from '../../model/ref.js';
import { Coverage } from '../../store/coverage.js';

/** A run needed to know a namespace that a store had not listed. */
export interface UnlistedRead {
  readonly primary: Ref;
  /** The store's name. */
  readonly store: string;
  /** A namespace that the run needs and `coverage` has not listed. */
  unlistedIn(coverage: Coverage): string | undefined;
}

/** Runs a primary again once the namespaces that it needed are listed. An empty one causes no other change. */
export class UnlistedReads {
  /** By store and the namespace that each waits for. */
  private readonly waiting = new MultiMap<UnlistedRead>();
  /** By the primary's key, its reads, each with the function that takes it out of `waiting`. */
  private readonly byPrimary = new Map<string, Map<UnlistedRead, () => void>>();

  constructor(
    private readonly coverages: ReadonlyMap<string, Coverage>,
    private readonly runAgain: (primary: Ref) => void,
  ) {}

  add(read: UnlistedRead): void {
    const namespace = read.unlistedIn(this.coverages.get(read.store) ?? Coverage.WHOLE);
    if (namespace === undefined) {
      this.forget(read.primary);
      return this.runAgain(read.primary);
    }
    const key = keyOf(read.primary);
    const reads = this.byPrimary.get(key) ?? new Map<UnlistedRead, () => void>();
    reads.get(read)?.();
    this.byPrimary.set(key, reads.set(read, this.waiting.add(`${read.store}/${namespace}`, read)));
  }

  /** Call it when the state of `namespace` in `store` has changed. */
  review(store: string, namespace: string): void {
    for (const read of this.waiting.get(`${store}/${namespace}`)) {
      if (this.byPrimary.get(keyOf(read.primary))?.has(read)) this.add(read);
    }
  }

  /** Call it when `primary` runs again, or is gone. */
  forget(primary: Ref): void {
    if (this.byPrimary.size === 0) return;
    const key = keyOf(primary);
    for (const stopWaiting of this.byPrimary.get(key)?.values() ?? []) stopWaiting();
    this.byPrimary.delete(key);
  }
}
