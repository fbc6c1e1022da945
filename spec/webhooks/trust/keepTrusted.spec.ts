import { expect, it } from '@jest/globals';
import { ValidatingWebhookConfiguration as Validating } from '../../../src/kinds/index.js';
import { memoryCluster } from '../../../src/testing/index.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { accepts, useReplicas } from './replicas.js';

useVirtualTime();
const start = useReplicas();

it('gives credentials, and then says that they are trusted', async () => {
  const cluster = memoryCluster();
  const replica = start(cluster);
  await pass(100);
  expect(replica.complaints()).toEqual([]);
  expect(replica.events.map(({ type }) => type)).toEqual(['credentials', 'trusted']);
  expect(accepts(await cluster.get(Validating, { name: 'shop' }), replica.cert())).toBe(true);
});
