import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { SortedMap } from '../../../src/testing/memory/storage/sortedMap.js';

const aKey = fc.string({ unit: fc.constantFrom('a', 'b', '/', '-', '0'), minLength: 1, maxLength: 3 });
const someEdits = fc.array(fc.tuple(aKey, fc.option(fc.nat(3), { nil: undefined })), { maxLength: 80, size: 'max' });
type Model = Map<string, number | undefined>;

const edited = (map: SortedMap<number>, edits) => edits.reduce((each, [key, value]) => each.with(key, value), map);
const valuesOf = (model: Model, keep = (_key: string) => true) =>
  [...model.keys()].sort().flatMap((key) => (keep(key) ? (model.get(key) ?? []) : []));

test('it agrees with a Map whose keys are sorted, and an edit leaves earlier versions as they were', () => {
  const property = fc.property(someEdits, someEdits, aKey, (first, second, probe) => {
    const older = edited(new SortedMap(), first);
    const newer = edited(older, second);
    const [before, after]: Model[] = [new Map(first), new Map([...first, ...second])];
    for (const [map, model] of [
      [older, before],
      [newer, after],
    ]) {
      expect([[...map.values()], map.size]).toEqual([valuesOf(model), valuesOf(model).length]);
      expect(map.get(probe)).toBe(model.get(probe));
      expect([...map.after(probe).values()]).toEqual(valuesOf(model, (key) => key > probe));
      const within = valuesOf(model, (key) => key.startsWith(probe) && key !== probe);
      expect([[...map.within(probe).values()], map.within(probe).size]).toEqual([within, within.length]);
    }
    const changes = [...after.keys()].sort().map((key) => ({ key, before: before.get(key), after: after.get(key) }));
    expect(newer.changesSince(older)).toEqual(changes.filter((change) => change.before !== change.after));
  });
  fc.assert(property, { seed: 16, numRuns: 200 });
});

test('keys that come in order do not grow the stack', () => {
  let map = new SortedMap<number>();
  for (let count = 100_000; count < 120_000; count++) map = map.with(`${count}`, count);
  expect(map.changesSince(new SortedMap())).toHaveLength(20_000);
});
