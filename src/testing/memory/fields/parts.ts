import { getField, isRecord, setField } from '../../../model/json.js';
import { ANY, entrySchema, OPAQUE, zeroOf, type Schema } from '../schema/schema.js';

/** An entry of an object or an item of a list, which can have an owner of its own. */
export interface Part {
  readonly value: unknown;
  readonly schema: Schema;
  /** A field that the schema names. Owning what is in it does not mean owning it. */
  readonly declared?: boolean;
}

/** A part, with the step of a `FieldSet` that leads to it. Items with the same key have the same step. */
export type NamedPart = readonly [step: string, part: Part];

/** Takes a value apart. A scalar or an atomic value has no parts, and gives `undefined`. */
export function takeApart(value: unknown, schema: Schema): NamedPart[] | undefined {
  if (Array.isArray(value))
    return schema.keys && value.map((item) => [stepTo(item, schema), { value: item, schema: schema.items! }]);
  if (!isRecord(value) || schema.atomic || (schema.type !== 'object' && schema.type !== 'any')) return undefined;
  return Object.keys(value).map((key) => [
    `f:${key}`,
    { value: value[key], schema: entrySchema(schema, key) ?? ANY, declared: schema.fields?.has(key) },
  ]);
}

/** Puts parts together again, into a list or an object as `like` is. */
export function assemble(entries: readonly NamedPart[], like: unknown): unknown {
  if (Array.isArray(like)) return entries.map(([, { value }]) => value);
  const record = {};
  for (const [step, { value }] of entries) setField(record, step.slice(2), value);
  return record;
}

/** A value's parts by step. Items with the same key are owned together, so they make one atomic part. */
export function partsOf(value: unknown, schema: Schema): ReadonlyMap<string, Part> | undefined {
  const entries = takeApart(value, schema);
  if (!entries) return undefined;
  const parts = new Map<string, Part>();
  for (const [step, part] of entries) {
    const earlier = parts.get(step);
    parts.set(step, earlier ? { value: [earlier.value, part.value], schema: OPAQUE } : part);
  }
  return parts;
}

/** The step to an item of a list that is not atomic. A key that the item leaves out has its default. */
export function stepTo(item: unknown, list: Schema): string {
  if (list.keys!.length === 0) return `v:${JSON.stringify(item)}`;
  const keys = {};
  for (const key of list.keys!.length > 1 ? list.keys!.toSorted() : list.keys!) {
    const given = isRecord(item) ? getField(item, key) : undefined;
    const field = list.items!.fields?.get(key);
    setField(keys, key, given ?? field?.default ?? (field?.always ? zeroOf(field) : undefined));
  }
  return `k:${JSON.stringify(keys)}`;
}
