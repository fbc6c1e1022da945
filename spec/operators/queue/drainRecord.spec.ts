import { describe, expect, it, jest } from '@jest/globals';
import { concat, NEVER, of, Subject, switchMap, timer } from 'rxjs';
import { perCluster, reconcile } from 'rxkube';
import {
  currentDrainScope,
  DrainRecord,
  inDrainScope,
  recordDrain,
  recordsIn,
} from '../../../src/operators/queue/drainRecord.js';
import { silentCluster } from '../../fleet/clusters.js';
import { pass, sleep, useVirtualTime } from '../../support/virtualTime.js';

useVirtualTime();

const queue = (work: () => unknown = () => sleep(100), options = {}) =>
  concat(of('key'), NEVER).pipe(reconcile(work, options));

/** Records each pipeline as `run` does, ends the last after `time`, and gives each one's count of abandoned runs. */
async function abandonedAfter(time: number, ...pipelines: any[]) {
  const records = pipelines.map(() => new DrainRecord());
  const subscriptions = pipelines.map((pipeline, index) =>
    pipeline.pipe(recordDrain(records[index]!), inDrainScope([])).subscribe(),
  );
  await pass(time);
  for (const subscription of subscriptions.toReversed()) subscription.unsubscribe();
  return records.map(({ abandoned }) => abandoned);
}

describe('a queue', () => {
  it('that starts with a pipeline reports to that one alone', async () => {
    expect(await abandonedAfter(10, NEVER, queue())).toEqual([0, 1]);
  });

  it('that starts later reports to every pipeline, because its owner is unknown', async () => {
    expect(await abandonedAfter(10, NEVER, timer(5).pipe(switchMap(() => queue())))).toEqual([1, 1]);
  });

  it('that perCluster starts later reports to its own pipeline alone', async () => {
    const clusters$ = timer(5).pipe(switchMap(() => of([silentCluster('a')])));
    expect(await abandonedAfter(10, NEVER, clusters$.pipe(perCluster(() => queue())))).toEqual([0, 1]);
  });

  it('reports to the pipelines around its own too', async () => {
    expect(await abandonedAfter(10, queue().pipe(recordDrain(new DrainRecord())))).toEqual([1]);
  });

  it('of another copy of rxkube reports too', async () => {
    let other: any;
    await jest.isolateModulesAsync(async () => void (other = await import('../../../src/operators/reconcile.js')));
    expect(await abandonedAfter(10, of('key').pipe(other.reconcile(() => sleep(100))))).toEqual([1]);
  });

  it('counts as draining from until to its end, and then counts the runs that it cut short', async () => {
    const [until, record] = [new Subject<void>(), new DrainRecord()];
    queue(undefined, { until, gracePeriod: 20 }).pipe(recordDrain(record)).subscribe();
    await pass(10);
    until.next();
    expect(record).toEqual({ draining: 1, abandoned: 0, cutShort: 0 });
    await pass(20);
    expect(record).toEqual({ draining: 0, abandoned: 1, cutShort: 1 });
    expect(Object.getOwnPropertySymbols(until)).toEqual([]);
  });
});

describe('a run', () => {
  it.each([undefined, null, 'value', of(1), Promise.resolve(of(1))])(
    'that gives %p has stopped working',
    async (result) => {
      expect(
        await abandonedAfter(
          10,
          queue(() => result),
        ),
      ).toEqual([0]);
    },
  );

  it.each<[string, () => unknown, number]>([
    ['a Promise that resolves', () => sleep(100), 1],
    ['a Promise that rejects', () => sleep(100).then(() => Promise.reject(new Error('late'))), 1],
    ['an Observable', () => NEVER, 0],
    ['a Promise of an Observable', async () => NEVER, 0],
  ])('that is %s counts from the end of its queue until it has really stopped', async (_, work, afterAbort) => {
    const record = new DrainRecord();
    const subscription = queue(work).pipe(recordDrain(record)).subscribe();
    await pass(10);
    const counts = [record.abandoned];
    subscription.unsubscribe();
    counts.push(record.abandoned);
    await pass(100);
    expect([...counts, record.abandoned]).toEqual([0, afterAbort, 0]);
  });

  it('that is a lazy thenable is started once', async () => {
    let starts = 0;
    await abandonedAfter(
      10,
      queue(() => ({ then: (resolve) => resolve(++starts) })),
    );
    expect(starts).toBe(1);
  });
});

it('nothing is kept of a pipeline that has ended', () => {
  of(1).pipe(recordDrain(new DrainRecord())).subscribe();
  NEVER.pipe(recordDrain(new DrainRecord())).subscribe().unsubscribe();
  expect(recordsIn(currentDrainScope())).toEqual([]);
});
