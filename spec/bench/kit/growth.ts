import { report } from '../measure.js';

/** How many bystanders of each sort there are. */
export const SIZES = [1_000, 10_000] as const;
const ROUNDS = 5;

/** In processor time, so that a busy machine does not count. */
export async function millisecondsEach(times: number, work: (index: number) => unknown): Promise<number> {
  const start = process.cpuUsage();
  for (let index = 0; index < times; index++) await work(index);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / times;
}

/**
 * Reports what something costs beside many bystanders, and fails when that is over twice its cost beside a tenth of them.
 * The sizes take turns, and the least of each counts, so compiling and building an index do not.
 */
export async function reportGrowth<S>(
  label: string,
  settings: readonly S[],
  millisecondsIn: (setting: S) => Promise<number>,
): Promise<void> {
  const least = settings.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, setting] of settings.entries()) {
      least[index] = Math.min(least[index]!, await millisecondsIn(setting));
    }
  }
  const [few, many] = least as [number, number];
  report(`${label}, ${many.toPrecision(2)} ms`, many / few, 'times', { atMost: 2 });
}
