import crypto from 'node:crypto';
import { isRecord } from '../../../model/json.js';
import { CLOSE_OBJECT, type Cursor } from './cursor.js';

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

  private constructor(object: object, length: number, digest: string) {
    super(object);
    this.#length = length;
    this.#digest = digest;
  }

  /**
   * Gives `like`, and moves past its text, if that is what comes next. Otherwise it gives the result of `read`, which
   * must be `like` or an object that is not frozen yet, and puts a fingerprint on a new one.
   */
  static spare(cursor: Cursor, like: unknown, read: () => object): object {
    const { bytes, at: start } = cursor;
    const known = isRecord(like) && #digest in like ? like : undefined;
    const end = known ? start + known.#length : start;
    const digest = cursor.peek(end - 1) === CLOSE_OBJECT ? sha256(bytes.subarray(start, end)) : undefined;
    if (known && digest === known.#digest) {
      cursor.at = end;
      return known;
    }
    const object = read();
    const { at } = cursor;
    if (object === like || at - start < SHORTEST) return object;
    return new Fingerprint(object, at - start, (at === end && digest) || sha256(bytes.subarray(start, at)));
  }
}

// `hash` is twice as fast, but came with Node 20.12.
function sha256(text: Uint8Array): string {
  return crypto.hash?.('sha256', text, 'binary') ?? crypto.createHash('sha256').update(text).digest('binary');
}
