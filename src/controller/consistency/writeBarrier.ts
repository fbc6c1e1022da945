import { AsyncLocalStorage } from 'node:async_hooks';
import { race, Subject, tap, type Observable, type SchedulerLike } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { writeLogOf } from '../../cluster/writeLog.js';
import { keyOf, type Trigger } from '../../model/ref.js';
import { after } from '../../rx/scheduling.js';
import { Waits } from './waits.js';

/** How long a run waits for the watches to show what the run before it wrote. */
const LONGEST_WAIT = 5_000;

// Tells whose run made a write. It holds no state between runs; and it is one for all controllers because Node 20
// visits every AsyncLocalStorage for every Promise.
const currentRun = new AsyncLocalStorage<{ readonly barrier: WriteBarrier; readonly trigger: Trigger }>();

interface Unseen {
  count: number;
  readonly allSeen: Subject<void>;
}

/** Lets a controller read its own writes: it holds a key's next run until the watches show what the last one wrote. */
export class WriteBarrier {
  private readonly unseen = new Map<string, Unseen>();
  private readonly waits = new Waits();
  private readonly late = new Subject<Trigger>();

  /**
   * Emits a key whose wait ran out, once its writes do show. Its last run saw a stale status, and the `EchoFilter`
   * drops the late event, so nothing else would run the key again. It also emits a key whose write a new list does
   * not show, as after an etcd restore. To the stores that may be no change at all.
   */
  readonly shownLate$ = this.late.asObservable();

  constructor(
    clusters: readonly Cluster[],
    private readonly scheduler: SchedulerLike,
  ) {
    for (const log of new Set(clusters.map(writeLogOf))) {
      this.waits.add(log.writes$, {
        next: (write) => {
          const run = currentRun.getStore();
          if (run?.barrier === this) this.expect(run.trigger, log.whenWatched(write));
        },
      });
    }
  }

  /** Calls `run`, and counts all that it writes to the clusters, however indirectly, as written for the key of `trigger`. */
  track<R>(trigger: Trigger, run: () => R): R {
    return currentRun.run({ barrier: this, trigger }, run);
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
    this.waits.unsubscribe();
  }

  private expect(trigger: Trigger, shown$: Observable<void>): void {
    const key = keyOf(trigger);
    const unseen = this.unseen.get(key) ?? { count: 0, allSeen: new Subject<void>() };
    this.unseen.set(key, unseen);
    unseen.count++;
    const complete = (): void => {
      if (--unseen.count > 0) return;
      if (this.unseen.get(key) === unseen) this.unseen.delete(key);
      unseen.allSeen.next();
    };
    this.waits.add(shown$, { next: () => this.late.next(trigger), complete });
  }
}
