import type { SchedulerLike, Subscription } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { healthOf } from '../../cluster/health.js';

/** A pipeline that has lasted this long has got over its earlier failures. */
export const HEALTHY_AFTER = 60_000;

/** Where a pipeline stands. Each state but the first follows a failure. */
export type PipelineState = 'sound' | 'waiting' | 'restarted' | 'stopped';

/**
 * Whether one cluster's pipeline is failing. A failed pipeline has closed its watches, so `connections$` cannot show
 * that.
 */
export class PipelineHealth {
  private state: PipelineState = 'sound';
  private since = 0;

  constructor(private readonly scheduler: SchedulerLike) {}

  set(state: PipelineState): void {
    if (state !== this.state) [this.state, this.since] = [state, this.scheduler.now()];
  }

  /**
   * Notes that the pipeline was subscribed. A restarted one is not yet sound: it may fail again before it opens a
   * watch.
   */
  start(): void {
    if (this.state === 'waiting') this.set('restarted');
  }

  /**
   * What is amiss, if anything. Once a restarted pipeline's cluster has open watches (`isWatching`), their states
   * decide readiness.
   */
  problem(isWatching: boolean): string | undefined {
    switch (this.state) {
      case 'sound':
        return undefined;
      case 'waiting':
        return 'failed, and will start again';
      case 'restarted':
        return isWatching || this.scheduler.now() - this.since >= HEALTHY_AFTER ? undefined : 'starting again';
      case 'stopped':
        return 'failed, and will not start again';
    }
  }

  /** Counts for the readiness of `cluster` until the result is unsubscribed. */
  showOn(cluster: Cluster): Subscription {
    return healthOf(cluster).add((isWatching) => {
      const problem = this.problem(isWatching);
      return problem && `pipeline: ${problem}`;
    });
  }
}
