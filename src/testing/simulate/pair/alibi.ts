import { TIME } from '../compare/masks.js';
import { describeDifferences, differencesBetween, type Difference, type WorldState } from '../compare/state.js';
import type { Failure } from '../failure.js';
import type { Fault } from '../fault.js';
import { Trial, type SharedSetting } from '../run/trial.js';
import { latenessesOf, type Lateness, type Spell } from './lateness.js';
import { referenceOf, type Comparison, type Timetable } from './twin.js';

/** The run whose differences from its twin are in question. */
export interface Suspect {
  readonly setting: SharedSetting;
  readonly faults: readonly Fault[];
  readonly holdUps: readonly Spell[];
}

/**
 * The first comparison with a difference that lateness does not explain.
 *
 * An operator that is down while a slot passes misses it, and one that hears of a suspension late makes one more. Neither
 * is its fault. So a difference does not count when a run that is only late differs from the twin in the same place.
 */
export async function unexplained(
  timetable: Timetable,
  { setting, faults, holdUps }: Suspect,
): Promise<Omit<Failure, 'faults'> | undefined> {
  const cases = timetable.flat().map((comparison) => ({
    ...comparison,
    differences: differencesBetween(comparison.actual, comparison.expected),
  }));
  const firstOpen = () => cases.find(({ differences }) => differences.length > 0);
  for (const lateness of latenessesOf(faults, holdUps)) {
    if (!firstOpen()) break;
    for (const [index, late] of (await statesWhenLate(setting, timetable, lateness)).entries()) {
      const open = cases[index]!;
      const isExplained = explainedBy(late, open);
      open.differences = open.differences.filter((difference) => !isExplained(difference));
    }
  }
  const open = firstOpen();
  if (!open) return undefined;
  const otherwise = open.finding.reason === 'stale' ? 'without the restart' : 'without faults';
  return { finding: { ...open.finding, details: describeDifferences(open.differences, otherwise) }, trace: open.trace };
}

/** The state of a late run at each comparison, as far as that run gets. */
async function statesWhenLate(setting: SharedSetting, timetable: Timetable, lateness: Lateness): Promise<WorldState[]> {
  const trial = new Trial({ ...referenceOf(setting), lateness });
  const states: WorldState[] = [];
  try {
    for (const [step, comparisons] of timetable.entries()) {
      if (step === 0) trial.start();
      else trial.beginStep();
      for (const { at } of comparisons) {
        await trial.passTo(at);
        if (trial.finding) return states;
        states.push(trial.state());
      }
    }
    return states;
  } finally {
    trial.dispose();
  }
}

/** Tells whether `late` differs from the twin where a difference is. */
function explainedBy(late: WorldState, { actual, expected }: Comparison): (difference: Difference) => boolean {
  const shifts = differencesBetween(late, expected);
  const overlap = (one: Difference, other: Difference): boolean =>
    one.title === other.title &&
    one.path.every((key, depth) => depth >= other.path.length || key === other.path[depth]);

  // Two slots' objects may have one title, so a slot that is missed and one that is gained would cancel out.
  const isSameSlot = (isAlike: (title: string) => boolean): boolean => {
    const isOdd = (state: WorldState, title: string) =>
      state.plainTitles.has(title) !== expected.plainTitles.has(title);
    const odd = [...actual.plainTitles, ...expected.plainTitles].filter(
      (title) => isAlike(title) && isOdd(actual, title),
    );
    return odd.length > 0 && odd.every((title) => isOdd(late, title));
  };
  // A name that is made from the present time is another one for each delay, so such objects are only counted.
  const isRenamed = (isAlike: (title: string) => boolean): boolean => {
    if (!shifts.some(({ title, path }) => path.length === 0 && isAlike(title))) return false;
    const count = ({ objects }: WorldState): number => [...objects.keys()].filter(isAlike).length;
    return (count(actual) - count(expected)) * (count(actual) - count(late)) <= 0;
  };
  return (difference) => {
    if (shifts.some((shift) => overlap(shift, difference))) return true;
    const isAlike = (title: string): boolean => patternOf(title) === patternOf(difference.title);
    return difference.path.length === 0 && (isSameSlot(isAlike) || isRenamed(isAlike));
  };
}

function patternOf(title: string): string {
  return title
    .replace(/ #\d+$/, '')
    .replaceAll(TIME, '0')
    .replace(/\d+/g, '0');
}
