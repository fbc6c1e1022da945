import { noteRoundedIntegers } from '../../../model/largeIntegers.js';

export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_LIST = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_LIST = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const ZERO = 0x30;

/** Node's own search and copy are faster than a loop for a string that is longer than this. */
const LONG_STRING = 256;
/** An integer with at most this many digits is exact. */
const EXACT_DIGITS = 15;

/** Which bytes stand for themselves in a string: ASCII, less control characters, the quote and the backslash. */
const IS_PLAIN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte >= 0x20 && byte < 0x80 && byte !== QUOTE && byte !== BACKSLASH),
);

/** Keys that were read lately, by a hash. Making a string and finding its place among V8's keys costs far more. */
const recentKeys = Array<string>(1024).fill('');

/** What `toString('latin1')` calls, after checks that cost as much as a short string does. */
interface Latin1 {
  latin1Slice(start: number, end: number): string;
}

/**
 * Reads the tokens of JSON that has no white space. A `take…` moves on only if it returns true. The other methods throw
 * at anything that they do not expect, and at the end of the bytes. No result refers to `bytes`.
 */
export class Cursor {
  private readonly end: number;

  constructor(
    readonly bytes: Buffer,
    public at: number,
  ) {
    this.end = bytes.length;
  }

  /** The byte at `at`, or 0 past the end. */
  peek(at = this.at): number {
    return at < this.end ? this.bytes[at]! : 0;
  }

  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  expect(byte: number): void {
    if (!this.take(byte)) throw this.unexpected();
  }

  /** Enters a list or an object, and says whether it has a part. If not, the cursor is past it. */
  enter(open: number, close: number): boolean {
    this.expect(open);
    return !this.take(close);
  }

  /** After a part of a list or an object: whether another follows. If not, the cursor is past `close`. */
  hasMore(close: number): boolean {
    if (this.take(COMMA)) return true;
    this.expect(close);
    return false;
  }

  /** Takes exactly these ASCII characters. */
  takeText(text: string): boolean {
    const { bytes, at } = this;
    if (at + text.length > this.end) return false;
    for (let i = 0; i < text.length; i++) if (bytes[at + i] !== text.charCodeAt(i)) return false;
    this.at += text.length;
    return true;
  }

  /** Takes the string `text`, if it is short, in ASCII, and has no escape but that of a quote. It allocates nothing. */
  takeString(text: string): boolean {
    const { bytes } = this;
    const { length } = text;
    let { at } = this;
    if (length > LONG_STRING || at + length + 1 >= this.end || bytes[at++] !== QUOTE) return false;
    for (let i = 0; i < length; i++) {
      const code = text.charCodeAt(i);
      const byte = bytes[at++]!;
      if (byte === code && IS_PLAIN[byte] === 1) continue;
      if (byte !== BACKSLASH || code !== QUOTE || bytes[at++] !== QUOTE) return false;
    }
    if (bytes[at] !== QUOTE) return false;
    this.at = at + 1;
    return true;
  }

  /** Takes the key `name`, as {@link takeString} does, and its colon. */
  takeKey(name: string): boolean {
    if (!this.takeString(name)) return false;
    this.expect(COLON);
    return true;
  }

  /** Reads a key and its colon. */
  key(): string {
    let hash = 0;
    for (let at = this.at + 1, byte; IS_PLAIN[(byte = this.peek(at))] === 1; at++) hash = (31 * hash + byte) | 0;
    const slot = hash & (recentKeys.length - 1);
    let key = recentKeys[slot]!;
    if (!this.takeString(key) && (key = this.string()).length <= LONG_STRING) recentKeys[slot] = key;
    this.expect(COLON);
    return key;
  }

  string(): string {
    const { bytes, at: start } = this;
    this.expect(QUOTE);
    const limit = Math.min(this.end, start + LONG_STRING);
    let at = start + 1;
    while (at < limit && IS_PLAIN[bytes[at]!] === 1) at++;
    if (this.peek(at) === QUOTE) {
      this.at = at + 1;
      return (bytes as Buffer & Latin1).latin1Slice(start + 1, at);
    }
    this.at = start;
    this.skipString();
    return JSON.parse(bytes.toString('utf8', start, this.at)) as string;
  }

  /** A number, `true`, `false` or `null`. */
  literal(): unknown {
    const start = this.at;
    let value = 0;
    for (let digit; (digit = this.peek() - ZERO) >= 0 && digit <= 9; this.at++) value = 10 * value + digit;
    const digits = this.at - start;
    if (digits === 0) {
      if (this.takeText('true')) return true;
      if (this.takeText('false')) return false;
      if (this.takeText('null')) return null;
    } else if (digits <= EXACT_DIGITS && (digits === 1 || this.peek(start) !== ZERO) && this.isAfterValue()) {
      return value;
    }
    while (!this.isAfterValue()) this.at++;
    // As a list of one, since an integer is noted only between its neighbours.
    const json = `[${this.bytes.toString('latin1', start, this.at)}]`;
    const [number] = JSON.parse(json) as unknown[];
    if (typeof number !== 'number') throw this.unexpected();
    noteRoundedIntegers(json);
    return number;
  }

  /** Moves past a part of a list or an object, without checking its syntax. */
  skipValue(): void {
    for (let depth = 0; depth > 0 || !this.isAfterValue();) {
      const byte = this.peek();
      if (byte === QUOTE) this.skipString();
      else if (this.at++ >= this.end) throw this.unexpected();
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--;
    }
  }

  unexpected(): Error {
    return new SyntaxError(`The byte at ${this.at} is not that of compact JSON`);
  }

  private skipString(): void {
    const { bytes, end } = this;
    for (let at = this.at + 1, from = at; at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) return void (this.at = at + 1);
      if (byte === BACKSLASH) from = ++at;
      else if (at - from > LONG_STRING) {
        // Go on from the backslashes before the next quote, which tell whether it is escaped.
        const quote = bytes.indexOf(QUOTE, at);
        if (quote < 0) break;
        for (at = quote - 1; bytes[at] === BACKSLASH;) at--;
        from = at;
      }
    }
    throw this.unexpected();
  }

  private isAfterValue(): boolean {
    if (this.at >= this.end) throw this.unexpected();
    const byte = this.bytes[this.at];
    return byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_LIST;
  }
}
