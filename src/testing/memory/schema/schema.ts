/** The shape of a value, as far as decoding and merging need it. */
export interface Schema {
  /** In `any`, maps merge by key and lists are atomic. An `opaque` value is atomic whatever it holds. */
  readonly type: 'object' | 'array' | 'any' | 'opaque' | ScalarType;
  /** The name of a built-in type, such as `core.PodSpec`. */
  readonly name?: string;
  /** An object's declared fields. */
  readonly fields?: ReadonlyMap<string, Schema>;
  /** An object's other entries, when it may have any. */
  readonly values?: Schema;
  readonly items?: Schema;
  /** An object that has one owner, and is replaced whole. */
  readonly atomic?: boolean;
  /** The fields that identify a list's items in an apply: none for a set, `undefined` for an atomic list. */
  readonly keys?: readonly string[];
  /** The same for a strategic merge patch: empty for a list of scalars, `undefined` for a list that is replaced. */
  readonly patchKey?: string;
  /** Go writes this field even when it was never set. */
  readonly always?: boolean;
  /** Go leaves this field out when it is `0`, `false` or `""`. */
  readonly omitZero?: boolean;
  readonly default?: unknown;
}

export type ScalarType =
  'string' | 'integer' | 'number' | 'boolean' | 'bytes' | 'time' | 'microTime' | 'quantity' | 'intOrString';

export const OPAQUE: Schema = { type: 'opaque' };

/** Field ownership is followed this far into a value without a schema, which bounds the recursion over it. */
const DEEPEST_OWNED = 100;
export const ANY: Schema = anyDownTo(DEEPEST_OWNED);

function anyDownTo(depth: number): Schema {
  return depth === 0 ? OPAQUE : { type: 'any', values: anyDownTo(depth - 1) };
}

const ZEROS: Partial<Record<Schema['type'], unknown>> = {
  string: '',
  integer: 0,
  number: 0,
  boolean: false,
  intOrString: 0,
  quantity: '0',
};

/** What Go writes for a field that was never set, unless it is a struct. */
export function zeroOf(schema: Schema): unknown {
  return ZEROS[schema.type] ?? null;
}

/** The schema of an object's entry, or `undefined` where it may have no such entry. */
export function entrySchema(schema: Schema, key: string): Schema | undefined {
  return schema.fields?.get(key) ?? schema.values;
}
