import { expect, test } from '@jest/globals';
import { VersionQueue } from '../../../src/cluster/watch/versionQueue.js';

test('a version finds its place among 10,000 later ones in a few comparisons', () => {
  const queue = new VersionQueue<number>();
  for (let version = 10; version < 10_010; version++) queue.add(String(version), version);
  let reads = 0;
  const counting = Object.defineProperty({ toString: () => '11' }, 'length', { get: () => (reads++, 2) });
  queue.add(counting as string, -1);
  expect(reads).toBeLessThan(50);
  expect(queue.takeUpTo('12')).toEqual([10, 11, -1, 12]);
});
