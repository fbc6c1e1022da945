import type { Observable, SchedulerLike, Subscriber } from 'rxjs';
import { feed } from '../../rx/feed.js';
import { scheduleAfter } from '../../rx/scheduling.js';

/** The Observables that a run reads, by name. */
export type Stores = Readonly<Record<string, Observable<unknown>>>;

/** The latest value of each of the stores `S`. */
export type StoreValues<S extends Stores> = { readonly [N in keyof S]: S[N] extends Observable<infer V> ? V : never };

/** Follows the stores of one `reconcile` subscription. */
export class LatestStores {
  private readonly latest = new Map<string, unknown>();
  private record: Readonly<Record<string, unknown>> | undefined;

  /** Calls `onSynced` once every store has emitted. Errors `subscriber` when one errors, or is silent for too long. */
  follow(
    stores: Stores,
    subscriber: Subscriber<never>,
    { syncTimeout, scheduler, onSynced }: { syncTimeout: number; scheduler: SchedulerLike; onSynced(): void },
  ): void {
    const silent = new Set(Object.keys(stores));
    if (silent.size === 0) return onSynced();
    const timer = scheduleAfter(scheduler, syncTimeout, () => {
      const names = [...silent].map((name) => `"${name}"`).join(', ');
      const hint = 'A watch emits once it has listed: look for its warnings, such as a missing CRD or permission.';
      subscriber.error(
        new Error(`reconcile: after ${syncTimeout} ms these stores have not emitted: ${names}. ${hint}`),
      );
    });
    subscriber.add(timer);
    for (const [name, store] of Object.entries(stores)) {
      const next = (value: unknown): void => {
        this.latest.set(name, value);
        this.record = undefined;
        if (!silent.delete(name) || silent.size > 0) return;
        timer.unsubscribe();
        onSynced();
      };
      feed(store, subscriber, { next });
    }
  }

  /** The values as they are now. The record never changes, so a run sees one state throughout. */
  get values(): Readonly<Record<string, unknown>> {
    return (this.record ??= Object.freeze(Object.fromEntries(this.latest)));
  }
}
