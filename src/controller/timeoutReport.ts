import { AsyncResource } from 'node:async_hooks';
import { Subscription, type SchedulerLike } from 'rxjs';
import { Task, type Steps } from '../cluster/tasks/task.js';
import type { Logger } from '../model/logger.js';
import { isCancelled, whenAborted } from '../rx/cancellation.js';
import { scheduleAfter } from '../rx/scheduling.js';

/** How long after its timeout a run that has not stopped is logged. */
const STUCK_AFTER = 30_000;
const STUCK = 'run timed out and has not stopped, so its key cannot run again: pass "signal" to all that it awaits';

interface TimeoutReportOptions {
  /** The run's signal. */
  readonly signal: AbortSignal;
  /** Aborts when the controller ends. */
  readonly lifetime: AbortSignal;
  readonly scheduler: SchedulerLike;
  readonly log: Logger;
  report(): Steps<void>;
}

/**
 * Takes the steps of `work`. If the run times out, `report` starts at once, beside the work, and both must end.
 * Either of them locks the key while it hangs, which is logged.
 */
export function* withTimeoutReport<R>(work: Steps<R>, options: TimeoutReportOptions): Steps<R> {
  const { signal, lifetime, scheduler, log, report } = options;
  const watching = new Subscription();
  let reporting: Task<void> | undefined;

  function reportIfTimedOut(): void {
    if (reporting || !signal.aborted || isCancelled(signal)) return;
    watching.add(scheduleAfter(scheduler, STUCK_AFTER, () => log.error({}, STUCK)));
    watching.add(whenAborted(lifetime).subscribe(() => watching.unsubscribe()));
    reporting = Task.run(report());
  }

  const context = new AsyncResource('TimeoutReport');
  watching.add(whenAborted(signal).subscribe(() => context.runInAsyncScope(reportIfTimedOut)));
  try {
    return yield* work;
  } finally {
    // `around` may have held the run back until it timed out, or have ended the work from an earlier abort listener.
    reportIfTimedOut();
    if (reporting) yield* reporting;
    watching.unsubscribe();
  }
}
