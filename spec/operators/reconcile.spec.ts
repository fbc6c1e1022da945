import { describe, expect, it, jest } from '@jest/globals';
import { reconcile, requeueAfter, TerminalError } from 'rxkube';
import { EMPTY, from, map, merge, NEVER, of, range, share, Subject, take, tap, throwError } from 'rxjs';
import { marbleTest } from '../support/marbles.js';
import { aborted, done, failed, retrying } from './queue/outcomes.js';

const backoff = { initial: 2, jitter: 0 };
const A = done('a');
const B = done('b');
const C = done('c');
const nothing = () => undefined;
const fail = () => throwError(() => 'error');

describe('reconcile: delivery', () => {
  it(
    'runs each trigger, in the same frame, and emits its value',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('-a-b|').pipe(reconcile((key) => key.toUpperCase()))).toBe('-A-B|', {
        A: done('a', 1, { value: 'A' }),
        B: done('b', 1, { value: 'B' }),
      });
    }),
  );

  it(
    'takes the last value of an Observable',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a').pipe(reconcile(() => cold('xy|')))).toBe('--A', { A: done('a', 1, { value: 'y' }) });
    }),
  );

  it(
    'leaves unset fields out of an outcome',
    marbleTest(({ flush }) => {
      const outcomes: unknown[] = [];
      of('a')
        .pipe(reconcile(() => EMPTY))
        .subscribe((outcome) => outcomes.push(outcome));
      flush();
      expect(outcomes).toStrictEqual([{ type: 'done', trigger: 'a', attempt: 1 }]);
    }),
  );

  it.each(['|', '-', '--#'])('passes the source %s', (source) =>
    marbleTest(({ cold, expectObservable }) => expectObservable(cold(source).pipe(reconcile(nothing))).toBe(source))(),
  );

  it(
    'errors when key throws',
    marbleTest(({ cold, expectObservable }) => {
      const key = () => {
        throw 'error';
      };
      expectObservable(cold('-a').pipe(reconcile(nothing, { key }))).toBe('-#');
    }),
  );

  it(
    'loses no run when two reconcilers see one key at once',
    marbleTest(({ hot, cold, expectObservable }) => {
      const source = hot('-a-a');
      const operator = reconcile(() => cold('---|'));
      expectObservable(source.pipe(operator)).toBe('----A--A', { A });
      expectObservable(source.pipe(operator)).toBe('----A--A', { A });
    }),
  );

  it(
    'finishes 20,000 synchronous runs',
    marbleTest(({ flush }) => {
      let finished = 0;
      range(0, 20_000)
        .pipe(reconcile(() => of(1), { concurrency: 1 }))
        .subscribe(() => finished++);
      flush();
      expect(finished).toBe(20_000);
    }),
  );

  it(
    'takes a trigger that its own subscriber feeds back',
    marbleTest(({ cold, expectObservable }) => {
      const again = new Subject<string>();
      const outcomes = merge(cold('a'), again).pipe(
        reconcile(() => cold('--|')),
        tap(() => again.next('a')),
        take(3),
      );
      expectObservable(outcomes).toBe('--A-A-(A|)', { A });
    }),
  );

  it.each([
    { concurrency: 0 },
    { timeout: 0 },
    { stores: { a: 1 } },
    { backoff: { max: -1 } },
    { until: true },
    { retries: 1 },
  ])('names the bad option in %j at the call', (options) =>
    expect(() => reconcile(nothing, options as any)).toThrow(`option "${Object.keys(options)[0]}`),
  );
});

