import { createHash } from 'node:crypto';
import { sortedJsonOf } from './sortedJson.js';

/** The first 32 hex digits of the SHA-256 of `text`. Digests are stored in users' clusters, so this never changes. */
export function digestOfText(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** The digest of a JSON value, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return digestOfText(sortedJsonOf(value));
}
