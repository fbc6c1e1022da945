import { canonicalQuantity } from '../../../model/quantity.js';

/** A quantity as a count of its smallest unit, `1n`, or `undefined` if `text` is none. */
export function nanosOf(text: string): bigint | undefined {
  const [, digits, exponent, suffix = ''] = /^(-?\d+)(?:e(.+)|(.*))$/.exec(canonicalQuantity(text) ?? '') ?? [];
  if (!digits) return undefined;
  if (suffix.endsWith('i')) return BigInt(digits) * 1024n ** BigInt(' KMGTPE'.indexOf(suffix[0]!)) * 10n ** 9n;
  return BigInt(digits) * 10n ** BigInt(exponent ? Number(exponent) + 9 : 3 * 'num kMGTPE'.indexOf(suffix || ' '));
}
