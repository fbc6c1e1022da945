import crypto from 'node:crypto';
import { isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import type { Ref } from '../../model/ref.js';
import type { SpecReader } from '../../model/transport.js';
import { isRawObject } from '../client/replies.js';

/**
 * A `SpecReader` that returns the `spec` of the cached object, from `held`, when that was parsed from the same text,
 * and otherwise parses the text. Most updates change only the status, and hashing the text costs far less than parsing
 * the spec and comparing the result.
 *
 * The digest is stored on the parsed spec. `freezeLike` either keeps that spec or replaces it with an equal one, so a
 * cached spec's digest may be missing, which costs a parse, but is never wrong.
 */
export function specReader(held: (ref: Ref) => KubeObject | undefined): SpecReader {
  return (text, object) => {
    const digest = sha256(text);
    const known = isRawObject(object) && (held(object.metadata) as { spec?: unknown } | undefined)?.spec;
    return Digested.digestOf(known) === digest ? known : new Digested(JSON.parse(text) as object, digest);
  };
}

class Itself {
  constructor(object: object) {
    return object;
  }
}

/**
 * Adds the private field `#digest` to a plain object: the base constructor returns `spec`, making it `this`. A
 * `WeakMap` would do the same, but its table grows with every spec that comes and goes between two garbage collections.
 */
class Digested extends Itself {
  readonly #digest: string;

  constructor(spec: object, digest: string) {
    super(spec);
    this.#digest = digest;
  }

  static digestOf(spec: unknown): string | undefined {
    return isRecord(spec) && #digest in spec ? spec.#digest : undefined;
  }
}

// `hash` is twice as fast, but came with Node 20.12.
function sha256(text: string): string {
  return crypto.hash?.('sha256', text, 'binary') ?? crypto.createHash('sha256').update(text).digest('binary');
}
