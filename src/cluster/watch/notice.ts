import type { Frame, RawObject } from '../client/replies.js';
import type { Setback } from './pacing.js';

/** What one connection reports. */
export type Notice =
  /** A list begins, so the pages of an unfinished one are void. */
  | { readonly type: 'listing' }
  | { readonly type: 'page'; readonly items: readonly RawObject[] }
  /** The pages since `listing` are the whole state. */
  | { readonly type: 'listed'; readonly version: string }
  | Exclude<Frame, { type: 'BOOKMARK' }>
  /** The watch request ended or went silent, and a new one follows with no backoff. */
  | { readonly type: 'replaced'; readonly reason: 'ended' | 'idle' }
  /** The server's resource version is lower than the last one seen, as after etcd is restored from a backup. */
  | { readonly type: 'rewound' }
  /** Discovery has proven that the kind is gone, and its objects with it. */
  | { readonly type: 'absent' }
  /** The same proof, for an optional watch. It stands for an empty list, and a real one follows when the kind comes. */
  | { readonly type: 'unserved' }
  | {
      readonly type: 'setback';
      readonly setback: Setback;
      readonly error: unknown;
      readonly attempt: number;
      readonly delay: number;
      /** Whether the next attempt goes on from the last version, with no new list. */
      readonly resumes: boolean;
    };
