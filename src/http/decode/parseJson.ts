import { jsonIn } from '../../model/jsonText.js';
import { noteRoundedIntegers } from '../../model/largeIntegers.js';

/** {@link jsonIn} for what a server has sent, whose large integers are noted. */
export function parseJson(text: string): unknown {
  noteRoundedIntegers(text);
  return jsonIn(text);
}
