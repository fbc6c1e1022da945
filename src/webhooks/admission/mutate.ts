import { current, Immer } from 'immer';
import { sourcesIn } from '../../cluster/requests/recipe.js';
import { cloneJson, isRecord } from '../../model/json.js';
import { isListDifference, jsonPatchOf } from '../../model/jsonPatch.js';
import { checkNothingRounded } from '../../model/largeIntegers.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { differences, type JsonPatch } from '../../model/patches.js';

// Freezing would reach the objects that a recipe assigns, which are the caller's.
const immer = new Immer({ autoFreeze: false });

/**
 * The patch of what `recipe` changes in a draft of `object`, which is frozen. Lists are changed item by item. So nothing
 * else is sent back, such as an integer that is too large for JavaScript to hold.
 */
export async function patchBy(object: KubeObject, recipe: (draft: never) => unknown): Promise<JsonPatch> {
  const draft = immer.createDraft(object);
  const result = await recipe(draft as never);
  // As in immer, a recipe may return a whole new object. Any other result is just that of an arrow function's last
  // expression, such as the frozen reply to a request.
  const isNew = result !== draft && isRecord(result) && !Object.isFrozen(result);
  const isReplaced = isNew && result.kind === object.kind && isRecord(result.metadata);
  const changes = differences(object, isReplaced ? cloneJson(result) : current(draft));
  if (changes.some(({ path: [field] }) => field === 'apiVersion' || field === 'kind')) {
    throw new TypeError('A recipe cannot change apiVersion or kind');
  }
  const patch = jsonPatchOf(changes, (path) => sourcesIn(isReplaced ? result : draft, path), isListDifference);
  checkNothingRounded({ verb: 'patch', path: describeObject(object), patchType: 'json', body: patch });
  return patch;
}
