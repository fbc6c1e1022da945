import { describe, expect, it } from '@jest/globals';
import { firstValueFrom, merge, timer } from 'rxjs';
import { requeueAfter } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { simulate } from 'rxkube/testing';
import { ensure, leaveFor, operatorOf, scheduleOf, slotOf, suspendAfter, untilNextSlot } from './support/clockwork.js';
import { App, at, createShop, failureOf, only } from './support/scene.js';

const MINUTE = 60_000;

describe('a correct operator that is driven by the clock passes with all faults', () => {
  it('when its names hold the time of their slot', () =>
    simulate({ operator: scheduleOf(5 * MINUTE, (slot) => `run-${slot * 300}`), workload: suspendAfter(800_000) }));

  it.each([229_500, 235_000])('when a fault can put a suspension after %d ms beyond a slot', (duration) =>
    simulate({ operator: scheduleOf(5 * MINUTE), workload: suspendAfter(duration) }),
  );

  it('when being late can cost it one slot and gain it another', () =>
    simulate({ operator: scheduleOf(30_000, (slot) => `run-${slot * 30}`), workload: suspendAfter(100_000) }));

  it.each([60, 75, 300])('when it acts every %d s for ever', (seconds) =>
    simulate({ operator: scheduleOf(seconds * 1000), workload: leaveFor(seconds * 2000) }),
  );

  it('when it keeps two schedules that are out of step', () =>
    simulate({
      operator: (context) => merge(scheduleOf(MINUTE)(context), scheduleOf(45_000, (slot) => `other-${slot}`)(context)),
      workload: createShop,
    }));

  it('when its reconciler takes longer than the quiet period, and the workload sleeps through that', () =>
    simulate({
      operator: operatorOf(async (cluster) => {
        await firstValueFrom(timer(2 * MINUTE));
        await ensure(cluster, 'provisioned');
      }),
      async workload({ cluster, sleep }) {
        await createShop({ cluster });
        await sleep(10 * MINUTE);
      },
    }));

  it('when only its status tells of the last slot', () =>
    simulate({
      operator: operatorOf(async (cluster, app) => {
        await cluster.patchStatus(App, app, { last: new Date(slotOf(MINUTE) * MINUTE).toISOString() });
        return untilNextSlot(MINUTE);
      }),
      workload: createShop,
    }));

  it.each([30, 100, 400])('when an object expires %d s after the operator first saw it', (seconds) =>
    simulate({
      operator: operatorOf(async (cluster, app) => {
        if (!app.status) return cluster.patchStatus(App, app, { expiresAt: Date.now() + seconds * 1000 });
        const left = app.status.expiresAt - Date.now();
        return left > 0 ? requeueAfter(left) : cluster.delete(App, app);
      }),
      workload: leaveFor(MINUTE),
    }),
  );

  it.each([45, 100])('when it rotates %d s after the last rotation, so that each delay stays', (seconds) =>
    simulate({
      operator: operatorOf(async (cluster, app) => {
        const { key = 0, due = 0 } = app.status ?? {};
        if (Date.now() < due) return requeueAfter(due - Date.now());
        await cluster.patchStatus(App, app, { key: key + 1, due: Date.now() + seconds * 1000 });
        return requeueAfter(seconds * 1000);
      }),
      workload: leaveFor(200_000),
    }),
  );

  it('when it polls less often than the quiet period, and a restart moves its polls', () =>
    simulate({
      fakes: () => ({ isDone: false }),
      operator: (context) =>
        operatorOf(async (cluster) => (context.fakes.isDone ? ensure(cluster, 'done') : requeueAfter(5 * MINUTE)))(
          context,
        ),
      async workload({ cluster, fakes, rest, sleep }) {
        await createShop({ cluster });
        await rest();
        fakes.isDone = true;
        await sleep(6 * MINUTE);
      },
    }));

  it('when it sets no timer, and names one object after the second in which it was made', () =>
    simulate({
      operator: operatorOf(async (cluster) => {
        if ((await cluster.list(ConfigMap)).length > 0) return;
        await ensure(cluster, `backup-${new Date().toISOString().replace(/\D|\d+Z/g, '')}`);
      }),
      workload: createShop,
    }));
});

