import fc from 'fast-check';
import { LAWS } from './decoderLaws.js';

const USAGE = `Usage: npm run fuzz [-- SECONDS [SEED]]

Holds the decoder of events and lists to JSON.parse, for SECONDS (default: 60), from SEED (default: a random one).`;

const [seconds = 60, seed = Math.floor(Math.random() * 2 ** 31), ...extra] = process.argv.slice(2).map(Number);
if (!(seconds > 0 && Number.isFinite(seconds)) || !Number.isInteger(seed) || extra.length > 0) {
  console.error(USAGE);
  process.exit(2);
}

console.log(`seed ${seed}`);
const laws = Object.entries(LAWS);
for (const [law, property] of laws) {
  const interruptAfterTimeLimit = (1000 * seconds) / laws.length;
  const result = fc.check(property, { seed, numRuns: Infinity, interruptAfterTimeLimit, unbiased: true });
  console.log(`${result.failed ? 'FAILED' : 'held'} in ${result.numRuns} cases: ${law}`);
  if (!result.failed) continue;
  console.error(fc.defaultReportMessage(result), result.errorInstance);
  process.exitCode = 1;
}
