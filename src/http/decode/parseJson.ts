import { jsonIn } from '../../model/jsonText.js';
import { noteRoundedIntegers } from '../../model/largeIntegers.js';

/** Finds the list of Kubernetes objects in a parsed page or event, which nobody has checked yet. */
export type ObjectsIn = (value: Record<string, unknown>) => unknown;

/** {@link jsonIn} for what a server has sent, whose large integers are noted. */
export function parseJson(text: string): unknown {
  noteRoundedIntegers(text);
  return jsonIn(text);
}
