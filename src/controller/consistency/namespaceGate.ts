import { Subject, tap } from 'rxjs';
import type { KubeObject } from '../../model/object.js';
import { keyOf, refOf, type Ref, type Trigger } from '../../model/ref.js';
import type { Stores } from '../../operators/queue/latestStores.js';
import { ALL_NAMESPACES, Coverage, coverageOf } from '../../store/coverage.js';
import type { Snapshot } from '../../store/snapshot.js';

/** A run could not read the store `name`. It can when `canRead` says so. */
export interface BlockedRead {
  readonly name: string;
  canRead(coverage: Coverage): boolean;
}

/**
 * Keeps a primary from running while a store has not listed its namespace. The run would take the children and related
 * objects there for missing, and so create or prune.
 */
export class NamespaceGate {
  /** By name, the latest coverage of each store that follows an Observable of namespaces. */
  private readonly coverages = new Map<string, Coverage>();
  /** By key, the primaries whose last run failed for a relation in an unlisted namespace. */
  private readonly blocked = new Map<string, BlockedRead & { readonly ref: Ref }>();
  private readonly opened = new Subject<Trigger>();
  private primaries: Snapshot<KubeObject> | undefined;

  /** The primaries that can run now, and could not before. An empty namespace causes no other change when it lists. */
  readonly opened$ = this.opened.asObservable();

  /** `source` is the controller's `watch.namespace`, and `primariesName` names the store of the primaries. */
  constructor(
    private readonly source: unknown,
    private readonly primariesName: string,
  ) {}

  /** The same stores. The gate learns from them, so it always agrees with the snapshots that a run would get. */
  follow(stores: Stores): Stores {
    const followed = Object.entries(stores).map(([name, store$]) => [
      name,
      store$.pipe(tap((value) => this.note(name, value))),
    ]);
    return Object.fromEntries(followed);
  }

  isOpen({ namespace }: Ref): boolean {
    for (const coverage of this.coverages.values()) if (!this.allows(coverage, namespace)) return false;
    return true;
  }

  /** Runs `primary` again as soon as the read can succeed, instead of after its backoff. */
  block(primary: KubeObject, read: BlockedRead): void {
    const ref = refOf(primary);
    if (read.canRead(this.coverages.get(read.name) ?? Coverage.WHOLE)) this.opened.next(ref);
    else this.blocked.set(keyOf(ref), { ...read, ref });
  }

  /** Whether a trigger may go on to the queue. One that may not is made up for by {@link opened$}. */
  admits(trigger: Ref): boolean {
    // Either way the primary runs again, or is gone.
    if (this.blocked.size > 0) this.blocked.delete(keyOf(trigger));
    return this.isOpen(trigger);
  }

  /** A store with namespaces of its own holds back only the primaries of those that it is about to list. */
  private allows(coverage: Coverage, namespace: string | undefined): boolean {
    if (!namespace) return true;
    const state = coverage.stateOf(namespace);
    return state === 'listed' || (state === 'unwatched' && coverage.source !== this.source);
  }

  private note(name: string, value: unknown): void {
    if (name === this.primariesName) this.primaries = value as Snapshot<KubeObject>;
    const [before = Coverage.WHOLE, coverage] = [this.coverages.get(name), coverageOf(value)];
    if (coverage === before || !(coverage.source ?? before.source)) return;
    this.coverages.set(name, coverage);

    const changed = coverage.changedSince(before);
    const candidates = changed.has(ALL_NAMESPACES)
      ? this.primaries?.list()
      : [...changed].flatMap((namespace) => this.primaries?.list({ namespace }) ?? []);
    for (const ref of candidates?.map(refOf) ?? []) {
      if (!this.allows(before, ref.namespace) && this.isOpen(ref)) this.opened.next({ ...ref, priority: 'low' });
    }
    for (const [key, read] of this.blocked) {
      if (read.name === name && read.canRead(coverage) && this.blocked.delete(key)) this.opened.next(read.ref);
    }
  }
}
