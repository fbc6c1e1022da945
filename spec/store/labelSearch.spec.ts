import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { matches } from '../../src/model/selectors/labelSelector.js';
import { snapshotOf } from '../../src/store/index.js';
import { Store } from '../../src/store/store.js';
import { TrieSnapshot } from '../../src/store/trieSnapshot.js';
import { aSelector, someLabels, watched } from './selectors.js';
import { deleted, keysOf, modified, sameItems, sync, thing } from './things.js';

const keyAt = (i: number) => `${i % 4 === 0 ? 'small' : 'large'}/n${i}`;
const aList = fc
  .tuple(fc.constantFrom(0, 50, 300, 320), fc.array(someLabels, { minLength: 1, maxLength: 7 }))
  .map(([length, all]) =>
    sync(...Array.from({ length }, (_, i) => thing(keyAt(i), {}, { labels: all[i % all.length] }))),
  );
const anObject = fc.tuple(fc.nat(330), someLabels).map(([i, labels]) => thing(keyAt(i), {}, { labels }));

describe('list with a label selector', () => {
  it('gives what trying every object gives, in old snapshots too, and while the index is half built', () => {
    const aStep = fc.record({
      event: fc.oneof(aList, anObject.map(modified), anObject.map(modified), anObject.map(deleted)),
      stepsAhead: fc.nat(100),
      reads: fc.array(fc.tuple(fc.nat(3), fc.constantFrom('small', 'large', undefined), aSelector), { maxLength: 4 }),
    });
    fc.assert(
      fc.property(aList, fc.array(aStep, { maxLength: 12, size: 'max' }), (first, steps) => {
        const store = new Store<any>([]);
        const snapshots = [store.take(first)!];
        const ahead = TrieSnapshot.indexLabels(snapshots[0], 'namespace')[Symbol.iterator]();
        for (const { event, stepsAhead, reads } of steps) {
          for (let i = 0; i < stepsAhead; i++) ahead.next();
          snapshots.unshift(store.take(event) ?? snapshots[0]);
          for (const [age, namespace, labelSelector] of reads) {
            const snapshot = snapshots[age] ?? snapshots[0];
            const expected = snapshot
              .list({ namespace })
              .filter((each) => matches(labelSelector, each.metadata.labels));
            expect(sameItems(snapshot.list({ namespace, labelSelector }), expected)).toBe(true);
          }
        }
      }),
      { seed: 20260103, numRuns: 60 },
    );
  });

  it.each([
    ['one label', 'instance=i7', ['a/n7']],
    ['a label that all share, and one that they do not', 'app=shop,instance=i7', ['a/n7']],
    ['In', 'app in (shop,blog),instance in (i7,i8)', ['a/n7', 'a/n8']],
    ['Exists', 'app,own-7', ['a/n7']],
    ['NotIn', 'tier notin (web)', ['a/n0']],
    ['DoesNotExist', '!tier,app=shop', ['a/n0']],
    ['a value that no object has', 'app=blog', []],
  ])('looks only at the few objects that may match %s', (_, labelSelector, expected) => {
    let reads = 0;
    const labelsOf = (i) => ({ app: 'shop', instance: `i${i}`, [`own-${i}`]: '', ...(i > 0 && { tier: 'web' }) });
    const snapshot = snapshotOf(
      Array.from({ length: 500 }, (_, i) => thing(`a/n${i}`, {}, { labels: watched(labelsOf(i), () => reads++) })),
    );
    snapshot.list({ namespace: 'a', labelSelector });
    reads = 0;
    expect(keysOf(snapshot.list({ namespace: 'a', labelSelector }))).toEqual(expected);
    expect(reads).toBeLessThan(10);
  });
});
