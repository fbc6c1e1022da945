import type { ServerObject } from '../document.js';
import { ANY, entrySchema, type Schema } from '../schema/schema.js';
import { fieldsOf } from './compare.js';
import { difference, fieldSet, hasSelf, intersection, stepsOf, union, type OwnedFields } from './fieldSet.js';
import type { Manager } from './managers.js';
import { assemble, takeApart, type NamedPart } from './parts.js';

/** The API version in which a manager's fields are recorded. */
export interface OtherVersion {
  readonly schema: Schema;
  readonly convert: (object: ServerObject) => ServerObject;
}

/**
 * Removes from `merged` what a manager applied before (`last`) and none of `owners` has now, with whatever that leaves
 * empty. The passes are the server's: a shorter way differs from it in the corners. Each manager's fields are looked for
 * in its own API version.
 */
export function prune(
  merged: ServerObject,
  last: Manager,
  owners: readonly Manager[],
  inVersion: (apiVersion: string | undefined) => OtherVersion,
): ServerObject {
  if (!last.fieldsV1) return merged;
  const home = inVersion(last.apiVersion);
  // Versions that have the same schema count as one. That of `last` goes first.
  const owned = new Map<Schema, [OtherVersion, OwnedFields]>();
  for (const { apiVersion, fieldsV1 } of [{ ...last, fieldsV1: undefined }, ...owners]) {
    const version = inVersion(apiVersion);
    owned.set(version.schema, [version, union(owned.get(version.schema)?.[1], fieldsV1)]);
  }
  if (!difference(last.fieldsV1, owned.get(home.schema)![1])) return merged;

  const heldIn = ({ schema, convert }: OtherVersion, object: ServerObject): OwnedFields =>
    withDeclaredParents(fieldsOf(convert(object), schema), schema);
  const without = ({ schema, convert }: OtherVersion, set: OwnedFields): ServerObject =>
    remove(convert(merged), schema, set) as ServerObject;

  const applied = withDeclaredParents(last.fieldsV1, home.schema);
  let pruned = without(home, applied);
  for (const [version, fields] of owned.values()) {
    const kept = union(heldIn(version, pruned), withDeclaredParents(fields, version.schema));
    pruned = without(version, difference(heldIn(version, merged), kept));
  }
  const dropped = intersection(difference(heldIn(home, merged), heldIn(home, pruned)), applied);
  return inVersion(merged.apiVersion).convert(without(home, dropped));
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