describe('reconcile: one run per key', () => {
  it(
    'turns triggers during a run into one more run',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('aaaa').pipe(reconcile(() => cold('-----|')))).toBe('-----A----A', { A });
    }),
  );

  it(
    'turns triggers of a queued key into one run, with the latest',
    marbleTest(({ cold, expectObservable }) => {
      const values = { a: { name: 'a' }, b: { name: 'b', reason: 'one' }, c: { name: 'b', reason: 'two' } };
      expectObservable(cold('abc', values).pipe(reconcile(() => cold('----|'), { concurrency: 1 }))).toBe('----A---C', {
        A: done(values.a),
        C: done(values.c),
      });
    }),
  );

  it(
    'runs at most `concurrency` at once',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('abc').pipe(reconcile(() => cold('----|'), { concurrency: 2 }))).toBe('----AB--C', {
        A,
        B,
        C,
      });
    }),
  );

  it(
    'runs ten at once by default',
    marbleTest(({ flush }) => {
      const work = jest.fn(() => NEVER);
      range(0, 30).pipe(reconcile(work)).subscribe();
      flush();
      expect(work).toHaveBeenCalledTimes(10);
    }),
  );
});

describe('reconcile: retry', () => {
  it(
    'retries a throw and an Observable error with growing delays, until maxAttempts',
    marbleTest(({ cold, expectObservable }) => {
      const work = (_, { attempt }) => {
        if (attempt === 1) throw 'error';
        return fail();
      };
      expectObservable(cold('a|').pipe(reconcile(work, { backoff: { ...backoff, maxAttempts: 3 } }))).toBe(
        'r-s---(f|)',
        {
          r: retrying('a', 1, 2),
          s: retrying('a', 2, 4),
          f: failed('a', 3),
        },
      );
    }),
  );

  it(
    'holds no slot while a key waits',
    marbleTest(({ cold, expectObservable }) => {
      const work = (key, { attempt }) => (key === 'a' && attempt === 1 ? fail() : undefined);
      expectObservable(cold('ab').pipe(reconcile(work, { backoff, concurrency: 1 }))).toBe('rBA', {
        r: retrying('a', 1, 2),
        B,
        A: done('a', 2),
      });
    }),
  );

  it.each([
    ['at once when the failure is over 1 s old', 'a 1499ms a', 'r 1499ms s'],
    ['no sooner than 1 s after the failure', 'a 99ms a', 'r 999ms s'],
  ])('ends the wait on a new trigger %s, and keeps the count', (_, source, expected) =>
    marbleTest(({ cold, expectObservable }) => {
      const outcomes = cold(source).pipe(reconcile(fail, { backoff: { initial: 5_000, jitter: 0 } }));
      expectObservable(outcomes, '9s !').toBe(expected, { r: retrying('a', 1, 5_000), s: retrying('a', 2, 10_000) });
    })(),
  );

  it(
    'does not spin when a run triggers itself and fails',
    marbleTest(({ cold, expectObservable }) => {
      const again = new Subject<string>();
      const work = () => (again.next('a'), fail());
      const attempts = merge(cold('a'), again).pipe(
        reconcile(work, { backoff: { initial: 60_000 } }),
        map(({ attempt }) => String(attempt)),
      );
      expectObservable(attempts, '2500ms !').toBe('1 999ms 2 999ms 3');
    }),
  );

  it(
    'does not lengthen a short wait for a new trigger',
    marbleTest(({ cold, expectObservable }) => {
      const work = (_, { attempt }) => (attempt === 1 ? fail() : undefined);
      expectObservable(cold('aa').pipe(reconcile(work, { backoff }))).toBe('r-A', {
        r: retrying('a', 1, 2),
        A: done('a', 2),
      });
    }),
  );

  it(
    'resets the count on success',
    marbleTest(({ cold, expectObservable }) => {
      const work = (_, { attempt }) => (attempt === 1 ? fail() : undefined);
      expectObservable(cold('a---a').pipe(reconcile(work, { backoff }))).toBe('r-A-r-A', {
        r: retrying('a', 1, 2),
        A: done('a', 2),
      });
    }),
  );

  it(
    'fails on a TerminalError, and starts afresh for a trigger during or after that run',
    marbleTest(({ cold, expectObservable }) => {
      const error = new TerminalError('invalid');
      expectObservable(cold('aa------a').pipe(reconcile(() => cold('--#', {}, error)))).toBe('--f-f-----f', {
        f: failed('a', 1, error),
      });
    }),
  );
});

