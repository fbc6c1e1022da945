import { DURATION } from '../fault.js';
import type { Trial } from './trial.js';
import type { WorkloadDriver } from './workload.js';

/** About how often the operator is restarted during the sleeps of one step, however long they are. */
const MOST_RESTARTS = 16;
/** A round of another schedule may fall into one attempt to show that a restart changes nothing. */
const ATTEMPTS = 3;

/** Restarts the operator at the rests that it comes to during a `sleep`, so that a time kept only in a timer never comes. */
export async function restartWhileAsleep(trial: Trial, workload: WorkloadDriver): Promise<void> {
  const { clock, activity } = trial;
  const began = clock.now;
  let last = began;
  const next = (): number => {
    const due = Math.max(activity.restsAt(), last + Math.ceil((workload.awakeAt - began) / MOST_RESTARTS));
    // The workload's next move must find the operator up, or this would be downtime.
    return due + DURATION < workload.awakeAt ? due : workload.awakeAt;
  };
  for (;;) {
    await trial.advance(next, () => workload.isReady);
    if (trial.finding || workload.isReady || clock.now >= workload.awakeAt) return;
    trial.restart();
    last = clock.now;
  }
}

/**
 * Whether the rounds of changes that made a run restless follow the clock: then a new life between two rounds finds
 * nothing to do. One that writes the present time, or counts its runs, changes something whenever it runs.
 *
 * The run is over by now. It keeps its finding and its trace, so a failure is told without these restarts.
 */
export async function keepsSchedule(trial: Trial, period: number): Promise<boolean> {
  const { finding, activity, clock } = trial;
  const trace = trial.trace.soFar();
  const passQuarter = (): Promise<void> => trial.passTo(clock.now + Math.floor(period / 4));
  trial.finding = undefined;
  let isIdle = false;
  for (let attempt = 0; attempt < ATTEMPTS && !isIdle; attempt++) {
    await passQuarter();
    const { lastChange } = activity;
    trial.restart(0);
    await passQuarter();
    isIdle = !trial.finding && activity.lastChange === lastChange;
  }
  [trial.finding, trial.trace] = [finding, trace];
  return isIdle;
}
