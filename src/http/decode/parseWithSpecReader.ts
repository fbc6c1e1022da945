import { isRecord } from '../../model/json.js';
import { noteRoundedIntegers } from '../../model/largeIntegers.js';
import type { SpecReader } from '../../model/transport.js';
import { cutOut, MARK, type Sought } from './cutOut.js';
import { parseJson, type ObjectsIn } from './parseJson.js';

// This pattern only finds the end of a `spec`, by balancing braces. Invalid JSON inside is left for `readSpec` to find.
// A mismatch takes linear time.
const DEEPEST_SPEC = 24;
const OTHER = '[^"{}]*';
const LOOSE_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const braces = (depth: number): string =>
  String.raw`\{${OTHER}(?:(?:${LOOSE_STRING}${depth === 0 ? '' : `|${braces(depth - 1)}`})${OTHER})*\}`;

/** The server writes `spec` right after `metadata`, for built-in kinds and custom ones. */
const BEFORE_SPEC = '},"spec":';
const SPECS: Sought = {
  next(text, from) {
    const at = text.indexOf(BEFORE_SPEC, from);
    return at < 0 ? at : at + BEFORE_SPEC.length;
  },
  pattern: new RegExp(braces(DEEPEST_SPEC), 'y'),
};

/**
 * {@link parseJson}, except that the `spec` of the objects which `objectsIn` finds in the value may come from
 * `readSpec`, which can know it without parsing. When what was cut was not an object's own `spec`, or not valid, the
 * whole text is parsed instead.
 */
export function parseWithSpecReader(text: string, objectsIn: ObjectsIn, readSpec: SpecReader): unknown {
  const { rest, parts } = cutOut(text, SPECS);
  const value = parseJson(rest);
  if (parts.length === 0) return value;
  const objects = isRecord(value) ? objectsIn(value) : undefined;
  const marked = Array.isArray(objects) ? objects.filter(isMarked) : [];
  if (marked.length !== parts.length) return parseJson(text);
  try {
    marked.forEach((object, position) => {
      object.spec = readSpec(parts[position]!, object);
      // A frozen spec is one that was read before.
      if (!Object.isFrozen(object.spec)) noteRoundedIntegers(parts[position]!);
    });
    return value;
  } catch {
    return parseJson(text);
  }
}

function isMarked(object: unknown): object is Record<string, unknown> {
  return isRecord(object) && object.spec === MARK;
}