describe('reconcile: requeue', () => {
  const R = done('a', 1, { requeueAfter: 5 });

  it(
    'runs once more after requeueAfter',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a').pipe(reconcile(() => of(requeueAfter(5)))), '12ms !').toBe('R----R----R', { R });
    }),
  );

  it(
    'lets an earlier run replace the schedule',
    marbleTest(({ cold, expectObservable }) => {
      let runs = 0;
      expectObservable(cold('a-a').pipe(reconcile(() => (runs++ ? undefined : requeueAfter(5))))).toBe('R-A', { R, A });
    }),
  );

  it(
    'honours a delay above 2³¹−1',
    marbleTest(({ cold, expectObservable }) => {
      let runs = 0;
      const types = cold('a').pipe(
        reconcile(() => (runs++ ? undefined : requeueAfter(2 ** 32))),
        map(() => 'x'),
      );
      expectObservable(types).toBe(`x ${2 ** 32 - 1}ms x`);
    }),
  );

  it('refuses a delay that is no duration', () => expect(() => requeueAfter(NaN)).toThrow(RangeError));
});

describe('reconcile: stores', () => {
  const read = (_, { stores }) => Object.values(stores).join('');

  it(
    'starts no run until each store has emitted',
    marbleTest(({ cold, expectObservable }) => {
      const stores = { x: cold('--x'), y: cold('----y') };
      expectObservable(cold('a|').pipe(reconcile(read, { stores }))).toBe('----(A|)', {
        A: done('a', 1, { value: 'xy' }),
      });
    }),
  );

  it(
    'gives each attempt the latest values',
    marbleTest(({ cold, expectObservable }) => {
      const work = (_, { stores }) => (stores.x === '1' ? fail() : stores.x);
      expectObservable(cold('a').pipe(reconcile(work, { backoff, stores: { x: cold('12|') } }))).toBe('r-A', {
        r: retrying('a', 1, 2),
        A: done('a', 2, { value: '2' }),
      });
    }),
  );

  it(
    'never shows a run a store that is older than its trigger',
    marbleTest(({ hot, expectObservable }) => {
      const watch = hot('1----2').pipe(share());
      const late = new Subject<string>();
      const outcomes = watch.pipe(
        map(() => 'a'),
        reconcile(read, { stores: { late } }),
        map(({ value }: any) => value),
      );
      expectObservable(
        merge(
          outcomes,
          watch.pipe(
            tap(late),
            map(() => 'w'),
          ),
        ),
      ).toBe('(w1)-(w2)');
    }),
  );

  it(
    'errors after syncTimeout, naming the silent stores',
    marbleTest(({ cold, expectObservable }) => {
      const stores = { pods: NEVER, nodes: cold('-x'), things: EMPTY };
      const error = expect.objectContaining({
        message: expect.stringContaining('have not emitted: "pods", "things".'),
      });
      expectObservable(cold('a').pipe(reconcile(nothing, { stores }))).toBe('2m #', {}, error);
    }),
  );

  it(
    'ends with the error of a store, and aborts the runs',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const work = cold('-');
      expectObservable(cold('a').pipe(reconcile(() => work, { stores: { x: cold('x--#') } }))).toBe('---#');
      expectSubscriptions(work.subscriptions).toBe('^--!');
    }),
  );
});

