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

/** The paths of a value, and of every part of it. */
function allPathsOf({ value, schema }: Part): OwnedFields {
  const parts = partsOf(value, schema);
  return parts ? fieldSet(true, parts.keys(), (step) => allPathsOf(parts.get(step)!)) : SELF;
}

/** Compares two versions of a value. One that is `undefined` is absent. */
export function compare(before: Part | undefined, after: Part | undefined): Comparison {
  if (!before) return { changed: allPathsOf(after!) };
  if (!after) return { removed: allPathsOf(before) };
  if (deepEqual(before.value, after.value)) return {};
  const [old, next] = [partsOf(before.value, before.schema), partsOf(after.value, after.schema)];
  const steps = new Set([...(old?.keys() ?? []), ...(next?.keys() ?? [])]);
  const below = new Map([...steps].map((step) => [step, compare(old?.get(step), next?.get(step))]));
  // Beside a value with parts, null counts as an empty one.
  const replaced = steps.size === 0 || (!old && before.value != null) || (!next && after.value != null);
  return {
    changed: fieldSet(replaced, steps, (step) => below.get(step)!.changed),
    removed: fieldSet(false, steps, (step) => below.get(step)!.removed),
  };
}
