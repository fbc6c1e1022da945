import {
  concat,
  defer,
  EMPTY,
  filter,
  interval,
  Observable,
  switchMap,
  take,
  type MonoTypeOperatorFunction,
} from 'rxjs';
import type { Logger } from '../model/logger.js';
import { DrainRecord, recordDrain } from '../operators/queue/drainRecord.js';

/**
 * Passes a pipeline on, and finds out whether it left work behind. Just before it completes, `onEnd` gets what to
 * report, or `undefined` after a clean drain.
 */
export function checkDrain<T>(
  record: DrainRecord,
  onEnd: (problem: string | undefined) => void,
): MonoTypeOperatorFunction<T> {
  return (source) =>
    defer(() => {
      const cutShortBefore = record.cutShort;
      const verdict$ = defer(() => {
        onEnd(drainProblemOf(record.cutShort - cutShortBefore, record.abandoned));
        return EMPTY;
      });
      // `concat` unsubscribes from the source first, so a queue that a `takeUntil` ended has reported by then.
      return concat(source.pipe(recordDrain(record)), verdict$);
    });
}

function drainProblemOf(cutShort: number, abandoned: number): string | undefined {
  if (cutShort > 0) return `The drain timed out: ${runs(cutShort)} outlasted the grace period`;
  return abandoned > 0 ? `The pipeline completed with ${runs(abandoned)} still at work` : undefined;
}

function runs(count: number): string {
  return count === 1 ? '1 run' : `${count} runs`;
}

const CHECK_PERIOD = 5_000;
const STALLED =
  'The pipeline has not completed, though no queue with the "until" of run is at work. Give that "until" to each ' +
  'reconcile and controller, and to each perCluster that feeds neither; end other streams with takeUntil(until)';

/**
 * Passes a pipeline on, and warns once when it goes on after `until`, though none of its queues is draining. It does
 * not end the pipeline: what is left may be the application's own last work.
 */
export function warnOfStall<T>(until: Observable<unknown>, logger: Logger): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const record = new DrainRecord();
      const stalled$ = until.pipe(
        switchMap(() => interval(CHECK_PERIOD)),
        filter(() => record.draining === 0),
        take(1),
      );
      subscriber.add(stalled$.subscribe(() => logger.warn({}, STALLED)));
      source.pipe(recordDrain(record)).subscribe(subscriber);
    });
}
