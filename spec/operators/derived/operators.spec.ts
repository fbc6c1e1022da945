import { describe, expect, it, jest } from '@jest/globals';
import { map, of, Subject, take, tap } from 'rxjs';
import { derive, deriveGroups, deriveMany, snapshotOf } from 'rxkube/operators';
import { thing } from '../../store/things.js';
import { marbles } from '../../support/marbles.js';
import { notificationsOf, synchronous } from '../../support/observables.js';

const store = (...objects) => snapshotOf(objects, { indexes: { name: ({ metadata }) => metadata.name } });
const sized = (key, size, metadata = {}) => thing(key, { size }, metadata);
const records = {
  0: { things: store() },
  1: { things: store(sized('a', 1)) },
  2: { things: store(sized('a', 2)) },
  3: { things: store(sized('a', 2), sized('b', 3)) },
  x: { things: store(sized('a', -1), sized('b', 3)) },
  r: { things: store(sized('a', -1, { uid: 'new' })) },
};
const shown = { 0: '', 1: 'a=1', 2: 'a=2', 3: 'a=2 b=3', k: 'a=1 b=3' };
const show = map(({ rows }: any) =>
  rows
    .list()
    .map((row) => `${row.metadata.name}=${row.size}`)
    .join(' '),
);

function sizeOf({ spec: { size } }) {
  if (size < 0) throw new Error('negative');
  return { size };
}

// What the three have in common. Each makes the same rows here.
describe.each<[string, (project, options?, name?, from?) => any]>([
  [
    'derive',
    (project, options, name = 'rows', from = 'things') => derive<any, any, any, any>(name, from, project, options),
  ],
  [
    'deriveGroups',
    (project, options, name = 'rows', from = 'things') =>
      deriveGroups<any, any, any, any>(
        name,
        from,
        'name' as never,
        ([object], world) => project(object, world),
        options,
      ),
  ],
  [
    'deriveMany',
    (project, options, name = 'rows', from = 'things') =>
      deriveMany<any, any, any, any>(
        name,
        from,
        (object, world) => [{ name: object.metadata.name, ...project(object, world) }],
        options,
      ),
  ],
])('%s', (operator, make) => {
  it.each([
    ['emits once for each record, in the same frame', '-1-2-2-3-0-|', '-1-2-2-3-0-|', '^----------!'],
    ['completes with an empty source', '--|', '--|', '^-!'],
    ['waits for a source that never emits', '-', '-', '^'],
    ["passes on the source's error", '-1-#', '-1-#', '^--!'],
  ])('%s', (_, source, expected, subscription) =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold(source, records);
      expectObservable(source$.pipe(make(sizeOf), show)).toBe(expected, shown);
      expectSubscriptions(source$.subscriptions).toBe(subscription);
    }),
  );

  it('gives each subscriber rows of its own, and leaves the source with it', () =>
    marbles(({ hot, expectObservable, expectSubscriptions }) => {
      const source$ = hot('  -1-2-3-0-', records);
      const rows$ = source$.pipe(make(sizeOf), show);
      expectObservable(rows$, '^---!').toBe('-1-2', shown);
      expectObservable(rows$, '----^-!').toBe('-----3', shown);
      expectSubscriptions(source$.subscriptions).toBe(['^---!', '----^-!']);
    }));

  it('keeps the last good row when the projection throws, and goes on', () => {
    const onObjectError = jest.fn();
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('-1-x-3-|', records).pipe(make(sizeOf, { onObjectError }), show)).toBe('-1-k-3-|', shown);
    });
    expect(onObjectError.mock.calls).toMatchObject([[{ message: 'negative' }, { metadata: { name: 'a' } }]]);
  });

  it('keeps no row of a deleted object for one that was created again', () =>
    marbles(({ cold, expectObservable }) => {
      const rows$ = cold('-1-r', records).pipe(make(sizeOf, { onObjectError() {} }), show);
      // A group stands for its value, and not for any object.
      expectObservable(rows$).toBe(operator === 'deriveGroups' ? '-1-1' : '-1-0', shown);
    }));

  it('computes a failed row again when what it read before it threw changes', () =>
    marbles(({ cold, expectObservable }) => {
      const source$ = cold('-x-2', records).pipe(map(({ things }) => ({ things: records[1].things, other: things })));
      const project = (object, { other }) => sizeOf(other.get(object));
      expectObservable(source$.pipe(make(project, { onObjectError() {} }), show)).toBe('-0-2', shown);
    }));

  it('names the collection and the object on the console, by default', () => {
    const error = jest.spyOn(console, 'error').mockImplementation(() => {});
    of(records.r).pipe(make(sizeOf)).subscribe();
    expect(error.mock.calls).toEqual([[expect.stringMatching(/projection of "rows" threw for \w+ a: negative/)]]);
    error.mockRestore();
  });

  it('errors when onObjectError throws', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold('-1-x-3', records);
      const onObjectError = () => {
        throw 'error';
      };
      expectObservable(source$.pipe(make(sizeOf, { onObjectError }), show)).toBe('-1-#', shown);
      expectSubscriptions(source$.subscriptions).toBe('^--!');
    }));

  it('stops a synchronous source when the subscriber leaves', () => {
    const source = synchronous([records[1], records[2]]);
    expect(notificationsOf(source.pipe(make(sizeOf), show, take(1)))).toEqual(['a=1', 'complete']);
    expect(source.sent).toBe(1);
  });

  it('finishes one record before one that is raised meanwhile', () => {
    const source = new Subject();
    const raise = tap((text) => text === 'a=1' && source.next(records[2]));
    const seen = notificationsOf(source.pipe(make(sizeOf), show, raise));
    source.next(records[1]);
    expect(seen).toEqual(['a=1', 'a=2']);
  });

  it('passes on the other members as they are, and leaves the given record alone', () => {
    const given = Object.freeze({ ...records[1], search: 'a' });
    const [world] = notificationsOf(of(given).pipe(make(sizeOf)));
    expect(Object.keys(world)).toEqual(['things', 'search', 'rows']);
    expect(world.things).toBe(given.things);
  });

  it('indexes the rows', () => {
    const [{ rows }] = notificationsOf(
      of(records[3]).pipe(make(sizeOf, { indexes: { size: (row) => `${row.size}` } })),
    );
    expect(rows.byIndex('size', '3')).toMatchObject([{ metadata: { name: 'b' } }]);
  });

  it.each([
    [[{ index: {} }], 'option "index" is unknown'],
    [[{ indexes: { a: 1 } }], 'option "indexes.a" must be a function'],
    [[{}, ''], 'the name must be'],
    [[{}, 'rows', records[1].things], 'the name of the source must be'],
  ])('refuses bad arguments at the call: %#', (rest, message) => {
    expect(() => make(sizeOf, ...rest)).toThrow(`${operator}: ${message}`);
  });

  it.each([
    [records[1].things, 'each value must be a record of snapshots, as from combineLatest({ things })'],
    [[records[1].things], 'each value must be a record of snapshots, as from combineLatest({ things })'],
    [{ pods: store(), things: [] }, 'the record has no snapshot "things"; it has pods'],
    [{ ...records[1], rows: 1 }, 'the record already has "rows"'],
  ])('errors for a value that is not the record that it needs: %#', (value, message) => {
    expect(notificationsOf(of(value).pipe(make(sizeOf)))).toEqual([new TypeError(`${operator}: ${message}`)]);
  });
});
