import type { CelFunc, CelValue } from '@bufbuild/cel';
import { parseQuantity } from '../../../../model/quantity.js';
import type { Cel } from '../peer.js';
import { Opaque } from './opaque.js';

const ONE = 10n ** 9n;
const MALFORMED = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";

/** `quantity`, `isQuantity`, and the methods of a quantity. */
export function quantityFunctions(cel: Cel): CelFunc[] {
  const { DYN, BOOL, STRING } = cel.CelScalar;
  const quantity = new Opaque<bigint>(cel, 'quantity');
  const parse = (text: string): bigint | undefined => (text === text.trim() ? parseQuantity(text)?.nanos : undefined);
  const signOf = (nanos: bigint): bigint => BigInt(Math.sign(Number(nanos)));
  const isInteger = (nanos: bigint): boolean => nanos % ONE === 0n && BigInt.asIntN(64, nanos / ONE) === nanos / ONE;
  const binary = (name: string, run: (a: bigint, b: bigint) => CelValue): CelFunc =>
    quantity.method(name, [DYN], (a, b: CelValue) => run(a, quantity.unwrap(b) ?? (b as bigint) * ONE));

  return [
    cel.celFunc('isQuantity', [STRING], BOOL, (text) => parse(text) !== undefined),
    cel.celFunc('quantity', [STRING], DYN, (text) => {
      const nanos = parse(text);
      if (nanos === undefined) throw new Error(MALFORMED);
      return quantity.wrap(nanos);
    }),
    cel.celFunc('sign', [DYN], DYN, (value) => signOf(quantity.unwrap(value)!)),
    quantity.method('sign', [], signOf),
    quantity.method('isInteger', [], isInteger),
    quantity.method('asInteger', [], (nanos) => {
      if (!isInteger(nanos)) throw new Error('cannot convert value to integer');
      return nanos / ONE;
    }),
    quantity.method('asApproximateFloat', [], (nanos) => Number(nanos) / Number(ONE)),
    binary('add', (a, b) => quantity.wrap(a + b)),
    binary('sub', (a, b) => quantity.wrap(a - b)),
    binary('compareTo', (a, b) => signOf(a - b)),
    binary('isLessThan', (a, b) => a < b),
    binary('isGreaterThan', (a, b) => a > b),
  ];
}
