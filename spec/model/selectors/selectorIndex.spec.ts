import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { SelectorIndex } from '../../../src/model/selectors/selectorIndex.js';
import { matches, requirementsOf } from '../../../src/model/selectors/labelSelector.js';
import { aSelector, someLabels } from '../../store/selectors.js';

const range = (length: number) => Array.from({ length }, (_, i) => i);

describe('SelectorIndex', () => {
  it('has given, after each object of a search, exactly the selectors that match some object so far', () => {
    const aScope = fc.constantFrom('a', 'a', 'b');
    const edits = fc.array(fc.tuple(fc.nat(15).map(String), aScope, fc.option(aSelector)), {
      maxLength: 20,
      size: 'max',
    });
    fc.assert(
      fc.property(fc.array(fc.tuple(edits, fc.array(fc.tuple(aScope, someLabels))), { maxLength: 4 }), (rounds) => {
        const index = new SelectorIndex<string>();
        const model = new Map<string, [scope: string, selector: string | null]>();
        for (const [changes, objects] of rounds) {
          for (const [key, scope, selector] of changes) {
            model.set(key, [scope, selector]);
            if (selector === null) index.delete(key);
            else index.set(key, scope, requirementsOf(selector), key);
          }
          const search = index.search();
          const [given, expected] = [new Set<string>(), new Set<string>()];
          for (const [scope, labels] of objects) {
            for (const key of search(scope, labels)) if (key) given.add(key);
            for (const [key, [own, selector]] of model) {
              if (own === scope && selector !== null && matches(selector, labels)) expected.add(key);
            }
            expect(given).toEqual(expected);
          }
        }
      }),
      { seed: 20260105, numRuns: 200 },
    );
  });

  it.each<[string, (i: number) => string, number]>([
    ['one label', (i) => `instance=i${i}`, 400],
    ['a shared label and another', (i) => `app=shop,instance=i${i}`, 400],
    ['two labels, each shared by many', (i) => `row=r${i % 20},column=c${Math.floor(i / 20)}`, 400],
    ['In', (i) => `app in (shop,s${i}),instance in (i${i},other)`, 400],
    ['Exists', (i) => `app,own-${i}`, 400],
    ['NotIn', (i) => `instance notin (i${i})`, 400],
    ['DoesNotExist', (i) => `app=shop,!own-${i}`, 400],
    ['a requirement that none meets', (i) => `instance!=i${i},!app`, 0],
    ['nothing', () => '', 400],
  ])('takes steps for the sum of objects and selectors, not their product, with %s', (_, selectorOf, matching) => {
    const index = new SelectorIndex<string>();
    for (const i of range(400)) index.set(`${i}`, '', requirementsOf(selectorOf(i)), `${i}`);
    const search = index.search();
    const steps = range(400).flatMap((i) => [
      ...search('', {
        app: 'shop',
        instance: `i${i}`,
        row: `r${i % 20}`,
        column: `c${Math.floor(i / 20)}`,
        [`own-${i}`]: '',
      }),
    ]);
    expect(new Set(steps.filter(Boolean)).size).toBe(matching);
    expect(steps.length).toBeLessThan(4 * 400);
  });

  it('takes a selector with more combinations of values than memory holds, or more labels than the stack', () => {
    const index = new SelectorIndex<string>();
    index.set(
      'wide',
      '',
      requirementsOf(
        range(40)
          .map((i) => `k${i} in (a,b,c)`)
          .join(),
      ),
      'wide',
    );
    index.set(
      'deep',
      '',
      requirementsOf(
        range(20_000)
          .map((i) => `k${i}=a`)
          .join(),
      ),
      'deep',
    );
    const labels = Object.fromEntries(range(20_000).map((i) => [`k${i}`, 'a']));
    expect([...index.search()('', labels)]).toEqual(['wide', 'deep']);
    index.delete('deep');
    expect([...index.search()('', labels)]).toEqual(['wide']);
  });
});
