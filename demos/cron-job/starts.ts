import { TerminalError } from 'rxkube';
import { parseSchedule, type Schedule } from './cron.js';
import type { CronJob } from './kinds.js';

/** More than this suggests a wrong clock, or a CronJob that was forgotten. Someone should look before it starts again. */
const MOST_MISSED = 100;

/** The start that is `due` now, if any, and the `next` one. Of several that were missed, only the latest is due. */
export function startsOf({ metadata, spec }: CronJob, lastScheduleTime: string | undefined, now: number) {
  const schedule = scheduleOf(spec.schedule);
  const { startingDeadlineSeconds = Infinity } = spec;
  // A start is in time through the whole of its last second, so that a deadline of 0 can be met.
  const tooLate = now - (startingDeadlineSeconds + 1) * 1000;
  let next = schedule.after(Math.max(Date.parse(lastScheduleTime ?? metadata.creationTimestamp), tooLate));
  let due: number | undefined;
  for (let missed = 1; next <= now; missed++) {
    if (missed > MOST_MISSED) {
      throw new TerminalError(`more than ${MOST_MISSED} starts were missed: set or lower startingDeadlineSeconds`);
    }
    [due, next] = [next, schedule.after(next)];
  }
  return { due, next };
}

/** The hook refuses a bad schedule, but an object may be older than the hook. */
function scheduleOf(text: string): Schedule {
  try {
    return parseSchedule(text);
  } catch (cause) {
    throw new TerminalError(`the schedule "${text}" is no cron expression`, { cause });
  }
}
