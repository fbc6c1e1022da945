import { describe, expect, it } from '@jest/globals';
import { concat, defer, map, of, retry, Subject, take, tap, throwError } from 'rxjs';
import { changes } from '../../src/operators/changes.js';
import { scanStore } from '../../src/operators/scanStore.js';
import { snapshotOf } from '../../src/store/index.js';
import { added, deleted, keysOf, modified, sync, thing } from '../store/things.js';
import { marbles } from '../support/marbles.js';
import { notificationsOf, synchronous } from '../support/observables.js';

const [a, b, c, a2] = [thing('a'), thing('b'), thing('c'), thing('a', { size: 2 })];
const events = { e: sync(), s: sync(a), t: sync(a, b), b: added(b), m: modified(a2), d: deleted(a), x: deleted(c) };
const snapshots = {
  0: snapshotOf([]),
  1: snapshotOf([a]),
  2: snapshotOf([a, b]),
  3: snapshotOf([a2, b]),
  4: snapshotOf([b]),
};
const keysIn = (snapshot) => keysOf(snapshot).join('');

describe('scanStore', () => {
  it.each([
    ['emits a snapshot after each event', '-s-b-m-d-|', '-1-2-3-4-|', '^--------!'],
    ['emits nothing before the first SYNC', '-b-d-s-|', '-----1-|', '^------!'],
    ['emits a first SYNC that is empty', '-e-e-|', '-0---|', '^----!'],
    ['emits nothing for an event that changes nothing', '-t-b-x-t-|', '-2-------|', '^--------!'],
    ['replaces everything with a later SYNC', '-t-m-s-e-|', '-2-3-1-0-|', '^--------!'],
    ['completes with an empty source', '--|', '--|', '^-!'],
    ['waits with a source that never emits', '---', '---', '^--'],
    ['passes on an error', '-s-#', '-1-#', '^--!'],
  ])('%s', (_, input, output, subscription) =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold(input, events);
      expectObservable(source.pipe(scanStore())).toBe(output, snapshots);
      expectSubscriptions(source.subscriptions).toBe(subscription);
    }),
  );

  it('shares one store, and gives a late subscriber the latest snapshot at once', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('     -s-b---m-d-|', events);
      const store$ = source.pipe(scanStore());
      expectObservable(store$, '^-------!   ').toBe('-1-2---3-', snapshots);
      expectObservable(store$, '-----^      ').toBe('-----2-3-4-|', snapshots);
      expectSubscriptions(source.subscriptions).toBe('^----------!');
    }));

  it('unsubscribes and forgets after the last subscriber', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('     -s-b-m', events);
      const store$ = source.pipe(scanStore());
      expectObservable(store$, '^---!    ').toBe('-1-2', snapshots);
      expectObservable(store$, '------^-!').toBe('-------1', snapshots);
      expectSubscriptions(source.subscriptions).toBe(['^---!', '------^-!']);
    }));

  it.each(['#', '|'])('tells every subscriber of the end (%s), and then starts afresh', (end) =>
    marbles(({ cold, expectObservable }) => {
      const store$ = cold(`-s-${end}`, events).pipe(scanStore());
      expectObservable(store$, '^').toBe(`-1-${end}`, snapshots);
      expectObservable(store$, '--^').toBe(`--1${end}`, snapshots);
      expectObservable(store$, '-----^').toBe(`------1-${end}`, snapshots);
    }),
  );

  it('gives a subscriber that retries at once a new store, which a later one shares', () => {
    const sources = [new Subject<any>(), new Subject<any>()];
    let subscriptions = 0;
    const store$ = defer(() => sources[subscriptions++]!).pipe(scanStore(), map(keysIn));
    const [first, second] = [notificationsOf(store$.pipe(retry(1))), notificationsOf(store$.pipe(retry(1)))];
    sources[0]!.next(sync(a));
    sources[0]!.error(new Error('lost'));
    sources[1]!.next(sync(b));
    expect([first, second, notificationsOf(store$), subscriptions]).toEqual([['a', 'b'], ['a', 'b'], ['b'], 2]);
  });

  it('keeps apart the stores of two sources that use one operator', () => {
    const store = scanStore();
    const [first, second] = [new Subject<any>(), new Subject<any>()];
    const seen = [first, second].map((source) => notificationsOf(source.pipe(store, map(keysIn))));
    first.next(sync(a));
    second.next(sync(b));
    expect(seen).toEqual([['a'], ['b']]);
  });

  it('goes on when an index function throws, and errors when onObjectError does', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const indexes = { size: (object) => object.spec.size.toFixed() };
      const rethrow = () => {
        throw 'error';
      };
      const source = cold('-e-b-|', events);
      expectObservable(source.pipe(scanStore({ indexes, onObjectError: () => {} }))).toBe('-0-4-|', snapshots);
      expectObservable(source.pipe(scanStore({ indexes, onObjectError: rethrow }))).toBe('-0-#', snapshots);
      expectSubscriptions(source.subscriptions).toBe(['^----!', '^--!']);
    }));

  it('serves a synchronous source to each subscriber in turn', () => {
    const store$ = concat(
      of(sync(a), added(b)),
      throwError(() => 'lost'),
    ).pipe(scanStore(), map(keysIn));
    expect(notificationsOf(store$)).toEqual(['a', 'ab', 'lost']);
    expect(notificationsOf(store$)).toEqual(['a', 'ab', 'lost']);
  });

  it('stops a synchronous source when the last subscriber leaves', () => {
    const source = synchronous([sync(a), added(b), added(c)]);
    notificationsOf(source.pipe(scanStore(), take(2)));
    expect(source.sent).toBe(2);
  });

  it.each([[a], [undefined], [{ type: 'BOOKMARK', object: a }]])(
    'errors on a value that is no watch event',
    (value) => {
      expect(notificationsOf(of(value).pipe(scanStore()))[0].message).toContain('A store takes watch events');
    },
  );

  it('names a bad option at the call', () => {
    expect(() => scanStore({ indexes: { node: 'spec.node' } } as any)).toThrow(
      'scanStore: option "indexes.node" must be',
    );
    expect(() => scanStore({ index: {} } as any)).toThrow('scanStore: option "index" is unknown');
  });
});

