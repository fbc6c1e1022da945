import { AsyncLocalStorage } from 'node:async_hooks';
import { race, Subject, Subscription, tap, type Observable, type SchedulerLike } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { writeLogOf } from '../../cluster/writeLog.js';
import { keyOf, type Trigger } from '../../model/ref.js';
import { after } from '../../rx/scheduling.js';

/** How long a run waits for the watches to show what the run before it wrote. */
const LONGEST_WAIT = 5_000;

// Tells whose run made a write. It holds no state between runs; and it is one for all controllers because Node 20
// visits every AsyncLocalStorage for every Promise.
const currentRun = new AsyncLocalStorage<{ readonly owner: WriteBarrier; readonly key: string }>();

interface Unseen {
  count: number;
  readonly allSeen: Subject<void>;
}

/** Remembers, for each key, the writes of its runs that some watch has yet to show. */
export class WriteBarrier {
  private readonly unseen = new Map<string, Unseen>();
  private readonly subscription = new Subscription();
  private readonly late = new Subject<Trigger>();

  /**
   * The keys that ran without waiting any longer, once their writes do show. Such a run judged by a stale status, and
   * the late change is the controller's own, so nothing else would run the key again.
   */
  readonly shownLate$ = this.late.asObservable();

  constructor(
    clusters: readonly Cluster[],
    private readonly scheduler: SchedulerLike,
  ) {
    for (const log of new Set(clusters.map(writeLogOf))) {
      this.subscription.add(
        log.writes$.subscribe((write) => {
          const run = currentRun.getStore();
          if (run?.owner === this) this.expect(run.key, log.whenWatched(write));
        }),
      );
    }
  }

  /** Calls `run`, and counts all that it writes to the clusters, however indirectly, as written for `key`. */
  track<R>(key: string, run: () => R): R {
    return currentRun.run({ owner: this, key }, run);
  }

  /** Emits when the next run of `trigger` may start; `undefined` when it need not wait. */
  caughtUp(trigger: Trigger): Observable<void> | undefined {
    const key = keyOf(trigger);
    const unseen = this.unseen.get(key);
    if (!unseen) return undefined;
    const giveUp = (): void => {
      this.unseen.delete(key);
      unseen.allSeen.subscribe(() => this.late.next(trigger));
    };
    return race(unseen.allSeen, after(LONGEST_WAIT, this.scheduler).pipe(tap(giveUp)));
  }

  unsubscribe(): void {
    this.subscription.unsubscribe();
  }

  private expect(key: string, shown$: Observable<never>): void {
    const unseen = this.unseen.get(key) ?? { count: 0, allSeen: new Subject<void>() };
    this.unseen.set(key, unseen);
    unseen.count++;
    const complete = (): void => {
      if (--unseen.count > 0) return;
      if (this.unseen.get(key) === unseen) this.unseen.delete(key);
      unseen.allSeen.next();
    };
    this.subscription.add(shown$.subscribe({ complete }));
  }
}
