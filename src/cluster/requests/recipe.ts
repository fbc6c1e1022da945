import { Immer } from 'immer';
import { cloneJson, isRecord, valueAt } from '../../model/json.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { differences, type Difference } from '../../model/patches.js';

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

/** What `recipe` changes in a draft of `object`, by value and as JSON. */
export function changesOf(object: KubeObject, recipe: (draft: never) => unknown): Difference[] {
  // With no prototypes, `__proto__` and `constructor` are keys like any other.
  const before: unknown = JSON.parse(JSON.stringify(object), (_key, value: unknown) =>
    isRecord(value) ? Object.setPrototypeOf(value, null) : value,
  );
  const after = cloneJson(
    immer.produce(before, (draft) => {
      const result = recipe(draft as never) as Partial<Promise<unknown>> | undefined;
      if (typeof result?.then !== 'function') return;
      // Immer is about to revoke the draft, so the recipe's Promise may reject too. The error below already says why.
      result.then(undefined, () => undefined);
      throw new TypeError(`edit ${describeObject(object)}: the recipe must not be async`);
    }),
  );
  const changed = IDENTITY.find((field) => valueAt(before, field.split('.')) !== valueAt(after, field.split('.')));
  if (changed) throw new TypeError(`edit ${describeObject(object)}: a recipe cannot change ${changed}`);
  return differences(before, after);
}