describe('reconcile: order', () => {
  function orderOf(triggers, work: (trigger, context) => unknown = nothing) {
    const names: string[] = [];
    marbleTest(
      () =>
        void from<any[]>(triggers)
          .pipe(reconcile(work, { concurrency: 1 }))
          .subscribe(({ trigger }) => names.push(trigger.name)),
    )();
    return names;
  }
  const many = (count, prefix, more = {}) =>
    Array.from({ length: count }, (_, i) => ({ name: `${prefix}${i}`, ...more }));

  it(
    'does not make an edited object wait for the 10,000 that existed at start',
    marbleTest(({ cold, flush }) => {
      const names: string[] = [];
      merge(from(many(10_000, 'old', { priority: 'low' })), cold('-----x', { x: { name: 'old9999' } }))
        .pipe(
          reconcile(() => cold('--|')),
          take(50),
        )
        .subscribe(({ trigger }) => names.push(trigger.name));
      flush();
      expect(names.indexOf('old9999')).toBe(30);
    }),
  );

  it('gives low triggers every tenth turn', () => {
    const order = orderOf([...many(3, 'low', { priority: 'low' }), ...many(30, 'live')]);
    expect(['low0', 'low1', 'low2'].map((name) => order.indexOf(name))).toEqual([9, 19, 29]);
  });

  it('lets namespaces take turns', () => {
    const order = orderOf([...many(4, 'busy', { namespace: 'busy' }), ...many(2, 'calm', { namespace: 'calm' })]);
    expect(order).toEqual(['busy0', 'calm0', 'busy1', 'calm1', 'busy2', 'busy3']);
  });

  it(
    'keeps the priority of a trigger for its retry',
    marbleTest(({ cold, expectObservable }) => {
      const values = { l: { name: 'l', priority: 'low' }, a: { name: 'a' }, b: { name: 'b' } };
      const work = ({ name }, { attempt }) => (name === 'l' && attempt === 1 ? fail() : cold('-----|'));
      const names = cold('la--b', values).pipe(
        reconcile(work, { backoff, concurrency: 1 }),
        map(({ trigger }) => trigger.name),
      );
      expectObservable(names).toBe('l-----a----b----l');
    }),
  );
});

describe('reconcile: timeout and abortSuperseded', () => {
  it(
    'counts a timeout as a failure, unsubscribes and frees the slot',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const slow = cold('-');
      const error = expect.objectContaining({ name: 'TimeoutError' });
      const outcomes = cold('ab').pipe(
        reconcile((key) => (key === 'a' ? slow : cold('-|')), {
          timeout: 3,
          concurrency: 1,
          backoff: { maxAttempts: 1 },
        }),
      );
      expectObservable(outcomes).toBe('---fB', { f: failed('a', 1, error), B });
      expectSubscriptions(slow.subscriptions).toBe('^--!');
    }),
  );

  it(
    'aborts a superseded run without counting it, and lets its replacement finish',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const work = cold('----|');
      expectObservable(cold('a-a-a').pipe(reconcile(() => work, { abortSuperseded: true }))).toBe('--x---A---A', {
        x: aborted('a'),
        A,
      });
      expectSubscriptions(work.subscriptions).toBe(['^-!', '--^---!', '------^---!']);
    }),
  );

  it(
    'keeps the count of failures over a superseded run',
    marbleTest(({ cold, expectObservable }) => {
      const outcomes = cold('a----a').pipe(
        reconcile(() => cold('--#'), { abortSuperseded: true, backoff: { ...backoff, maxAttempts: 2 } }),
      );
      expectObservable(outcomes).toBe('--r--x-f', { r: retrying('a', 1, 2), x: aborted('a', 2), f: failed('a', 2) });
    }),
  );
});

