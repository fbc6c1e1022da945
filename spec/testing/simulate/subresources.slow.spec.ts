import { expect, test } from '@jest/globals';
import { controller, deleteAll, evict, requeueAfter, scale } from 'rxkube';
import { ConfigMap, Deployment, Pod, PodDisruptionBudget, Secret } from 'rxkube/kinds';
import { fixture, simulate } from 'rxkube/testing';
import { deploymentWith } from '../../conformance/kinds.js';

const labels = { app: 'web' };
const metadata = { name: 'web', labels };
const web = { namespace: 'default', name: 'web' };
const healthy = (disruptionsAllowed) => ({ observedGeneration: 1, disruptionsAllowed }) as any;

test('an operator that scales, deletes a collection and waits out a budget ends alike under every fault', async () => {
  const { runs } = await simulate({
    objects: [
      fixture(ConfigMap),
      fixture(Secret, { metadata }),
      fixture(Deployment, { metadata, ...deploymentWith() }),
      fixture(Pod, { metadata, status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } }),
      fixture(PodDisruptionBudget, { metadata, spec: { selector: { matchLabels: labels } }, status: healthy(0) }),
    ],
    operator: ({ cluster }) =>
      controller(cluster, ConfigMap, {
        name: 'retirer',
        async reconcile(_, { signal }) {
          await scale(cluster, Deployment, web, 0, { signal });
          await deleteAll(cluster, Secret, { namespace: 'default', labelSelector: labels, signal });
          return (await evict(cluster, web, { signal })) === 'blocked' ? requeueAfter(5_000) : undefined;
        },
      }),
    async workload({ cluster, rest }) {
      await rest();
      expect(await cluster.list(Pod)).toHaveLength(1);
      await cluster.patchStatus(PodDisruptionBudget, (await cluster.get(PodDisruptionBudget, web))!, healthy(1));
      await rest();
      expect([await cluster.list(Pod), await cluster.list(Secret)]).toEqual([[], []]);
      expect((await cluster.get(Deployment, web))!.spec!.replicas).toBe(0);
    },
  });
  expect(runs).toBeGreaterThan(10);
});

test('the trace names the delete of a collection', async () => {
  const simulation = simulate({
    objects: [fixture(ConfigMap), fixture(Secret, { metadata })],
    operator: ({ cluster }) =>
      controller(cluster, ConfigMap, {
        name: 'sweeper',
        reconcile: async () => void (await deleteAll(cluster, Secret, { namespace: 'default', labelSelector: labels })),
      }),
    invariant: () => false,
  });
  const { trace } = await simulation.catch((error) => error);
  expect(trace[0]).toContain('delete each matching Secret in default: deleted');
});
