import type { SchedulerLike, Subscription } from 'rxjs';
import type { RunLink } from '../../operators/queue/runLink.js';
import { monotonicClock, scheduleAfter } from '../../rx/scheduling.js';
import type { WriteScope } from '../writeScope.js';
import { BusyTime } from './busyTime.js';
import { News } from './news.js';
import { Series } from './series.js';
import type { IdentifiedWrite } from './writeIdentity.js';

const SWEEP_INTERVAL = 5_000;
/** How many different writes of one run to one target are remembered. */
const WRITES_PER_RUN = 8;

/** The recent writes of one queue to one cluster. What has not been repeated is forgotten within seconds. */
export class History {
  readonly now: () => number;
  /** For each owner and target, the series of its last two runs. The one that was written last is at the end. */
  private readonly series = new Map<string, Series[]>();
  private readonly news = new Map<string | number, News>();
  private readonly busyTimes = new WeakMap<RunLink, BusyTime>();
  private sweptAt = -Infinity;
  private timer: Subscription | undefined;

  /** With no `lifetime` it sets no timer, which would keep a script from ending, and sweeps only as it is used. */
  constructor(
    private readonly scheduler: SchedulerLike,
    private readonly lifetime?: Subscription,
  ) {
    this.now = monotonicClock(scheduler);
  }

  /** The series that `write` continues, or a new one. */
  seriesOf(scope: WriteScope, write: IdentifiedWrite): Series {
    const { owner, run } = scope;
    const now = this.now();
    if (now - this.sweptAt >= SWEEP_INTERVAL) this.sweep();
    const key = [run?.key, owner?.metadata?.uid, owner?.metadata?.generation, write.target].join(' ');
    const recent = this.recentOf(this.series.get(key) ?? [], scope, write);
    const series = recent.find(({ digest }) => digest === write.digest) ?? new Series(write.digest, run?.id, now);
    series.run = run?.id;
    this.series.set(key, [...recent.filter((each) => each !== series).slice(1 - WRITES_PER_RUN), series]);
    this.sweepLater();
    return series;
  }

  busyTimeOf({ run }: WriteScope): BusyTime {
    if (!run) return new BusyTime();
    const busy = this.busyTimes.get(run) ?? new BusyTime(run.waited);
    this.busyTimes.set(run, busy);
    return busy;
  }

  /** Whether news lets this run write at once. */
  isFree({ run }: WriteScope): boolean {
    return run !== undefined && this.news.get(run.key)?.isFree(run) === true;
  }

  /** This run has made a write that is no repeat. */
  noteDifferent({ run }: WriteScope): void {
    if (run) this.news.get(run.key)?.noteDifferent(run);
  }

  newsOf(key: string | number): News {
    const news = this.news.get(key) ?? new News();
    this.news.set(key, news);
    return news;
  }

  /**
   * Those of the `known` series that `write` may continue: the writes of its run, and of the last run that wrote to its
   * target. So a value that follows a flapping input is a different write each time.
   *
   * A run that writes `Working` and then `Ready` undoes its own write. That is a loop only if `Ready` triggers the next
   * run. When something else does, the runs do real work, and nothing is carried over.
   */
  private recentOf(known: readonly Series[], scope: WriteScope, write: IdentifiedWrite): readonly Series[] {
    const last = known.at(-1);
    if (!last || !scope.run) return known.slice(-1);
    if (last.run === scope.run.id) return known;
    const isUnprovoked = scope.isEchoDropped === true && last.hasLeft(write.precondition);
    const mayBeLoop = !isUnprovoked && last.mayHaveTriggered(this.busyTimeOf(scope), this.now());
    return last.digest === write.digest || mayBeLoop ? known.filter(({ run }) => run === last.run) : [];
  }

  private sweep(): void {
    const now = (this.sweptAt = this.now());
    for (const [key, all] of this.series) if (all.every(({ expiresAt }) => expiresAt <= now)) this.series.delete(key);
    for (const [key, { expiresAt }] of this.news) if (expiresAt <= now) this.news.delete(key);
  }

  private sweepLater(): void {
    if (this.timer || !this.lifetime || this.series.size + this.news.size === 0) return;
    this.timer = scheduleAfter(this.scheduler, SWEEP_INTERVAL, () => {
      this.timer = undefined;
      this.sweep();
      this.sweepLater();
    });
    this.lifetime.add(this.timer);
  }
}