describe('reconcile: end', () => {
  it(
    'finishes runs and retries after the source completes',
    marbleTest(({ cold, expectObservable }) => {
      const work = (_, { attempt }) => cold(attempt === 1 ? '--#' : '--|');
      expectObservable(cold('a|').pipe(reconcile(work, { backoff }))).toBe('--r---(A|)', {
        r: retrying('a', 1, 2),
        A: done('a', 2),
      });
    }),
  );

  it(
    'drops requeues when the source completes',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a-|').pipe(reconcile(() => requeueAfter(5)))).toBe('R-|', {
        R: done('a', 1, { requeueAfter: 5 }),
      });
    }),
  );

  it(
    'starts no run after until, and completes with the last one',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('aba-c');
      expectObservable(source.pipe(reconcile(() => cold('-----|'), { concurrency: 1, until: cold('---u') }))).toBe(
        '-----(A|)',
        { A },
      );
      expectSubscriptions(source.subscriptions).toBe('^----!');
    }),
  );

  it(
    'lets the runs finish when the source fails after until, and then errors',
    marbleTest(({ cold, expectObservable }) => {
      const drained = (work) => cold('a-#').pipe(reconcile(() => work, { until: cold('-u'), gracePeriod: 6 }));
      expectObservable(drained(cold('-----|'))).toBe('-----(A#)', { A });
      expectObservable(drained(NEVER)).toBe('-------(x#)', { x: aborted('a') });
    }),
  );

  it(
    'keeps the stores open until the last run has ended',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const store = cold('x');
      expectObservable(cold('a').pipe(reconcile(() => cold('-----|'), { stores: { store }, until: cold('-u') }))).toBe(
        '-----(A|)',
        { A },
      );
      expectSubscriptions(store.subscriptions).toBe('^----!');
    }),
  );

  it(
    'reports a failure after until as final',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a').pipe(reconcile(() => cold('---#'), { until: cold('-u') }))).toBe('---(f|)', {
        f: failed('a', 1),
      });
    }),
  );

  it(
    'aborts runs after the grace period, 30 s by default',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a').pipe(reconcile(() => NEVER, { until: cold('-u') }))).toBe('- 30s (x|)', {
        x: aborted('a'),
      });
    }),
  );

  it(
    'subscribes to nothing when until has already emitted',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('a');
      expectObservable(source.pipe(reconcile(nothing, { until: of(1), stores: { source } }))).toBe('|');
      expectSubscriptions(source.subscriptions).toBe([]);
    }),
  );

  it(
    'goes on when until completes without a value',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('--a').pipe(reconcile(nothing, { until: EMPTY }))).toBe('--A', { A });
    }),
  );

  it(
    'unsubscribes from the source, the stores and the runs at once',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const [source, store, work] = [cold('a'), cold('x'), cold('-')];
      expectObservable(source.pipe(reconcile(() => work, { stores: { store } })), '---!').toBe('');
      for (const { subscriptions } of [source, store, work]) expectSubscriptions(subscriptions).toBe('^--!');
    }),
  );
});

describe('reconcile: holdUntil', () => {
  it(
    'holds back a due run without a slot, and merges the triggers that come meanwhile',
    marbleTest(({ cold, expectObservable }) => {
      const holdUntil = (key) => (key === 'a' ? cold('----x') : undefined);
      expectObservable(cold('aba|').pipe(reconcile(nothing, { holdUntil, concurrency: 1 }))).toBe('-B--(A|)', { A, B });
    }),
  );

  it(
    'ends the stream with its error, and is unsubscribed from on until',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      expectObservable(cold('a').pipe(reconcile(nothing, { holdUntil: () => cold('-#') }))).toBe('-#');
      const hold = cold('-');
      expectObservable(cold('a').pipe(reconcile(nothing, { holdUntil: () => hold, until: cold('--u') }))).toBe('--|');
      expectSubscriptions(hold.subscriptions).toBe('^-!');
    }),
  );
});

describe('reconcile: monitor', () => {
  it(
    'hears of each step, with depths and times',
    marbleTest(({ cold, flush }) => {
      const events: unknown[] = [];
      cold('ab|')
        .pipe(reconcile(() => cold('---|'), { concurrency: 1, monitor: (event) => events.push(event) }))
        .subscribe();
      flush();
      const finished = { type: 'finished', active: 0, duration: 3, outcome: 'done', requeued: false };
      expect(events).toEqual([
        { type: 'queued', depth: 1 },
        { type: 'started', depth: 0, active: 1, waited: 0 },
        { type: 'queued', depth: 1 },
        finished,
        { type: 'started', depth: 0, active: 1, waited: 2 },
        finished,
        { type: 'stopped' },
      ]);
    }),
  );

  it(
    'ends the stream when it throws',
    marbleTest(({ cold, expectObservable }) => {
      const monitor = () => {
        throw 'error';
      };
      expectObservable(cold('-a').pipe(reconcile(() => NEVER, { monitor }))).toBe('-#');
    }),
  );
});
