import { describe, expect, it } from '@jest/globals';
import { map, NEVER, of, Subject, timer } from 'rxjs';
import { reconcile, requeueAfter, snapshotOf, TerminalError } from 'rxkube/operators';
import { SLICE_STEPS } from '../../src/rx/mapBursts.js';
import { thing } from '../store/things.js';
import { marbles } from '../support/marbles.js';
import { record } from '../support/observables.js';
import { manualClock } from '../support/virtualTime.js';

const configs = (sizes) => snapshotOf(Object.entries(sizes).map(([name, size]) => thing(name, { size })));
const stores = {
  0: configs({}),
  1: configs({ a: 1 }),
  2: configs({ a: 2 }),
  3: configs({ a: 3 }),
  o: configs({ a: 1, other: 1 }),
  b: configs({ a: 'b' }),
  B: configs({ a: 'b', b: 1 }),
  C: configs({ a: 1, b: 2 }),
  D: configs({ a: 1, b: 3 }),
};
const sizeOf = (name, { tracked }) => tracked.configs.get({ name })?.spec.size ?? 0;
const slowly = (name, context) => timer(3).pipe(map(() => sizeOf(name, context)));
const shown = map((outcome: any) => (outcome.type === 'done' ? `${outcome.value ?? 'q'}` : outcome.type[0]));

function expectRuns(triggers, store, expected, work: (name, context) => unknown, options = {}) {
  marbles(({ cold, expectObservable, expectSubscriptions }) => {
    const configs$ = cold(store, stores);
    expectObservable(
      cold(triggers).pipe(reconcile(work, { tracked: { configs: configs$ }, ...options }), shown),
      '^ 3s !',
    ).toBe(expected);
    expectSubscriptions(configs$.subscriptions).toBe(
      triggers.includes('|') ? `^${'-'.repeat(triggers.indexOf('|') - 1)}!` : '^ 3s !',
    );
  });
}

