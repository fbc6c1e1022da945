import { describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import crypto from 'node:crypto';
import { inspect } from 'node:util';
import { Cursor } from '../../../src/http/decode/guided/cursor.js';
import { ListDecoder } from '../../../src/http/decode/listDecoder.js';
import { checkNothingRounded } from '../../../src/model/largeIntegers.js';
import { databases } from '../../bench/watch/databases.js';
import { pods } from '../../bench/watch/pods.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { aList, anEvent, checkAgrees, exactly, LAWS, type Reply } from './decoderLaws.js';
import { singleFaultsOf } from './jsonTexts.js';

test.each(Object.keys(LAWS))('%s', (law) => fc.assert(LAWS[law]!, { seed: 16, numRuns: 250 }));

const eventOf = (object: string) => `{"type":"MODIFIED","object":${object}}`;
const read = (object: string, like?: object, dropManagedFields = true) =>
  anEvent.decode(eventOf(object), { held: () => like, dropManagedFields }).object;

const MANAGED = '"managedFields":[{"manager":"m","fieldsV1":{"k:{\\"a\\":1}":{}}}]';
const BODY = '"spec":{"a":[1,-0,"\xc3\xa9\\n"],"b":{}},"status":{"c":[{"d":true}],"e":null}';
const BUILT_IN = `{"metadata":{"name":"a","namespace":"n",${MANAGED}},${BODY}}`;
const CUSTOM = `{"kind":"K","metadata":{${MANAGED},"name":"a","ownerReferences":[{"uid":"u"}]},${BODY}}`;

describe.each<[string, Reply, string, string]>([
  ['an event of a built-in kind', anEvent, BUILT_IN, eventOf(BUILT_IN)],
  ['an event of a custom resource', anEvent, CUSTOM, eventOf(CUSTOM)],
  ['a list of a built-in kind', aList, BUILT_IN, `{"metadata":{"continue":"x"},"items":[${BUILT_IN},${BUILT_IN}]}\n`],
  ['a list of a custom resource', aList, CUSTOM, `{"items":[${CUSTOM}\n,{}],"metadata":{"continue":"\xc3\xa9"}}\n`],
])('%s', (_, reply, object, text) => {
  const like = read(object);
  const decoding = { held: () => like, dropManagedFields: true };

  test('is the same with a chunk boundary at any byte', () => {
    for (let at = 1; at < text.length; at++) expect(checkAgrees(reply, text, decoding, [at, Infinity])).toBeDefined();
  });

  test('with any one byte damaged is refused, or read as JSON.parse does, or as if it were whole', () => {
    const whole = exactly(reply.essence(reply.parse(text), decoding));
    const unnoticed = [...singleFaultsOf(text)]
      .map((faulty) => [faulty, checkAgrees(reply, faulty, decoding)])
      .filter(([faulty, decoded]) => decoded !== undefined && reply.parse(faulty) === undefined);
    expect(new Set(unnoticed.map(([, decoded]) => exactly(reply.essence(decoded, decoding))))).toEqual(
      new Set([whole]),
    );
  });
});

test('a chunk that ends in a string of managedFields does not end the item', () => {
  const text = '{"items":[{"metadata":{"managedFields":[{"manager":"}]}},{}]}"}],"name":"a"},"spec":1}]}';
  for (let at = 1; at < text.length; at++) {
    const { items } = aList.decode(text, { dropManagedFields: true }, [at, Infinity]);
    expect(items).toEqual([{ metadata: { name: 'a' }, spec: 1 }]);
  }
});

test.each([pods, databases])('a $kind.kind as a server writes it is read without JSON.parse', ({ objectAt }) => {
  const [first, second] = [0, 1].map((revision) => JSON.stringify(objectAt(3, revision)));
  const parse = jest.spyOn(JSON, 'parse');
  const before = read(first!);
  const after = read(second!, before);
  const { calls } = parse.mock;
  parse.mockRestore();
  expect(calls).toEqual([]);
  expect(Object.values(after).every(isDeeplyFrozen)).toBe(true);
  expect(after.spec).toBe(before.spec);
  expect(after.status.conditions[0]).toBe(before.status.conditions[0]);
});

test('the items of a list share what they have in common', () => {
  const [first, second] = aList.decode(`{"items":[${BUILT_IN},${CUSTOM}]}`, {}).items;
  expect(second.spec).toBe(first.spec);
});

test('an item is handed over as soon as its last byte has come', () => {
  const takeItem = jest.fn(() => 'taken');
  const decoder = new ListDecoder({ takeItem }).write(Buffer.from('{"items":[{"a":1},{"a"'));
  expect(takeItem.mock.calls).toEqual([[{ object: { a: 1 } }]]);
  expect(decoder.write(Buffer.from(':2}],"b":[{}]}')).end()).toEqual({ items: ['taken', 'taken'], b: [{}] });
});

test.each(['["items",[{"a":1}]]', '{"x\\"items":[{"a":1}]}', '{"a":{"items":[{"a":1}]}}'])(
  '%s has no items',
  (text) => {
    expect(aList.decode(text, { takeItem: () => 'taken' })).toEqual(JSON.parse(text));
  },
);

test('an object of 10,000 levels is read from an event and from a list', () => {
  const object = `{"metadata":{"name":"a"},"spec":${'{"a":['.repeat(5000)}1${']}'.repeat(5000)}}`;
  expect(checkAgrees(anEvent, eventOf(object), {})).toBeDefined();
  expect(checkAgrees(aList, `{"items":[${object}]}`, {}, [1000])).toBeDefined();
});

test('an integer that is read rounded is noted, in an event and in a list', () => {
  const write = (body: number) => () => checkNothingRounded({ verb: 'create', path: '/x', body: { body } });
  read('{"spec":{"a":7000000000000000001}}');
  aList.decode('{"items":[{"spec":[-7100000000000000001]}]}', {}, [30]);
  expect(write(7e18)).toThrow('rounded');
  expect(write(-7.1e18)).toThrow('rounded');
});

test('objects are plain, and take no field from a polluted prototype', () => {
  const like = read('{"spec":{"a":1}}');
  Object.assign(Object.prototype, { b: 2 });
  let spec;
  try {
    ({ spec } = read('{"spec":{"a":1,"b":2}}', like));
  } finally {
    Reflect.deleteProperty(Object.prototype, 'b');
  }
  expect(spec).toStrictEqual({ a: 1, b: 2 });
  expect(Object.getPrototypeOf(spec)).toBe(Object.prototype);
});

describe('a long spec', () => {
  const padding = 'x'.repeat(300);
  const objectOf = (size: number) => `{"metadata":{"name":"a"},"spec":{"padding":"${padding}","size":${size}}}`;

  function sizesAfter(like: object): { sizes: number[]; compared: number } {
    const literal = jest.spyOn(Cursor.prototype, 'literal');
    const sizes = [1, 2].map((size) => read(objectOf(size), like).spec.size);
    const compared = literal.mock.calls.length;
    literal.mockRestore();
    return { sizes, compared };
  }

  test('is read again only when its text has changed', () => {
    expect(sizesAfter(read(objectOf(1)))).toEqual({ sizes: [1, 2], compared: 1 });
  });

  test('is known again before Node 20.12 too, which has no crypto.hash', () => {
    const { hash } = crypto;
    Object.assign(crypto, { hash: undefined });
    try {
      expect(sizesAfter(read(objectOf(1)))).toEqual({ sizes: [1, 2], compared: 1 });
    } finally {
      Object.assign(crypto, { hash });
    }
  });

  test('does not show its fingerprint', () => {
    const { spec } = read(objectOf(1));
    expect(inspect(spec, { showHidden: true })).toBe(inspect({ padding, size: 1 }));
  });
});
