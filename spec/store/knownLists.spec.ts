import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { from, Subject } from 'rxjs';
import { scanStore } from 'rxkube/operators';
import { record } from '../support/observables.js';
import { added, aHistory, deleted, modified, sameItems, sync, thing } from './things.js';

const web = (key, spec = {}) => thing(key, { node: key[0], ...spec }, { labels: { app: key[0] } });

describe.each([
  ['a namespace', (s) => s.list({ namespace: 'a' })],
  ['a selector', (s) => s.list({ labelSelector: 'app=a' })],
  ['a selector in a namespace', (s) => s.list({ namespace: 'a', labelSelector: { app: 'a' } })],
  ['an index value', (s) => s.byIndex('node', 'a')],
])('the list of %s', (_, listIn) => {
  function follow(...events) {
    const source = new Subject<any>();
    const { values } = record(source.pipe(scanStore({ indexes: { node: (o: any) => o.spec.node } })));
    for (const event of [sync(web('a/1'), web('a/2'), web('b/1')), ...events]) source.next(event);
    return values.map(listIn);
  }

  it('is the same array while other objects come, change and go', () => {
    expect(new Set(follow(added(web('b/2')), modified(web('b/1', { size: 2 })), deleted(web('b/1')))).size).toBe(1);
  });

  it('is a new array after each change of its own, and then stays', () => {
    const own = [modified(web('a/2', { size: 2 })), added(web('a/3')), deleted(web('a/1'))];
    const lists = follow(...own, added(web('b/2')));
    expect(lists.map((list) => lists.indexOf(list))).toEqual([0, 1, 2, 3, 3]);
  });

  it('is the same array while it is empty', () => {
    expect(new Set(follow(deleted(web('a/1')), deleted(web('a/2')), added(web('b/2'))).slice(2)).size).toBe(1);
  });
});

it('a list is the same array as in the snapshot before exactly when it has the same objects', () => {
  const queries = [
    (s) => s.list(),
    (s) => s.list({ namespace: 'a' }),
    (s) => s.list({ namespace: 'default' }),
    (s) => s.list({ labelSelector: '!app' }),
    (s) => s.byIndex('tag', 'red'),
    (s) => s.byIndex('tag', 'green'),
  ];
  fc.assert(
    fc.property(aHistory, (events) => {
      const { values } = record(from(events).pipe(scanStore({ indexes: { tag: (o: any) => o.spec.tags } })));
      for (const lists of queries.map((query) => values.map(query))) {
        lists.slice(1).forEach((list, i) => expect(list === lists[i]).toBe(sameItems(list, lists[i])));
      }
    }),
    { seed: 20261231, numRuns: 40 },
  );
});
