import Sequencer from '@jest/test-sequencer';

/** Specs that take about a minute. Without a cache Jest goes by file size, and would leave some to run alone at the end. */
const LONG =
  /soak\.integration|leaderHandOver|leaderLease|watchFaults|webAppRestarts|\/apply\.spec|(imulation|rest)\.slow/;

export default class LongestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).toSorted((a, b) => LONG.test(b.path) - LONG.test(a.path));
  }
}
