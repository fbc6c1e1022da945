import crypto from 'node:crypto';
import type { Cursor } from './cursor.js';
import { CLOSE_OBJECT } from './cursor.js';

/** Comparing a shorter text costs no more than hashing it. */
const SHORTEST = 256;

class Itself {
  constructor(object: object) {
    return object;
  }
}

/**
 * The length and the SHA-256 digest of the text that an object was read from, by which that text is known again without
 * reading it. They are private fields of the plain object itself: the base constructor returns it, making it `this`. A
 * `WeakMap` would do the same, but its table grows with every object that comes and goes between two garbage collections.
 */
export class Fingerprint extends Itself {
  readonly #length: number;
  readonly #digest: string;

  private constructor(object: object, text: Uint8Array) {
    super(object);
    this.#length = text.length;
    this.#digest = sha256(text);
  }

  /** Notes that `object`, which is not frozen yet, was read from the bytes between `start` and the cursor. */
  static put(object: object, { bytes, at }: Cursor, start: number): void {
    if (at - start >= SHORTEST) new Fingerprint(object, viewOf(bytes, start, at));
  }

  /** Moves past the text that `object` was read from, if that is what comes next. */
  static take(object: object, cursor: Cursor): boolean {
    if (!(#digest in object)) return false;
    const end = cursor.at + object.#length;
    if (cursor.peek(end - 1) !== CLOSE_OBJECT) return false;
    if (sha256(viewOf(cursor.bytes, cursor.at, end)) !== object.#digest) return false;
    cursor.at = end;
    return true;
  }
}

function viewOf(bytes: Buffer, start: number, end: number): Uint8Array {
  return bytes.subarray(start, end);
}

// `hash` is twice as fast, but came with Node 20.12.
function sha256(text: Uint8Array): string {
  return crypto.hash?.('sha256', text, 'binary') ?? crypto.createHash('sha256').update(text).digest('binary');
}
