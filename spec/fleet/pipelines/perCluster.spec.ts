import { beforeEach, describe, expect, it } from '@jest/globals';
import { BehaviorSubject, concat, finalize, map, NEVER, Observable, of, range, Subject, take, throwError } from 'rxjs';
import { perCluster, reconcile, TerminalError } from 'rxkube';
import { recordingLogger } from '../../support/loggers.js';
import { marbles } from '../../support/marbles.js';
import { silentCluster } from '../clusters.js';

const logger = recordingLogger();
const [a, b, newA] = ['a', 'b', 'a'].map((name) => silentCluster(name, logger));
const lists = { 0: [], a: [a], b: [b], c: [a, b], n: [newA] };
const backoff = { initial: 2, jitter: 0 };
const values = (source, pipelineOf, options?) =>
  source.pipe(
    perCluster(pipelineOf, { backoff, ...options }),
    map(({ value }) => value),
  );
beforeEach(() => void (logger.entries.length = 0));

describe('perCluster', () => {
  it('starts a pipeline for a cluster that joins, keeps it across lists, and stops it when it leaves', () =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const source = hot('a---c----b-----0--', lists);
      const ofA = cold('  -x-----y---z');
      const ofB = cold('      -x------y');
      const expected = '  -1---2-3----4-----';
      const [one, two] = [(value) => ({ cluster: a, value }), (value) => ({ cluster: b, value })];
      const result = source.pipe(perCluster((cluster) => (cluster === a ? ofA : ofB)));
      expectObservable(result).toBe(expected, { 1: one('x'), 2: two('x'), 3: one('y'), 4: two('y') });
      expectSubscriptions(ofA.subscriptions).toBe('^--------!');
      expectSubscriptions(ofB.subscriptions).toBe('----^----------!');
    }));

  it('starts afresh for a cluster that comes back', () =>
    marbles(({ hot, cold, expectObservable }) => {
      expectObservable(values(hot('a--0--a---', lists), () => cold('-x'))).toBe('-x-----x--');
    }));

  it('stops the old pipeline before it starts that of a new cluster of the same name', () => {
    const steps = [];
    const pipelineOf = () => new Observable(() => (steps.push('start'), () => steps.push('stop')));
    of([a], [newA]).pipe(perCluster(pipelineOf)).subscribe();
    expect(steps).toEqual(['start', 'stop', 'start']);
  });

  it('completes with an empty source', () =>
    marbles(({ cold, expectObservable }) => expectObservable(values(cold('--|'), () => NEVER)).toBe('--|')));

  it('never ends with a source that never does', () =>
    marbles(({ cold, expectObservable }) => expectObservable(values(cold('a-', lists), () => cold('x|'))).toBe('x-')));

  it('completes when the source and every pipeline have, and does not repeat one that completed', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const pipelineOf = (cluster) => (cluster === a ? cold('x|') : cold('----y|'));
      expectObservable(values(hot('a--c|', lists), pipelineOf)).toBe('x------y|');
    }));

  it("passes on the source's error, and stops the pipelines", () =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const inner = cold('-x');
      expectObservable(values(hot('a--#', lists), () => inner)).toBe('-x-#');
      expectSubscriptions(inner.subscriptions).toBe('^--!');
    }));

  it('stops everything on unsubscription, a wait to retry too', () =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const [source, ofA, ofB] = [hot('c', lists), cold('-x'), cold('--#')];
      const result = values(source, (cluster) => (cluster === a ? ofA : ofB));
      expectObservable(result, '^--!').toBe('-x');
      expectSubscriptions(source.subscriptions).toBe('^--!');
      expectSubscriptions(ofA.subscriptions).toBe('^--!');
      expectSubscriptions(ofB.subscriptions).toBe('^-!');
    }));

  it('stops the pipelines before the source, which closes their clusters', () => {
    const steps = [];
    const source = new BehaviorSubject([a]).pipe(finalize(() => steps.push('source')));
    values(source, () => NEVER.pipe(finalize(() => steps.push('pipeline'))))
      .subscribe()
      .unsubscribe();
    expect(steps).toEqual(['pipeline', 'source']);
  });

  it('stops a synchronous pipeline, and starts no other, once the subscriber has had enough', () => {
    const [seen, started] = [[], []];
    values(of([a, b]), ({ name }) => (started.push(name), range(0, Infinity)))
      .pipe(take(2))
      .subscribe((value) => seen.push(value));
    expect([seen, started]).toEqual([[0, 1], ['a']]);
  });

  it('does not complete between two synchronous pipelines', () =>
    marbles(({ expectObservable }) => expectObservable(values(of([a, b]), ({ name }) => of(name))).toBe('(ab|)')));

  it('follows a list that one of its own values causes', () => {
    const source = new BehaviorSubject([a]);
    const steps = [];
    const pipelineOf = ({ name }) => concat(of(name), NEVER).pipe(finalize(() => steps.push(`stop ${name}`)));
    values(source, pipelineOf).subscribe((name) => (steps.push(name), name === 'a' && source.next([b])));
    expect(steps).toEqual(['a', 'stop a', 'b']);
  });

  it('gives each subscriber its own pipelines', () =>
    marbles(({ cold, expectObservable }) => {
      const result = values(cold('a', lists), () => cold('-x'));
      expectObservable(result).toBe('-x');
      expectObservable(result, '---^').toBe('----x');
    }));

  it('takes a Promise as a pipeline', async () => {
    const result = values(of([a]), async ({ name }) => name);
    expect(await new Promise((resolve) => result.subscribe(resolve))).toBe('a');
  });

  it('errors for two clusters of one name, and for a value that is no list of clusters', () => {
    const errors = [];
    for (const list of [[a, newA], a, [{ name: 'a' }]]) {
      values(of(list), () => NEVER).subscribe({ error: ({ message }) => errors.push(message) });
    }
    expect(errors).toEqual(['two clusters are named "a"', 'an array', 'a Cluster'].map(expect.stringContaining));
  });

  it('throws at the call for a bad argument', () => {
    expect(() => perCluster(NEVER)).toThrow('must be a function');
    expect(() => perCluster(() => NEVER, { backoff: { initial: 0 } })).toThrow('backoff.initial');
  });
});

