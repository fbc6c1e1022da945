import {
  catchError,
  concat,
  defer,
  EMPTY,
  filter,
  map,
  of,
  takeUntil,
  tap,
  throwError,
  type BehaviorSubject,
  type Observable,
  type SchedulerLike,
} from 'rxjs';
import type { Backoff } from '../../model/backoff.js';
import type { Logger } from '../../model/logger.js';
import { Retrier } from '../../operators/retryWithBackoff.js';
import { HEALTHY_AFTER, type PipelineHealth } from './pipelineHealth.js';

/** What a supervised pipeline does. */
export type PipelineEvent<V> = { readonly type: 'value'; readonly value: V } | { readonly type: 'failure' };

/** What {@link supervise} needs. */
export interface Supervision {
  readonly backoff: Required<Backoff>;
  readonly scheduler: SchedulerLike;
  readonly logger: Logger;
  readonly health: PipelineHealth;
  /** Turns true when no new attempt may start. */
  readonly draining: BehaviorSubject<boolean>;
}

/** Runs a pipeline, and after each error logs it and subscribes again. The result never errors. */
export function supervise<V>(
  pipeline$: Observable<V>,
  { backoff, scheduler, logger, health, draining }: Supervision,
): Observable<PipelineEvent<V>> {
  return defer(() => {
    let waiting = false;
    const retrier = new Retrier(backoff, scheduler, {
      onRetry({ error, attempt, delay }) {
        if (draining.value) throw error;
        waiting = true;
        health.set('waiting');
        logger.error({ err: error, attempt, delay }, "The cluster's pipeline failed, and will start again");
      },
    });
    const attempt$ = defer(() => {
      const since = scheduler.now();
      waiting = false;
      health.start();
      return pipeline$.pipe(
        tap({ next: () => health.set('sound'), complete: () => health.set('sound') }),
        map((value): PipelineEvent<V> => ({ type: 'value', value })),
        catchError((error: unknown) => {
          // Time resets the backoff, and a value does not: a pipeline that emits and then fails would never slow down.
          if (scheduler.now() - since >= HEALTHY_AFTER) retrier.reset();
          return concat(
            of({ type: 'failure' as const }),
            throwError(() => error),
          );
        }),
      );
    });
    return retrier.retry(attempt$).pipe(
      takeUntil(draining.pipe(filter((isDraining) => isDraining && waiting))),
      catchError((err: unknown) => {
        health.set('stopped');
        logger.error({ err }, "The cluster's pipeline failed, and will not start again");
        return EMPTY;
      }),
    );
  });
}
