import { integer, struct, text, type Case } from './parts.js';

// prettier-ignore
export const FORMATS: [format: string, valid: string[], invalid: string[]][] = [
  ['bsonobjectid', ['507f1f77bcf86cd799439011'], ['507f']],
  ['byte', ['aGk='], ['aGk', '', 'a-b_']],
  ['cidr', ['10.0.0.1/8', '::/0', '010.0.0.0/8'], ['10.0.0.0', '10.0.0.0/33']],
  ['date', ['2028-02-29'], ['2030-02-29', '2030-1-1']],
  ['date-time', ['2030-01-01T00:00:00Z', '2030-01-01t00:00:00.5+01:00'], ['', '2030-01-01', '2030-01-01T00:00:00', '2030-01-01T24:00:00Z']],
  ['duration', ['0', '-1.5h', '3 days', '1w'], ['', '1', '1y']],
  ['email', ['a@b', 'A <a@example.com>'], ['a', 'a b@c', 'a..b@c']],
  ['hexcolor', ['#fff', 'A0A0A0'], ['#ffff']],
  ['hostname', ['a', 'a-b.example.com', 'bücher.de'], ['', 'a_b.com', '-a.com', '*.a.com', 'a.com.', '1.2.3.4']],
  ['ipv4', ['1.2.3.4', '01.2.3.4', '::ffff:1.2.3.4'], ['1.2.3', '1.2.3.256', '::1']],
  ['ipv6', ['::1', '::ffff:1.2.3.4'], ['1.2.3.4', 'fe80::1%a', ':::']],
  ['mac', ['00:00:5e:00:53:01', '0000.5e00.5301'], ['00:00:5e:00:53', '00:00-5e:00:53:01']],
  ['uri', ['https://a/b?c#d', '/a', 'mailto:a@b'], ['', 'a/b', 'http://a b', '/%zz']],
  ['uuid', ['123e4567-e89b-12d3-a456-426614174000', '123E4567E89B12D3A456426614174000'], ['123e4567']],
  ['uuid4', ['123e4567-e89b-42d3-a456-426614174000'], ['123e4567-e89b-12d3-a456-426614174000']],
  ['unheard-of', ['a'], []],
];

const either = (keyword: string) =>
  struct({ a: text, b: text }, { [keyword]: [{ required: ['a'] }, { required: ['b'] }] });
const whole = (rule: string) => `<nil>: Invalid value: "": "$" must ${rule}`;
const embedded = {
  type: 'object',
  'x-kubernetes-embedded-resource': true,
  'x-kubernetes-preserve-unknown-fields': true,
};
const matching = (pattern: string, rule: string): Case => ({
  rule,
  schema: { ...text, pattern },
  value: 'a1',
  causes: [`$: Invalid value: "a1": $ in body should match '${pattern}'`],
});

// prettier-ignore
export const KEYWORDS: Case[] = [
  { rule: 'anyOf takes both alternatives', schema: either('anyOf'), value: { a: '', b: '' }, causes: [] },
  { rule: 'anyOf needs one', schema: either('anyOf'), value: {}, causes: ['$.a: Required value', whole('validate at least one schema (anyOf)')] },
  { rule: 'oneOf takes one alternative', schema: either('oneOf'), value: { b: '' }, causes: [] },
  { rule: 'oneOf needs one', schema: either('oneOf'), value: {}, causes: ['$.a: Required value', whole('validate one and only one schema (oneOf). Found none valid')] },
  { rule: 'oneOf refuses two', schema: either('oneOf'), value: { a: '', b: '' }, causes: [whole('validate one and only one schema (oneOf). Found 2 valid alternatives')] },
  { rule: 'allOf needs all', schema: either('allOf'), value: { a: '' }, causes: ['$.b: Required value', whole('validate all the schemas (allOf)')] },
  { rule: 'not refuses a match', schema: { ...text, not: { enum: ['a'] } }, value: 'a', causes: [whole('not validate the schema (not)')] },
  { rule: 'an int-or-string takes either of its anyOf', schema: { 'x-kubernetes-int-or-string': true, anyOf: [integer, { type: 'string' }] }, value: 'a', causes: [] },
  { rule: 'multipleOf refuses a remainder', schema: { ...integer, multipleOf: 2 }, value: 3, causes: ['$: Invalid value: 3: $ in body should be a multiple of 2'] },
  { rule: 'multipleOf allows for rounding', schema: { type: 'number', multipleOf: 0.1 }, value: 0.3, causes: [] },
  { rule: 'int32 is no range', schema: { ...integer, format: 'int32' }, value: 2 ** 31, causes: [] },
  { rule: 'an embedded resource needs its type', schema: embedded, value: { kind: 'A' }, causes: ['$.apiVersion: Required value'] },
  matching('^[[:alpha:]]+$', 'a pattern may have POSIX classes'),
  { rule: 'a bracket that comes first in a class is a member', schema: { ...text, pattern: '^[]a]+[b[][^]]$' }, value: ']a[c', causes: [] },
  matching('^\\Qa.\\E$', 'a pattern may quote'),
  matching('^(?P<letter>a)$', 'a pattern may name groups'),
  ...FORMATS.flatMap(([format, valid, invalid]) =>
    [...valid, ...invalid].map((value) => ({
      rule: `"${value}" is ${valid.includes(value) ? 'a' : 'no'} ${format}`,
      schema: { ...text, format },
      value,
      causes: valid.includes(value) ? [] : [`$: Invalid value: "${value}": $ in body must be of type ${format}: "${value}"`],
    })),
  ),
];
