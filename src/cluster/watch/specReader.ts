import crypto from 'node:crypto';
import { isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import type { Ref } from '../../model/ref.js';
import type { SpecReader } from '../../model/transport.js';
import { isRawObject } from '../client/replies.js';

/**
 * Gives the very `spec` that `held` has for an object, when that was read from the same text, and parses any other. Most
 * updates change only the status, and a digest costs far less than parsing the spec and comparing the result.
 *
 * A digest lives as long as its spec. `freezeLike` keeps a fresh spec or puts an equal one in its place, so a digest is never
 * wrong, and at worst missing.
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
 * Adds a private field to a plain object, where nothing else can see it. A `WeakMap` would do the same, but its table grows
 * with the objects that come and go between two collections.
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
