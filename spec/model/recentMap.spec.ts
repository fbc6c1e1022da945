import { expect, it } from '@jest/globals';
import { RecentMap } from '../../src/model/recentMap.js';

it('a full RecentMap forgets the entry that was used longest ago', () => {
  const map = new RecentMap(2);
  map.set('a', 1);
  map.set('b', 2);
  map.get('a');
  map.set('c', 3);
  expect(['a', 'b', 'c'].map((key) => map.get(key))).toEqual([1, undefined, 3]);
});
