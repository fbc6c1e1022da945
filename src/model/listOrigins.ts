import { partsIn } from './jsonParts.js';
import { writeJson } from './jsonText.js';
import { isLargeInteger } from './largeIntegers.js';

/**
 * For each item of `after`, the index in `before` of the item that it is a version of, or `undefined` where that is not
 * certain. Two large integers can look equal and differ on the server, so a guess could swap them, or keep the wrong one.
 *
 * `sources` has the items of `before` that some are known to come from. Of the rest, two belong together when they alone
 * hold the same large integers, or when they are equal and neither list has more such items than the other.
 */
export function originsOf(
  before: readonly unknown[],
  after: readonly unknown[],
  sources: readonly unknown[] = [],
): (number | undefined)[] {
  const origins = after.map((): number | undefined => undefined);
  const unused = new Set(before.keys());

  function pairBy(keyOf: (item: unknown) => unknown, items: readonly unknown[], most = Infinity): void {
    const groups = new Map<unknown, { old: number[]; next: number[] }>();
    for (const index of unused) {
      const key = keyOf(before[index]);
      if (key !== undefined) (groups.get(key) ?? groups.set(key, { old: [], next: [] }).get(key)!).old.push(index);
    }
    items.forEach((item, index) => origins[index] === undefined && groups.get(keyOf(item))?.next.push(index));
    for (const { old, next } of groups.values()) {
      if (old.length !== next.length || old.length > most) continue;
      next.forEach((index, position) => unused.delete((origins[index] = old[position]!)));
    }
  }

  pairBy((item) => (typeof item === 'object' ? item : undefined), sources);
  pairBy(largeIntegersOf, after, 1);
  pairBy((item) => writeJson(item, { sortKeys: true }), after);
  return origins;
}

function largeIntegersOf(item: unknown): string | undefined {
  const integers = [...partsIn(item)].map(({ value }) => value).filter(isLargeInteger);
  return integers.sort().join() || undefined;
}
