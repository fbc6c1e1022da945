import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import crypto from 'node:crypto';
import { inspect } from 'node:util';
import { ObjectCache } from '../../../src/cluster/watch/objectCache.js';
import { parseObjects } from '../../../src/http/decode/parseObjects.js';
import { deepEqual } from '../../../src/model/json.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { Thing } from '../support/scriptedCluster.js';

const textOf = (name: string, spec: string) =>
  `{"apiVersion":"${Thing.apiVersion}","kind":"${Thing.kind}","metadata":{"name":"${name}"},"spec":${spec}}`;

/** A cache that is fed from text, as by the real transport. */
function cacheOf(transform?) {
  const cache = new ObjectCache({ verb: 'list', kind: Thing }, transform, (error) => {
    throw error;
  });
  /** The objects whose spec was not parsed. */
  const spared: string[] = [];
  function decode(texts: string[]): any[] {
    const { items } = parseObjects(`{"items":[${texts}]}`, (list) => list.items, cache) as any;
    spared.push(...items.filter(({ spec }) => Object.isFrozen(spec)).map(({ metadata }) => metadata.name));
    return items;
  }
  return {
    spared,
    get: (name: string): any => cache.get({ name }),
    event: (type, text: string) => cache.apply(type, decode([text])[0]),
    list(...texts: string[]) {
      cache.addPage(decode(texts));
      cache.finishList();
    },
  };
}

test('a spec is not parsed again after a list or an event that had the same text', () => {
  const { list, event, spared, get } = cacheOf();
  list(textOf('a', '{"size":1}'), textOf('b', '{"size":2}'));
  const { spec } = get('a');
  event('MODIFIED', textOf('a', '{"size":1},"status":{}'));
  event('MODIFIED', textOf('b', '{"size":3}'));
  expect(spared).toEqual(['a']);
  expect(get('a').spec).toBe(spec);

  list(textOf('a', '{"size":4}'), textOf('b', '{"size":3}'));
  expect(spared).toEqual(['a', 'b']);
  expect([get('a').spec, get('b').spec]).toEqual([{ size: 4 }, { size: 3 }]);
});

test('nor is one that an object shares with its sibling', () => {
  const { list, event, spared } = cacheOf();
  list(textOf('a', '{"size":1}'), textOf('b', '{"size":1}'));
  event('MODIFIED', textOf('b', '{"size":1},"status":{}'));
  expect(spared).toEqual(['b']);
});

test('the digest does not show on a spec', () => {
  const { list, get } = cacheOf();
  list(textOf('a', '{"size":1}'));
  const { spec } = get('a');
  expect([Reflect.ownKeys(spec), Object.getPrototypeOf(spec)]).toEqual([
    ['size'],
    Object.getPrototypeOf(JSON.parse('{}')),
  ]);
  expect(inspect(spec, { showHidden: true })).toBe('{ size: 1 }');
});

test('before Node 20.12, which has no crypto.hash, it works the same', () => {
  const { hash } = crypto;
  Object.assign(crypto, { hash: undefined });
  try {
    const { list, spared, get } = cacheOf();
    for (const size of [1, 1, 2]) list(textOf('a', `{"size":${size}}`));
    expect([spared, get('a').spec]).toEqual([['a'], { size: 2 }]);
  } finally {
    Object.assign(crypto, { hash });
  }
});

test('a transform gets the spec that the server sent, and not its own result', () => {
  const { list, get } = cacheOf(({ spec }) => ({ spec: { size: spec.size + 1 } }));
  for (let round = 0; round < 2; round++) list(textOf('a', '{"size":1}'));
  expect(get('a').spec).toEqual({ size: 2 });
});

test('after any lists and events, each object is frozen and is what JSON.parse gives for its latest text', () => {
  const names = ['a', 'b', 'c'];
  const specs = [
    ...['{}', '{"a":0}', '{"a":-0}', '{"a":"é"}', '{"a":"\\u00e9"}', '{"a":"è"}', '{"a":"ǩ"}', '{"__proto__":{}}'],
    ...['{"a":{"x":1},"b":2}', '{"b":2,"a":{"x":1}}', '{"a":{"x":1},"b":3}', '{"a":1},"spec":{"a":2}', 'null'],
  ];
  // `null` repeats the spec that the object has.
  const version = fc.record({
    name: fc.constantFrom(...names),
    spec: fc.option(fc.constantFrom(...specs), { freq: 2 }),
  });
  const step = fc.oneof(
    fc.record({ type: fc.constantFrom('ADDED', 'MODIFIED', 'MODIFIED', 'DELETED'), versions: fc.tuple(version) }),
    fc.record({ type: fc.constant('list'), versions: fc.array(version, { maxLength: 4 }) }),
  );
  let spared = 0;

  const property = fc.property(fc.array(step, { minLength: 10, maxLength: 20 }), (steps) => {
    const cache = cacheOf();
    let model = new Map<string, string>();
    for (const { type, versions } of steps) {
      const sent = versions.map(({ name, spec }): [string, string] => [name, spec ?? model.get(name) ?? '{}']);
      const texts = sent.map((each) => textOf(...each));
      if (type === 'list') cache.list(...texts);
      else cache.event(type, texts[0]!);
      if (type === 'DELETED') model.delete(sent[0]![0]);
      else model = new Map(type === 'list' ? sent : [...model, ...sent]);

      for (const name of names) {
        const wanted = model.has(name) ? JSON.parse(textOf(name, model.get(name)!)) : undefined;
        expect(deepEqual(cache.get(name), wanted) && isDeeplyFrozen(cache.get(name))).toBe(true);
        expect(Object.is(cache.get(name)?.spec?.a, -0)).toBe(Object.is(wanted?.spec?.a, -0));
      }
    }
    spared += cache.spared.length;
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
  expect(spared).toBeGreaterThan(300);
});
