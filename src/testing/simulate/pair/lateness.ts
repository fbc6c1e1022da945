import { slackOf, type Fault } from '../fault.js';

/** A stretch of virtual time. */
export interface Spell {
  readonly from: number;
  readonly to: number;
}

/** Makes an operator late and does nothing else to it: it keeps its memory, and gets every message, in order. */
export interface Lateness {
  /** When a timer or a message that is due at a time gets to run. */
  readonly runsAt?: (due: number) => number;
  /** When a watch event that is sent at a time arrives. */
  readonly hearsAt?: (sent: number) => number;
}

/** How long an operator may take to recover once a fault is over: from a first retry to a long backoff. */
const RECOVERIES = [1_000, 5_000, 20_000, 45_000];
/** The run that a fault strikes at a write began, and read the clock, up to this long before. */
const LEAD = 1_000;

/**
 * The ways to be about as late as `faults` made an operator, which they held up during `holdUps`; the mildest first. It
 * stands still, as when it is down, or it goes on without news, as when its watches are broken.
 */
export function latenessesOf(faults: readonly Fault[], holdUps: readonly Spell[]): Lateness[] {
  const slack = slackOf(faults);
  const latency = faults.find((fault) => fault.type === 'slowNetwork')?.longest ?? 0;
  return RECOVERIES.slice(0, holdUps.length > 0 ? undefined : 1).flatMap((recovery): Lateness[] => {
    const spells = holdUps.map(({ from, to }) => ({ from: from - LEAD - slack, to: to + recovery + slack }));
    // The spells are in the order of their beginnings, so the end of one may fall into a later one.
    const after = (time: number): number =>
      spells.reduce((at, { from, to }) => (at >= from && at < to ? to : at), time);
    return [{ runsAt: (due) => after(due + latency) }, { hearsAt: (sent) => after(sent + slack) }];
  });
}
