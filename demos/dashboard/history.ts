import { scan, startWith, timestamp, type Observable } from 'rxjs';
import { keyOf, type Outcome, type Trigger } from 'rxkube';

/** How one check of a pod ended. */
interface Step {
  readonly time: number;
  readonly type: Outcome['type'];
  readonly text: string;
}

/** A pod's latest checks, from one that failed onwards. */
export type Story = readonly Step[];

export interface History {
  /** How many checks have ended in each way. */
  readonly totals: Readonly<Record<Outcome['type'], number>>;
  /** By the pod's key, in the order in which they began. */
  readonly stories: Readonly<Record<string, Story>>;
}

export const MOST_STORIES = 20;
/** How long a story stays after its last step, at least. While that keeps the list full, no other begins. */
export const READING_TIME = 60_000;
const MOST_STEPS = 6;
const LONGEST_TEXT = 300;
const NO_HISTORY: History = { totals: { done: 0, retrying: 0, failed: 0, aborted: 0 }, stories: {} };

/** Folds outcomes, which cannot be skipped, into a state of bounded size, which can. */
export function historyOf(outcomes$: Observable<Outcome<Trigger, string>>): Observable<History> {
  return outcomes$.pipe(
    timestamp(),
    scan(
      ({ totals, stories }, { value: outcome, timestamp: time }) => ({
        totals: { ...totals, [outcome.type]: totals[outcome.type] + 1 },
        stories: withStep(stories, keyOf(outcome.trigger), { time, type: outcome.type, text: describe(outcome) }),
      }),
      NO_HISTORY,
    ),
    startWith(NO_HISTORY),
  );
}

function withStep(stories: History['stories'], key: string, step: Step): History['stories'] {
  const story = stories[key] ?? [];
  const wasWell = (story.at(-1)?.type ?? 'done') === 'done';
  if (wasWell && step.type === 'done') return stories;

  const next = { ...stories, [key]: [...story, step].slice(-MOST_STEPS) };
  if (Object.keys(next).length <= MOST_STORIES) return next;
  const stale = Object.keys(stories).find((other) => step.time - stories[other]!.at(-1)!.time >= READING_TIME);
  delete next[stale ?? key];
  return next;
}

function describe(outcome: Outcome<Trigger, string>): string {
  if ('error' in outcome) return `Attempt ${outcome.attempt}: ${textOf(outcome.error)}`;
  return outcome.type === 'done' ? (outcome.value ?? '') : '';
}

export function textOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
