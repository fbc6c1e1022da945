import { forgetLastMatch } from './cutOut.js';

/**
 * How many bytes to search at each end of a page. That is ample: a continue token holds little but one object's key.
 */
const MARGIN = 4096;

/** A built-in kind's list starts with its metadata. */
const HEAD = /^\{"kind":"\w+","apiVersion":"[\w./-]+","metadata":\{"resourceVersion":"\w+","continue":"([\w-]+)"/;
/** A custom resource's list has its keys in alphabetical order, so its metadata comes last. */
const TAIL =
  /\],"kind":"\w+","metadata":\{"continue":"([\w-]+)"(?:,"remainingItemCount":\d+)?,"resourceVersion":"\w+"\}\}\n?$/;

/** The token for the page after `page`, found without parsing; `undefined` on the last, or when it is written another way. */
export function continueTokenIn(page: Buffer): string | undefined {
  const found = HEAD.exec(page.toString('latin1', 0, MARGIN)) ?? TAIL.exec(page.subarray(-MARGIN).toString('latin1'));
  forgetLastMatch();
  return found?.[1];
}
