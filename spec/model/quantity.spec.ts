import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { canonicalQuantity, compareQuantities } from '../../src/model/quantity.js';

describe('compareQuantities', () => {
  it.each([
    ['1024Mi', '1Gi'],
    [0.5, '500m'],
    [1e21, '1000E'],
    [1e-7, '100n'],
    [-0, '0Ki'],
    [' 1e3 ', '+1k'],
  ])('finds one amount equal in any notation: %p and %p', (a, b) => {
    expect([compareQuantities(a, b), compareQuantities(b, a)]).toEqual([0, 0]);
  });

  it.each([
    ['1G', '1Gi'],
    ['-1Gi', '1n'],
    ['9007199254740992', '9007199254740993'],
    ['1E', '1000000000000000000.000000001'],
  ])('orders amounts exactly, also where a double cannot: %p and %p', (a, b) => {
    expect([compareQuantities(a, b), compareQuantities(b, a)]).toEqual([-1, 1]);
  });

  it('rounds away from zero to a whole nano', () => {
    expect([compareQuantities('0.1n', '1n'), compareQuantities('-1.1n', '-2n')]).toEqual([0, 0]);
  });

  it('caps an amount with a binary suffix, and no other, at the largest integer of 64 bits', () => {
    expect([compareQuantities('16Ei', '9223372036854775807'), compareQuantities('16Ei', '10E')]).toEqual([0, -1]);
  });

  it.each(['', '.', 'Gi', '1GB', '1K', '1 Gi', '1e', '1e1.5', '1Ki3', '0x10', '1,5'])('refuses the text %p', (text) => {
    const message = `compareQuantities: b must be a quantity such as "500m", "1Gi" or 2, not ${JSON.stringify(text)}`;
    expect(() => compareQuantities(1, text)).toThrow(new RangeError(message));
  });

  it.each([NaN, Infinity])('refuses the number %p', (number) => {
    expect(() => compareQuantities(number, 1)).toThrow(
      `a must be a quantity such as "500m", "1Gi" or 2, not ${number}`,
    );
  });

  it.each([undefined, null, 1n, ['1']])('refuses what is neither a string nor a number: %p', (value: any) => {
    expect(() => compareQuantities(value, 1)).toThrow('compareQuantities: a must be a string or a number');
  });

  it('refuses an absurd exponent or length without computing the amount', () => {
    expect(() => compareQuantities('1e999999999', 1)).toThrow('an exponent from -999 to 999, not "1e999999999"');
    expect(() => compareQuantities('9'.repeat(1e7), 1)).toThrow('at most 1000 characters, not 10000000');
  });
});

it('keeps the amount of a quantity in its canonical form', () => {
  const suffix = fc.constantFrom('', 'n', 'm', 'k', 'E', 'Ki', 'Gi', 'Ei', 'e-12', 'e4');
  fc.assert(
    fc.property(fc.integer(), fc.nat(), suffix, (whole, fraction, end) => {
      const text = `${whole}.${fraction}${end}`;
      expect(compareQuantities(text, canonicalQuantity(text)!)).toBe(0);
    }),
  );
});
