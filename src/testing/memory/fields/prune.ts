import { ANY, entrySchema, type Schema } from '../schema/schema.js';
import { fieldsOf } from './compare.js';
import { difference, fieldSet, hasSelf, intersection, stepsOf, union, type OwnedFields } from './fieldSet.js';
import { assemble, takeApart, type NamedPart } from './parts.js';

/**
 * Removes from `merged` what a manager applied before (`last`) and nobody owns now (`owned`), with whatever that leaves
 * empty. The three passes are the server's: a shorter way differs from it in the corners.
 */
export function prune(merged: unknown, schema: Schema, last: OwnedFields, owned: OwnedFields): unknown {
  if (!difference(last, owned)) return merged;
  const named = (set: OwnedFields): OwnedFields => withDeclaredParents(set, schema);
  const all = named(fieldsOf(merged, schema));
  const leftAfter = (set: OwnedFields): OwnedFields => named(fieldsOf(remove(merged, schema, set), schema));

  const unowned = difference(all, union(leftAfter(named(last)), named(owned)));
  return remove(merged, schema, intersection(difference(all, leftAfter(unowned)), named(last)));
}

/** `set`, and each declared field that leads to something in it. */
function withDeclaredParents(set: OwnedFields, schema: Schema, self = false): OwnedFields {
  return fieldSet(self || hasSelf(set), stepsOf(set), (step) => {
    const key = step.startsWith('f:') ? step.slice(2) : undefined;
    if (key === undefined) return withDeclaredParents(set![step], schema.items ?? ANY);
    return withDeclaredParents(set![step], entrySchema(schema, key) ?? ANY, schema.fields?.has(key));
  });
}

/** `value` without the paths of `set`. What loses all its parts becomes null. */
function remove(value: unknown, schema: Schema, set: OwnedFields): unknown {
  const entries = set && takeApart(value, schema);
  if (!entries) return value;
  const left = entries
    .filter(([step]) => !hasSelf(set[step]))
    .map(([step, part]): NamedPart => [step, { ...part, value: remove(part.value, part.schema, set[step]) }]);
  return left.length > 0 ? assemble(left, value) : null;
}
