import { isRecord } from '../../model/json.js';
import { cutOut, MARK, type Sought } from './cutOut.js';
import { parseJson, type ObjectsIn } from './parseJson.js';

// The grammar of `managedFields` as the server writes it. It matches only valid JSON, so cutting a match out cannot
// hide a syntax error. No two alternatives start with the same character, so a mismatch takes linear time.
const DEEPEST_FIELD_SET = 24;
const PLAIN = String.raw`[^"\\\x00-\x1f]*`;
const VALID_STRING = String.raw`"${PLAIN}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN})*"`;
const objectPattern = (value: string): string => String.raw`\{(?:${VALID_STRING}:${value}(?:,(?=")|(?=\})))*\}`;
const fieldSetPattern = (depth: number): string =>
  depth === 0 ? String.raw`\{\}` : objectPattern(fieldSetPattern(depth - 1));
const ENTRY = objectPattern(`(?:${VALID_STRING}|${fieldSetPattern(DEEPEST_FIELD_SET)})`);

/** A sticky pattern for a list of managed fields. */
const MANAGED_FIELDS = new RegExp(String.raw`\[(?:${ENTRY}(?:,(?=\{)|(?=\])))*\]`, 'y');

const LISTS: Sought = { next: nextList, pattern: MANAGED_FIELDS };

/**
 * {@link parseJson}, except that the objects which `objectsIn` finds in the value may lack `metadata.managedFields`.
 * Those are often half of the text, and the half that is slowest to parse.
 *
 * Every `managedFields` list is cut out of the text, and `parseRest` parses what is left. If a list turns out to have
 * been elsewhere than in an object's own metadata, as in a manifest embedded in a `spec`, the whole text is parsed
 * instead.
 */
export function parseWithoutManagedFields(text: string, objectsIn: ObjectsIn, parseRest = parseJson): unknown {
  const { rest, parts } = cutOut(text, LISTS);
  const value = parseRest(rest);
  if (parts.length === 0) return value;
  const objects = isRecord(value) ? objectsIn(value) : undefined;
  return Array.isArray(objects) && objects.filter(unmark).length === parts.length ? value : parseJson(text);
}

function nextList(text: string, from: number): number {
  // Searching for `Fields":[` is faster than for `"managedFields":[`: `indexOf` stops at each occurrence of the first
  // character, and in JSON an `F` is far rarer than a quote.
  for (let at = text.indexOf('Fields":[', from); at >= 0; at = text.indexOf('Fields":[', at + 1)) {
    if (text.endsWith('"managed', at)) return at + 'Fields":'.length;
  }
  return -1;
}

function unmark(object: unknown): boolean {
  if (!isRecord(object) || !isRecord(object.metadata) || object.metadata.managedFields !== MARK) return false;
  const { managedFields, ...metadata } = object.metadata;
  object.metadata = metadata;
  return true;
}
