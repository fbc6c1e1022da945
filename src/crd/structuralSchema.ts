import { globalRegistry, util, type $ZodObject, type $ZodRecord, type $ZodType, type $ZodTypes } from 'zod/v4/core';
import { getField, setField } from '../model/json.js';
import { checksOf, lengthLimits, refuseCheck, type Check } from './checks.js';
import { defaultValueOf } from './defaultValue.js';
import { refuse, type JsonSchema } from './jsonSchema.js';
import { applyMarker, isMarker } from './markers.js';
import { numberSchema } from './numberSchema.js';
import { givenSchemaOf } from './openApi.js';
import { patternOf, stringSchema } from './stringSchema.js';
import { enumSchema, orNull, unionSchema } from './unionSchema.js';

/** A field of an object: its schema, and whether a writer may leave it out. */
export interface Field {
  readonly schema: JsonSchema;
  readonly optional: boolean;
}

/** Where a schema stands: the field's name for messages, and the schemas that it is inside of. */
interface SchemaPlace {
  readonly path: string;
  readonly ancestors: readonly $ZodType[];
}

/** Stops recursion through a function that makes a new schema each time, which never meets an ancestor. */
const DEEPEST = 200;

const TRANSFORM = 'the API server cannot transform a value';
const REFUSALS: Readonly<Record<string, string>> = {
  date: 'JSON has no dates; use z.iso.datetime()',
  bigint: 'JSON has no bigints; use z.int() or z.string()',
  map: 'JSON has no Maps; use z.record()',
  set: 'JSON has no Sets; use z.array().check(listSet())',
  tuple: 'the items of a list share one schema; use z.array().length() or z.object()',
  intersection: 'an intersection has no structural schema; use .extend()',
  catch: 'the API server cannot replace a bad value; use .default()',
  custom: 'the API server cannot run a custom check; use z.unknown()',
  pipe: TRANSFORM,
  transform: TRANSFORM,
};

/**
 * Turns a zod schema into a structural schema, and refuses whatever the API server could not enforce. zod's own
 * `toJSONSchema` will not do: it drops refinements silently, and writes references and unions that the server rejects.
 */
export function fieldOf(zod: $ZodType, path: string): Field {
  return convert(zod, { path, ancestors: [] }, []);
}

/** The schema of an object with these fields. */
export function objectOf(fields: readonly (readonly [string, Field])[]): JsonSchema {
  const properties = {};
  for (const [name, { schema }] of fields) setField(properties, name, schema);
  const required = fields.filter(([, { optional }]) => !optional).map(([name]) => name);
  return { type: 'object', properties, required: required.length > 0 ? required : undefined };
}

// `outer` holds the checks of the wrappers around `zod`, as in `z.string().optional().check(…)`.
function convert(zod: $ZodType, { path, ancestors }: SchemaPlace, outer: readonly Check[]): Field {
  if (typeof zod?._zod?.def?.type !== 'string') refuse(path, 'expected a zod 4 schema');
  if (ancestors.includes(zod) || ancestors.length > DEEPEST) {
    refuse(path, 'a schema cannot contain itself; use z.unknown() for a value of any shape');
  }
  const own = checksOf(zod);
  const checks = [...own.filter((check) => !isMarker(check)), ...outer];
  const field = unwrap(zod as $ZodTypes, { path, ancestors: [...ancestors, zod] }, checks);
  for (const marker of own.filter(isMarker)) applyMarker(field.schema, marker, path);
  describe(field.schema, zod, path);
  return field;
}

