import { describe, expect, it } from '@jest/globals';
import { BehaviorSubject, map, NEVER, of, Subject } from 'rxjs';
import { latestPerCluster, reconcile } from 'rxkube';
import { marbles } from '../../support/marbles.js';
import { silentCluster } from '../clusters.js';

const [a, b, newA] = ['a', 'b', 'a'].map((name) => silentCluster(name));
const lists = { 0: [], a: [a], b: [b], c: [a, b], n: [newA] };
const textOf = (members) => [...members].map(([name, { synced, value }]) => name + (synced ? value : '?')).join(' ');
const texts = (source, pipelineOf) =>
  source.pipe(latestPerCluster(pipelineOf, { backoff: { initial: 2, jitter: 0 } }), map(textOf));

describe('latestPerCluster', () => {
  it('shows a cluster as not synced until it emits, and lets it hold up no other', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const result = hot('c', lists).pipe(latestPerCluster((cluster) => (cluster === a ? cold('--x') : NEVER)));
      const withA = (member) => new Map(Object.entries({ a: member, b: { cluster: b, synced: false } }));
      expectObservable(result).toBe('p-q', {
        p: withA({ cluster: a, synced: false }),
        q: withA({ cluster: a, synced: true, value: 'x' }),
      });
    }));

  it('keeps values across lists, and drops that of a cluster that leaves', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const result = texts(hot('a--c--b--0', lists), () => cold('-1'));
      expectObservable(result).toBe('pq-rs-t--u', { p: 'a?', q: 'a1', r: 'a1 b?', s: 'a1 b1', t: 'b1', u: '' });
    }));

  it("does not give a new cluster the value of its name's last holder", () =>
    marbles(({ hot, cold, expectObservable }) => {
      expectObservable(texts(hot('a--n', lists), () => cold('-1'))).toBe('pq-pq', { p: 'a?', q: 'a1' });
    }));

  it('is not synced from an error until the new pipeline emits', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const attempts = [cold('-1#'), cold('#'), cold('-2')];
      const result = texts(hot('a', lists), () => attempts.shift());
      expectObservable(result).toBe('pqp------r', { p: 'a?', q: 'a1', r: 'a2' });
    }));

  it('keeps the value of a pipeline that completed, and completes with the source', () =>
    marbles(({ hot, cold, expectObservable }) => {
      expectObservable(texts(hot('a---a|', lists), () => cold('-1|'))).toBe('pq--q|', { p: 'a?', q: 'a1' });
    }));

  it('counts undefined as a value', () =>
    marbles(({ expectObservable }) => {
      expectObservable(texts(of([a]), () => of(undefined))).toBe('(pq|)', { p: 'a?', q: 'aundefined' });
    }));

  it('follows a source that is empty, never ends or errors', () =>
    marbles(({ cold, expectObservable }) => {
      for (const source of ['-|', '-', '-#']) expectObservable(texts(cold(source), () => NEVER)).toBe(source);
    }));

  it('shares its pipelines, replays to a late subscriber, and stops after the last', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const inner = cold('-1---2');
      const result = texts(cold('a', lists), () => inner);
      const values = { p: 'a?', q: 'a1', r: 'a2' };
      expectObservable(result, '^---!').toBe('pq', values);
      expectObservable(result, '---^---!').toBe('---q-r', values);
      expectSubscriptions(inner.subscriptions).toBe('^------!');
    }));

  it('never changes a map that it has emitted', () => {
    const maps = [];
    of([a], [b])
      .pipe(latestPerCluster(() => of(1)))
      .subscribe((members) => maps.push(members));
    expect(maps.map(textOf)).toEqual(['a?', 'a1', 'b?', 'b1']);
  });

  it('gives every subscriber one order when a map causes the next list', () => {
    const [source, inner] = [new BehaviorSubject([a]), new Subject()];
    const result = texts(source, () => inner);
    const seen = [];
    result.subscribe((text) => text === 'a1' && source.next([]));
    result.subscribe((text) => seen.push(text));
    inner.next(1);
    expect(seen).toEqual(['a?', 'a1', '']);
  });

  it('is a store that lets runs start while a cluster is dead', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const fleet = hot('c', lists).pipe(latestPerCluster((cluster) => (cluster === a ? cold('1') : NEVER)));
      const result = hot('--k').pipe(
        reconcile((_key, { stores }) => textOf(stores.fleet), { stores: { fleet } }),
        map(({ value }) => value),
      );
      expectObservable(result).toBe('--p', { p: 'a1 b?' });
    }));
});
