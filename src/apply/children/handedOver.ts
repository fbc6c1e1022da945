import type { Applier } from '../applier.js';
import { valueAtSteps, withValueAt } from '../declare/fieldPath.js';
import type { ChildBody } from '../resources.js';
import { marked } from './marks.js';
import type { ManifestChild } from './wantedChild.js';

/** The values of a child's handed-over fields, by the JSON of each field's steps. `null` is a field that is not set. */
export type HandedValues = Readonly<Record<string, unknown>>;

/** The child's manifest with its marks, and without the handed-over fields: what is hashed and checked for drift. */
export function checkedManifestOf(applier: Applier, { body, handedOver }: ManifestChild): ChildBody {
  const manifest = marked(applier, body);
  return handedOver.reduce((rest, steps) => withValueAt(rest, steps, undefined) as ChildBody, manifest);
}

/** The values that `object` has in the handed-over fields of `child`. An item of a list that it lacks gets the manifest's. */
export function handedValuesIn(object: object, { body, handedOver }: ManifestChild): HandedValues {
  const entries = handedOver.map((steps) => {
    const item = steps.slice(0, steps.findLastIndex((step) => typeof step !== 'string') + 1);
    return [JSON.stringify(steps), valueAtSteps(valueAtSteps(object, item) ? object : body, steps) ?? null];
  });
  return Object.fromEntries(entries) as HandedValues;
}

/** `body` with `values` in the handed-over fields of `child`. */
export function withHandedValues(body: ChildBody, { handedOver }: ManifestChild, values: HandedValues): ChildBody {
  return handedOver.reduce(
    (whole, steps) => withValueAt(whole, steps, values[JSON.stringify(steps)] ?? undefined) as ChildBody,
    body,
  );
}
