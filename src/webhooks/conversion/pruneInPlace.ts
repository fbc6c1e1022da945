import { schemaOfField, type JsonSchema } from '../../crd/jsonSchema.js';
import { isRecord } from '../../model/json.js';

const OF_EVERY_RESOURCE = ['apiVersion', 'kind', 'metadata'];

/**
 * Removes what the API server would: fields that `schema` lacks, and nulls that it does not allow. Otherwise a field that
 * both converters merely spread would seem to survive. A field that `schema` lacks stays if `spares` says so.
 */
export function pruneInPlace<T>(value: T, schema: JsonSchema, spares?: (name: string) => boolean): T {
  forEachPruned(value, schema, (parent, name, isUnknown) => {
    if (!isUnknown || !spares?.(name)) delete parent[name];
  });
  return value;
}

/** The fields that `schema` lacks, at any depth: each one's name by its path. */
export function unknownFieldsIn(value: unknown, schema: JsonSchema): Map<string, string> {
  const names = new Map<string, string>();
  forEachPruned(value, schema, (parent, name, isUnknown, path) => {
    if (isUnknown && parent[name] !== undefined) names.set(`${path}.${name}`, name);
  });
  return names;
}

/** `path` is that of the parent, without the indexes of lists: `.spec.nodes`. */
type Visit = (parent: Record<string, unknown>, name: string, isUnknown: boolean, path: string) => void;

/** It recurses no deeper than the schema. */
function forEachPruned(value: unknown, schema: JsonSchema, visit: Visit, path = '', isOpen = false): void {
  const keepsUnknown = isOpen || schema['x-kubernetes-preserve-unknown-fields'];
  if (Array.isArray(value) && schema.items)
    for (const item of value) forEachPruned(item, schema.items, visit, path, keepsUnknown);
  if (!isRecord(value)) return;
  for (const name of Object.keys(value)) {
    if (schema['x-kubernetes-embedded-resource'] && OF_EVERY_RESOURCE.includes(name)) continue;
    const field = schemaOfField(schema, name);
    if (field ? value[name] === null && field.type && !field.nullable : !keepsUnknown) visit(value, name, !field, path);
    else if (field && typeof value[name] === 'object') forEachPruned(value[name], field, visit, `${path}.${name}`);
  }
}
