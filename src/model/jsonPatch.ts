import { isRecord } from './json.js';
import { holdsLargeInteger } from './largeIntegers.js';
import { originsOf } from './listOrigins.js';
import { DEEPEST_DIFFERENCE, differences, holdsNull, type Difference } from './patches.js';
import type { JsonPatch, JsonPatchOperation } from './patches.js';

/** For the changed list at `path`, the item of the old list that each of its items is known to come from. */
export type SourcesAt = (path: readonly string[]) => readonly unknown[] | undefined;

/** The server refuses a patch with more steps. */
const MOST_STEPS = 10_000;

/** Whether a merge patch cannot make this change: it takes a null for a removal, merges maps, and replaces lists whole. */
export function needsJsonPatch(change: Difference): boolean {
  return holdsNull(change.after) || (isRecord(change.before) && isRecord(change.after)) || goesByItem(change);
}

/**
 * The JSON patch that makes these changes. A list that holds large integers is changed item by item, so that they stay
 * on the server and are not sent back rounded. Any other list is replaced whole, unless `byItem` takes it too.
 */
export function jsonPatchOf(
  changes: readonly Difference[],
  sourcesAt: SourcesAt = () => undefined,
  byItem: (change: Difference) => change is ListDifference = goesByItem,
): JsonPatch {
  function stepsOf(change: Difference): JsonPatchOperation[] {
    if (!byItem(change)) return [wholeStepOf(change)];
    const { path, before, after } = change;
    const origins = originsOf(before, after, sourcesAt(path));
    const arranging = arrangingSteps(change, origins);
    if (!arranging) return [wholeStepOf(change)];
    const inside = origins.flatMap((origin, index) =>
      origin === undefined ? [] : differences(before[origin], after[index], [...path, String(index)]),
    );
    return [...arranging, ...inside.flatMap(stepsOf)];
  }

  function wholeStepOf({ path, before, after }: Difference): JsonPatchOperation {
    if (after === undefined) return { op: 'remove', path: pointerTo(path) };
    // At an index, `add` would insert.
    const mayBeItem = before !== undefined && /^\d+$/.test(path.at(-1)!);
    return { op: mayBeItem ? 'replace' : 'add', path: pointerTo(path), value: after };
  }

  const steps = changes.flatMap(stepsOf);
  return steps.length < MOST_STEPS ? steps : changes.map(wholeStepOf);
}

/** The items of the list at `path` in `value`. Those that are the very objects of the old list are their own sources. */
export function itemsAt(value: unknown, path: readonly string[]): readonly unknown[] | undefined {
  const list = path.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], value);
  return Array.isArray(list) ? list : undefined;
}

/**
 * The JSON patch that puts `after` in the place of `before`, at `path`: in one step, unless it holds large integers.
 * `given` is what `after` was copied from.
 */
export function jsonPatchReplacing(before: unknown, after: unknown, path: readonly string[], given = after): JsonPatch {
  const sourcesAt: SourcesAt = (at) => itemsAt(given, at.slice(path.length));
  if (holdsLargeInteger(after)) return jsonPatchOf(differences(before, after, path), sourcesAt);
  return [{ op: path.length > 0 ? 'add' : 'replace', path: pointerTo(path), value: after }];
}

interface ListDifference extends Difference {
  readonly before: readonly unknown[];
  readonly after: readonly unknown[];
}

/** Whether a list has become another list, and does not lie too deep to be changed item by item. */
export function isListDifference(change: Difference): change is ListDifference {
  return change.path.length < DEEPEST_DIFFERENCE && Array.isArray(change.before) && Array.isArray(change.after);
}

function goesByItem(change: Difference): change is ListDifference {
  return isListDifference(change) && holdsLargeInteger(change.before) && holdsLargeInteger(change.after);
}

/** The steps that remove, insert and move items until each has its new index; `undefined` when they are too many. */
function arrangingSteps(
  { path, before, after }: ListDifference,
  origins: readonly (number | undefined)[],
): JsonPatchOperation[] | undefined {
  const at = (index: number) => `${pointerTo(path)}/${index}`;
  const kept = new Set(origins);
  const removed = [...before.keys()].filter((index) => !kept.has(index));
  const steps = removed.reverse().map((index): JsonPatchOperation => ({ op: 'remove', path: at(index) }));
  // The old items that follow those already in place, the first of them last.
  const waiting = [...before.keys()].filter((index) => kept.has(index)).reverse();
  for (const [index, origin] of origins.entries()) {
    if (steps.length >= MOST_STEPS) return undefined;
    if (origin === undefined) {
      steps.push({ op: 'add', path: at(index), value: after[index] });
      continue;
    }
    const position = waiting.lastIndexOf(origin);
    const distance = waiting.length - 1 - position;
    if (distance > 0) steps.push({ op: 'move', from: at(index + distance), path: at(index) });
    waiting.splice(position, 1);
  }
  return steps;
}

function pointerTo(path: readonly string[]): string {
  return path.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}
