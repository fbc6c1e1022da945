import { messageOf } from '../../../model/errors/errors.js';
import { RandomValues } from '../compare/randomValues.js';
import { describeDifferences, differencesBetween, WorldState } from '../compare/state.js';
import type { Finding, Report } from '../finding.js';
import type { ClusterState, SimulationContext, SimulationOptions } from '../simulationOptions.js';
import type { Actor } from '../time/actor.js';
import type { Author, StoredChange, World } from './world.js';

/** What a {@link Judge} needs of its run. */
export interface JudgeSetting {
  readonly options: SimulationOptions;
  readonly world: World;
  /** Runs the user's checks, so that they use up none of the operator's random numbers. */
  readonly host: Actor;
  /** The state at each rest of the first run. Absent in that run. */
  readonly expected: readonly WorldState[] | undefined;
  readonly hasFaults: boolean;
  /** Takes over each comparison. It is given the state, and what a difference would mean. */
  readonly compare: ((state: WorldState, finding: Finding) => void) | undefined;
  readonly report: Report;
}

/** What a difference means. `otherwise` says where the other state is from. */
type Verdict = Finding & { readonly otherwise: string };

const DIFFERS = {
  reason: 'differs',
  summary: 'The state at rest is not what it is without faults.',
  otherwise: 'without faults',
} as const;
const DIFFERS_WITH_FAKES = {
  ...DIFFERS,
  hint: 'If a value is an id that a fake gave out, it may depend on the order of calls: declare it with "random".',
} as const;
const UNREPEATABLE = {
  reason: 'unrepeatable',
  summary: 'Two runs without faults come to rest in different states.',
  hint: 'Declare random values with the option "random". Keep no state outside the callbacks but in "fakes".',
  otherwise: 'in the first run',
} as const;
const STALE = {
  reason: 'stale',
  summary: 'The operator was at rest, and yet a restart changed the state.',
  hint: 'Either a change did not trigger it, as when only the new state is mapped, or it is not idempotent.',
  otherwise: 'before the restart',
} as const;

/** Decides whether what happens in a run is right. */
export class Judge {
  /** The state at each rest so far. */
  readonly states: WorldState[] = [];
  private readonly randomValues: RandomValues;
  private readonly context: SimulationContext<ClusterState>;

  constructor(private readonly setting: JudgeSetting) {
    const { options, world } = setting;
    this.randomValues = new RandomValues(options.random ?? []);
    this.context = world.contextOf((name) => world.stateOf(name));
  }

  afterWrite(by: Author, changes: readonly StoredChange[]): void {
    for (const change of changes) {
      const finding = this.randomValues.check(by, change);
      if (finding) this.setting.report(finding);
    }
    this.checkAlways();
  }

  checkAlways(): void {
    const { options, host, report } = this.setting;
    try {
      const result = host.run(() => options.always?.(this.context));
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
        Promise.resolve(result).catch(() => undefined);
        report({ reason: 'unsupported', summary: 'The option "always" cannot be async: it judges one instant.' });
      }
      if (result === false) report(broken('always'));
    } catch (cause) {
      report(broken('always', cause));
    }
  }

  /** Calls `invariant`, and `onDone` when it has passed or failed. */
  checkInvariant(onDone: () => void): void {
    const { options, host, report } = this.setting;
    const check = async (): Promise<void> => {
      try {
        if ((await options.invariant?.(this.context)) === false) report(broken('invariant'));
      } catch (cause) {
        report(broken('invariant', cause));
      }
      onDone();
    };
    host.after(0, () => void check());
  }

  /** Records the state, and compares it with that of the first run at the same rest, or has the twin do so. */
  atRest(): void {
    const { options, expected, hasFaults } = this.setting;
    const wanted = expected?.[this.states.length];
    const state = this.currentState();
    this.states.push(state);
    this.randomValues.atRest();
    if (hasFaults) this.compare(state, wanted, options.fakes ? DIFFERS_WITH_FAKES : DIFFERS);
    else this.compare(state, wanted, UNREPEATABLE);
  }

  afterRestart(): void {
    this.compare(this.currentState(), this.states.at(-1), STALE);
  }

  atEnd(): void {
    const { expected, report } = this.setting;
    if (!expected || expected.length === this.states.length) return;
    const summary = `There were ${this.states.length} rests, but ${expected.length} in the first run.`;
    report({ reason: 'workload', summary, hint: 'The workload must take the same steps in every run.' });
  }

  currentState(): WorldState {
    return new WorldState(this.setting.world, this.randomValues.seen, this.setting.options);
  }

  private compare(actual: WorldState, wanted: WorldState | undefined, { otherwise, ...finding }: Verdict): void {
    const { compare, report } = this.setting;
    if (compare) return compare(actual, finding);
    const details = wanted ? describeDifferences(differencesBetween(actual, wanted), otherwise) : [];
    if (details.length > 0) report({ ...finding, details });
  }
}

function broken(option: string, cause?: unknown): Finding {
  const details = cause === undefined ? ['It returned false.'] : messageOf(cause).split('\n');
  return { reason: 'invariant', summary: `The check "${option}" failed.`, details, cause };
}