describe('a pipeline that fails', () => {
  it('is logged and retried alone, ever more slowly, though it emits each time', () => {
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const [ofA, ofB] = [cold('x#'), cold('--y-------y')];
      const result = values(hot('c', lists), (cluster) => (cluster === a ? ofA : ofB));
      expectObservable(result, '^ 19ms !').toBe('x-yx----x-y------x');
      expectSubscriptions(ofB.subscriptions).toBe('^ 19ms !');
    });
    expect(logger.entries.map(({ cluster, err, attempt, delay }) => [cluster, err, attempt, delay])).toEqual(
      [2, 4, 8, 16].map((delay, index) => ['a', 'error', index + 1, delay]),
    );
  });

  it('waits a second by default, and at most 30', () => {
    marbles(({ hot, expectObservable }) => {
      const result = hot('a', lists).pipe(perCluster(() => throwError(() => 'error'), { backoff: { jitter: 0 } }));
      expectObservable(result, '^ 70s !').toBe('');
    });
    expect(logger.entries.map(({ delay }) => delay / 1000)).toEqual([1, 2, 4, 8, 16, 30, 30]);
  });

  it('counts afresh after it has lasted a minute', () => {
    marbles(({ hot, cold, expectObservable }) => {
      const attempts = [cold('#'), cold('#'), cold('1m #'), cold('x')];
      expectObservable(values(hot('a', lists), () => attempts.shift())).toBe('60008ms x');
    });
    expect(logger.entries.map(({ delay }) => delay)).toEqual([2, 4, 2]);
  });

  it('is made again when the callback throws', () =>
    marbles(({ hot, cold, expectObservable }) => {
      let calls = 0;
      const pipelineOf = () => (calls++ === 0 ? JSON.parse('{') : cold('x'));
      expectObservable(values(hot('a', lists), pipelineOf)).toBe('--x');
    }));

  it.each([
    ['a TerminalError', new TerminalError('no'), {}],
    ['the last of maxAttempts', 'error', { backoff: { maxAttempts: 1 } }],
  ])('is logged and given up after %s, while the others go on', (_name, err, options) => {
    marbles(({ hot, cold, expectObservable }) => {
      const pipelineOf = (cluster) => (cluster === a ? cold('x#', undefined, err) : cold('2s y'));
      expectObservable(values(hot('c---c', lists), pipelineOf, options)).toBe('x 1999ms y');
    });
    expect(logger.entries).toEqual([
      { level: 'error', cluster: 'a', err, message: expect.stringContaining('will not start again') },
    ]);
  });
});

describe('a cluster that leaves', () => {
  it('has its queued and retrying keys dropped and its run aborted, while the other clusters go on', () => {
    const runs = [];
    const signals = [];
    marbles(({ hot, cold, expectObservable }) => {
      const work = (name) => (key, context) => {
        runs.push(`${name}:${key}`);
        if (name === 'a' && key === 'slow') signals.push(context.signal);
        return key === 'failing' && context.attempt === 1 ? cold('#') : cold('10ms |');
      };
      const queueOf = ({ name }) =>
        of('failing', 'slow', 'queued').pipe(reconcile(work(name), { concurrency: 1, backoff: { jitter: 0 } }));
      const result = values(hot('c----b|', lists), queueOf).pipe(map(({ type }) => type[0]));
      expectObservable(result).toBe('(rr) 6ms d 9ms d 39ms (d|)');
    });
    expect(runs.filter((run) => run.startsWith('a'))).toEqual(['a:failing', 'a:slow']);
    expect(runs.filter((run) => run.startsWith('b'))).toEqual(['b:failing', 'b:slow', 'b:queued', 'b:failing']);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  });
});

describe('until', () => {
  it('lets running pipelines finish with the source still subscribed, and starts no new one', () =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const source = hot('a---c', lists);
      expectObservable(values(source, () => cold('-----x|'), { until: hot('--u') })).toBe('-----x|');
      expectSubscriptions(source.subscriptions).toBe('^-----!');
    }));

  it('cancels a wait to retry, and retries no later failure', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const pipelineOf = (cluster) => (cluster === a ? cold('x#') : cold('----y#'));
      expectObservable(values(hot('c', lists), pipelineOf, { until: hot('--u') })).toBe('x---y|');
    }));

  it('starts nothing when it has already emitted', () =>
    marbles(({ hot, expectObservable, expectSubscriptions }) => {
      const source = hot('a', lists);
      expectObservable(values(source, () => NEVER, { until: of(true) })).toBe('|');
      expectSubscriptions(source.subscriptions).toBe([]);
    }));

  it('ends the stream with its error', () => {
    const until = new Subject();
    const errors = [];
    values(of([a]), () => NEVER, { until }).subscribe({ error: (error) => errors.push(error) });
    until.error('broken');
    expect(errors).toEqual(['broken']);
  });
});
