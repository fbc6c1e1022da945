import type { Report } from '../finding.js';
import { AlarmQueue, type Alarm } from './alarmQueue.js';
import { RealWork } from './realWork.js';

/** When every run begins. It is fixed, so that a seed replays a run exactly. */
export const START = Date.UTC(2030, 0, 1);

/** Code that does this many things at one instant, without waiting for a timer, never will. */
const SPIN_LIMIT = 500_000;
/** More timers than this in a virtual minute are a loop without a pause. */
const TIMER_LIMIT = 20_000;
const MINUTE = 60_000;

/** The virtual time of one run. It also notices code that would keep it from ever moving far. */
export class Clock {
  readonly realWork: RealWork;
  private readonly alarms = new AlarmQueue();
  private effort = 0;
  private minute = { end: START + MINUTE, timers: 0 };

  constructor(
    private readonly report: Report,
    public now = START,
  ) {
    this.realWork = new RealWork(report);
  }

  /** Alarms of one time ring in the order in which they were set. */
  set(delay: number, work: () => void): Alarm {
    return this.alarms.add(this.now + delay, work);
  }

  cancel(alarm: Alarm): void {
    this.alarms.delete(alarm);
  }

  /** Moves to the next alarm and rings it. If none is due by `limit`, it moves there instead, and is false. */
  advance(limit: number): boolean {
    this.effort = 0;
    const { next } = this.alarms;
    if (!next || next.at > limit) {
      this.now = Math.max(this.now, limit);
      return false;
    }
    this.alarms.delete(next);
    this.now = next.at;
    if (this.now >= this.minute.end) this.minute = { end: this.now + MINUTE, timers: 0 };
    if (++this.minute.timers > TIMER_LIMIT) {
      const summary = `Something loops without a pause: ${TIMER_LIMIT} timers and messages came due within a minute.`;
      this.report({ reason: 'restless', summary, hint: 'Look for a retry, a poll or a requeue that has no delay.' });
    }
    next.work();
    return true;
  }

  /** Counts work that is done without waiting, and gives it as a share of the limit: above 1, the code is spinning. */
  spend(effort: number): number {
    this.effort += effort;
    if (this.effort > SPIN_LIMIT && this.effort - effort <= SPIN_LIMIT) {
      const hint = 'Virtual time stands still until all code waits. Look for a loop that awaits no timer.';
      this.report({ reason: 'restless', summary: 'Something spins without ever waiting.', hint });
    }
    return this.effort / SPIN_LIMIT;
  }
}
