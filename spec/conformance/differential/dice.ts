import { hashOfSeed } from '../../../src/testing/memory/identifiers.js';

/** Random choices that depend on the seed alone. */
export class Dice {
  private rolls = 0;

  constructor(private readonly seed: string) {}

  chance(probability: number): boolean {
    return this.roll() < probability;
  }

  pick<T>(...choices: T[]): T {
    return choices[Math.floor(this.roll() * choices.length)];
  }

  /** `make()`, or `undefined`. */
  maybe<T>(probability: number, make: () => T): T | undefined {
    return this.chance(probability) ? make() : undefined;
  }

  /** About half of `choices`, in any order. */
  some<T>(...choices: T[]): T[] {
    const ranked = choices.map((choice) => ({ choice, rank: this.roll() })).filter(({ rank }) => rank < 0.55);
    return ranked.sort((a, b) => a.rank - b.rank).map(({ choice }) => choice);
  }

  /** An object with some of these keys. */
  record<T>(keys: string[], make: () => T): Record<string, T> {
    return Object.fromEntries(this.some(...keys).map((key) => [key, make()]));
  }

  private roll(): number {
    return hashOfSeed(`${this.rolls++} ${this.seed}`) / 2 ** 32;
  }
}