describe('reconcile with tracked', () => {
  it('waits for the first value, and runs a key again when what it read changes', () =>
    expectRuns('a', '--1-2-0-', '--1-2-0-', sizeOf));

  it('runs a key when an object that it missed appears', () => expectRuns('a', '0--1', '0--1', sizeOf));

  it('does not run a key for what it did not read', () => expectRuns('a', '1-o-1', '1', sizeOf));

  it('follows the reads of the last run alone', () =>
    expectRuns('a', 'b-B-C-D', '0-1-1--', (name, context) => {
      const size = sizeOf(name, context);
      return size === 'b' ? sizeOf('b', context) : size;
    }));

  it('gives a run the snapshots of its start, and runs it once more for what changed meanwhile', () =>
    expectRuns('a', '123', '---1--3', slowly));

  it('does not run again for a change that was undone, or was of something else, during the run', () =>
    expectRuns('a', '12o', '---1', slowly));

  it('does not abort a run for a change, with abortSuperseded', () =>
    expectRuns('a', '1---23', '---1---2--3', slowly, { abortSuperseded: true }));

  it('keeps the reads of a run that failed for good', () =>
    expectRuns('a', '0--1', 'f--1', (name, context) => {
      if (sizeOf(name, context) === 0) throw new TerminalError('missing');
      return 1;
    }));

  it('keeps the reads of a run that timed out', () =>
    expectRuns('a', '0----1', '--f--1', (name, context) => sizeOf(name, context) || NEVER, {
      timeout: 2,
      backoff: { maxAttempts: 1 },
    }));

  it('ends a backoff early, as any trigger does', () =>
    expectRuns('a', '0-1', 'r 999ms 1', (name, context) => sizeOf(name, context) || sizeOf(name, undefined as any), {
      backoff: { initial: 60_000 },
    }));

  it('ends the wait for a requeue', () =>
    expectRuns('a', '0-1', 'q-1', (name, context) => sizeOf(name, context) || requeueAfter(60_000)));

  it("keeps the last run's reads when around skips a run", () => {
    let runs = 0;
    expectRuns('a', '1-2-3', '1-x-3', sizeOf, { around: (_, next) => (++runs === 2 ? 'x' : next()) });
  });

  it('forgets a key whose run reads nothing', () => {
    let runs = 0;
    expectRuns('a', '1-2-3', '1-x', (name, context) => (runs++ ? 'x' : sizeOf(name, context)));
  });

  it('does not record a read after the run has ended', () =>
    expectRuns('a', '1--2', 'x', (name, context) => (timer(1).subscribe(() => sizeOf(name, context)), 'x')));

  it('does not track a read through stores, and keeps the two apart', () =>
    marbles(({ cold, expectObservable }) => {
      const work = (_, { stores, tracked }) => `${Object.keys(stores)} ${Object.keys(tracked)} ${stores.a.size}`;
      const options = { stores: { a: cold('1-0', stores) }, tracked: { b: cold('1-0', stores) } };
      expectObservable(cold('a').pipe(reconcile(work, options), shown)).toBe('x', { x: 'a b 1' });
    }));

  it('takes a value that is no snapshot as read whole, by those runs that get it', () =>
    marbles(({ cold, expectObservable }) => {
      const work = (name, { tracked }) => (name === 'a' ? tracked.mode : name);
      expectObservable(cold('ab').pipe(reconcile(work, { tracked: { mode: cold('x--x-y') } }), shown)).toBe('xb---y');
    }));

  it('completes with its source', () => expectRuns('a---|', '1-2---3', '1-2-|', sizeOf));

  it('errors when a tracked store does, or does not emit in time', () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('a').pipe(reconcile(sizeOf, { tracked: { configs: cold('1-#', stores) } }), shown)).toBe(
        '1-#',
      );
      const silent$ = cold('a').pipe(reconcile(sizeOf, { tracked: { configs: NEVER }, syncTimeout: 2 }));
      expectObservable(silent$).toBe(
        '--#',
        undefined,
        expect.objectContaining({ message: expect.stringContaining('"tracked.configs"') }),
      );
    }));

  it('refuses what is no Observable', () => {
    expect(() => reconcile(sizeOf, { tracked: { configs: stores[1] as any } })).toThrow(
      '"tracked.configs" must be an Observable',
    );
  });

  it('repeats the latest trigger of the key, as a live one', () =>
    marbles(({ cold, expectObservable }) => {
      const triggers = { p: { name: 'a', reason: 'first' }, q: { name: 'a', reason: 'second', priority: 'low' } };
      const outcomes$ = cold('pq', triggers).pipe(
        reconcile(({ name }, context) => slowly(name, context), { tracked: { configs: cold('1-2-----3', stores) } }),
      );
      expectObservable(outcomes$.pipe(map(({ trigger }) => trigger))).toBe('---p--q----q', {
        ...triggers,
        q: { name: 'a', reason: 'second' },
      });
    }));

  it('spreads a large change over turns of the event loop, and runs each key once for it', () => {
    const all = (size) =>
      configs(Object.fromEntries(Array.from({ length: 2 * SLICE_STEPS }, (_, i) => [`c${i}`, size])));
    const [{ scheduler, advance }, configs$] = [manualClock(), new Subject()];
    const names = all(1)
      .list()
      .map(({ metadata }) => metadata.name);
    let queued = 0;
    const monitor = ({ type }) => void (queued += Number(type === 'queued'));
    const triggers = new Subject<string>();
    const { values } = record(triggers.pipe(reconcile(sizeOf, { tracked: { configs: configs$ }, scheduler, monitor })));
    configs$.next(all(1));
    of(...names).subscribe((name) => triggers.next(name));
    advance(0);
    [queued, values.length] = [0, 0];
    configs$.next(all(2));
    expect(queued).toBeLessThan(SLICE_STEPS);
    advance(0);
    expect(values.map(({ value }: any) => value)).toEqual(names.map(() => 2));
  });
});
