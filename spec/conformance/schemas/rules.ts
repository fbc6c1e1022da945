import { integer, intOrString, listMapOf, listOf, mapOf, rules, setOf, struct, text, type Case } from './parts.js';

const positive = (more = {}) => ({ ...integer, ...rules({ rule: 'self > 0', ...more }) });
const fixed = rules({ rule: 'self == oldSelf', message: 'fixed' });
const range = (more: object) =>
  struct({ min: integer, max: integer, limits: mapOf(integer) }, rules({ rule: 'self.min <= self.max', ...more }));
const inverted = { min: 2, max: 1 };
const optionalOld = {
  ...integer,
  ...rules({ rule: 'self > oldSelf.orValue(5)', optionalOldSelf: true, message: 'low' }),
};
const NOT_CHECKED =
  '<nil>: Invalid value: null: some validation rules were not checked because the object was invalid; correct the existing errors to complete validation';
const unconvertible = (type: string, value: string): Case => ({
  rule: `"${value}" is no ${type}`,
  schema: { ...text, ...rules({ rule: `${type}(self) != ${type}(7)`, message: 'seven' }) },
  value,
  causes: [`$: Invalid value: "string": type conversion error from 'string' to '${type}' evaluating rule: seven`],
});
const [a, b] = [
  { name: 'a', size: 1 },
  { name: 'b', size: 2 },
];

// prettier-ignore
export const RULES: Case[] = [
  { rule: 'a rule that holds refuses nothing', schema: positive(), value: 1, causes: [] },
  { rule: 'a rule without a message is quoted', schema: positive(), value: 0, causes: ['$: Invalid value: "integer": failed rule: self > 0'] },
  { rule: 'a message replaces the rule', schema: range({ message: 'inverted' }), value: inverted, causes: ['$: Invalid value: "object": inverted'] },
  { rule: 'a message may be computed', schema: positive({ messageExpression: "'%d is low'.format([self])" }), value: 0, causes: ['$: Invalid value: "integer": 0 is low'] },
  { rule: 'a computed message that fails gives way', schema: positive({ message: 'low', messageExpression: "1 / self > 0 ? 'a' : 'b'" }), value: 0, causes: ['$: Invalid value: "integer": low'] },
  { rule: 'a computed message that is empty gives way', schema: positive({ message: 'low', messageExpression: "' '" }), value: 0, causes: ['$: Invalid value: "integer": low'] },
  { rule: 'the reason may be Required', schema: positive({ message: 'low', reason: 'FieldValueRequired' }), value: 0, causes: ['$: Required value: low'] },
  { rule: 'the reason Duplicate has no message', schema: positive({ message: 'low', reason: 'FieldValueDuplicate' }), value: 0, causes: ['$: Duplicate value: "integer"'] },
  { rule: 'a cause names the type of a list', schema: listOf(integer, rules({ rule: 'false', message: 'no' })), value: [1], causes: ['$: Invalid value: "array": no'] },
  { rule: 'an int-or-string has no type to name', schema: { ...intOrString, ...rules({ rule: 'false', message: 'no' }) }, value: 'a', causes: ['$: Invalid value: "": no'] },
  { rule: 'fieldPath moves the cause', schema: range({ message: 'inverted', fieldPath: '.min' }), value: inverted, causes: ['$.min: Invalid value: "object": inverted'] },
  { rule: 'fieldPath may name a key', schema: range({ message: 'inverted', fieldPath: ".limits['a.b']" }), value: inverted, causes: ['$.limits[a.b]: Invalid value: "object": inverted'] },
  { rule: 'a rule runs on each item', schema: listOf(positive({ message: 'low' })), value: [1, 0], causes: ['$[1]: Invalid value: "integer": low'] },
  { rule: 'a rule runs on each entry', schema: mapOf(positive({ message: 'low' })), value: { a: 0 }, causes: ['$[a]: Invalid value: "integer": low'] },
  { rule: 'a rule does not run on null', schema: { ...positive(), nullable: true }, value: null, causes: [] },
  { rule: 'a rule sees defaults', schema: struct({ size: { ...integer, default: 1 } }, rules('self.size == 1')), value: {}, causes: [] },
  { rule: 'reading an absent field is a fault', schema: range({}), value: { min: 1 }, causes: ['$: Invalid value: "object": no such key: max evaluating rule: self.min <= self.max'] },
  { rule: 'reading beyond a list is a fault', schema: listOf(integer, rules({ rule: 'self[1] > 0', message: 'low' })), value: [1], causes: ['$: Invalid value: "array": index out of bounds: 1 evaluating rule: low'] },
  { rule: 'an int-or-string of the other type is a fault', schema: { ...intOrString, ...rules('self > 0') }, value: 'a', causes: [`$: Invalid value: "": 'no such overload': call arguments did not match a supported operator, function or macro signature for rule: self > 0`] },
  ...['', 'a', '0x10', '9223372036854775808'].map((value) => unconvertible('int', value)),
  unconvertible('uint', '-1'),
  unconvertible('double', 'a'),
  { rule: 'a missing field stops the rules', schema: struct({ a: integer, b: positive() }, { required: ['a'] }), value: { b: 0 }, causes: ['$.a: Required value', NOT_CHECKED] },
  { rule: 'a value out of range does not', schema: { ...positive({ message: 'low' }), minimum: 1 }, value: 0, causes: ['$: Invalid value: "integer": low', '$: Invalid value: 0: $ in body should be greater than or equal to 1'] },

  { rule: 'a transition rule does not run on a create', schema: { ...integer, ...rules('self > oldSelf') }, value: 1, causes: [] },
  { rule: 'a transition rule runs on an update', schema: { ...text, ...fixed }, old: 'a', value: 'b', causes: ['$: Invalid value: "string": fixed'] },
  { rule: 'a transition rule runs on a value that stays', schema: { ...integer, ...rules({ rule: 'self > oldSelf', message: 'low' }) }, old: 1, value: 1, causes: ['$: Invalid value: "integer": low'] },
  { rule: 'a transition rule does not run on a new field', schema: struct({ a: { ...text, ...fixed } }), old: {}, value: { a: 'a' }, causes: [] },
  { rule: 'a transition rule does not run on a removed field', schema: struct({ a: { ...text, ...fixed } }), old: { a: 'a' }, value: {}, causes: [] },
  { rule: 'an item of a list map is compared with the one of its key', schema: listMapOf({ size: { ...integer, ...fixed } }), old: [a, b], value: [b, { ...a, size: 3 }], causes: ['$[1].size: Invalid value: "integer": fixed'] },
  { rule: 'the order of a list counts', schema: listOf(integer, fixed), old: [1, 2], value: [2, 1], causes: ['$: Invalid value: "array": fixed'] },
  { rule: 'the order of a set does not', schema: struct({ a: setOf(integer) }, fixed), old: { a: [1, 2] }, value: { a: [2, 1] }, causes: [] },
  { rule: 'the order of a list map does not', schema: { ...listMapOf({ size: integer }), ...fixed }, old: [a, b], value: [b, a], causes: [] },
  { rule: 'unknown fields that are kept are compared', schema: struct({ a: text }, { 'x-kubernetes-preserve-unknown-fields': true, ...fixed }), old: { b: { c: 1 } }, value: { b: { c: 2 } }, causes: ['$: Invalid value: "object": fixed'] },
  { rule: 'optionalOldSelf runs a rule on a create', schema: optionalOld, value: 5, causes: ['$: Invalid value: "integer": low'] },
  { rule: 'optionalOldSelf holds the old value in an update', schema: optionalOld, old: 7, value: 6, causes: ['$: Invalid value: "integer": low'] },
];
