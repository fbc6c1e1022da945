import { concat, defer, EMPTY, tap, type MonoTypeOperatorFunction, type Observable } from 'rxjs';
import { isRecord } from '../model/json.js';
import { drainRecordOf, recordOn } from '../operators/queue/drainRecord.js';

/**
 * Passes a pipeline on, and finds out whether it left work behind. Just before it completes, `onEnd` gets what to
 * report, or `undefined` after a clean drain.
 */
export function checkDrain<T>(
  until: Observable<unknown> | undefined,
  onEnd: (problem: string | undefined) => void,
): MonoTypeOperatorFunction<T> {
  return (source) =>
    defer(() => {
      const record = drainRecordOf(until);
      const cutShortBefore = record.cutShort;
      // Of a queue with another `until`, only the outcomes tell.
      let cutShortElsewhere = 0;
      const see = (value: T): void => {
        if ((recordOn(unwrapped(value)) ?? record) !== record) cutShortElsewhere++;
      };
      // `concat` tears the source down first, so a queue that a `takeUntil` ended has abandoned its runs by then.
      return concat(
        source.pipe(tap(see)),
        defer(() => {
          onEnd(problemOf(record.cutShort - cutShortBefore + cutShortElsewhere, record.abandoned));
          return EMPTY;
        }),
      );
    });
}

/** What is inside `perCluster`'s `{ cluster, value }`. */
function unwrapped(value: unknown): unknown {
  return isRecord(value) && 'cluster' in value && 'value' in value ? unwrapped(value.value) : value;
}

function problemOf(cutShort: number, abandoned: number): string | undefined {
  if (cutShort > 0) return `The drain timed out: ${runs(cutShort)} outlasted the grace period`;
  return abandoned > 0 ? `The pipeline completed with ${runs(abandoned)} still at work` : undefined;
}

function runs(count: number): string {
  return count === 1 ? '1 run' : `${count} runs`;
}