describe('scanStore, when an event is raised during an emission', () => {
  function setUp(options?) {
    const source = new Subject<any>();
    const store$ = source.pipe(scanStore(options));
    const when = (keys, action) =>
      store$.pipe(
        tap((snapshot) => keysIn(snapshot) === keys && action()),
        map(keysIn),
      );
    return { source, store$, when };
  }

  it('shows all subscribers one order, so changes reports no false deletion', () => {
    const { source, store$, when } = setUp();
    const first = notificationsOf(when('a', () => source.next(added(b))));
    const second = notificationsOf(
      store$.pipe(
        changes(),
        map(({ type }) => type),
      ),
    );
    source.next(sync(a));
    expect([first, second]).toEqual([
      ['a', 'ab'],
      ['added', 'added'],
    ]);
  });

  it('holds it back during the replay to a late subscriber too', () => {
    const { source, store$, when } = setUp();
    const first = notificationsOf(store$.pipe(map(keysIn)));
    source.next(sync(a));
    expect(notificationsOf(when('a', () => source.next(added(b))))).toEqual(['a', 'ab']);
    expect(first).toEqual(['a', 'ab']);
  });

  it('loses neither event when an index function raises it', () => {
    const { source, store$ } = setUp({ indexes: { raise: (object) => void (object === b && source.next(added(c))) } });
    const seen = notificationsOf(store$.pipe(map(keysIn)));
    source.next(sync(a));
    source.next(added(b));
    expect(seen).toEqual(['a', 'ab', 'abc']);
  });

  it.each([
    ['complete', (source) => source.complete()],
    ['lost', (source) => source.error('lost')],
  ])('lets the end (%s) wait its turn', (last, end) => {
    const { source, store$, when } = setUp();
    notificationsOf(when('a', () => (source.next(added(b)), end(source))));
    const second = notificationsOf(store$.pipe(map(keysIn)));
    source.next(sync(a));
    expect(second).toEqual(['a', 'ab', last]);
  });

  it('gives one who subscribes meanwhile the current snapshot at once, and only once', () => {
    const { source, store$, when } = setUp();
    let late, atOnce;
    notificationsOf(
      when('a', () => {
        source.next(added(b));
        late = notificationsOf(store$.pipe(map(keysIn)));
        atOnce = [...late];
      }),
    );
    source.next(sync(a));
    expect([atOnce, late]).toEqual([['a'], ['a', 'ab']]);
  });

  it('does not overflow the stack when each snapshot raises the next event', () => {
    const { source, store$ } = setUp();
    let count = 0;
    store$.subscribe(() => ++count < 20_000 && source.next(modified(thing('a'))));
    source.next(sync(a));
    expect(count).toBe(20_000);
  });
});
