import { describe, expect, it } from '@jest/globals';
import { concatMap, filter, firstValueFrom, map, merge, NEVER, timer, type Observable } from 'rxjs';
import { reconcile, type Cluster } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import type { SimulationOptions } from 'rxkube/testing';
import { ensure, scheduleOf } from './support/clockwork.js';
import { App, at, createShop, eachApp, failureOf, only } from './support/scene.js';

const MINUTE = 60_000;

const put = (cluster: Cluster, data: Record<string, string>) =>
  cluster.apply(ConfigMap, { metadata: at('shared'), data }, { fieldManager: 'me' });

describe.each([
  ['alone', () => NEVER],
  ['beside a schedule that leaves quiet periods', scheduleOf(5 * MINUTE)],
  ['beside a schedule that leaves none', scheduleOf(MINUTE)],
])('a wrong operator is caught %s', (_, schedule) => {
  const failureWith = (wrong: (cluster: Cluster) => Observable<unknown>, options: Partial<SimulationOptions> = {}) =>
    failureOf({
      operator: (context) => merge(wrong(context.cluster), schedule(context)),
      workload: createShop,
      mixedRuns: 0,
      ...options,
    });

  it('when it cleans up on a delete event', async () => {
    const error = await failureWith(
      (cluster) =>
        merge(
          eachApp(cluster, () => ensure(cluster, 'record')),
          cluster.watch(App).pipe(
            filter(({ type }) => type === 'DELETED'),
            map(() => 'record'),
            reconcile((name) => cluster.delete(ConfigMap, at(name))),
          ),
        ),
      {
        async workload({ cluster, rest }) {
          const app = await createShop({ cluster });
          await rest();
          await cluster.delete(App, app);
        },
        faults: only('downtime'),
      },
    );
    expect(error.message).toContain('ConfigMap default/record exists, but does not without faults');
  });

  it('when it needs every event', async () => {
    const error = await failureWith(
      (cluster) =>
        cluster.watch(Secret).pipe(
          filter(({ type }) => type === 'ADDED'),
          map(() => 'seen'),
          reconcile((name) => ensure(cluster, name)),
        ),
      {
        async workload({ cluster, rest }) {
          await createShop({ cluster });
          await rest();
          await cluster.create(Secret, { metadata: at('key') });
        },
        faults: only('brokenWatch'),
      },
    );
    expect(error.message).toContain('ConfigMap default/seen is missing, but exists without faults');
  });

  it('when each of its writes causes another, after some seconds of work', async () => {
    const error = await failureWith((cluster) =>
      eachApp(cluster, async (app) => {
        await firstValueFrom(timer(3_000));
        await cluster.patchStatus(App, app, { runs: Number(app.status?.runs ?? 0) + 1 });
      }),
    );
    expect(error).toMatchObject({ reason: 'restless', run: 0 });
  });

  it('when two of its timers fight over a field', async () => {
    const error = await failureWith((cluster) =>
      merge(...[10_000, 20_000].map((due) => timer(due, 20_000).pipe(concatMap(() => put(cluster, { by: `${due}` }))))),
    );
    expect(error).toMatchObject({ reason: 'restless', run: 0 });
  });

  it('when a timer makes it write the present time', async () => {
    const error = await failureWith((cluster) =>
      timer(30_000, 30_000).pipe(concatMap(() => put(cluster, { checked: new Date().toISOString() }))),
    );
    expect(error).toMatchObject({ reason: 'restless', run: 0 });
  });
});
