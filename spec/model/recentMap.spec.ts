import { describe, expect, it } from '@jest/globals';
import { RecentMap } from '../../src/model/recentMap.js';

function setUp(floor: number) {
  const clock = { time: 0, now: () => clock.time };
  return { clock, map: new RecentMap<number>(floor, { maxIdle: 100, clock }) };
}

describe('a RecentMap', () => {
  it('keeps any number of keys that are used in turn', () => {
    const { clock, map } = setUp(2);
    const keys = Array.from({ length: 50 }, (_, index) => index);
    for (const key of keys) map.set(`${key}`, key);
    for (const time of [100, 200, 300]) {
      clock.time = time;
      expect(keys.map((key) => map.get(`${key}`))).toEqual(keys);
    }
  });

  it('forgets every idle entry at its next use', () => {
    const { clock, map } = setUp(0);
    for (const key of 'abc') map.set(key, 1);
    clock.time = 1;
    map.set('b', 2);
    clock.time = 101;
    expect([map.get('a'), map.size, map.get('b')]).toEqual([undefined, 1, 2]);
  });

  it('with no retention has a fixed size', () => {
    const map = new RecentMap(2);
    for (const key of 'abc') map.set(key, 1);
    expect([...'abc'].map((key) => map.get(key))).toEqual([undefined, 1, 1]);
  });

  it('keeps the entries that were used last, however long they are idle', () => {
    const { clock, map } = setUp(2);
    for (const key of 'abc') map.set(key, 1);
    map.get('a');
    clock.time = 1e9;
    expect([...'abc'].map((key) => map.get(key))).toEqual([1, undefined, 1]);
  });
});
