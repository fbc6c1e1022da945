import { describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { keyOf } from '../../src/model/ref.js';
import { changesBetween, lazyChangesBetween } from '../../src/store/changesBetween.js';
import { snapshotOf } from '../../src/store/index.js';
import { indexersOf } from '../../src/store/indexer.js';
import { Store } from '../../src/store/store.js';
import { deleted, keysOf, modelAfter, modified, sameItems, sync, thing } from './things.js';

const page = (namespace, ...objects): any => ({ type: 'PAGE', namespace, objects });
const listed = (namespace, ...objects): any => ({ type: 'LISTED', namespace, objects });
const storeWith = (tag = ({ spec }) => spec.tag, batch = 0) => new Store<any>(indexersOf({ indexes: { tag } }), batch);

describe('a list that comes in pages', () => {
  it('shows nothing before its end, by when each object has been indexed once', () => {
    const tag = jest.fn(({ spec }: any) => spec.tag);
    const store = storeWith(tag);
    const [x, y] = [thing('a/x', { tag: 'red' }), thing('a/y', { tag: 'red' })];
    expect([store.take(page(undefined, x)), store.take(page(undefined, y))]).toEqual([undefined, undefined]);
    expect(tag).toHaveBeenCalledTimes(2);
    expect(store.take(listed(undefined, x, y))!.byIndex('tag', 'red')).toEqual([x, y]);
    expect(tag).toHaveBeenCalledTimes(2);
  });

  it('gives no snapshot when nothing changed, but does for an empty first list', () => {
    const store = storeWith();
    expect(store.take(listed(undefined))!.size).toBe(0);
    const x = thing('a/x');
    store.take(modified(x));
    expect([store.take(page('a', x)), store.take(listed('a', x))]).toEqual([undefined, undefined]);
  });

  it('stays out of the snapshots of other namespaces, and keeps their changes', () => {
    const tag = jest.fn(({ spec }: any) => spec.tag);
    const store = storeWith(tag);
    store.take(sync(thing('a/old'), thing('b/old')));
    const fresh = thing('a/new');
    store.take(page('a', fresh));
    expect(keysOf(store.take(listed('b', thing('b/new')))!)).toEqual(['a/old', 'b/new']);
    expect(keysOf(store.take(listed('a', fresh))!)).toEqual(['a/new', 'b/new']);
    expect(tag).toHaveBeenCalledTimes(4);
  });

  it('ends as a SYNC would, whichever pages came before it', () => {
    const versions = ['red', 'green'].map((tag) =>
      Array.from({ length: 400 }, (_, i) => thing(`${i % 2 ? 'a' : 'b'}/n${i}`, { tag })),
    );
    const anObject = fc.constantFrom(...versions.flat());
    const aStep = fc
      .tuple(
        fc.constantFrom(page, page, listed),
        fc.constantFrom('a', 'b', undefined),
        fc.nat(1),
        fc.nat(200),
        fc.nat(400),
      )
      .map(([make, namespace, version, from, to]) =>
        make(namespace, ...versions[version].slice(from, to).filter((each) => isIn(namespace, each))),
      );
    const isIn = (namespace, { metadata }) => !namespace || metadata.namespace === namespace;
    const inputs = fc.array(fc.oneof(aStep, aStep, anObject.map(modified), anObject.map(deleted)), {
      maxLength: 20,
      size: 'max',
    });
    fc.assert(
      fc.property(inputs, fc.constantFrom(0, 100, 1000), (history, batch) => {
        const store = storeWith(undefined, batch);
        let snapshot = store.take(sync())!;
        let model = new Map<string, any>();
        for (const input of history) {
          snapshot = store.take(input) ?? snapshot;
          const others = [...model.values()].filter((each) => !isIn(input.namespace, each));
          if (input.type !== 'PAGE')
            model = modelAfter(model, input.objects ? sync(...others, ...input.objects) : input);
          const expected = [...model.keys()].sort().map((key) => model.get(key));
          expect(sameItems(snapshot.list(), expected)).toBe(true);
          expect(
            sameItems(
              snapshot.list({ namespace: 'a' }),
              expected.filter((each) => isIn('a', each)),
            ),
          ).toBe(true);
          expect(
            sameItems(
              snapshot.byIndex('tag', 'red'),
              expected.filter(({ spec }) => spec.tag === 'red'),
            ),
          ).toBe(true);
        }
      }),
      { seed: 20260104, numRuns: 40 },
    );
  });
});

describe('lazyChangesBetween', () => {
  const things = (from, length) =>
    snapshotOf(Array.from({ length }, (_, i) => thing(`a/n${from + i}`, {}, { resourceVersion: `${from}` })));
  const namesOf = (changes: Iterable<any>) =>
    [...changes].map(({ type, before, after }) => `${keyOf(after ?? before)} ${type}`);

  it.each([
    [0, 600],
    [600, 0],
    [600, 600],
  ])('gives few changes in key order, from %i objects to %i', (before, after) => {
    const [older, newer] = [things(0, before), things(100, after)];
    expect(namesOf(lazyChangesBetween(older, newer))).toEqual(namesOf(changesBetween(older, newer)));
  });

  it('gives each of many changes once', () => {
    const [older, newer] = [things(0, 3000), things(100, 3000)];
    expect(namesOf(lazyChangesBetween(older, newer)).sort()).toEqual(namesOf(changesBetween(older, newer)).sort());
  });
});
