import { expect, jest, test } from '@jest/globals';
import { definitionOf, kindCalled } from '../../conformance/kinds.js';
import { integer, rules, struct } from '../../conformance/schemas/parts.js';
import { recordingLogger } from '../../support/loggers.js';

const loadCel = jest.fn(() => undefined);
jest.unstable_mockModule('../../../src/testing/memory/cel/peer.js', () => ({ loadCel }));
const { memoryCluster } = await import('rxkube/testing');

const Thing = kindCalled('Thing');
const thing = { metadata: { namespace: 'default', name: 'a' }, size: 0 };

test('the evaluator is not looked for while no schema has a rule', async () => {
  loadCel.mockClear();
  const logger = recordingLogger();
  await memoryCluster({ objects: [definitionOf(Thing, struct({ size: integer }))], logger }).create(Thing, thing);

  expect([loadCel.mock.calls, logger.lines]).toEqual([[], []]);
});

test('without the evaluator no rule is checked, and a logger is told once what to install', async () => {
  const logger = recordingLogger();
  const objects = [definitionOf(Thing, struct({ size: { ...integer, ...rules('self > 0') } }))];
  for (const name of ['one', 'two']) await memoryCluster({ name, objects, logger }).create(Thing, thing);

  expect(logger.lines).toEqual([expect.stringMatching(/does not check the CEL rules.*install.*@bufbuild\/cel/)]);
});
