import { describe, expect, it } from '@jest/globals';
import { finalize, ignoreElements, map, NEVER, tap, timer } from 'rxjs';
import type { RunHelpers } from 'rxjs/testing';
import { controller, defineResources, referrers, requeueAfter, TerminalError } from 'rxkube';
import { ConfigMap, Namespace, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { childWatchOptions } from '../../src/apply/children/childCache.js';
import { recordingLogger } from '../support/loggers.js';
import { marbles } from '../support/marbles.js';

const at = (name, namespace = 'default') => ({ namespace, name });
const primary = (name = 'a', metadata = {}) => fixture(ConfigMap, { metadata: { ...at(name), ...metadata } });
const OUTCOMES = { d: 'done', r: 'retrying', f: 'failed', x: 'aborted' };
const backoff = { initial: 2, jitter: 0 };
const boom = new Error('boom');
const fail = (error = boom) => {
  throw error;
};

function setting({ expectObservable }: RunHelpers, objects) {
  const logger = recordingLogger(['error']);
  const cluster = memoryCluster({ objects, logger });
  return {
    cluster,
    logs: logger.entries,
    /** Does `act` at `frame`. */
    later: (frame, act) => expectObservable(timer(frame).pipe(tap(act), ignoreElements())).toBe(`${frame}ms |`),
    /** A letter of `expected` is the type of an outcome, or with `values` the value of a run. */
    expectRuns(options, expected, values?, until = '^ 99ms !') {
      const outcomes$ = controller(cluster, ConfigMap, { name: 'test', backoff, reconcile() {}, ...options });
      const seen$ = outcomes$.pipe(map((outcome: any) => (values ? outcome.value : outcome.type)));
      expectObservable(seen$, until).toBe(expected, values ?? OUTCOMES);
    },
  };
}

/** Runs `body` in marbles, on a cluster with `objects`. Gives the errors that were logged. */
function inMarbles(body: (tools: RunHelpers & ReturnType<typeof setting>) => void, objects: any[] = [primary()]) {
  let logs;
  marbles((helpers) => {
    const tools = setting(helpers, objects);
    logs = tools.logs;
    body({ ...helpers, ...tools });
  });
  return logs;
}

describe('a controller in marbles: a synchronous reconciler', () => {
  it('runs each object at once, and emits its value', () => {
    inMarbles(
      ({ expectRuns }) => expectRuns({ reconcile: ({ metadata }) => metadata.name }, '(ab)', { a: 'a', b: 'b' }),
      [primary('a'), primary('b')],
    );
  });

  it('runs in the frame of a change', () => {
    inMarbles(({ cluster, later, expectRuns }) => {
      later(3, () => cluster.direct.patch(ConfigMap, at('a'), { data: { n: '1' } }));
      expectRuns({ reconcile: ({ data }) => data?.n ?? '0' }, 'a--b', { a: '0', b: '1' });
    });
  });

  it('is retried with backoff, and onFailure hears of each failure', () => {
    const heard = [];
    inMarbles(({ expectRuns }) => {
      const reconcile = (_, { attempt }) => attempt > 3 || fail();
      const onFailure = (error, _, { attempt }) => heard.push([error, attempt]);
      expectRuns({ reconcile, onFailure }, 'r-r---r-------d');
    });
    expect(heard).toEqual([1, 2, 3].map((attempt) => [boom, attempt]));
  });

  it('is not retried after a TerminalError', () => {
    inMarbles(({ expectRuns }) => expectRuns({ reconcile: () => fail(new TerminalError('no')) }, 'f'));
  });

  it('keeps its failure when onFailure throws', () => {
    const logs = inMarbles(({ expectRuns }) =>
      expectRuns({ reconcile: (_, { attempt }) => attempt > 1 || fail(), onFailure: () => fail() }, 'r-d'),
    );
    expect(logs).toMatchObject([{ message: 'onFailure failed' }]);
  });

  it('runs again after requeueAfter', () => {
    inMarbles(({ expectRuns }) => expectRuns({ reconcile: () => requeueAfter(40) }, 'd 39ms d 39ms d'));
  });
});

describe('a controller in marbles: a reconciler that returns an Observable', () => {
  it('ends with the last value', () => {
    inMarbles(({ cold, expectRuns }) => expectRuns({ reconcile: () => cold('-a-b-|') }, '-----b', { b: 'b' }));
  });

  it('takes turns within the concurrency', () => {
    inMarbles(
      ({ cold, expectRuns }) => expectRuns({ reconcile: () => cold('---|'), concurrency: 1 }, '---d--d'),
      [primary('a'), primary('b')],
    );
  });

  it('fails only when the Observable of onFailure has ended', () => {
    inMarbles(({ cold, expectRuns }) => {
      const reconcile = (_, { attempt }) => cold(attempt > 1 ? '-|' : '-#');
      expectRuns({ reconcile, onFailure: () => cold('---|') }, '----r--d');
    });
  });

  it('is torn down before onFailure is called', () => {
    const steps = [];
    inMarbles(({ cold, expectRuns }) => {
      const reconcile = () => cold('-#', {}, new TerminalError('no')).pipe(finalize(() => steps.push('teardown')));
      expectRuns({ reconcile, onFailure: () => steps.push('onFailure') }, '-f');
    });
    expect(steps).toEqual(['teardown', 'onFailure']);
  });

  it('is unsubscribed at its timeout, which onFailure hears of once', () => {
    const heard = [];
    inMarbles(({ cold, expectRuns, expectSubscriptions }) => {
      const work$ = cold('-');
      const reconcile = (_, { attempt }) => attempt > 1 || work$;
      expectRuns({ reconcile, timeout: 5, onFailure: ({ name }) => heard.push(name) }, '-----r-d');
      expectSubscriptions(work$.subscriptions).toBe('^----!');
    });
    expect(heard).toEqual(['TimeoutError']);
  });

  it('does not run again until the timeout is reported', () => {
    inMarbles(({ cold, expectRuns }) => {
      const reconcile = (_, { attempt }) => attempt > 1 || NEVER;
      expectRuns({ reconcile, timeout: 5, onFailure: () => cold('------|') }, '-----r-----d');
    });
  });

  it.each([
    [30_004, 0],
    [30_006, 1],
  ])('logs a report that hangs as stuck after 30 s: by frame %i, %i times', (frames, times) => {
    const options = { reconcile: () => NEVER, timeout: 5, onFailure: () => NEVER };
    const logs = inMarbles(({ expectRuns }) => expectRuns(options, '-----r', undefined, `${frames}ms !`));
    expect(logs.filter(({ message }) => message.includes('has not stopped'))).toHaveLength(times);
  });

  it('is unsubscribed when it is superseded', () => {
    inMarbles(({ cold, expectRuns, expectSubscriptions }) => {
      const work$ = cold('-----|');
      const triggers = cold('---a', { a: at('a') });
      expectRuns({ reconcile: () => work$, triggers, abortSuperseded: true }, '---x----d');
      expectSubscriptions(work$.subscriptions).toBe(['^--!', '---^----!']);
    });
  });

  it('is unsubscribed with the controller', () => {
    inMarbles(({ cold, expectRuns, expectSubscriptions }) => {
      const work$ = cold('-----|');
      expectRuns({ reconcile: () => work$ }, '', undefined, '^--!');
      expectSubscriptions(work$.subscriptions).toBe('^--!');
    });
  });

  it.each([
    [10, '-----(d|)'],
    [2, '----(x|)'],
  ])('after until, has a grace period of %i ms', (gracePeriod, expected) => {
    inMarbles(({ cold, expectRuns }) =>
      expectRuns({ reconcile: () => cold('-----|'), until: cold('--u'), gracePeriod }, expected),
    );
  });
});

describe('a controller in marbles: what runs a primary', () => {
  const counts = { 0: 0, 1: 1 };

  it('a related object', () => {
    inMarbles(({ cluster, later, expectRuns }) => {
      later(4, () => cluster.direct.create(Secret, { metadata: at('s') }));
      const related = { keys: referrers(cluster, Secret, () => at('a')) };
      expectRuns({ related, reconcile: (_, { related }) => related.keys.length }, '0---1', counts);
    });
  });

  it('a child', () => {
    const owner = primary();
    const { name, uid } = owner.metadata;
    const labels = childWatchOptions('test').labelSelector;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid, controller: true }];
    inMarbles(
      ({ cluster, later, expectRuns }) => {
        later(4, () => cluster.direct.delete(Secret, at('s')));
        expectRuns({ owns: defineResources(ConfigMap, { keys: Secret }) }, 'd---d');
      },
      [owner, fixture(Secret, { metadata: { ...at('s'), labels, ownerReferences } })],
    );
  });

  it('a tracked read', () => {
    inMarbles(({ cluster, later, expectRuns }) => {
      later(4, () => cluster.direct.create(Secret, { metadata: at('s') }));
      const tracked = { keys: cluster.reflect(Secret) };
      expectRuns({ tracked, reconcile: (_, { tracked }) => tracked.keys.list().length }, '0---1', counts);
    });
  });

  it('the last store to sync', () => {
    inMarbles(({ cold, expectRuns }) =>
      expectRuns({ stores: { n: cold('---1', counts) }, reconcile: (_, { stores }) => stores.n }, '---1', counts),
    );
  });

  it('triggers, after the debounce', () => {
    inMarbles(({ cold, expectRuns }) =>
      expectRuns({ triggers: cold('-----a-a', { a: at('a') }), debounce: 3 }, '---d------d'),
    );
  });

  it('a resync', () => {
    let runs = 0;
    marbles(({ expectObservable }) => {
      const options = { name: 'test', resync: 1_000, reconcile: () => void runs++ };
      const outcomes$ = controller(memoryCluster({ objects: [primary()] }), ConfigMap, options);
      expectObservable(outcomes$.pipe(ignoreElements()), '^ 3500ms !').toBe('');
    });
    expect(runs).toBe(4);
  });

  it('nothing that the filter refuses', () => {
    const options = { filter: ({ name }) => name === 'b', reconcile: ({ metadata }) => metadata.name };
    inMarbles(({ expectRuns }) => expectRuns(options, 'b', { b: 'b' }), [primary('a'), primary('b')]);
  });

  it('a namespace that joins', () => {
    inMarbles(
      ({ cold, expectRuns }) => {
        const namespace = cold('-a--b', { a: ['default'], b: ['default', 'east'] });
        expectRuns({ watch: { namespace }, reconcile: ({ metadata }) => metadata.name }, '-a--b', { a: 'a', b: 'b' });
      },
      [fixture(Namespace, { metadata: { name: 'east' } }), primary('a'), primary('b', { namespace: 'east' })],
    );
  });
});

describe('a controller in marbles: a finalizer that the object has', () => {
  const name = 'example.com/clean-up';

  it('reconciles, and calls cleanUp until it succeeds', () => {
    inMarbles(
      ({ cluster, cold, later, expectRuns, expectSubscriptions }) => {
        const last$ = cold('--|');
        const tries = [() => fail(), () => requeueAfter(4), () => last$];
        later(3, () => cluster.direct.delete(ConfigMap, at('a')));
        expectRuns({ finalizer: { name, cleanUp: () => tries.shift()() } }, 'd--r-d');
        expectSubscriptions(last$.subscriptions).toBe('---------^-!');
      },
      [primary('a', { finalizers: [name] })],
    );
  });
});
