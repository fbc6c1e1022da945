import { AsyncResource } from 'node:async_hooks';
import { asyncScheduler, concatMap, Observable, type SchedulerLike, type Subscription } from 'rxjs';
import { LinkedList, type ListNode } from '../../model/linkedList.js';
import { aNumber, aScheduler, checkOptions, required } from '../../model/options.js';
import { prefixOf } from '../../model/paths.js';
import { laneOf, type ClusterRequest } from '../../model/request.js';
import { scheduleAfter } from '../../rx/scheduling.js';
import type { Middleware } from './middleware.js';

/** The options of {@link rateLimit}. */
export interface RateLimitOptions {
  /** How many requests may start in a second, in the long run. */
  readonly perSecond: number;
  /** How many may start at once after a quiet time. Default: `perSecond`, rounded up. */
  readonly burst?: number;
  /** Default: `asyncScheduler`. */
  readonly scheduler?: SchedulerLike;
}

/**
 * A {@link Middleware} that spaces requests out, first come, first served.
 *
 * ```text
 * requests                           abcd-----------
 * rateLimit, 1 in 4 frames, burst 2  ab--c---d------
 * ```
 *
 * ```ts
 * connect({ middleware: [rateLimit({ perSecond: 50, burst: 100 })] });
 * ```
 *
 * It neither holds up nor counts a request for a Lease, or a watch and its lists: a backlog of writes must not cost the
 * leadership or make the caches stale. A request that is aborted or times out while it waits uses no turn. Each
 * cluster, by its name, has its own allowance, so one limit serves a whole fleet.
 */
export function rateLimit(options: RateLimitOptions): Middleware {
  checkOptions('rateLimit', options, {
    perSecond: required(aNumber((rate) => rate > 0 && rate < Infinity, 'a number above 0')),
    burst: aNumber((count) => Number.isInteger(count) && count > 0, 'a whole number, 1 or more'),
    scheduler: aScheduler,
  });
  const { perSecond, burst = Math.ceil(perSecond), scheduler = asyncScheduler } = options;
  const buckets = new Map<string | undefined, TokenBucket>();
  let sweepAt = 0;

  function bucketOf(cluster: string | undefined): TokenBucket {
    const known = buckets.get(cluster);
    if (known) return known;
    // A full bucket is as good as a new one. This frees those of the clusters that have left a fleet. It waits for their
    // number to double, or a fleet that starts all at once would take quadratic time.
    if (buckets.size >= sweepAt) {
      for (const [name, bucket] of buckets) if (bucket.isFull) buckets.delete(name);
      sweepAt = 2 * buckets.size;
    }
    const bucket = new TokenBucket(1000 / perSecond, burst, scheduler);
    buckets.set(cluster, bucket);
    return bucket;
  }

  return (request, next) => {
    if (isExempt(request)) return next(request);
    const turn$ = new Observable<void>((waiter) =>
      bucketOf(request.cluster).take(
        // The timer that ends the wait belongs to another request, whose trace this one must not join.
        AsyncResource.bind(() => {
          waiter.next();
          waiter.complete();
        }),
      ),
    );
    return turn$.pipe(concatMap(() => next(request)));
  };
}

function isExempt(request: ClusterRequest): boolean {
  const { path } = request;
  return laneOf(request) !== 'requests' || path.startsWith('/apis/coordination.k8s.io/', prefixOf(path).length);
}

/** Gains a token every `interval` ms, up to `size`, and gives one to each waiter in turn. */
class TokenBucket {
  private readonly waiters = new LinkedList<() => void>();
  /** The tokens, as the milliseconds that it took to gain them. */
  private credit: number;
  private creditedAt: number;
  private timer: Subscription | undefined;

  constructor(
    private readonly interval: number,
    private readonly size: number,
    private readonly scheduler: SchedulerLike,
  ) {
    this.credit = size * interval;
    this.creditedAt = scheduler.now();
  }

  get isFull(): boolean {
    return !this.waiters.first && this.refill() === this.size * this.interval;
  }

  /** Calls `go` when it has a token. The result gives up the wait. */
  take(go: () => void): () => void {
    let place: ListNode<() => void> | undefined;
    const leave = (): void => {
      if (place) this.waiters.remove(place);
      place = undefined;
      if (!this.waiters.first) this.stopTimer();
    };
    place = this.waiters.push(() => (leave(), go()));
    if (!this.timer) this.serve();
    return leave;
  }

  private serve(): void {
    // Sums of fractions fall short by a rounding error, which must not cost the last token of a burst.
    while (this.waiters.first && this.refill() >= this.interval * (1 - 1e-9)) {
      this.credit -= this.interval;
      this.waiters.first();
    }
    if (!this.waiters.first || this.timer) return;
    this.timer = scheduleAfter(this.scheduler, Math.ceil(this.interval - this.credit), () => {
      this.timer = undefined;
      this.serve();
    });
  }

  private refill(): number {
    const now = this.scheduler.now();
    // The system's clock can be set back.
    this.credit = Math.min(this.size * this.interval, this.credit + Math.max(0, now - this.creditedAt));
    this.creditedAt = now;
    return this.credit;
  }

  private stopTimer(): void {
    this.timer?.unsubscribe();
    this.timer = undefined;
  }
}
