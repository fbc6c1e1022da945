import {
  asyncScheduler,
  BehaviorSubject,
  defer,
  NEVER,
  Observable,
  Subscription,
  take,
  takeUntil,
  tap,
  type ObservableInput,
  type OperatorFunction,
  type SchedulerLike,
} from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { aCluster } from '../../cluster/parts.js';
import { backoffRules, completeBackoff, DEFAULT_BACKOFF, type Backoff } from '../../model/backoff.js';
import { withLogFields } from '../../model/logger.js';
import { aFunction, anObservable, aScheduler, checkOptions, listOf, withFields } from '../../model/options.js';
import { currentDrainScope, inDrainScope } from '../../operators/queue/drainRecord.js';
import { feed, whenClosed } from '../../rx/feed.js';
import { scheduleAfter } from '../../rx/scheduling.js';
import { Sequencer } from '../../rx/sequencer.js';
import { PipelineHealth } from './pipelineHealth.js';
import { supervise, type PipelineEvent } from './supervise.js';

/** The options of `perCluster` and `latestPerCluster`. */
export interface PerClusterOptions {
  /**
   * How a pipeline that errors is started again. The count starts afresh once a pipeline has lasted a minute.
   * Default: `{ initial: 1000, factor: 2, max: 30_000, jitter: 0.1, maxAttempts: Infinity }`.
   */
  readonly backoff?: Backoff;
  /**
   * When it emits, no pipeline starts or starts again, and the stream completes after those that are running. Their
   * clusters stay open meanwhile. Give the pipelines the same `until`, or they never end. Giving it to them alone is not
   * enough: the stream would go on waiting for clusters to join.
   *
   * When the stream feeds a queue, give `until` to that queue instead, or clusters may close under its last runs.
   */
  readonly until?: Observable<unknown>;
  /** Default: `asyncScheduler`. */
  readonly scheduler?: SchedulerLike;
}

/** What happens in a fleet. `members` comes after the leavers have stopped, and before the joiners start. */
export type FleetEvent<V> =
  | { readonly type: 'members'; readonly clusters: readonly Cluster[] }
  | (PipelineEvent<V> & { readonly cluster: Cluster });

const PIPELINE_BACKOFF = { ...DEFAULT_BACKOFF, initial: 1000, max: 30_000 };
/** A pipeline takes about a millisecond to start, so the event loop gets a turn after this many. */
const STARTS_PER_TURN = 100;

/** Keeps one pipeline running for each cluster of the latest list. `where` names the public operator, for errors. */
export function runPipelines<V>(
  where: string,
  pipelineOf: (cluster: Cluster) => ObservableInput<V>,
  options: PerClusterOptions = {},
): OperatorFunction<readonly Cluster[], FleetEvent<V>> {
  aFunction(pipelineOf, `${where}: the first argument`);
  checkOptions(where, options, { backoff: withFields(backoffRules), until: anObservable, scheduler: aScheduler });
  const { until = NEVER, scheduler = asyncScheduler } = options;
  const backoff = completeBackoff(options.backoff, PIPELINE_BACKOFF);

  return (source) =>
    new Observable((subscriber) => {
      // A pipeline that has completed stays in this map, closed, so that the next list does not start it again. Its
      // `membership` holds its health check until the cluster leaves, so a pipeline that failed for good still counts
      // against readiness.
      const pipelines = new Map<Cluster, { readonly pipeline: Subscription; readonly membership: Subscription }>();
      const draining = new BehaviorSubject(false);
      const lists = new Sequencer();
      const scope = currentDrainScope();
      let isLastList = false;
      /** The members whose pipelines have yet to start. */
      let joiners: Cluster[] = [];
      let nextTurn: Subscription | undefined;

      function follow(clusters: readonly Cluster[]): void {
        const members = new Set(clusters);
        for (const [cluster, { membership }] of pipelines) {
          if (members.has(cluster)) continue;
          pipelines.delete(cluster);
          membership.unsubscribe();
        }
        subscriber.next({ type: 'members', clusters });
        joiners = [...members].filter((cluster) => !pipelines.has(cluster));
        startJoiners();
      }

      function startJoiners(): void {
        const mayStart = () => !draining.value && !subscriber.closed;
        for (const cluster of joiners.splice(0, STARTS_PER_TURN)) if (mayStart()) start(cluster);
        nextTurn?.unsubscribe();
        if (joiners.length > 0 && mayStart()) {
          subscriber.add((nextTurn = scheduleAfter(scheduler, 0, () => lists.run(startJoiners))));
        }
        completeIfDone();
      }

      function start(cluster: Cluster): void {
        const pipeline = new Subscription();
        const logger = withLogFields(cluster.logger, { cluster: cluster.name });
        const health = new PipelineHealth(scheduler);
        const membership = health.showOn(cluster);
        membership.add(pipeline);
        pipelines.set(cluster, { pipeline, membership });
        const pipeline$ = defer(() => pipelineOf(cluster)).pipe(inDrainScope<V>(scope));
        supervise(pipeline$, { backoff, scheduler, logger, health, draining })
          .pipe(takeUntil(whenClosed(pipeline)))
          .subscribe({
            next: (event) => subscriber.next({ ...event, cluster }),
            error: (error: unknown) => subscriber.error(error),
            complete() {
              if (pipeline.closed) return;
              pipeline.unsubscribe();
              lists.run(completeIfDone);
            },
          });
      }

      function completeIfDone(): void {
        const allHaveStarted = draining.value || (isLastList && joiners.length === 0);
        if (allHaveStarted && [...pipelines.values()].every(({ pipeline }) => pipeline.closed)) subscriber.complete();
      }

      // Added first, so that the pipelines stop before the source closes their clusters.
      subscriber.add(() => pipelines.forEach(({ membership }) => membership.unsubscribe()));
      feed(until.pipe(take(1)), subscriber, {
        next() {
          draining.next(true);
          lists.run(completeIfDone);
        },
      });
      if (subscriber.closed) return;
      lists.observe(source.pipe(tap((clusters) => checkMembers(where, clusters))), subscriber, {
        next: follow,
        error: (error: unknown) => subscriber.error(error),
        complete() {
          isLastList = true;
          completeIfDone();
        },
      });
    });
}

function checkMembers(where: string, clusters: readonly Cluster[]): void {
  listOf(aCluster)(clusters, `${where}: the source's value`);
  const names = new Set<string>();
  for (const { name } of new Set(clusters)) {
    if (names.has(name)) throw new TypeError(`${where}: two clusters are named "${name}"; each needs its own name`);
    names.add(name);
  }
}
