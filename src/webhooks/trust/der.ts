// The few DER encodings (ITU-T X.690) that a certificate needs. Node reads certificates, but does not write them.

/** A tag, the length of the content, and the content. */
export function tagged(tag: number, ...parts: readonly Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const digits: number[] = [];
  for (let rest = content.length; rest > 0; rest >>= 8) digits.unshift(rest & 0xff);
  const length = content.length < 0x80 ? [content.length] : [0x80 | digits.length, ...digits];
  return Buffer.concat([Buffer.of(tag, ...length), content]);
}

export const TRUE = tagged(0x01, Buffer.of(0xff));
/** `bytes` must be the shortest two's complement of the number. */
export const integer = (bytes: Uint8Array): Buffer => tagged(0x02, bytes);
export const bitString = (bytes: Uint8Array, unusedBits = 0): Buffer => tagged(0x03, Buffer.of(unusedBits), bytes);
export const octetString = (bytes: Uint8Array): Buffer => tagged(0x04, bytes);
export const utf8String = (text: string): Buffer => tagged(0x0c, Buffer.from(text));
export const sequence = (...items: readonly Uint8Array[]): Buffer => tagged(0x30, ...items);
export const setOfOne = (item: Uint8Array): Buffer => tagged(0x31, item);

/** An object identifier, such as `2.5.29.17`. */
export function objectId(dotted: string): Buffer {
  const [first = 0, second = 0, ...others] = dotted.split('.').map(Number);
  const bytes = [first * 40 + second, ...others].flatMap((arc) => {
    const digits = [arc & 0x7f];
    for (let rest = arc >> 7; rest > 0; rest >>= 7) digits.unshift(0x80 | (rest & 0x7f));
    return digits;
  });
  return tagged(0x06, Buffer.from(bytes));
}

/** A time in whole seconds. RFC 5280 wants two digits for the year until 2049, and four from then on. */
export function time(ms: number): Buffer {
  const text = new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, '');
  return text < '2050' ? tagged(0x17, Buffer.from(text.slice(2))) : tagged(0x18, Buffer.from(text));
}
