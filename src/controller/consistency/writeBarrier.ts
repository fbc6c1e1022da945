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
const currentRun = new AsyncLocalStorage<{ readonly barrier: WriteBarrier; readonly key: string }>();

interface Unseen {
  count: number;
  readonly allSeen: Subject<void>;
}

/** Lets a controller read its own writes: it holds a key's next run until the watches show what the last one wrote. */
export class WriteBarrier {
  private readonly unseen = new Map<string, Unseen>();
  private readonly subscription = new Subscription();
  private readonly late = new Subject<Trigger>();

  /**
   * Emits a key whose wait ran out, once its writes do show. Its last run saw a stale status, and the `EchoFilter`
   * drops the late event, so nothing else would run the key again.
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
          if (run?.barrier === this) this.expect(run.key, log.whenWatched(write));
        }),
      );
    }
  }

  /** Calls `run`, and counts all that it writes to the clusters, however indirectly, as written for `key`. */
  track<R>(key: string, run: () => R): R {
    return currentRun.run({ barrier: this, key }, run);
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
