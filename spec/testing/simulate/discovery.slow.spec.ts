import { expect, test } from '@jest/globals';
import { ConfigMap, CustomResourceDefinition } from 'rxkube/kinds';
import { fixture, simulate } from 'rxkube/testing';
import { definitionOf, Widget } from '../../conformance/kinds.js';
import { monitoring } from '../../controller/optionalChild.js';

test('an operator that polls discovery comes to rest, and follows a CRD under every fault', async () => {
  const definition = definitionOf(Widget);
  const { runs } = await simulate({
    objects: [fixture(ConfigMap, { metadata: { name: 'shop' } }), definition],
    operator: ({ cluster }) => monitoring(cluster, Widget, 'default'),
    async workload({ cluster, rest }) {
      await cluster.delete(CustomResourceDefinition, definition.metadata);
      await rest();
      await cluster.create(CustomResourceDefinition, definition);
      await rest();
      expect(await cluster.list(Widget)).toHaveLength(1);
    },
  });
  expect(runs).toBeGreaterThan(10);
});
