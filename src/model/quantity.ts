const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const NANO = 10n ** 9n;

/** A quantity as the server writes it back, such as `500m` for `0.5`, or `undefined` if `text` is none. */
export function canonicalQuantity(text: string): string | undefined {
  const parts = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:([KMGTPE]i)|[eE]([+-]?\d{1,3})|([numkMGTPE]?))$/.exec(text.trim());
  if (!parts) return undefined;
  const [, plusOrMinus, whole = '', fraction = '', binary, exponent, decimal = ''] = parts;
  const power = (exponent ? Number(exponent) : 3 * DECIMAL.indexOf(decimal) - 9) + 9 - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY.indexOf(binary ?? ''));
  const scale = 10n ** BigInt(Math.abs(power));
  const nanos = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  if (nanos === 0n) return '0';

  const sign = plusOrMinus === '-' ? '-' : '';
  if (binary && nanos % NANO === 0n && nanos >= 1024n * NANO) {
    const [amount, steps] = divideOut(nanos / NANO, 1024n, BINARY.length - 1);
    return `${sign}${amount}${BINARY[steps]}`;
  }
  const [amount, steps] = divideOut(nanos, 1000n, exponent ? Infinity : DECIMAL.length - 1);
  return `${sign}${amount}${exponent && steps !== 3 ? `e${3 * steps - 9}` : DECIMAL[steps]}`;
}

function divideOut(amount: bigint, base: bigint, limit: number): [amount: bigint, steps: number] {
  let steps = 0;
  for (; steps < limit && amount % base === 0n; steps++) amount /= base;
  return [amount, steps];
}
