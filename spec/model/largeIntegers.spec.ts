import { expect, test } from '@jest/globals';
import { checkNothingRounded, noteRoundedIntegers, ROUNDED_LIMIT } from '../../src/model/largeIntegers.js';

const write = (value: unknown) => () => checkNothingRounded({ verb: 'create', path: '/x', body: { a: [{ value }] } });

test('an integer that was read rounded is refused, wherever in the text it stood', () => {
  for (let offset = 0; offset < 40; offset++) {
    const text = String((offset % 2 ? -1n : 1n) * (2n ** 53n + 1n + 4n * BigInt(offset)));
    noteRoundedIntegers(`{"${'k'.repeat(offset)}":[1,${text}]}`);
    expect(write(Number(text))).toThrow('create /x: a[0].value holds an integer that was rounded');
  }
});

test.each([
  ['is written as it was read', '1758000000123456800', 1758000000123456800],
  ['is a float on the server too', '100000000000000000001', 1e20],
  ['stood in a string', '"3000000000000000001"', 3e18],
  ['was the digits of a fraction', '0.4000000000000000001', 4e18],
])('a number that %s is sent', (_, text, value) => {
  noteRoundedIntegers(`{"value":${text}}`);
  expect(write(value)).not.toThrow();
});

test('only the latest integers are remembered, and a refusal renews one', () => {
  let next = 2n ** 54n + 1n;
  const readMany = () => noteRoundedIntegers(`[${Array.from({ length: ROUNDED_LIMIT }, () => (next += 4n))}]`);
  noteRoundedIntegers('[5000000000000000001,6000000000000000001]');
  readMany();
  expect(write(5e18)).toThrow();
  readMany();
  expect(write(5e18)).toThrow();
  expect(write(6e18)).not.toThrow();
});
