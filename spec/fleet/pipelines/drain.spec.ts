import { describe, it } from '@jest/globals';
import { map, NEVER, of, shareReplay, startWith, takeUntil } from 'rxjs';
import { latestPerCluster, perCluster, reconcile } from 'rxkube';
import { marbles } from '../../support/marbles.js';
import { silentCluster } from '../clusters.js';

const lists = { a: [silentCluster('a')] };
const types = map(({ type }) => type[0]);

// A fleet closes its clusters when it is unsubscribed from, so its subscription is how long they are open.
describe('a fleet in a drain', () => {
  it.each([
    ['go on', () => NEVER.pipe(startWith('x'))],
    ['have completed', () => of('x')],
    ['end on until', (until) => NEVER.pipe(startWith('x'), takeUntil(until))],
  ])('stays open for the runs of a queue after perCluster, whose pipelines %s', (_, pipelineOf) =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const [fleet, until] = [cold('a', lists), hot('--u')];
      const outcomes = fleet.pipe(
        perCluster(() => pipelineOf(until)),
        reconcile(() => cold('-----|'), { key: () => 'x', until }),
      );
      expectObservable(outcomes.pipe(types)).toBe('-----(d|)');
      expectSubscriptions(fleet.subscriptions).toBe('^----!');
    }),
  );

  it('stays open for the runs of a queue that has latestPerCluster as a store', () =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const [fleet, until] = [cold('a', lists), hot('--u')];
      const members = fleet.pipe(latestPerCluster(() => of('x')));
      const outcomes = cold('x').pipe(reconcile(() => cold('-----|'), { stores: { members }, until }));
      expectObservable(outcomes.pipe(types)).toBe('-----(d|)');
      expectSubscriptions(fleet.subscriptions).toBe('^----!');
    }));

  it('stays open for the runs of a later queue that has it as a store, though perCluster has completed', () =>
    marbles(({ hot, cold, expectObservable, expectSubscriptions }) => {
      const [fleet, until] = [cold('a', lists), hot('--u')];
      const clusters = fleet.pipe(shareReplay({ bufferSize: 1, refCount: true }));
      const outcomes = clusters.pipe(
        perCluster(() => of('x'), { until }),
        reconcile(() => cold('-----|'), { key: () => 'x', stores: { clusters }, until }),
      );
      expectObservable(outcomes.pipe(types)).toBe('-----(d|)');
      expectSubscriptions(fleet.subscriptions).toBe('^----!');
    }));

  it('does not keep perCluster waiting for other queues with the same until', () =>
    marbles(({ hot, cold, expectObservable }) => {
      const [fleet, until] = [cold('a', lists), hot('--u')];
      expectObservable(
        cold('x').pipe(
          reconcile(() => cold('-------|'), { until }),
          types,
        ),
      ).toBe('-------(d|)');
      expectObservable(fleet.pipe(perCluster(() => [], { until }))).toBe('--|');
    }));
});
