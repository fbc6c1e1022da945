import * as z from 'zod';
import type { $ZodType } from 'zod/v4/core';
import type { V1JSONSchemaProps } from '../kinds/models.js';
import type { Wire } from '../kinds/wire.js';
import { cloneJson, isRecord } from '../model/json.js';
import type { DeepReadonly } from '../model/object.js';
import { anObject } from '../model/options.js';
import type { JsonSchema } from './jsonSchema.js';

/** The field of a zod definition that holds the schema. zod copies it along in `.describe()` and `.check()`. */
const GIVEN = 'rxkubeOpenApi';

const TYPES = ['array', 'boolean', 'integer', 'number', 'object', 'string'];
const UNTYPED = ['x-kubernetes-int-or-string', 'x-kubernetes-preserve-unknown-fields'];
const KEYWORDS = new Set([
  ...['type', 'format', 'nullable', 'default', 'enum', 'title', 'description', 'example', 'externalDocs'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'minLength', 'maxLength', 'pattern'],
  ...['items', 'minItems', 'maxItems', 'uniqueItems', 'allOf', 'anyOf', 'oneOf', 'not'],
  ...['properties', 'required', 'additionalProperties', 'minProperties', 'maxProperties'],
  ...['embedded-resource', 'list-map-keys', 'list-type', 'map-type', 'validations'].map((end) => `x-kubernetes-${end}`),
  ...UNTYPED,
]);

/**
 * A field whose structural schema is written by hand, or copied from another CustomResourceDefinition. It goes into the
 * definition as it is. `T` is the type of its values: nothing checks that it fits, and zod's `parse` takes any value.
 *
 * ```ts
 * openApi<Record<string, string>>({ type: 'object', additionalProperties: { type: 'string' }, maxProperties: 8 });
 * ```
 *
 * It throws a `TypeError` for a field without a type, and for a keyword that a definition cannot hold, such as `$ref`.
 */
export function openApi<T = unknown>(schema: DeepReadonly<Wire<V1JSONSchemaProps>>): z.ZodType<T, T> {
  anObject(schema, 'openApi: schema');
  const given = cloneJson(schema);
  checkStructure(given);
  const definition = { type: 'unknown' as const, [GIVEN]: given };
  return z.unknown().clone(definition) as z.ZodType<T, T>;
}

/** A fresh copy of the schema that {@link openApi} was given, if it made `zod`. */
export function givenSchemaOf(zod: $ZodType): JsonSchema | undefined {
  return cloneJson((zod._zod.def as { [GIVEN]?: JsonSchema })[GIVEN]);
}

// The server checks the rest. But it answers an apply that has an unknown keyword with a 500, and a memoryCluster would
// take such a schema without a word.
function checkStructure(root: unknown): void {
  const pending: [schema: unknown, path: string][] = [[root, 'schema']];
  // The list grows while it is read.
  for (const [schema, path] of pending) {
    if (!isRecord(schema)) throw new TypeError(`openApi: ${path} must be a schema, which is an object`);
    const problem = problemOf(schema);
    if (problem) throw new TypeError(`openApi: ${path} ${problem}`);
    const { properties, items, additionalProperties } = schema;
    for (const [name, field] of Object.entries(properties ?? {})) pending.push([field, `${path}.properties.${name}`]);
    if (schema.type === 'array') pending.push([items, `${path}.items`]);
    if (isRecord(additionalProperties)) pending.push([additionalProperties, `${path}.additionalProperties`]);
  }
}

function problemOf(schema: Record<string, unknown>): string | undefined {
  const unknown = Object.keys(schema).find((keyword) => !KEYWORDS.has(keyword));
  if (unknown === '$ref') return 'has a "$ref"; put the schema that it names in its place';
  if (unknown !== undefined) return `has "${unknown}", which a CustomResourceDefinition cannot hold`;
  if (!schema.type)
    return UNTYPED.some((keyword) => schema[keyword]) ? undefined : `needs a type, ${UNTYPED.join(' or ')}`;
  if (TYPES.includes(schema.type as string)) return undefined;
  return `has the type ${JSON.stringify(schema.type)}; the types are ${TYPES.join(', ')}`;
}
