import { describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { auditTime, filter, from, map, of, Subject, take, tap } from 'rxjs';
import { keyOf } from '../../src/model/ref.js';
import { changes } from '../../src/operators/changes.js';
import { scanStore } from '../../src/operators/scanStore.js';
import { snapshotOf } from '../../src/store/index.js';
import { added, aHistory, deleted, modified, sameItems, sync, thing } from '../store/things.js';
import { marbles } from '../support/marbles.js';
import { notificationsOf, synchronous } from '../support/observables.js';

const [a, b, c] = [thing('a'), thing('b'), thing('c')];
const a2 = thing('a', { size: 2 });
const reborn = thing('a', {}, { uid: 'new' });
const snapshots = {
  0: snapshotOf([]),
  1: snapshotOf([a]),
  2: snapshotOf([b, a]),
  3: snapshotOf([a2, b]),
  4: snapshotOf([b]),
  5: snapshotOf([reborn]),
  6: snapshotOf([a]),
};
const expected = {
  A: { type: 'added', after: a, initial: true },
  B: { type: 'added', after: b, initial: true },
  a: { type: 'added', after: a },
  b: { type: 'added', after: b },
  c: { type: 'added', after: c },
  m: { type: 'modified', before: a, after: a2 },
  d: { type: 'deleted', before: a },
  e: { type: 'deleted', before: a2 },
  f: { type: 'deleted', before: b },
  r: { type: 'added', after: reborn },
};

function naiveChanges(older, newer) {
  const keyed = (snapshot) => new Map<string, any>([...snapshot].map((o) => [keyOf(o), o]));
  const [olds, news] = [keyed(older), keyed(newer)];
  return [...new Set([...olds.keys(), ...news.keys()])].sort().flatMap((key): any[] => {
    const [before, after] = [olds.get(key), news.get(key)];
    if (before === after) return [];
    if (before?.metadata.uid === after?.metadata.uid) return [{ type: 'modified', before, after }];
    return [before && { type: 'deleted', before }, after && { type: 'added', after }].filter(Boolean);
  });
}

describe('changes', () => {
  it.each([
    ['emits additions, modifications and deletions', '-1-2-3-4-|', '-A-b-m-e-|', '^--------!'],
    ['marks the first snapshot as initial, sorted by key', '-2----|', '-(AB)-|', '^-----!'],
    ['marks nothing after an empty first snapshot', '-0-1-|', '---a-|', '^----!'],
    ['sorts the changes between two snapshots by key', '-1-3----0----|', '-A-(mb)-(ef)-|', '^------------!'],
    ['reports a new uid as deleted, then added', '-1-5----|', '-A-(dr)-|', '^-------!'],
    ['emits nothing for a snapshot of the same objects', '-1-1-6-|', '-A-----|', '^------!'],
    ['completes with an empty source', '--|', '--|', '^-!'],
    ['waits with a source that never emits', '---', '---', '^--'],
    ['passes on an error', '-1-#', '-A-#', '^--!'],
  ])('%s', (_, input, output, subscription) =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold(input, snapshots);
      expectObservable(source.pipe(changes())).toBe(output, expected);
      expectSubscriptions(source.subscriptions).toBe(subscription);
    }),
  );

  it('gives each subscriber its own start, and unsubscribes with it', () =>
    marbles(({ hot, expectObservable, expectSubscriptions }) => {
      const source = hot('        -1-2----3', snapshots);
      const changes$ = source.pipe(changes());
      expectObservable(changes$, '^---!').toBe('-A-b', expected);
      expectObservable(changes$, '--^  ').toBe('---(AB)-m', expected);
      expectSubscriptions(source.subscriptions).toBe(['^---!', '--^']);
    }));

  it('loses nothing after auditTime, and leaves out what came and went', () =>
    marbles(({ cold, expectObservable }) => {
      const events = { s: sync(a), b: added(b), c: added(c), x: deleted(c), m: modified(a2) };
      const source = cold('s-------bcmx', events).pipe(scanStore(), auditTime(5), changes());
      expectObservable(source).toBe('-----A-------(mb)', expected);
    }));

  it('yields exactly what a new list reveals, deletions included', () => {
    const seen = notificationsOf(of(sync(a, b), sync(a, c)).pipe(scanStore(), changes()));
    expect(seen).toStrictEqual([expected.A, expected.B, expected.f, expected.c, 'complete']);
  });

  it.each([
    ['JSON', () => ({ list: [1, { a: null }] })],
    ['what a transform may add', () => ({ set: new Set([1]), map: new Map([['a', {}]]), date: new Date(1), n: NaN })],
    ['10,000 levels', () => JSON.parse(`${'{"a":'.repeat(10_000)}1${'}'.repeat(10_000)}`)],
  ])('takes an equal copy in another store, or in a new list, for no change: %s', (_, spec) => {
    const copy = () => thing('a', spec());
    const typesIn = (snapshots$) =>
      notificationsOf(
        snapshots$.pipe(
          changes(),
          map(({ type }) => type),
        ),
      );
    expect(typesIn(of(snapshotOf([copy()]), snapshotOf([copy()])))).toEqual(['added', 'complete']);
    expect(typesIn(of(sync(copy()), sync(copy())).pipe(scanStore()))).toEqual(['added', 'complete']);
  });

  it.each([
    ['a field', { size: 1 }, { size: 2 }],
    ['a key', { a: undefined }, { b: undefined }],
    ['a Set', new Set([1]), new Set([2])],
    ['a Date', new Date(1), new Date(2)],
    ['the class', new Set(), new Map()],
    ['an instance that hides its content', new URL('http://127.0.0.1/a'), new URL('http://127.0.0.1/b')],
  ])('reports another object under the same resource version: %s', (_, one, other) => {
    const [before, after] = [thing('a', one), thing('a', other)];
    const seen = notificationsOf(of(snapshotOf([before]), snapshotOf([after])).pipe(changes()));
    expect(seen[1]).toEqual({ type: 'modified', before, after });
  });

  it('believes a MODIFIED event, though its object is an equal copy', () => {
    const seen = notificationsOf(of(sync(a), modified({ ...a })).pipe(scanStore(), changes()));
    expect(seen[1]).toEqual({ type: 'modified', before: a, after: a });
  });

  it('stops a synchronous source, in the middle of a snapshot, when the subscriber leaves', () => {
    const source = synchronous([snapshots[2], snapshots[3]]);
    expect(notificationsOf(source.pipe(changes(), take(1)))).toEqual([expected.A, 'complete']);
    expect(source.sent).toBe(1);
  });

  it('finishes one snapshot before a snapshot or an error that is raised meanwhile', () => {
    const source = new Subject<any>();
    const raise = ({ initial, after }) => initial && after === a && (source.next(snapshots[1]), source.error('lost'));
    const seen = notificationsOf(source.pipe(changes(), tap<any>(raise)));
    source.next(snapshots[2]);
    expect(seen).toEqual([expected.A, expected.B, expected.f, 'lost']);
  });

  it('errors on a value that is no snapshot', () => {
    expect(notificationsOf(of(sync(a)).pipe(changes()))[0].message).toBe(
      'changes: each value must be a Snapshot, from scanStore or reflect, not an object',
    );
  });

  it("reads another copy of rxkube's snapshots, alone or mixed with its own", async () => {
    jest.resetModules();
    const other = await import('../../src/store/index.js');
    const source = of(other.snapshotOf([a]), other.snapshotOf([a, b]), snapshots[3], other.snapshotOf([b]));
    expect(notificationsOf(source.pipe(changes()))).toEqual([
      expected.A,
      expected.b,
      expected.m,
      expected.e,
      'complete',
    ]);
  });

  it("does not visit the unchanged objects of another copy's store", async () => {
    jest.resetModules();
    const other = await import('../../src/operators/scanStore.js');
    const { proxy, revoke } = Proxy.revocable(c, {});
    const source = new Subject<any>();
    const seen = notificationsOf(
      source.pipe(
        other.scanStore(),
        changes(),
        filter(({ initial }) => !initial),
      ),
    );
    source.next(sync(a, proxy));
    revoke();
    source.next(modified(a2));
    expect(seen).toEqual([expected.m]);
  });

  // Invariant: whichever snapshots are left out, the changes are those that a naive comparison of the rest finds.
  it('agrees with a naive comparison, also when snapshots are sampled', () => {
    const flat = (list) => list.flatMap(({ type, before, after, initial }) => [type, before, after, initial]);
    fc.assert(
      fc.property(aHistory, fc.array(fc.boolean()), (history, skips) => {
        // As on a server, each object has a version of its own.
        const versioned = new Map();
        const version = (o) =>
          versioned.get(o) ??
          versioned.set(o, { ...o, metadata: { ...o.metadata, resourceVersion: `${versioned.size}` } }).get(o);
        const events = history.map((e) =>
          e.objects ? sync(...e.objects.map(version)) : { ...e, object: version(e.object) },
        );
        const sampled$ = from(events).pipe(
          scanStore(),
          filter((_, position) => !skips[position]),
        );
        const sampled = notificationsOf(sampled$).slice(0, -1);
        const naive = sampled.flatMap((snapshot, i) =>
          i > 0
            ? naiveChanges(sampled[i - 1], snapshot)
            : naiveChanges([], snapshot).map((change) => ({ ...change, initial: true })),
        );
        expect(sameItems(flat(notificationsOf(sampled$.pipe(changes())).slice(0, -1)), flat(naive))).toBe(true);
      }),
      { seed: 20260103, numRuns: 50 },
    );
  });
});
