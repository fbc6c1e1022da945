import { describe, expect, it, jest } from '@jest/globals';
import { map, of, Subject, take, tap } from 'rxjs';
import { changes } from '../../src/operators/changes.js';
import { mapOldAndNew } from '../../src/operators/mapOldAndNew.js';
import { scanStore } from '../../src/operators/scanStore.js';
import { deleted, keysOf, modified, sync, thing } from '../store/things.js';
import { marbles } from '../support/marbles.js';
import { notificationsOf, synchronous } from '../support/observables.js';

const pointing = (...targets) => thing('default/config', { targets });
const targetsOf = ({ spec }) => spec.targets.map((name) => ({ name }));
const input: Record<string, any> = {
  i: { type: 'added', after: pointing('a'), initial: true },
  a: { type: 'added', after: pointing('a') },
  s: { type: 'modified', before: pointing('a'), after: pointing('a') },
  m: { type: 'modified', before: pointing('b'), after: pointing('a') },
  l: { type: 'modified', before: pointing('c', 'b', 'c'), after: pointing('a', 'b') },
  n: { type: 'modified', before: pointing(), after: pointing() },
  d: { type: 'deleted', before: pointing('b') },
  x: { type: 'added', after: thing('default/malformed') },
};
const triggers = { A: { name: 'a', priority: 'low' }, a: { name: 'a' }, b: { name: 'b' }, c: { name: 'c' } };
const triggersOf = (change, mapper, options?) =>
  notificationsOf(of(change).pipe(mapOldAndNew(mapper, options))).slice(0, -1);

describe('mapOldAndNew', () => {
  it.each([
    ['maps an added object and a deleted one', '-a-d-|', '-a-b-|', '^----!'],
    ['emits the old Ref, then the new', '-m----|', '-(ba)-|', '^-----!'],
    ['emits a Ref that stays once per change', '-s-s-|', '-a-a-|', '^----!'],
    ['emits each distinct Ref of two lists once', '-l-----|', '-(cba)-|', '^------!'],
    ['emits nothing for an object that points nowhere', '-n-|', '---|', '^--!'],
    ['gives initial changes a low priority', '-i-a-|', '-A-a-|', '^----!'],
    ['goes on when the mapper throws', '-x-a-|', '---a-|', '^----!'],
    ['completes with an empty source', '--|', '--|', '^-!'],
    ['waits with a source that never emits', '---', '---', '^--'],
    ['passes on an error', '-a-#', '-a-#', '^--!'],
  ])('%s', (_, marble, output, subscription) =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold(marble, input);
      expectObservable(source.pipe(mapOldAndNew(targetsOf, { onObjectError: () => {} }))).toBe(output, triggers);
      expectSubscriptions(source.subscriptions).toBe(subscription);
    }),
  );

  it('unsubscribes with its subscriber, and when onObjectError throws', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const onObjectError = () => {
        throw 'error';
      };
      const source = cold('-a-x-a', input);
      const triggers$ = source.pipe(mapOldAndNew(targetsOf, { onObjectError }));
      expectObservable(triggers$, '^-!').toBe('-a', triggers);
      expectObservable(triggers$).toBe('-a-#', triggers);
      expectSubscriptions(source.subscriptions).toBe(['^-!', '^--!']);
    }));

  it.each([
    ['undefined', undefined, []],
    ['null', null, []],
    ['an object', thing('shop/web'), [{ namespace: 'shop', name: 'web' }]],
    ['a list with gaps', [undefined, thing('a'), null], [{ name: 'a' }]],
    ['a Ref with unset and foreign fields', { namespace: undefined, name: 'a', uid: 'x' }, [{ name: 'a' }]],
    [
      'one name in two clusters',
      ['east', 'west'].map((cluster) => ({ cluster, name: 'a' })),
      [
        { cluster: 'east', name: 'a' },
        { cluster: 'west', name: 'a' },
      ],
    ],
  ])('takes %s from the mapper', (_, result, expected) => {
    expect(triggersOf(input.s, () => result)).toStrictEqual(expected);
  });

  it("adds the reason, and leaves the mapper's own Ref alone", () => {
    const ref = Object.freeze({ name: 'a' });
    expect(triggersOf(input.a, () => ref, { reason: 'config' })).toStrictEqual([{ name: 'a', reason: 'config' }]);
    expect(triggersOf(input.i, () => ref, { reason: 'config' })).toStrictEqual([{ ...triggers.A, reason: 'config' }]);
  });

  it('stops a synchronous source, in the middle of a change, when the subscriber leaves', () => {
    const source = synchronous([input.m, input.a]);
    expect(notificationsOf(source.pipe(mapOldAndNew(targetsOf), take(1)))).toEqual([triggers.b, 'complete']);
    expect(source.sent).toBe(1);
  });

  it('finishes one change before a change or a completion that is raised meanwhile', () => {
    const source = new Subject<any>();
    const raise = ({ name }) => name === 'c' && (source.next(input.d), source.complete());
    const seen = notificationsOf(
      source.pipe(
        mapOldAndNew(targetsOf),
        tap<any>(raise),
        map(({ name }) => name),
      ),
    );
    source.next(input.l);
    expect(seen).toEqual(['c', 'b', 'a', 'b', 'complete']);
  });

  it('errors on a value that is no change', () => {
    expect(notificationsOf(of(sync()).pipe(mapOldAndNew(targetsOf)))[0].message).toContain(
      'each value must be a Change',
    );
  });

  it('names a bad argument at the call', () => {
    expect(() => mapOldAndNew(undefined as any)).toThrow('mapOldAndNew: the mapper must be a function');
    expect(() => mapOldAndNew(targetsOf as any, { reason: 1 } as any)).toThrow('mapOldAndNew: option "reason"');
  });
});

