import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isDeepStrictEqual } from 'node:util';
import { cloneJson, deepEqual, deepFreeze, getField, isRecord, setField } from '../../src/model/json.js';

it('isRecord passes objects, not lists or null', () => {
  expect([{}, [], null, 'a'].map(isRecord)).toEqual([true, false, false, false]);
});

it('getField never reads an inherited field', () => {
  expect([getField({}, 'constructor'), getField({}, '__proto__'), getField(undefined, 'a')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(getField(JSON.parse('{"__proto__":1}'), '__proto__')).toBe(1);
});

it('setField sets __proto__ as a field, not as the prototype', () => {
  const record = {};
  setField(record, '__proto__', { a: 1 });
  setField(record, 'b', 2);
  expect(JSON.stringify(record)).toBe('{"__proto__":{"a":1},"b":2}');
  expect(Object.getPrototypeOf(record)).toBe(Object.prototype);
});

describe('deepFreeze', () => {
  it('freezes in place, all the way down', () => {
    const value = { list: [{ empty: {}, none: null }] };
    expect(deepFreeze(value)).toBe(value);
    expect([value, value.list, value.list[0], value.list[0]!.empty].every(Object.isFrozen)).toBe(true);
  });

  it('does not look inside a part that is frozen', () => {
    expect(Object.isFrozen(deepFreeze({ part: Object.freeze({ inner: { a: 1 } }) }).part.inner)).toBe(false);
  });
});

describe('deepEqual', () => {
  it.each([
    [{ a: 1, b: 2 }, { b: 2, a: 1 }, true],
    [{ a: undefined }, {}, true],
    [{ a: null }, {}, false],
    [[], {}, false],
    [[1], [1, 2], false],
    [1, '1', false],
    [{ at: new Date(0) }, { at: new Date(0) }, true],
    [{ at: new Date(0) }, { at: new Date(1) }, false],
    [new Date(0), '1970-01-01T00:00:00.000Z', true],
    [new Date(0), {}, false],
    [new Set([1]), new Set([2]), false],
    [new Map([['a', 1]]), {}, false],
    [{ toJSON: 'a' }, { toJSON: 'a' }, true],
    [JSON.parse('{"__proto__":{}}'), {}, false],
  ])('%j and %j: %s, both ways round', (a, b, equal) => {
    expect([deepEqual(a, b), deepEqual(b, a)]).toEqual([equal, equal]);
  });

  it("agrees with Node's comparison on JSON", () => {
    const key = fc.constantFrom('a', '__proto__');
    const aValue = fc.anything({ key, values: [fc.constantFrom(0, null)], maxDepth: 2, maxKeys: 2 }).map(cloneJson);
    fc.assert(
      fc.property(aValue, aValue, (a, b) => deepEqual(a, b) === isDeepStrictEqual(a, b) && deepEqual(a, cloneJson(a))),
      { seed: 20260106, numRuns: 500 },
    );
  });
});

it('cloneJson gives an unfrozen copy, as the wire would', () => {
  const copy = cloneJson(deepFreeze({ at: new Date(0), unset: undefined }));
  expect(copy).toStrictEqual({ at: '1970-01-01T00:00:00.000Z' });
  expect([Object.isFrozen(copy), cloneJson(undefined)]).toEqual([false, undefined]);
});

it('cloneJson agrees with a trip through text, for any value', () => {
  const key = fc.constantFrom('a', '0', '__proto__', 'toJSON');
  const odd = fc.constantFrom(-0, NaN, Infinity, undefined, 'text', '😀', 1.5, true, null, () => 1);
  const extras = {
    withDate: true,
    withMap: true,
    withBoxedValues: true,
    withSparseArray: true,
    withNullPrototype: true,
  };
  const property = fc.property(fc.anything({ key, values: [odd], maxDepth: 3, ...extras }), (part) => {
    const [copy, expected] = [cloneJson({ part }), JSON.parse(JSON.stringify({ part }))];
    return isDeepStrictEqual(copy, expected) && JSON.stringify(copy) === JSON.stringify(expected);
  });
  fc.assert(property, { seed: 20260106, numRuns: 1000 });
});

it('cloneJson mends half of a surrogate pair, in a key too', () => {
  expect([cloneJson({ a: ['\ud83d'] }), cloneJson({ '\ud83d': 1 })]).toEqual([{ a: ['\ufffd'] }, { '\ufffd': 1 }]);
});
