// The server keeps integers of 64 bits, and `JSON.parse` rounds those above 2^53, so that two may even become equal.
// While a review is converted, each is replaced by a nearby number of its own, which is swapped back in the reply.

/** Swaps the large integers in JSON texts for their stand-ins, and back. */
export interface StandIns {
  readonly hide: (json: string) => string;
  readonly reveal: (json: string) => string;
}

/** A string is matched in order to skip it. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\d[\d.eE+-]*/g;
const LARGE = /^[1-9]\d{15,18}$/;

/** A quick test that spares almost every review the rest. */
export function mayHoldLargeIntegers(json: string): boolean {
  return /[:,[]\s*-?\d{16}/.test(json);
}

/** Stand-ins for the integers in these JSON texts. They are in the same order as the integers. A sign stays as it is. */
export function standInsFor(texts: readonly string[]): StandIns {
  const tokens = texts.flatMap((text) => text.match(TOKEN) ?? []);
  const integers = [...new Set(tokens.filter((token) => LARGE.test(token) && !Number.isSafeInteger(Number(token))))];
  integers.sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  let last = 0;
  const pairs = integers.map((integer) => {
    last = Math.max(Number(integer), last + last * Number.EPSILON);
    return [integer, String(last)] as const;
  });
  const swapping = (swaps: Map<string, string>) => (json: string) =>
    json.replace(TOKEN, (token) => swaps.get(token) ?? token);
  return {
    hide: swapping(new Map(pairs)),
    reveal: swapping(new Map(pairs.map(([integer, standIn]) => [standIn, integer]))),
  };
}
