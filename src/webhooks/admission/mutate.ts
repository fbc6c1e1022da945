import { current, Immer } from 'immer';
import { sourcesIn } from '../../cluster/requests/recipe.js';
import { cloneJson, getField, isRecord, opaqueClassOf } from '../../model/json.js';
import { isListDifference, jsonPatchOf } from '../../model/jsonPatch.js';
import { checkNothingRounded } from '../../model/largeIntegers.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { DEEPEST_DIFFERENCE, differences, type Difference, type JsonPatch } from '../../model/patches.js';

// Freezing would reach the objects that a recipe assigns, which are the caller's.
const immer = new Immer({ autoFreeze: false });

/**
 * The patch of what `recipe` changes in a draft of `object`, which is frozen. Lists are changed item by item. So nothing
 * else is sent back, such as an integer that is too large for JavaScript to hold.
 */
export async function patchBy(object: KubeObject, recipe: (draft: never) => unknown): Promise<JsonPatch> {
  const draft = immer.createDraft(object);
  const result = await recipe(draft as never);
  const changes = changesIn(object, current(draft), []);
  // Any other result is just that of an arrow function's last expression, such as the frozen reply to a request.
  const isCopy = result !== draft && isRecord(result) && result.kind === object.kind && !Object.isFrozen(result);
  if (isCopy && changes.length === 0)
    throw new TypeError('A recipe must change its draft, and not return a new object');
  if (changes.some(({ path: [field] }) => field === 'apiVersion' || field === 'kind')) {
    throw new TypeError('A recipe cannot change apiVersion or kind');
  }
  const patch = jsonPatchOf(changes, (path) => sourcesIn(draft, path), isListDifference);
  checkNothingRounded({ verb: 'patch', path: describeObject(object), patchType: 'json', body: patch });
  return patch;
}

/** The differences between `before` and the JSON of `after`. What the two share is JSON already, and is not looked into. */
function changesIn(before: unknown, after: unknown, path: readonly string[]): Difference[] {
  if (!isRecord(before) || !isRecord(after) || opaqueClassOf(after) || path.length >= DEEPEST_DIFFERENCE) {
    return differences(before, cloneJson(after), path);
  }
  const changes: Difference[] = [];
  for (const key of Object.keys({ ...before, ...after })) {
    const [was, now] = [getField(before, key), getField(after, key)];
    if (was !== now) for (const change of changesIn(was, now, [...path, key])) changes.push(change);
  }
  return changes;
}
