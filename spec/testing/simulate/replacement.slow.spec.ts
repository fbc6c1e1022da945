import assert from 'node:assert/strict';
import { expect, it } from '@jest/globals';
import { childrenReady, controller, defineResources, handOver, scale } from 'rxkube';
import { ConfigMap, StatefulSet } from 'rxkube/kinds';
import { simulate } from 'rxkube/testing';
import { config, crds, WebApp } from '../../apply/support/webApp.js';
import { servers } from '../../apply/support/workloads.js';

const at = (name) => ({ namespace: 'default', name });
const objects = crds.map((crd) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  ...crd,
}));

it.each([
  ['home', 'Background'],
  ['home', 'Foreground'],
  ['edge', 'Orphan'],
] as const)(
  'a replacement in the cluster %s, with %s propagation, keeps a handed-over value through every fault',
  async (place, propagation) => {
    const options = { replace: { servers: { propagation } }, after: { maps: ['servers'] } } as const;
    const set = defineResources(WebApp, { servers: StatefulSet, maps: ConfigMap }, options);
    const summary = await simulate({
      clusters: { home: { objects }, edge: {} },
      operator: ({ clusters }) =>
        controller(clusters.home, WebApp, {
          name: 'test',
          owns: set,
          async reconcile(app, { apply, setStatus }) {
            const { service } = app.spec;
            const children = { servers: [handOver(servers(service), ['spec.replicas'])], maps: [config(service)] };
            const applied = await apply(set.prepare(app, children), { target: clusters[place] });
            await setStatus(applied, () => ({ conditions: [childrenReady(applied)] }));
          },
        }),
      async workload({ clusters, rest }) {
        const { home, [place]: target } = clusters;
        await home.create(WebApp, { metadata: at('shop'), spec: { service: 'a' } });
        await rest();
        await scale(target, StatefulSet, at('db'), 0);
        await home.patch(WebApp, at('shop'), { spec: { service: 'b' } });
        await rest();
        const replaced = (await target.get(StatefulSet, at('db')))!;
        assert.deepEqual([replaced.spec!.serviceName, replaced.spec!.replicas], ['b', 0]);
        await target.patchStatus(StatefulSet, replaced, { observedGeneration: 1, replicas: 0 });
        await rest();
        assert.equal((await target.get(ConfigMap, at('b')))?.metadata.name, 'b');
        assert.equal((await home.get(WebApp, at('shop'))).metadata.annotations, undefined);
      },
    });
    expect(summary.writes).toBeGreaterThan(5);
  },
  600_000,
);
