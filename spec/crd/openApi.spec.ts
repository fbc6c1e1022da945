import { expect, it } from '@jest/globals';
import * as z from 'zod';
import { celRule, openApi } from 'rxkube/crd';
import { fieldOf } from '../../src/crd/structuralSchema.js';

const schemaOf = (zod) => fieldOf(zod, 'App.spec').schema;
const choice = {
  type: 'object',
  properties: { a: { type: 'string' }, $ref: { 'x-kubernetes-int-or-string': true } },
  oneOf: [{ required: ['a'] }, { required: ['$ref'] }],
  'x-kubernetes-validations': [{ rule: 'true' }],
};

it('passes a schema through as it is, also as the items of a list or the values of a record', () => {
  const open = { 'x-kubernetes-preserve-unknown-fields': true, maxProperties: 1 };
  expect(schemaOf(openApi(choice))).toEqual(choice);
  expect(schemaOf(z.array(openApi(choice)))).toEqual({ type: 'array', items: choice });
  expect(schemaOf(z.record(z.string(), openApi(open)))).toEqual({ type: 'object', additionalProperties: open });
});

it('is required, unless it is optional or has a default', () => {
  const text = openApi({ type: 'string' });
  const shape = { a: text, b: text.optional(), c: text.default('c'), d: openApi({ type: 'string', default: 'd' }) };
  expect(schemaOf(z.object(shape)).required).toEqual(['a']);
});

it('takes a description, a default and rules, which change no other use of it', () => {
  const shared = openApi(choice);
  expect(schemaOf(shared.describe('A choice.').check(celRule('has(self.a)')).default({ a: 'x' }))).toEqual({
    ...choice,
    description: 'A choice.',
    default: { a: 'x' },
    'x-kubernetes-validations': [{ rule: 'true' }, { rule: 'has(self.a)' }],
  });
  expect(schemaOf(shared)).toEqual(choice);
});

it('keeps the schema as it was at the call', () => {
  const given = { type: 'string' };
  const zod = openApi(given);
  given.type = 'integer';
  expect(schemaOf(zod)).toEqual({ type: 'string' });
});

it('refuses a refinement, which the server would not run', () => {
  expect(() => schemaOf(openApi(choice).refine(() => true))).toThrow(
    'App.spec: the API server cannot run a refinement',
  );
});

it.each([
  [undefined, 'schema must be an object, not undefined'],
  [{}, 'schema needs a type'],
  [{ type: ['string', 'null'] }, 'schema has the type ["string","null"]'],
  [{ type: 'array' }, 'schema.items must be a schema'],
  [{ type: 'array', items: { $ref: '#/a' } }, 'schema.items has a "$ref"'],
  [{ type: 'object', additionalProperties: {} }, 'schema.additionalProperties needs a type'],
  [
    { type: 'object', properties: { a: { type: 'string', 'x-kubernetes-patch-strategy': 'merge' } } },
    'schema.properties.a has "x-kubernetes-patch-strategy"',
  ],
])('refuses a schema that is not structural, and names the place: %j', (schema: any, message) => {
  expect(() => openApi(schema)).toThrow(`openApi: ${message}`);
});
