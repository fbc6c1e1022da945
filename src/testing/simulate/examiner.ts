import { differencesBetween } from './compare/state.js';
import type { Failure } from './failure.js';
import type { Fault } from './fault.js';
import { unexplained } from './pair/alibi.js';
import { Twin } from './pair/twin.js';
import { Trial, type EndlessStep, type SharedSetting, type TrialResult, type TrialSetting } from './run/trial.js';
import type { FailureReason } from './simulationError.js';
import { START } from './time/clock.js';

/** What a run may find for no other reason than that its rests ended at other times than the first run's. */
const MAY_BE_TIMING: readonly FailureReason[] = ['differs', 'stale', 'restless'];
/** A start with another year, month, day, hour, minute and second. */
const ANOTHER_START = START + 37_723_637_000;

/** Makes the run without faults. It begins again whenever a step turns out to have a schedule that leaves no quiet period. */
export async function firstRun(
  shared: Omit<SharedSetting, 'periods'>,
): Promise<{ first: TrialResult; setting: SharedSetting }> {
  for (let setting: SharedSetting = { ...shared, periods: new Map() }; ;) {
    const first = await new Trial({ ...setting, faults: [] }).run();
    if (!first.endless) return { first, setting };
    setting = withPeriod(setting, first.endless);
  }
}

function withPeriod(setting: SharedSetting, { step, period }: EndlessStep): SharedSetting {
  return { ...setting, periods: new Map(setting.periods).set(step, period) };
}

/**
 * Makes the runs after the first, and decides what each is compared with.
 *
 * Faults make rests end later. That is nothing to most operators, so their runs are compared with the first. One that
 * acts by the clock would meet other slots, so each of its runs gets a {@link Twin}, at twice the cost.
 */
export class Examiner {
  private readsClock: Promise<boolean> | undefined;

  constructor(
    private readonly setting: SharedSetting,
    private readonly first: TrialResult,
  ) {}

  /** Makes a run with `faults`, up to `lastStep`, and gives what went wrong in it. */
  async attempt(faults: readonly Fault[], lastStep: number): Promise<Failure | undefined> {
    const own = { faults, lastStep, expected: this.first.states };
    if (faults.length > 0 && this.keepsTime) return this.beside(this.setting, own);
    const { finding, trace } = await new Trial({ ...this.setting, ...own }).run();
    if (!finding) return undefined;
    const alone = { faults, finding, trace };
    if (faults.length === 0 || !MAY_BE_TIMING.includes(finding.reason)) return alone;
    // The first run may have ended before the operator's first deadline.
    return this.beside(this.setting, own, alone);
  }

  private get keepsTime(): boolean {
    return this.first.hasKeptTime || this.setting.periods.size > 0;
  }

  /** Makes a run beside a twin. The failure that it had `alone` stands, unless time turns out to matter. */
  private async beside(
    setting: SharedSetting,
    own: Pick<TrialSetting, 'faults' | 'lastStep' | 'expected'>,
    alone?: Failure,
  ): Promise<Failure | undefined> {
    const { faults } = own;
    const twin = new Twin(setting, faults);
    const { finding, trace, holdUps } = await new Trial({ ...setting, ...own, twin })
      .run()
      .finally(() => twin.dispose());
    if (twin.endless) return this.beside(withPeriod(setting, twin.endless), own);
    if (alone && !twin.hasKeptTime && !(await (this.readsClock ??= this.differsOnAnotherDay()))) return alone;
    const difference = await unexplained(twin.timetable, { setting, faults, holdUps });
    return difference ? { faults, ...difference } : finding && { faults, finding, trace };
  }

  /** Whether the operator makes something of the date, such as a name, even though it may set no timer. */
  private async differsOnAnotherDay(): Promise<boolean> {
    const { states } = await new Trial({ ...this.setting, faults: [], start: ANOTHER_START }).run();
    return this.first.states.some((state, rest) => differencesBetween(state, states[rest] ?? state).length > 0);
  }
}
