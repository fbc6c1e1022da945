import { Subject, tap } from 'rxjs';
import type { KubeObject } from '../../model/object.js';
import { refOf, type Ref, type Trigger } from '../../model/ref.js';
import type { Stores } from '../../operators/queue/latestStores.js';
import { Coverage, coverageOf } from '../../store/coverage.js';
import type { Snapshot } from '../../store/snapshot.js';
import { UnlistedReads } from './unlistedReads.js';

/**
 * Keeps a primary from running while a store has not listed its namespace. The run would take the children and related
 * objects there for missing, and so create or prune.
 */
export class NamespaceGate {
  /** By name, the latest coverage of each store that follows an Observable of namespaces. */
  private readonly coverages = new Map<string, Coverage>();
  private readonly opened = new Subject<Trigger>();
  private primaries: Snapshot<KubeObject> | undefined;

  /** What runs have read in other namespaces than their primary's. */
  readonly reads = new UnlistedReads(this.coverages, (ref) => this.opened.next(ref));
  /** The primaries that can run now, and could not before. It makes up for each trigger that was held back. */
  readonly opened$ = this.opened.asObservable();

  /** `source` is the controller's `watch.namespace`, and `primariesName` names the store of the primaries. */
  constructor(
    private readonly source: unknown,
    private readonly primariesName: string,
  ) {}

  /** The same stores, from which the gate learns. */
  follow(stores: Stores): Stores {
    const followed = Object.entries(stores).map(([name, store$]) => [
      name,
      store$.pipe(tap((value) => this.note(name, value))),
    ]);
    return Object.fromEntries(followed);
  }

  /** Whether the latest snapshots let `ref` run. */
  isOpen(ref: Ref): boolean {
    for (const coverage of this.coverages.values()) if (!this.allows(coverage, ref)) return false;
    return true;
  }

  /** Whether the latest snapshot of the primaries has `ref`. */
  hasPrimary(ref: Ref): boolean {
    return this.primaries?.has(ref) ?? false;
  }

  /** Whether the snapshots that a run has been given let `ref` run. */
  isOpenIn(values: Readonly<Record<string, unknown>>, ref: Ref): boolean {
    return [...this.coverages.keys()].every((name) => this.allows(coverageOf(values[name]), ref));
  }

  /** A store with namespaces of its own holds back only the primaries of those that it is about to list. */
  allows(coverage: Coverage, { namespace }: Ref): boolean {
    return !namespace || !coverage.isBehindOn(namespace, this.source);
  }

  private note(name: string, value: unknown): void {
    if (name === this.primariesName) this.primaries = value as Snapshot<KubeObject>;
    const [before = Coverage.WHOLE, coverage] = [this.coverages.get(name), coverageOf(value)];
    if (coverage === before || !(coverage.source ?? before.source)) return;
    this.coverages.set(name, coverage);
    // A first coverage opens nothing that was shut.
    if (!before.source) return;

    for (const namespace of coverage.source ? coverage.changedSince(before) : before.namespaces('pending')) {
      const place = { namespace, name: '' };
      const hasOpened = !this.allows(before, place) && this.isOpen(place);
      for (const primary of (hasOpened && this.primaries?.list({ namespace })) || []) {
        this.opened.next({ ...refOf(primary), priority: 'low' });
      }
      this.reads.review(name, namespace);
    }
  }
}