describe('a wrong operator that is driven by the clock is caught', () => {
  it.each([1, 5])('when a crash makes its slot of %d minutes twice', async (minutes) => {
    const period = minutes * MINUTE;
    const error = await failureOf({
      operator: operatorOf(async (cluster, app) => {
        const slot = slotOf(period);
        if (app.status?.slot === slot) return untilNextSlot(period);
        await cluster.create(ConfigMap, { metadata: { namespace: 'default', generateName: 'run-' } });
        await cluster.patchStatus(App, app, { slot });
        return untilNextSlot(period);
      }),
      workload: leaveFor(period),
    });
    expect(error).toMatchObject({ reason: 'differs', faults: [expect.stringContaining('crashes after write')] });
    expect(error.message).toMatch(/run-\*+ #\d exists, but does not without faults/);
  });

  it('when only a timer of its first life keeps its schedule', async () => {
    const period = 5 * MINUTE;
    const error = await failureOf({
      operator: operatorOf(async (cluster, app) => {
        if (app.status) return;
        await cluster.patchStatus(App, app, { scheduled: true });
        setInterval(() => void ensure(cluster, `run-${slotOf(period)}`).catch(() => undefined), period);
      }),
      workload: leaveFor(3 * period),
    });
    expect(error.faults).toEqual(['the operator restarts at each rest']);
    expect(error.message).toMatch(/run-\d+ is missing, but exists without/);
  });

  it('when each life counts a time to live from its own start', async () => {
    const error = await failureOf({
      operator: operatorOf(async (cluster, app) => void setTimeout(() => void cluster.delete(App, app), 5 * MINUTE)),
      workload: leaveFor(200_000),
      faults: only('restart'),
    });
    expect(error.message).toMatch(/App default\/shop exists, but does not without/);
  });

  it('when it swallows the failure of a slot', async () => {
    const error = await failureOf({
      operator: operatorOf(async (cluster) => {
        await ensure(cluster, `run-${slotOf(MINUTE)}`).catch(() => undefined);
        return untilNextSlot(MINUTE);
      }),
      workload: createShop,
    });
    expect(error.faults).toEqual([expect.stringContaining('is refused with 500')]);
  });

  it('when it counts its runs, and so keeps no schedule', async () => {
    const error = await failureOf({
      operator: operatorOf(async (cluster) => {
        await ensure(cluster, `run-${(await cluster.list(ConfigMap)).length}`);
        return requeueAfter(MINUTE);
      }),
      workload: createShop,
    });
    expect(error).toMatchObject({ reason: 'restless', run: 0 });
    expect(error.message).not.toContain('starts again');
  });

  it('when it loops only after a fault', async () => {
    const error = await failureOf({
      operator: operatorOf(async (cluster, app) => {
        const isNew = (await ensure(cluster, 'first')) !== true;
        if (isNew || app.status?.done) await cluster.patchStatus(App, app, { done: true });
        else await cluster.patchStatus(App, app, { checked: Date.now() });
        await ensure(cluster, `run-${slotOf(MINUTE)}`);
        return untilNextSlot(MINUTE);
      }),
      workload: createShop,
    });
    expect(error).toMatchObject({ reason: 'restless', faults: ['the operator crashes after write 1.1'] });
  });

  it('with the same message when its one run is replayed', async () => {
    const options = {
      operator: operatorOf(async (cluster) => {
        await ensure(cluster, `run-${slotOf(5 * MINUTE)}`).catch(() => undefined);
        return untilNextSlot(5 * MINUTE);
      }),
      workload: suspendAfter(800_000),
    };
    const { message, run } = await failureOf(options);
    expect((await failureOf({ ...options, run })).message).toBe(message);
  });
});

it('a run with faults and its twin see the workload write at the same instants', async () => {
  const runs = [];
  await simulate({
    operator: scheduleOf(5 * MINUTE),
    async workload({ cluster, rest, sleep }) {
      const times = [Date.now()];
      runs.push(times);
      await createShop({ cluster });
      await sleep(400_000);
      await rest();
      times.push(Date.now());
      await cluster.delete(App, at('shop'));
    },
    run: 2,
  });
  const [first, twin, restarted] = runs;
  expect(restarted).toEqual(twin);
  expect(restarted).not.toEqual(first);
});
