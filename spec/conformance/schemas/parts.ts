/** A schema for one field, a value for it, and the causes of its refusal. `$` stands for the field's path. */
export interface Case {
  readonly rule: string;
  readonly schema: object;
  /** With this, the object is created with it and then updated. */
  readonly old?: unknown;
  readonly value: unknown;
  readonly causes: readonly string[];
}

export const text = { type: 'string', maxLength: 64 };
export const integer = { type: 'integer' };
export const intOrString = { 'x-kubernetes-int-or-string': true };
export const struct = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
export const listOf = (items: object, more = {}) => ({ type: 'array', maxItems: 8, items, ...more });
export const mapOf = (additionalProperties: object) => ({ type: 'object', maxProperties: 8, additionalProperties });
export const setOf = (items: object) => listOf(items, { 'x-kubernetes-list-type': 'set' });
export const listMapOf = (properties: object, more = {}) =>
  listOf(struct({ name: text, ...properties }, { required: ['name'], ...more }), {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  });
export const rules = (...all: (string | object)[]) => ({
  'x-kubernetes-validations': all.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
