import type { WorldState } from '../compare/state.js';
import { slackOf, type Fault } from '../fault.js';
import type { Finding } from '../finding.js';
import type { Trace } from '../run/trace.js';
import { Trial, type Companion, type EndlessStep, type SharedSetting, type TrialSetting } from '../run/trial.js';

/** The states of a run and of its twin at one instant. */
export interface Comparison {
  readonly at: number;
  readonly actual: WorldState;
  readonly expected: WorldState;
  /** What a difference would mean, and the run's trace up to then. */
  readonly finding: Finding;
  readonly trace: Trace;
}

/** The comparisons of each step. The next step begins at the instant of the last. */
export type Timetable = readonly (readonly Comparison[])[];

/** How much of the wanted lull is left each time that the twin's own changes break it. */
const SHRINK = 0.75;

/** The setting of a run that is only there to be compared with. The user's checks judge the other run. */
export function referenceOf(setting: SharedSetting): TrialSetting {
  return { ...setting, options: { ...setting.options, invariant: undefined, always: undefined }, faults: [] };
}

/** A run without faults beside one with `faults`. Both begin each step, and end each rest, at the same instant. */
export class Twin implements Companion {
  readonly timetable: Comparison[][] = [[]];
  private readonly trial: Trial;

  constructor(
    setting: SharedSetting,
    private readonly faults: readonly Fault[],
  ) {
    this.trial = new Trial(referenceOf(setting));
    this.trial.start();
  }

  get endless(): EndlessStep | undefined {
    return this.trial.endless;
  }

  get hasKeptTime(): boolean {
    return this.trial.activity.hasKeptTime;
  }

  async takeStep(): Promise<void> {
    this.timetable.push([]);
    this.trial.beginStep();
    await this.trial.act();
  }

  /**
   * Both runs must be quiet at once, or one might be past a deadline that the other is about to meet. Two schedules that
   * are out of step may never leave a whole quiet period, so less is asked each time that the twin acts again. The other
   * run's own changes earn no such allowance: if it alone never stops, it is restless.
   */
  async meet(other: Trial): Promise<void> {
    const { trial } = this;
    await trial.rest();
    let lull = (trial.lull ?? trial.activity.quietPeriod) + slackOf(this.faults);
    while (!trial.finding && !other.finding) {
      const runs = [trial, other];
      const time = Math.max(...runs.flatMap(({ clock, activity }) => [clock.now, activity.restsAt(lull)]));
      const before = runs.map(({ clock }) => clock.now);
      const { lastChange } = trial.activity;
      for (const run of runs) await run.passTo(time);
      if (before.every((now) => now === time)) return;
      if (trial.activity.lastChange !== lastChange) lull = Math.floor(lull * SHRINK);
    }
    if (trial.finding) other.report(trial.finding);
  }

  compare({ clock, trace }: Trial, actual: WorldState, finding: Finding): void {
    this.timetable.at(-1)!.push({ at: clock.now, actual, expected: this.trial.state(), finding, trace: trace.soFar() });
  }

  dispose(): void {
    this.trial.dispose();
  }
}
