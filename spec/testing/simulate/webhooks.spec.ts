import { expect, test } from '@jest/globals';
import { controller } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { simulate, type SimulationOptions } from 'rxkube/testing';
import { converting, mutating, validating } from 'rxkube/webhooks';
import { Plan, PlanV2 } from '../../conformance/webhooks/stage.js';
import { sleep } from '../../support/virtualTime.js';
import { at, failureOf, only } from './support/scene.js';

const conversion = converting([Plan, PlanV2]);

/** An operator of the second version, whose user writes the first. */
const reporting: SimulationOptions = {
  operator: ({ cluster }) =>
    controller(cluster, PlanV2, {
      name: 'plans',
      reconcile: async (plan) => void (await cluster.patchStatus(PlanV2, plan, { ready: plan.spec.size })),
    }),
  workload: ({ cluster }) => cluster.create(Plan, { metadata: at('a'), spec: {} }),
  mixedRuns: 2,
};

test('the writes of the workload and the operator meet the hooks, which wait in virtual time', async () => {
  const webhooks = [
    conversion,
    mutating(PlanV2, async (draft) => void (await sleep(2000), (draft.spec.size ??= 3))),
    validating(Plan, () => sleep(2000), { subresources: ['status'] }),
  ];
  const invariant = ({ cluster }) => {
    expect(cluster.get(Plan, at('a'))).toMatchObject({ spec: { replicas: 3 }, status: { ready: 3 } });
    expect(cluster.list(PlanV2)).toMatchObject([{ spec: { size: 3 } }]);
  };
  expect(await simulate({ ...reporting, webhooks, invariant })).toMatchObject({ writes: expect.any(Number) });
});

test('each of several clusters has its own hooks', async () => {
  const strict = { webhooks: [validating(ConfigMap, (_, { deny }) => deny('no'))] };
  await simulate({
    ...reporting,
    clusters: { open: {}, strict },
    workload: ({ clusters }) =>
      Promise.allSettled(Object.values(clusters).map((cluster) => cluster.create(ConfigMap, { metadata: at('a') }))),
    invariant: ({ clusters }) =>
      expect(Object.values(clusters).map((cluster) => cluster.list(ConfigMap).length)).toEqual([1, 0]),
    faults: only(),
  });
});

test('an operator whose write a hook always refuses never comes to rest', async () => {
  const webhooks = [conversion, validating(Plan, (_, { deny }) => deny('no'), { subresources: ['status'] })];
  const workload = ({ cluster }) => cluster.create(Plan, { metadata: at('a'), spec: { replicas: 1 } });
  const { reason, trace } = await failureOf({ ...reporting, webhooks, workload });
  expect([reason, String(trace)]).toEqual([
    'restless',
    expect.stringContaining('patch status of Plan default/a: 403 Forbidden'),
  ]);
});

test('a write of the garbage collector that waited for a hook is traced, and checks see it', async () => {
  const { trace } = await failureOf({
    ...reporting,
    webhooks: [conversion, validating(ConfigMap, () => sleep(1000), { operations: ['DELETE'] })],
    async workload({ cluster }) {
      const { apiVersion, kind, metadata } = await cluster.create(PlanV2, { metadata: at('a'), spec: {} });
      const ownerReferences = [{ apiVersion, kind, name: 'a', uid: metadata.uid }];
      await cluster.create(ConfigMap, { metadata: { ...at('child'), ownerReferences } });
      await cluster.delete(Plan, at('a'));
    },
    invariant: ({ cluster }) => cluster.list(ConfigMap).length > 0,
  });
  expect(String(trace)).toMatch(/server +delete ConfigMap default\/child: deleted/);
});

test('a check that reads an object which does not convert fails, and says why', async () => {
  const { message } = await failureOf({
    operator: ({ cluster }) => cluster.watch(Plan),
    webhooks: [conversion],
    workload: ({ cluster }) => cluster.create(Plan, { metadata: at('a'), spec: { note: 'broken' } }),
    invariant: ({ cluster }) => cluster.list(PlanV2).length === 0,
  });
  expect(message).toContain('cannot be converted');
});
