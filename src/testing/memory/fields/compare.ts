import { deepEqual, isRecord } from '../../../model/json.js';
import type { Schema } from '../schema/schema.js';
import { fieldSet, SELF, type OwnedFields } from './fieldSet.js';
import { partsOf, type Part } from './parts.js';

/** How two values differ. */
export interface Comparison {
  /** The paths that were added or got another value. */
  readonly changed?: OwnedFields;
  readonly removed?: OwnedFields;
}

/** The paths that a manager owns by applying `value`. */
export function fieldsOf(value: unknown, schema: Schema, self = false): OwnedFields {
  const parts = partsOf(value, schema);
  if (!parts || (parts.size === 0 && isRecord(value))) return SELF;
  return fieldSet(self, parts.keys(), (step) => {
    const part = parts.get(step)!;
    return fieldsOf(part.value, part.schema, !part.declared);
  });
}

/** Compares two versions of a value. One that is `undefined` is absent. */
export function compare(before: Part | undefined, after: Part | undefined): Comparison {
  if (before && after && deepEqual(before.value, after.value)) return {};
  const [old, next] = [before, after].map((side) => side && partsOf(side.value, side.schema));
  const steps = new Set([...(old?.keys() ?? []), ...(next?.keys() ?? [])]);
  const below = new Map([...steps].map((step) => [step, compare(old?.get(step), next?.get(step))]));
  // Beside a value with parts, null counts as an empty one.
  const replaced = steps.size === 0 || (!old && before?.value != null) || (!next && after?.value != null);
  return {
    changed: fieldSet(after !== undefined && (!before || replaced), steps, (step) => below.get(step)!.changed),
    removed: fieldSet(!after, steps, (step) => below.get(step)!.removed),
  };
}
