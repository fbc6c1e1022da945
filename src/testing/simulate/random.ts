import { hashOfSeed } from '../memory/identifiers.js';

/** Gives numbers from 0 up to 1, as `Math.random` does. */
export type Random = () => number;

/** A stream of numbers that depends on `seed` alone. */
export function seededRandom(seed: string): Random {
  let count = 0;
  return () => hashOfSeed(`${count++} ${seed}`) / 2 ** 32;
}

/** One of `choices`, which must not be empty. */
export function pick<T>(random: Random, choices: readonly T[]): T {
  return choices[Math.floor(random() * choices.length)]!;
}
