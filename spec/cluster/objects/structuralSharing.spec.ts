import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { freezeLike, freshCopy } from '../../../src/cluster/objects/structuralSharing.js';
import { cloneJson, deepEqual, getField } from '../../../src/model/json.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { editsOf, json, jsonRecord } from '../support/jsonValues.js';

function reusesEqualParts(value: any, like: any): boolean {
  if (deepEqual(value, like)) return value === like;
  const comparable = [value, like].every((each) => typeof each === 'object' && each !== null);
  if (!comparable || Array.isArray(value) !== Array.isArray(like)) return true;
  return Object.keys(value).every((key) => reusesEqualParts(value[key], getField(like, key)));
}

/** The objects and lists in `value` that are not empty, itself included. */
function subtreesOf(value: unknown): object[] {
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return [];
  return [value, ...Object.values(value).flatMap(subtreesOf)];
}

function reuseOf(result: unknown, like: unknown): 'whole' | 'part' | 'none' {
  const old = new Set(subtreesOf(like));
  if (!subtreesOf(result).some((subtree) => old.has(subtree))) return 'none';
  return result === like ? 'whole' : 'part';
}

test('the result equals the value, is frozen, and reuses every part that is equal', () => {
  const numRuns = 2000;
  const reused = { whole: 0, part: 0, none: 0 };
  const values = fc.oneof(json, jsonRecord, fc.record({ spec: jsonRecord, status: jsonRecord }));
  const pairs = values.chain((value) => fc.tuple(fc.constant(value), editsOf(value)));
  const property = fc.property(pairs, ([value, other]) => {
    const like = freezeLike(cloneJson(other), undefined);
    const result = freezeLike(cloneJson(value), like);
    reused[reuseOf(result, like)]++;
    return (
      deepEqual(result, value) && deepEqual(like, other) && isDeeplyFrozen(result) && reusesEqualParts(result, like)
    );
  });
  fc.assert(property, { seed: 1, numRuns });
  expect(reused.whole / numRuns).toBeGreaterThan(0.05);
  expect(reused.part / numRuns).toBeGreaterThan(0.2);
  expect(reused.none / numRuns).toBeGreaterThan(0.2);
});

test('an empty __proto__ field is not taken for the prototype', () => {
  const result = freezeLike(JSON.parse('{"__proto__":{}}'), freezeLike({ other: 1 }, undefined));
  expect(JSON.stringify(result)).toBe('{"__proto__":{}}');
  expect(getField(result, '__proto__')).not.toBe(Object.prototype);
});

test('what is not plain data is kept as it is, and is not taken for an empty object', () => {
  const date = new Date(0);
  const first = freezeLike({ value: date }, undefined);
  expect(first.value).toBe(date);
  expect(Object.isFrozen(date)).toBe(false);
  expect(freezeLike({ value: new Date(1) }, first)).not.toBe(first);
  expect(freezeLike({ value: {} }, first)).toStrictEqual({ value: {} });
});

test('a fresh copy has no undefined fields, which would pass for absent ones', () => {
  expect(freezeLike(freshCopy({ a: undefined }), freezeLike({ b: 1 }, undefined))).toStrictEqual({});
});

test('an enumerable field of the prototype is neither copied nor compared', () => {
  const inherited = Object.assign(Object.create(null), { added: 'by a careless library' });
  const fieldsOf = (own: object) => Object.assign(Object.create(inherited), own);
  const like = freezeLike(fieldsOf({ a: 1 }), undefined);
  expect(freezeLike(fieldsOf({ a: 1 }), like)).toBe(like);
  expect(Object.keys(freezeLike(fieldsOf({ a: 2 }), like))).toEqual(['a']);
});

test('a field is not taken to be equal to one that is only inherited', () => {
  const like = freezeLike({ bar: 1 }, undefined);
  let result;
  Object.assign(Object.prototype, { foo: 'x' });
  try {
    result = freezeLike({ foo: 'x' }, like);
  } finally {
    Reflect.deleteProperty(Object.prototype, 'foo');
  }
  expect(result).toStrictEqual({ foo: 'x' });
});

test.each([
  ['an object', () => ({ ratio: NaN })],
  ['a list', () => [NaN]],
])('%s that holds NaN keeps its identity', (_, fresh) => {
  const like = freezeLike(fresh(), undefined);
  expect(freezeLike(fresh(), like)).toBe(like);
});

test.each([
  ['an object', (zero: number, other: number) => ({ zero, other })],
  ['a list', (zero: number, other: number) => [zero, other]],
  [
    'a deep list',
    (zero: number, other: number) =>
      Array(210)
        .fill(0)
        .reduce((inner) => [inner], [zero, other]),
  ],
])("-0 in %s does not become a sibling's 0", (_, holding) => {
  const like = freezeLike(holding(0, 1), undefined);
  expect(freezeLike(holding(-0, 1), like)).toStrictEqual(holding(-0, 1));
  expect(freezeLike(holding(-0, 2), like)).toStrictEqual(holding(-0, 2));
});
