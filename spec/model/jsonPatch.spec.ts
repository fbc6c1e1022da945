import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { editOf } from '../../src/cluster/requests/recipe.js';
import { deepEqual } from '../../src/model/json.js';
import { jsonPatchReplacing } from '../../src/model/jsonPatch.js';
import { jsonPatch } from '../../src/testing/memory/patch/jsonPatch.js';

const LARGE = 2 ** 60;

test('the patch leads from one value to the other, wherever large integers are', () => {
  const { value } = fc.letrec<{ value: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 1, LARGE, 2 * LARGE, 4 * LARGE),
      fc.array(tie('value'), { maxLength: 5 }),
      fc.dictionary(fc.constantFrom('a', '0'), tie('value')),
    ),
  }));
  const holder = fc.record({ list: fc.array(value) });
  fc.assert(
    fc.property(holder, holder, (before, after) =>
      deepEqual(jsonPatch(before, jsonPatchReplacing(before, after, [])), after),
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test('after any changes to a list, each item has the integer that the server had for it', () => {
  const changes: ((list: any[], at: number) => unknown)[] = [
    (list, at) => list.splice(at, 1),
    (list, at) => list.splice(at, 0, { weight: 0 }),
    (list, at) => list.push(...list.splice(at, 1)),
    (list, at) => list[at] && list[at].weight++,
    (list) => list.reverse(),
  ];
  // The ids look alike here, and differ on the server.
  const objectOf = (idOf: (index: number) => unknown): any => ({
    metadata: {},
    list: [0, 1, 2, 3, 4].map((weight) => ({ id: idOf(weight), weight: 100 * weight })),
  });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(...changes), fc.nat(4)), { maxLength: 8 }), (moves) => {
      const recipe = ({ list }: any) => moves.forEach(([change, at]) => change(list, at));
      const { steps } = editOf(
        objectOf(() => LARGE),
        recipe,
      );
      fc.pre(steps !== undefined);
      const expected = objectOf(String);
      recipe(expected);
      expect(jsonPatch(objectOf(String), steps)).toEqual(expected);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('one item is added to a long list in one step', () => {
  const list = Array.from({ length: 20_000 }, (_, index) => LARGE + 256 * index);
  expect(jsonPatchReplacing(list, [1, ...list], ['ids'])).toEqual([{ op: 'add', path: '/ids/0', value: 1 }]);
});

test('a list is sent whole when the server would refuse so many steps', () => {
  const list = Array.from({ length: 10_002 }, (_, index) => LARGE + 256 * index);
  expect(jsonPatchReplacing(list, [LARGE], ['ids'])).toEqual([{ op: 'add', path: '/ids', value: [LARGE] }]);
});
