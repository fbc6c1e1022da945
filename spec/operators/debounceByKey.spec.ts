import { describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { debounceByKey } from 'rxkube';
import { merge, NEVER, Observable, of, Subject, take, tap, timer, map, VirtualTimeScheduler } from 'rxjs';
import { marbleTest } from '../support/marbles.js';

describe('debounceByKey', () => {
  it.each([
    ['emits a key once it was quiet for dueTime', '-a-a-b------|', '------a-b---|'],
    ['lets no key delay another', 'ab-b-b-b----|', '---a------b-|'],
    ['debounces a key afresh after it was emitted', 'a----a------|', '---a----a---|'],
    ['flushes on completion, in order of arrival', '-ba|', '---(ba|)'],
    ['drops what is pending on an error', '-a-#', '---#'],
    ['passes an empty source', '|', '|'],
    ['passes a source that never ends', '-', '-'],
  ])('%s', (_, source, expected) =>
    marbleTest(({ cold, expectObservable }) => expectObservable(cold(source).pipe(debounceByKey(3))).toBe(expected))(),
  );

  it('lets other timers run while thousands of keys fall due, and emits them all in that frame', () => {
    const scheduler = new VirtualTimeScheduler();
    const keys = Array.from({ length: 5000 }, (_, i) => i);
    const frames: number[] = [];
    let before = 0;
    merge(NEVER, keys)
      .pipe(debounceByKey(3, { scheduler }))
      .subscribe(() => frames.push(scheduler.now()));
    scheduler.schedule(() => (before = frames.length), 3);
    scheduler.flush();
    expect([before, frames]).toEqual([2000, keys.map(() => 3)]);
  });

  it(
    'emits a busy key maxWait after its first pending value',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a-a-a-a-a-a-a------').pipe(debounceByKey(3, { maxWait: 5 }))).toBe('-----a-----a---a');
    }),
  );

  it(
    'takes ten times dueTime as the default maxWait',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a--'.repeat(15)).pipe(debounceByKey(4))).toBe('40ms a 5ms a');
    }),
  );

  it(
    'keys Refs by keyOf and emits the latest value',
    marbleTest(({ cold, expectObservable }) => {
      const values = {
        a: { name: 'x', reason: 'one' },
        b: { name: 'x', reason: 'two' },
        c: { name: 'x', namespace: 'n' },
      };
      expectObservable(cold('abc', values).pipe(debounceByKey(3))).toBe('----bc', values);
    }),
  );

  it(
    'keeps low priority only when every merged trigger had it',
    marbleTest(({ cold, expectObservable }) => {
      const values = { l: { name: 'x', priority: 'low' }, h: { name: 'x' } };
      expectObservable(cold('ll---hl---lh', values).pipe(debounceByKey(3))).toBe('----l----h----h', values);
    }),
  );

  it(
    'unsubscribes from the source and drops what is pending',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('-a----b');
      expectObservable(source.pipe(debounceByKey(3)), '---!').toBe('');
      expectSubscriptions(source.subscriptions).toBe('^--!');
    }),
  );

  it(
    'errors when key throws',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('-a-b');
      const key = () => {
        throw 'error';
      };
      expectObservable(source.pipe(debounceByKey(3, { key }))).toBe('-#');
      expectSubscriptions(source.subscriptions).toBe('^!');
    }),
  );

  it(
    'honours a dueTime above 2³¹−1',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a').pipe(debounceByKey(2 ** 32))).toBe(`${2 ** 32}ms a`);
    }),
  );

  it(
    'takes a value that its own subscriber feeds back',
    marbleTest(({ cold, expectObservable }) => {
      const again = new Subject<string>();
      expectObservable(
        merge(cold('a'), again).pipe(
          debounceByKey(3),
          tap((value) => again.next(value)),
          take(3),
        ),
      ).toBe('---a--a--(a|)');
    }),
  );

  it('stops a synchronous source when it errors', () => {
    let sent = 0;
    const source = new Observable<any>((subscriber) => {
      while (!subscriber.closed && sent < 100) subscriber.next([sent++]);
    });
    const error = jest.fn();
    source.pipe(debounceByKey(1)).subscribe({ error });
    expect(sent).toBe(1);
    expect(String(error.mock.calls[0][0])).toContain('needs the option "key"');
  });

  it('is not delayed when the clock is set back', () => {
    jest.useFakeTimers({ now: 1e9 });
    const seen: string[] = [];
    const source = new Subject<string>();
    merge(of('a'), source)
      .pipe(debounceByKey(100))
      .subscribe((value) => seen.push(value));
    jest.advanceTimersByTime(50);
    jest.setSystemTime(0);
    source.next('b');
    jest.advanceTimersByTime(100);
    expect(seen).toEqual(['a', 'b']);
    expect(jest.getTimerCount()).toBe(0);
    jest.useRealTimers();
  });

  it('names a bad option at the call', () => {
    expect(() => debounceByKey(-1)).toThrow(/dueTime/);
    expect(() => debounceByKey(1, { maxWait: NaN })).toThrow(RangeError);
    expect(() => debounceByKey(1, { maxwait: 1 } as any)).toThrow(/"maxwait" is unknown/);
  });

  it('agrees with a naive model of one timer per key', () => {
    const arrivals = fc.array(fc.tuple(fc.integer({ min: 0, max: 60 }), fc.constantFrom('a', 'b', 'c')), {
      maxLength: 40,
    });
    fc.assert(
      fc.property(
        arrivals,
        fc.integer({ min: 0, max: 8 }),
        fc.integer({ min: 0, max: 20 }),
        (unsorted, dueTime, maxWait) => {
          const events = unsorted.toSorted(([a], [b]) => a - b);
          const expected: string[] = [];
          for (const key of 'abc') {
            let first, due;
            for (const [time] of [...events.filter(([, each]) => each === key), [Infinity]]) {
              if (due < time) expected.push(`${key}@${due}`);
              if (!(due >= time)) first = time;
              due = Math.min(time + dueTime, first + maxWait);
            }
          }
          const scheduler = new VirtualTimeScheduler();
          const actual: string[] = [];
          merge(NEVER, ...events.map(([time, key]) => timer(time, scheduler).pipe(map(() => key))))
            .pipe(debounceByKey(dueTime, { maxWait, scheduler }))
            .subscribe((key) => actual.push(`${key}@${scheduler.now()}`));
          scheduler.flush();
          expect(actual.sort()).toEqual(expected.sort());
        },
      ),
      { seed: 7, numRuns: 300 },
    );
  });
});
