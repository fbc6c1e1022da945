import { expect, it } from '@jest/globals';
import { of } from 'rxjs';
import { matches } from 'rxkube';
import { crdOf } from 'rxkube/crd';
import { ConfigMap } from 'rxkube/kinds';
import { simulate } from 'rxkube/testing';
import { SharedConfig } from '../../demos/hub/kinds.js';
import { hubOperator } from '../../demos/hub/operator.js';

const banner = { namespace: 'default', name: 'banner' };
const spokes = { east: { labels: { env: 'prod' } }, west: { labels: { env: 'staging' } } };
const spec = { clusters: 'env', data: { text: 'one' } };

const simulateHub = (workload) =>
  simulate({
    clusters: { hub: { objects: [crdOf(SharedConfig)] }, ...spokes },
    operator: ({ clusters: { hub, east, west } }) => hubOperator(hub, of([east, west])),
    workload,
    // No copy is ever without its placement, which is what holds the finalizer.
    always({ clusters }) {
      const placed = clusters.hub.get(SharedConfig, banner)?.status?.placements?.map(({ spoke }) => spoke) ?? [];
      for (const name of Object.keys(spokes)) if (clusters[name].get(ConfigMap, banner)) expect(placed).toContain(name);
    },
    invariant({ clusters }) {
      const config = clusters.hub.get(SharedConfig, banner);
      expect(config?.metadata.deletionTimestamp).toBeUndefined();
      for (const [name, { labels }] of Object.entries(spokes)) {
        const selected = config && matches(config.spec.clusters, labels);
        expect(clusters[name].get(ConfigMap, banner)?.data).toEqual(selected ? config.spec.data : undefined);
        expect(config?.status?.placements?.find(({ spoke }) => spoke === name)).toEqual(
          selected ? { spoke: name, state: 'Synced', observedGeneration: config.metadata.generation } : undefined,
        );
      }
    },
  });

it('the hub operator survives every fault while a config is copied, repaired, withdrawn and deleted', async () => {
  const { writes } = await simulateHub(async ({ clusters: { hub, east }, rest }) => {
    await hub.create(SharedConfig, { metadata: banner, spec });
    await rest();
    await east.patch(ConfigMap, banner, { data: { text: 'oops' } });
    await rest();
    await hub.patch(SharedConfig, banner, { spec: { clusters: 'env=prod', data: { text: 'two' } } });
    await rest();
    await hub.delete(SharedConfig, banner);
  });
  expect(writes).toBeGreaterThan(10);
}, 600_000);

it('the hub operator survives every fault when changes overtake its runs', async () => {
  const { writes } = await simulateHub(async ({ clusters: { hub }, rest, sleep }) => {
    await hub.create(SharedConfig, { metadata: banner, spec });
    await rest();
    for (const clusters of ['env=prod', 'env=staging']) {
      await hub.patch(SharedConfig, banner, { spec: { clusters } });
      await sleep(5);
    }
    await hub.delete(SharedConfig, banner);
  });
  expect(writes).toBeGreaterThan(10);
}, 600_000);
