// The API server prunes what it sends by the installed definition. So a field that this process's schema lacks comes from
// another release, as in a rollout. This process cannot tell whether the other version has that field too. It passes the
// field on, for the server to prune if need be, and also keeps it in the annotation.

import { cloneJson, getField, isRecord, setField } from '../../model/json.js';
import { marksOf, placesOf } from './listItems.js';
import { DEEPEST } from './losses.js';
import { pruneInPlace, unknownFieldsIn } from './pruneInPlace.js';
import { contentOf, runConverter, type Document, type Target } from './runConverter.js';

interface Converted {
  readonly result: Document;
  /** Whether the object had a field that its schema lacks. */
  readonly hasUnknown: boolean;
  /** The paths of those that the result has at their own path. */
  readonly copied: readonly string[];
}

/**
 * Runs the converter, and passes on the fields that `from` lacks: to where the converter spreads them, and to their own
 * path if their parent is there.
 */
export function convertWithUnknown(object: Document, from: Target, to: Target): Converted {
  const content = contentOf(object);
  const unknown = unknownFieldsIn(content, from.schema);
  if (unknown.size === 0) return { result: runConverter(object, to), hasUnknown: false, copied: [] };
  const names = new Set(unknown.values());
  const result = runConverter(object, to, (name) => names.has(name));
  return {
    result,
    hasUnknown: true,
    copied: copyUnknown(content, pruneInPlace(cloneJson(content), from.schema), result),
  };
}

/** Copies what `whole` has beyond `known` into the gaps of `target`, and gives the paths that `target` then has. */
function copyUnknown(whole: unknown, known: unknown, target: unknown, path = '', depth = 0): string[] {
  if (depth > DEEPEST) return [];
  if (Array.isArray(whole) && Array.isArray(known) && Array.isArray(target)) {
    const marks = known.map((item) => marksOf(item, undefined));
    return placesOf(marks, target, undefined).flatMap((place, index) =>
      place === undefined ? [] : copyUnknown(whole[index], known[index], target[place], path, depth + 1),
    );
  }
  if (!isRecord(whole) || !isRecord(known) || !isRecord(target)) return [];
  return Object.entries(whole).flatMap(([name, value]) => {
    if (value === undefined || value === null) return [];
    if (Object.hasOwn(known, name))
      return copyUnknown(value, known[name], getField(target, name), `${path}.${name}`, depth + 1);
    if (getField(target, name) === undefined) setField(target, name, cloneJson(value));
    return [`${path}.${name}`];
  });
}
