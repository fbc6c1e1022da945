import { deepEqual } from '../../model/json.js';
import type { Fault, Moment, WatchedKind } from './fault.js';
import { pick, seededRandom, type Random } from './random.js';
import type { SimulationOptions } from './simulationOptions.js';

/** A write of the operator's. */
export interface TargetWrite {
  readonly at: Moment;
  /** Set for a `create`. */
  readonly creates: WatchedKind | undefined;
  /** It comes straight after another of the operator's. */
  readonly follows: boolean;
}

/** What the run without faults shows of where faults can strike. */
export interface Targets {
  /** The operator's writes, but for repeats that change nothing. */
  readonly writes: TargetWrite[];
  /** The workload's first write of each instant. */
  readonly actions: Moment[];
  readonly watched: WatchedKind[];
  readonly clusters: readonly string[];
}

/** Longer than a first retry waits, and shorter than a controller waits for its own writes. */
const LAG = 2_000;
/** The longest is past that wait. */
const LAGS = [20, 300, LAG, 8_000];
const LATENCIES = [5, 50, 500];
const MOST_MIXED = 5;

/** The faults of each run. Those of one sort come first, so that the first failure is a simple one. */
export function planOf(
  targets: Targets,
  { faults = {}, mixedRuns = 10, fakes }: SimulationOptions,
  seed: number,
): Fault[][] {
  const isOn = ({ type }: Fault): boolean => faults[type] !== false;
  const systematic = systematicRuns(targets, fakes !== undefined).filter((run) => run.every(isOn));
  const mixed = Array.from({ length: mixedRuns }, (_, index) => mixedRun(targets, `${seed} mix ${index}`, isOn));
  return [...systematic, ...mixed.filter((run) => run.length > 0)];
}

/**
 * The last step that a run with `faults` needs. The step of the last fault shows what it did to the clusters, and the
 * next what it did to the operator's memory. From there on the run is like the first, but for fakes, which nothing compares.
 */
export function lastStepOf(faults: readonly Fault[], { fakes }: SimulationOptions): number {
  const steps = faults.flatMap(({ at }) => (at ? [at.step] : []));
  return fakes || steps.length === 0 ? Infinity : Math.max(...steps) + 1;
}

function systematicRuns({ writes, actions, watched, clusters }: Targets, hasFakes: boolean): Fault[][] {
  const moments = writes.map(({ at }) => at);
  // A crash before a write leaves what a crash after the one before leaves, unless a fake is changed between them.
  const openings = writes.filter(({ follows }) => hasFakes || !follows).map(({ at }) => at);
  const creates = (kind: WatchedKind): Moment[] =>
    writes.filter((write) => deepEqual(write.creates, kind)).map(({ at }) => at);
  return [
    [{ type: 'restart' }],
    ...runsAt(openings, (at) => ({ type: 'crash', when: 'before', at })),
    ...runsAt(moments, (at) => ({ type: 'crash', when: 'after', at })),
    ...runsAt(moments, (at) => ({ type: 'lostReply', at })),
    // A create can be made twice, when it is retried on a cache that has yet to show it.
    ...watched.flatMap((kind) =>
      runsAt(creates(kind), (at) => ({ type: 'lostReply', at })).map((run) => [...run, lateWatch(kind, LAG)]),
    ),
    ...runsAt(moments, (at) => ({ type: 'refusal', at })),
    ...runsAt(actions, (at) => ({ type: 'downtime', at })),
    ...runsAt(actions, (at) => ({ type: 'brokenWatch', at, expired: true })),
    ...watched.map((kind) => [lateWatch(kind, LAG)]),
    ...clusters.flatMap((cluster) => runsAt(actions, (at) => ({ type: 'outage', at, cluster }))),
  ];
}

/**
 * Runs that have a fault at each of `moments`, and one in a step at most. Each step ends in the same state whatever
 * struck it, so one run serves them all: the longest step decides the number of runs, and not the whole workload.
 */
function runsAt(moments: readonly Moment[], faultAt: (at: Moment) => Fault): Fault[][] {
  const runs: Fault[][] = [];
  let place = 0;
  moments.forEach((at, index) => {
    place = at.step === moments[index - 1]?.step ? place + 1 : 0;
    (runs[place] ??= []).push(faultAt(at));
  });
  return runs;
}

/** A slow network, and a few faults of any sort in one step, where they strike each other's recovery. */
function mixedRun({ writes, actions, watched, clusters }: Targets, seed: string, isOn: (f: Fault) => boolean): Fault[] {
  const random = seededRandom(seed);
  const all = [...writes.map(({ at }) => at), ...actions];
  const steps = pickOne(random, all).map(({ step }) => step);
  const moments = all.filter(({ step }) => steps.includes(step));
  const draws = Array.from({ length: 2 + Math.floor(random() * (MOST_MIXED - 1)) }, () => {
    const choices: Fault[] = [
      ...pickOne(
        random,
        moments.filter(({ by }) => by === 'operator'),
      ).flatMap((at): Fault[] => [
        { type: 'crash', when: 'before', at },
        { type: 'crash', when: 'after', at },
        { type: 'lostReply', at },
        { type: 'refusal', at },
      ]),
      ...pickOne(random, moments).flatMap((at): Fault[] => [
        { type: 'downtime', at },
        { type: 'brokenWatch', at, expired: false },
        { type: 'brokenWatch', at, expired: true },
        { type: 'outage', at, cluster: pick(random, clusters) },
      ]),
      ...pickOne(random, watched).map((kind) => lateWatch(kind, pick(random, LAGS))),
    ];
    return pickOne(random, choices.filter(isOn));
  });
  const slow: Fault = { type: 'slowNetwork', longest: pick(random, LATENCIES), seed };
  return [slow, ...draws.flat()].filter(isOn);
}

function lateWatch(watched: WatchedKind, delay: number): Fault {
  return { type: 'lateWatch', watched, delay };
}

/** A list of one of `choices`, or an empty one when there is no choice. */
function pickOne<T>(random: Random, choices: readonly T[]): T[] {
  return choices.length > 0 ? [pick(random, choices)] : [];
}
