import { current, Immer } from 'immer';
import { sourcesIn } from '../../cluster/requests/recipe.js';
import { cloneJson, getField, isRecord, opaqueClassOf } from '../../model/json.js';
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
  const changes = differences(object, asJson(current(draft), object));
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

/** `value` as the server would read it. What it shares with `original` is JSON already, and is not copied. */
function asJson(value: unknown, original: unknown): unknown {
  if (value === original) return value;
  if (!isRecord(value) || !isRecord(original) || opaqueClassOf(value)) return cloneJson(value);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, asJson(part, getField(original, key))]));
}
