import { expect, test } from '@jest/globals';
import { controller, referrers, toSelf } from 'rxkube';
import { ConfigMap, CustomResourceDefinition } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { definitionOf, Widget } from '../conformance/kinds.js';
import { recordingLogger } from '../support/loggers.js';
import { namesOf } from '../support/objects.js';
import { record } from '../support/observables.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';
import { monitoring } from './optionalChild.js';

useVirtualTime();

const shop = fixture(ConfigMap, { metadata: { name: 'shop' } });

test("a controller runs without an optional child's CRD, and makes the child each time that the CRD comes", async () => {
  const logger = recordingLogger();
  const cluster = memoryCluster({ absent: [Widget], objects: [shop], logger });
  const seen: number[] = [];
  record(monitoring(cluster, Widget, 'default', (count) => seen.push(count)));
  await pass(1000);
  expect([seen.at(-1), logger.lines]).toEqual([0, []]);

  for (let round = 0; round < 2; round++) {
    const definition = await cluster.direct.create(CustomResourceDefinition, definitionOf(Widget));
    await pass(30_000);
    expect([namesOf(await cluster.direct.list(Widget)), seen.at(-1)]).toEqual([['shop'], 1]);
    await cluster.direct.delete(CustomResourceDefinition, definition);
    await pass(30_000);
    expect(seen.at(-1)).toBe(0);
  }
  cluster.clearRequests();
  await pass(600_000);
  expect(cluster.requests.filter(({ kind }) => kind !== 'ConfigMap')).toEqual([]);
});

test('a run sees what the last one wrote, though no poll has shown the kind yet', async () => {
  const cluster = memoryCluster({ absent: [Widget], objects: [shop] });
  const seen: number[] = [];
  const toShop = () => toSelf(shop);
  record(
    controller(cluster, ConfigMap, {
      name: 'widgets',
      related: { widgets: referrers(cluster, Widget, toShop, { watch: { optional: true } }) },
      async reconcile({ data }, { related }) {
        if (!data) return;
        seen.push(related.widgets.length);
        if (related.widgets.length > 0) return;
        await cluster.create(Widget, { metadata: { namespace: 'default', generateName: 'shop-' } });
      },
    }),
  );
  await pass(100);
  await cluster.direct.create(CustomResourceDefinition, definitionOf(Widget));
  for (const step of ['1', '2']) {
    await cluster.direct.patch(ConfigMap, shop, { data: { step } });
    await pass(1000);
  }
  await pass(30_000);
  expect([seen.slice(0, 2), (await cluster.direct.list(Widget)).length]).toEqual([[0, 1], 1]);
});
