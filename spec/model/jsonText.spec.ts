import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { freezeLike, freshCopy } from '../../src/cluster/objects/structuralSharing.js';
import { editOf } from '../../src/cluster/requests/recipe.js';
import { cloneJson, deepEqual, deepFreeze } from '../../src/model/json.js';
import { jsonTextOf, writeJson } from '../../src/model/jsonText.js';
import { afterMergePatch, holdsNull } from '../../src/model/patches.js';
import { json } from '../cluster/support/jsonValues.js';
import { nested } from '../support/nested.js';

test('writeJson writes what JSON.stringify writes', () => {
  fc.assert(
    fc.property(json, (value) => writeJson(value) === JSON.stringify(value)),
    { seed: 1, numRuns: 2000 },
  );
  const notJson = { a: undefined, b: [undefined, () => 1, NaN], c: new Date(0), d: Symbol(), toJSON: 1 };
  expect(writeJson(notJson)).toBe(JSON.stringify(notJson));
});

test('a copy has U+FFFD for half of a surrogate pair, and keeps text that only looks like one', () => {
  expect(cloneJson({ '\ud83c': ['🌍\udf0d', '\\ud83c', '\\\ud83c'] })).toEqual({
    '\ufffd': ['🌍\ufffd', '\\ud83c', '\\\ufffd'],
  });
});

test.each<[string, (inner: unknown) => unknown]>([
  ['maps', (inner) => ({ a: inner })],
  ['lists', (inner) => [inner, 2 ** 60]],
])('%s as deep as the server takes are copied, compared, frozen and edited', (_, wrap) => {
  const make = (innermost: unknown): any => ({ metadata: {}, spec: { deep: nested(10_000, wrap, innermost) } });
  const object = freezeLike(make(1), undefined);
  expect(jsonTextOf(freshCopy(object))).toBe(jsonTextOf(cloneJson(object)));
  expect([deepEqual(object, make(1)), deepEqual(object, deepFreeze(make(2)))]).toEqual([true, false]);
  expect([make(1), make(2)].map((next) => freezeLike(next, object) === object)).toEqual([true, false]);
  expect([holdsNull(object), holdsNull(make(null))]).toEqual([false, true]);
  expect(deepEqual(afterMergePatch(object, make(2)), make(2))).toBe(true);
  expect(editOf(object, (draft: any) => (draft.spec.size = 1)).changes).toHaveLength(1);
  expect(editOf(object, (draft: any) => (draft.spec = deepFreeze(make(2).spec))).steps).toHaveLength(1);
});

test('a value that contains itself is an error, not an endless walk', () => {
  const [one, other]: any[] = [{}, {}];
  one.self = one;
  other.self = other;
  for (const walk of [writeJson, freshCopy, holdsNull, (value) => deepEqual(value, other)]) {
    expect(() => walk(one)).toThrow('contains itself');
  }
});
