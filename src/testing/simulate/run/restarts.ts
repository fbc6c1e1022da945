import { DURATION } from '../fault.js';
import type { Finding } from '../finding.js';
import type { Clock } from '../time/clock.js';
import type { Activity } from './activity.js';
import type { Trace } from './trace.js';
import type { WorkloadDriver } from './workload.js';

/** A run whose operator can be restarted. */
interface Restartable {
  readonly clock: Clock;
  readonly activity: Activity;
  finding: Finding | undefined;
  trace: Trace;
  advance(until: () => number, isDone: () => boolean): Promise<unknown>;
  passTo(time: number): Promise<unknown>;
  restart(delay?: number): void;
}

/** About how often the operator is restarted during the sleeps of one step, however long they are. */
const MOST_RESTARTS = 16;
/** A schedule is observed for eight periods, in slices of a quarter of a period. */
const [SLICES, SLICES_PER_PERIOD] = [32, 4];
/** The share by which two counts of rounds may differ, since several schedules do not fill each span alike. */
const TOLERANCE = 0.25;

/**
 * Restarts the operator at the rests that it comes to during a `sleep`, so that a timer which no later life sets again is
 * lost. It does so once after each change: a reconciler that takes longer than the quiet period must get to finish.
 */
export async function restartWhileAsleep(trial: Restartable, workload: WorkloadDriver): Promise<void> {
  const { clock, activity } = trial;
  const began = clock.now;
  let last = -Infinity;
  const next = (): number => {
    if (activity.lastChange < last) return workload.awakeAt;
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
 * Whether the rounds of changes that made a run restless follow the clock: then frequent restarts neither add rounds nor
 * take any away. They add some to an operator that writes the present time, or counts its runs. They take away those of a
 * slow loop, or of a fight between two timers, because each life begins its wait anew.
 *
 * The run is over by now. It keeps its finding and its trace, so a failure is told without these restarts.
 */
export async function keepsSchedule(trial: Restartable, period: number): Promise<boolean> {
  const { finding, activity, clock } = trial;
  const trace = trial.trace.soFar();
  const slice = Math.floor(period / SLICES_PER_PERIOD);
  async function countRounds(beforeSlice?: () => void): Promise<number> {
    let rounds = 0;
    for (let index = 0; index < SLICES; index++) {
      const { lastChange } = activity;
      beforeSlice?.();
      await trial.passTo(clock.now + slice);
      if (activity.lastChange !== lastChange) rounds++;
    }
    return rounds;
  }

  trial.finding = undefined;
  // The run ended in the midst of a round, and a slice that began there would cut each round in two.
  await trial.passTo(clock.now + Math.floor(slice / 2));
  const undisturbed = await countRounds();
  const restarted = await countRounds(() => trial.restart(0));
  const isKept = !trial.finding && Math.abs(restarted - undisturbed) <= TOLERANCE * undisturbed;
  [trial.finding, trial.trace] = [finding, trace];
  return isKept;
}
