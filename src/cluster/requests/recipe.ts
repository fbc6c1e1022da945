import { current, Immer, isDraft, original } from 'immer';
import { cloneJson, deepFreeze, isRecord, valueAt } from '../../model/json.js';
import { partsIn } from '../../model/jsonParts.js';
import { itemsAt, jsonPatchOf, needsJsonPatch } from '../../model/jsonPatch.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { differences, type Difference, type JsonPatch } from '../../model/patches.js';

// Freezing would reach the objects that a recipe assigns, which are the caller's.
const immer = new Immer({ autoFreeze: false });

const IDENTITY = [
  'apiVersion',
  'kind',
  'metadata.name',
  'metadata.namespace',
  'metadata.uid',
  'metadata.resourceVersion',
];

/** What a write changes in an object. */
export interface Edit {
  readonly changes: readonly Difference[];
  /** The JSON patch that makes the changes, when a merge patch cannot. */
  readonly steps: JsonPatch | undefined;
}

/** What `recipe` changes in a draft of `object`, by value and as JSON. */
export function editOf(object: KubeObject, recipe: (draft: never) => unknown): Edit {
  const where = `edit ${describeObject(object)}`;
  const before: unknown = cloneJson(object);
  // With no prototypes, `__proto__` and `constructor` are keys like any other.
  for (const { value } of partsIn(before)) if (isRecord(value)) Object.setPrototypeOf(value, null);
  // Immer does not recurse into what is frozen, so an untouched part may be of any depth.
  deepFreeze(before);

  let edit: Edit | undefined;
  function run(draft: unknown): void {
    const result = recipe(draft as never) as Partial<Promise<unknown>> | undefined;
    if (typeof result?.then === 'function') {
      // Immer is about to revoke the draft, so the recipe's Promise may reject too. The error below already says why.
      result.then(undefined, () => undefined);
      throw new TypeError(`${where}: the recipe must not be async`);
    }
    const after = contentOf(draft);
    const changed = IDENTITY.find((field) => valueAt(before, field.split('.')) !== valueAt(after, field.split('.')));
    if (changed) throw new TypeError(`${where}: a recipe cannot change ${changed}`);
    const changes = differences(before, after);
    const steps = changes.some(needsJsonPatch) ? jsonPatchOf(changes, (path) => sourcesIn(draft, path)) : undefined;
    edit = { changes, steps };
  }
  try {
    immer.produce(before, run);
  } catch (error) {
    // After the recipe, immer recurses over all that changed, for a result that is not used.
    if (!edit) throw error;
  }
  return edit!;
}

/** A draft as JSON. Immer's `current` is the fast way, but it recurses, and a change may be deeper than the stack. */
function contentOf(draft: unknown): unknown {
  try {
    return cloneJson(current(draft));
  } catch (error) {
    if (error instanceof RangeError) return cloneJson(draft);
    throw error;
  }
}

/** The items of the list at `path` as they were before the recipe. A draft knows that, however it was moved or changed. */
export function sourcesIn(draft: unknown, path: readonly string[]): unknown[] | undefined {
  return itemsAt(draft, path)?.map((item) => (isDraft(item) ? original(item) : item));
}
