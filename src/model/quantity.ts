import { satisfying } from './options.js';

/** An amount as it is written: `'500m'`, `'1Gi'`, `'1e3'` or a number. A built-in kind gives it back as a string. */
export type Quantity = string | number;

const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const NANO = 10n ** 9n;
const LARGEST_BINARY = (2n ** 63n - 1n) * NANO;

// The length and the exponent's three digits bound the work. `1e999999999` would be a number of 400 MB.
const LONGEST = 1000;
const SYNTAX = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?0*\d{1,3})|([numkMGTPE]?))$/;

interface ParsedQuantity {
  /** The amount in billionths. */
  readonly nanos: bigint;
  readonly notation: 'binary' | 'decimal' | 'exponent';
}

/**
 * Compares two quantities exactly: -1 when `a` is the smaller, 0 when they are equal, and 1 when `a` is the larger.
 *
 * ```ts
 * compareQuantities('1024Mi', '1Gi'); // 0
 * compareQuantities(0.5, '600m'); // -1
 * ```
 *
 * As on the server, an amount is rounded away from zero to a whole `1n`, and one with a suffix such as `Ei` is at most
 * 2⁶³ − 1. It throws a `RangeError` for what is no quantity, has over 1,000 characters or has an exponent beyond ±999.
 */
export function compareQuantities(a: Quantity, b: Quantity): -1 | 0 | 1 {
  const difference = nanosOf(a, 'compareQuantities: a') - nanosOf(b, 'compareQuantities: b');
  return difference < 0n ? -1 : difference > 0n ? 1 : 0;
}

const aStringOrNumber = satisfying((value) => ['string', 'number'].includes(typeof value), 'a string or a number');

function nanosOf(quantity: Quantity, label: string): bigint {
  aStringOrNumber(quantity, label);
  const text = String(quantity);
  const parsed = parseQuantity(text);
  if (parsed) return parsed.nanos;
  if (text.length > LONGEST) {
    throw new RangeError(`${label} must have at most ${LONGEST} characters, not ${text.length}`);
  }
  const expected = /\d[eE][+-]?\d{4,}$/.test(text)
    ? 'a quantity with an exponent from -999 to 999'
    : 'a quantity such as "500m", "1Gi" or 2';
  throw new RangeError(
    `${label} must be ${expected}, not ${typeof quantity === 'string' ? JSON.stringify(text) : text}`,
  );
}

/** The amount and the notation of a quantity, or `undefined` if `text` is none. */
export function parseQuantity(text: string): ParsedQuantity | undefined {
  const parts = text.length > LONGEST ? undefined : SYNTAX.exec(text.trim());
  if (!parts) return undefined;
  const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = parts;
  const power = (exponent ? Number(exponent) : 3 * DECIMAL.indexOf(decimal) - 9) + 9 - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY.indexOf(binary ?? ''));
  const scale = 10n ** BigInt(Math.abs(power));
  const rounded = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  const size = binary && rounded > LARGEST_BINARY ? LARGEST_BINARY : rounded;
  return { nanos: sign === '-' ? -size : size, notation: binary ? 'binary' : exponent ? 'exponent' : 'decimal' };
}

/** A quantity as the server writes it back, such as `500m` for `0.5`, or `undefined` if `text` is none. */
export function canonicalQuantity(text: string): string | undefined {
  const parsed = parseQuantity(text);
  if (!parsed) return undefined;
  const { nanos, notation } = parsed;
  if (nanos === 0n) return '0';

  if (notation === 'binary' && nanos % NANO === 0n && (nanos < 0n ? -nanos : nanos) >= 1024n * NANO) {
    const [amount, steps] = divideOut(nanos / NANO, 1024n, BINARY.length - 1);
    return `${amount}${BINARY[steps]}`;
  }
  const hasExponent = notation === 'exponent';
  const [amount, steps] = divideOut(nanos, 1000n, hasExponent ? Infinity : DECIMAL.length - 1);
  return `${amount}${hasExponent && steps !== 3 ? `e${3 * steps - 9}` : DECIMAL[steps]}`;
}

function divideOut(amount: bigint, base: bigint, limit: number): [amount: bigint, steps: number] {
  let steps = 0;
  for (; steps < limit && amount % base === 0n; steps++) amount /= base;
  return [amount, steps];
}
