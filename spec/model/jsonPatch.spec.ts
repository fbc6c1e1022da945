import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { editOf } from '../../src/cluster/requests/recipe.js';
import { deepEqual } from '../../src/model/json.js';
import { jsonPatchReplacing } from '../../src/model/jsonPatch.js';
import { jsonTextOf } from '../../src/model/jsonText.js';
import { jsonPatch } from '../../src/testing/memory/patch/jsonPatch.js';
import { nested } from '../support/nested.js';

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

test.each<[string, (list: any[]) => unknown[]]>([
  ['swap a field', ([a, b]) => [a, b].map((item) => ({ ...item, rank: 1 - item.rank, name: item === a ? 'b' : 'a' }))],
  ['count a field up', (list) => list.map((item) => ({ ...item, rank: item.rank + 1 }))],
  ['are reversed and numbered again', (list) => list.toReversed().map((item, rank) => ({ ...item, rank }))],
  ['lose one of them', ([, b]) => [{ ...b }]],
  ['stand for one item twice', ([a]) => [a, { ...a, on: true }]],
])('copies whose integers look alike are not paired by a guess when they %s', (_, change) => {
  const list = ['a', 'b'].map((name, rank) => ({ id: LARGE, name, rank }));
  const after = change(list);
  const sent = jsonPatchReplacing(list, after, ['list']).flatMap((step) => (step.op === 'add' ? [step.value] : []));
  expect(sent).toEqual(after.filter((item: any) => !list.includes(item)));
});

test('integers that look alike stay only while the rest of their list keeps its order', () => {
  const list = [LARGE, LARGE, 2 * LARGE];
  expect(jsonPatchReplacing(list, [5, LARGE, LARGE], [])).not.toContainEqual(expect.objectContaining({ value: LARGE }));
  expect(jsonPatchReplacing(list, list.toReversed(), [])).toContainEqual(expect.objectContaining({ value: LARGE }));
});

test('a BigInt is refused with its field', () => {
  expect(() => editOf({ metadata: {} } as never, (draft: any) => (draft.spec = { ids: [1, 2n] }))).toThrow(
    'spec.ids[1] is a BigInt, which cannot be sent: use a number or a string',
  );
});

test('a recipe can change the leaf of an object that is deeper than the stack', () => {
  const object = { metadata: {}, spec: nested(9000, (inner) => ({ a: inner })) };
  const { changes } = editOf(object as never, ({ spec }: any) => {
    while (typeof spec.a === 'object' && spec.a !== null) spec = spec.a;
    spec.leaf = 7;
  });
  expect(changes.map(({ after }) => jsonTextOf(after).includes('"leaf":7'))).toEqual([true]);
});

test('one item is added to a long list in one step', () => {
  const list = Array.from({ length: 20_000 }, (_, index) => LARGE + 256 * index);
  expect(jsonPatchReplacing(list, [1, ...list], ['ids'])).toEqual([{ op: 'add', path: '/ids/0', value: 1 }]);
});

test('a list is sent whole when the server would refuse so many steps', () => {
  const list = Array.from({ length: 10_002 }, (_, index) => LARGE + 256 * index);
  expect(jsonPatchReplacing(list, [LARGE], ['ids'])).toEqual([{ op: 'add', path: '/ids', value: [LARGE] }]);
});