describe('a failing mapper', () => {
  it.each([
    ['a Ref without a name', { name: undefined }],
    ['a key', 'default/a'],
    ['a Ref whose cluster is no name', { cluster: {}, name: 'a' }],
    ['a list with one bad Ref', [{ name: 'a' }, { name: 7 }]],
  ])('is one that returns %s', (_, result) => {
    const onObjectError = jest.fn();
    expect(triggersOf(input.a, () => result, { onObjectError })).toEqual([]);
    expect(onObjectError.mock.calls).toEqual([[expect.any(TypeError), input.a.after]]);
  });

  it('still triggers for the side of a change that it can map', () => {
    const onObjectError = jest.fn();
    const bad = thing('default/config');
    expect(triggersOf({ ...input.m, before: bad }, targetsOf, { onObjectError })).toEqual([triggers.a]);
    expect(triggersOf({ ...input.m, after: bad }, targetsOf, { onObjectError })).toEqual([triggers.b]);
    expect(onObjectError.mock.calls.map(([, object]) => object)).toEqual([bad, bad]);
  });
});

describe('one mapper for an index and for triggers', () => {
  const config = (name, target?) => thing(`default/${name}`, { target });
  const targetOf = ({ spec }) => ({ namespace: 'default', name: spec.target });

  /** Each trigger, with the configs that the index then gives for it. */
  function runsAfter(events, options?) {
    let latest;
    const configs$ = of(...events).pipe(scanStore({ indexes: { target: targetOf }, ...options }));
    const describeRun = (trigger) => `${trigger.name}: ${keysOf(latest.byIndex('target', trigger))}`;
    return notificationsOf(
      configs$.pipe(
        tap((snapshot) => (latest = snapshot)),
        changes(),
        mapOldAndNew(targetOf as any, options),
        map(describeRun),
      ),
    ).slice(0, -1);
  }

  it('triggers A and B when a field moves from A to B, and the index has the object under B only', () => {
    const runs = runsAfter([sync(config('x', 'A')), modified(config('x', 'B'))]);
    expect(runs).toEqual(['A: default/x', 'A: ', 'B: default/x']);
  });

  it('triggers for two objects, and reports by name the third, which does not fit its type', () => {
    const error = jest.spyOn(console, 'error').mockImplementation(() => {});
    expect(runsAfter([sync(config('x', 'A'), config('y'), config('z', 'B'))])).toEqual([
      'A: default/x',
      'B: default/z',
    ]);
    expect(error.mock.calls.flat()).toEqual([
      expect.stringContaining('index "target" threw for Thing default/y'),
      expect.stringContaining('mapOldAndNew threw for Thing default/y'),
    ]);
    error.mockRestore();
  });

  it.each([
    ['mended', modified(config('x', 'B')), ['A: ', 'B: default/x']],
    ['deleted', deleted(config('x')), ['A: ']],
  ])('triggers the last good target when a malformed object is %s', (_, event, last) => {
    const onObjectError = jest.fn();
    const events = [sync(config('x', 'A')), modified(config('x')), modified(config('x')), event];
    expect(runsAfter(events, { onObjectError })).toEqual([...Array(3).fill('A: default/x'), ...last]);
    // Each of the two malformed versions, once by the index and once by the mapper.
    expect(onObjectError).toHaveBeenCalledTimes(4);
  });

  it('forgets the last good target of a deleted object', () => {
    const events = [sync(config('x', 'A')), modified(config('x')), deleted(config('x')), sync(config('x', 'B'))];
    expect(runsAfter(events, { onObjectError: () => {} }).slice(2)).toEqual(['A: ', 'B: default/x']);
  });
});
