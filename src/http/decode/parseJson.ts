import { noteRoundedIntegers } from '../../model/largeIntegers.js';

/** Finds the list of Kubernetes objects in a parsed page or event, which nobody has checked yet. */
export type ObjectsIn = (value: Record<string, unknown>) => unknown;

/** The value in `text`, or `undefined` when it is not JSON. The parser's own error quotes the text, which may be secret. */
export function parseJson(text: string): unknown {
  noteRoundedIntegers(text);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