function unwrap(zod: $ZodTypes, place: SchemaPlace, checks: readonly Check[]): Field {
  const { def } = zod._zod;
  switch (def.type) {
    case 'optional':
    case 'nonoptional': {
      const { schema } = convert(def.innerType, place, checks);
      return { schema, optional: def.type === 'optional' || schema.default !== undefined };
    }
    case 'nullable': {
      const { schema, optional } = convert(def.innerType, place, checks);
      return { schema: orNull(schema), optional };
    }
    case 'default':
    case 'prefault': {
      const { schema } = convert(def.innerType, place, checks);
      return { schema: { ...schema, default: defaultValueOf(def, place.path) }, optional: true };
    }
    case 'readonly':
      return convert(def.innerType, place, checks);
    case 'lazy':
      return convert(def.getter(), place, checks);
    case 'union': {
      const typed = def.options.filter((option) => option._zod.def.type !== 'null');
      const options = typed.map((option) => convert(option, place, checks));
      const schemas = options.map(({ schema }) => schema);
      const schema = unionSchema(schemas, place.path);
      return {
        schema: typed.length < def.options.length ? orNull(schema) : schema,
        optional: options.some(({ optional }) => optional),
      };
    }
    default: {
      const schema = schemaOf(zod, place, checks);
      // Only a schema from `openApi` has a default here.
      return { schema, optional: schema.default !== undefined };
    }
  }
}

function schemaOf(zod: $ZodTypes, place: SchemaPlace, checks: readonly Check[]): JsonSchema {
  const { def } = zod._zod;
  const { path } = place;
  if ('coerce' in def && def.coerce) refuse(path, TRANSFORM);
  if (def.type === 'string') return stringSchema(checks, path);
  if (def.type === 'number') return numberSchema(checks, path);
  if (def.type === 'array') {
    const { min, max, others } = lengthLimits(checks);
    for (const check of others) refuseCheck(path, check);
    return { type: 'array', items: childOf(def.element, place, '[*]').schema, minItems: min, maxItems: max };
  }

  const refusal = getField(REFUSALS, def.type);
  if (refusal) refuse(path, refusal);
  for (const check of checks) refuseCheck(path, check);
  switch (def.type) {
    case 'boolean':
      return { type: 'boolean' };
    case 'enum':
      return enumSchema(util.getEnumValues(def.entries), path);
    case 'literal':
      return enumSchema(def.values, path);
    case 'template_literal':
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- zod keeps a template's pattern nowhere else
      return { type: 'string', pattern: patternOf(zod._zod.pattern!, path) };
    case 'object':
      return objectSchema(def, place);
    case 'record':
      return recordSchema(def, place);
    case 'any':
    case 'unknown':
      return givenSchemaOf(zod) ?? { nullable: true, 'x-kubernetes-preserve-unknown-fields': true };
    default:
      refuse(path, `Kubernetes has no type for a zod "${def.type}"`);
  }
}

function objectSchema({ shape, catchall }: $ZodObject['_zod']['def'], place: SchemaPlace): JsonSchema {
  const fields = Object.entries(shape).map(([name, zod]) => [name, childOf(zod, place, `.${name}`)] as const);
  if (!catchall || catchall._zod.def.type === 'never') return objectOf(fields);
  const others = otherFields(catchall, place);
  if (!others.additionalProperties) return { ...objectOf(fields), ...others };
  if (fields.length > 0) refuse(place.path, 'an object cannot have both named fields and a typed catchall');
  return others;
}

function recordSchema({ keyType, valueType }: $ZodRecord['_zod']['def'], place: SchemaPlace): JsonSchema {
  if (keyType._zod.def.type !== 'string' || checksOf(keyType).length > 0) {
    refuse(place.path, "a record's keys must be a plain z.string(); use z.object() for known keys, or a celRule");
  }
  return otherFields(valueType, place);
}

function otherFields(value: $ZodType, place: SchemaPlace): JsonSchema {
  const { schema } = childOf(value, place, '.*');
  return schema['x-kubernetes-preserve-unknown-fields'] && !schema.type && !givenSchemaOf(value)
    ? { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }
    : { type: 'object', additionalProperties: schema };
}

function childOf(zod: $ZodType, { path, ancestors }: SchemaPlace, step: string): Field {
  return convert(zod, { path: path + step, ancestors }, []);
}

function describe(schema: JsonSchema, zod: $ZodType, path: string): void {
  const { title, description, ...rest } = globalRegistry.get(zod) ?? {};
  const extension = Object.keys(rest).find((key) => key.startsWith('x-kubernetes-'));
  if (extension) refuse(path, `.meta() cannot set ${extension}; use .check() with celRule, listMap, listSet or atomic`);
  if (title !== undefined) schema.title = title;
  if (description !== undefined) schema.description = description;
}
