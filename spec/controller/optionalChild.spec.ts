import { expect, test } from '@jest/globals';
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
