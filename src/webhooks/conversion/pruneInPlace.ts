import { schemaOfField, type JsonSchema } from '../../crd/jsonSchema.js';
import { isRecord } from '../../model/json.js';

const OF_EVERY_RESOURCE = ['apiVersion', 'kind', 'metadata'];

/**
 * Removes what the API server would: fields that `schema` lacks, and nulls that it does not allow. Otherwise a field that
 * both converters merely spread would seem to survive. It recurses no deeper than the schema.
 */
export function pruneInPlace<T>(value: T, schema: JsonSchema, isOpen = false): T {
  const keepsUnknown = isOpen || schema['x-kubernetes-preserve-unknown-fields'];
  if (Array.isArray(value) && schema.items) for (const item of value) pruneInPlace(item, schema.items, keepsUnknown);
  if (!isRecord(value)) return value;
  for (const name of Object.keys(value)) {
    if (schema['x-kubernetes-embedded-resource'] && OF_EVERY_RESOURCE.includes(name)) continue;
    const field = schemaOfField(schema, name);
    if (field ? value[name] === null && field.type && !field.nullable : !keepsUnknown) delete value[name];
    else if (field) pruneInPlace(value[name], field);
  }
  return value;
}
