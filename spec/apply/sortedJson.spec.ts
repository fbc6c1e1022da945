import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { sortedJsonOf } from '../../src/apply/sortedJson.js';
import { writeJson } from '../../src/model/jsonText.js';
import { json } from '../cluster/support/jsonValues.js';

const expected = (value: unknown) => writeJson(value, { sortKeys: true });

test('sortedJsonOf writes what writeJson writes with sorted keys', () => {
  const values = fc.oneof(json, fc.jsonValue({ stringUnit: 'binary' }), fc.anything({ withDate: true }));
  fc.assert(
    fc.property(values, (value) => sortedJsonOf(value) === expected(value)),
    { seed: 1, numRuns: 3000 },
  );
});

test('keys that look like numbers are sorted as text', () => {
  expect(sortedJsonOf({ b: '"\\', 9: [], 10: {}, a: undefined })).toBe('{"10":{},"9":[],"b":"\\"\\\\"}');
});

test('a value may be as deep as the server allows', () => {
  const text = `${'{"a":['.repeat(5000)}1${']}'.repeat(5000)}`;
  expect(sortedJsonOf(JSON.parse(text))).toBe(text);
});
