import { filter, interval, Observable, switchMap, take, type MonoTypeOperatorFunction } from 'rxjs';
import type { Logger } from '../model/logger.js';
import { drainRecordOf } from '../operators/queue/drainRecord.js';

const CHECK_PERIOD = 5_000;

/**
 * Passes a pipeline on, and warns once when it goes on after the queues of `until` have drained. It does not end the
 * pipeline: what is left may be the application's own last work.
 */
export function warnOfStall<T>(until: Observable<unknown>, logger: Logger): MonoTypeOperatorFunction<T> {
  const record = drainRecordOf(until);
  const stalled$ = until.pipe(
    switchMap(() => interval(CHECK_PERIOD)),
    filter(() => record.open === 0),
    take(1),
  );
  return (source) =>
    new Observable((subscriber) => {
      subscriber.add(
        stalled$.subscribe(() =>
          logger.warn(
            {},
            'The pipeline has not completed, though no queue with the "until" of run is at work. Give that "until" ' +
              'to each reconcile and controller, and to each perCluster that feeds neither; end other streams with ' +
              'takeUntil(until)',
          ),
        ),
      );
      return source.subscribe(subscriber);
    });
}
