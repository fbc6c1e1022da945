import type { CelFunc } from '@bufbuild/cel';
import type { Cel } from '../peer.js';

const DOUBLE_SYNTAX = /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)$|^nan$/i;

/** The conversions of a text to a number. The evaluator's own are JavaScript's, which take `''` for 0 and `'a'` for NaN. */
export function numberFunctions(cel: Cel): CelFunc[] {
  const { DOUBLE, INT, STRING, UINT } = cel.CelScalar;
  return [
    cel.celFunc('int', [STRING], INT, (text) => {
      const value = BigInt(checked(text, /^[+-]?\d+$/, 'int'));
      if (value !== BigInt.asIntN(64, value)) throw conversionError('int');
      return value;
    }),
    cel.celFunc('uint', [STRING], UINT, (text) => {
      const value = BigInt(checked(text, /^\d+$/, 'uint'));
      if (value !== BigInt.asUintN(64, value)) throw conversionError('uint');
      return cel.celUint(value);
    }),
    cel.celFunc('double', [STRING], DOUBLE, (text) =>
      Number(checked(text, DOUBLE_SYNTAX, 'double').replace(/inf.*/i, 'Infinity')),
    ),
  ];
}

function checked(text: string, syntax: RegExp, type: string): string {
  if (!syntax.test(text)) throw conversionError(type);
  return text;
}

function conversionError(type: string): Error {
  return new Error(`type conversion error from 'string' to '${type}'`);
}
