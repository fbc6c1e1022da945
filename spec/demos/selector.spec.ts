import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { Pod } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { run } from '../../demos/selector/demo.js';
import { PodGroup } from '../../demos/selector/kinds.js';
import { selectorOperator } from '../../demos/selector/operator.js';
import { silentLogger } from '../support/loggers.js';
import { useVirtualTime } from '../support/virtualTime.js';
import { STORY } from './selectorStory.js';

const settle = () => jest.advanceTimersByTimeAsync(10_000);

useVirtualTime();

it('the selector demo tells its story, and leaves no timer', async () => {
  const lines: string[] = [];
  const finished = run({ say: (line) => lines.push(line.trim()), signal: new AbortController().signal });
  await settle();
  await finished;
  expect(lines).toEqual(STORY);
  expect(jest.getTimerCount()).toBe(0);
});

describe('the selector operator', () => {
  const group = { namespace: 'default', name: 'group' };
  const pod = (namespace, name) => fixture(Pod, { metadata: { namespace, name, labels: { app: 'shop' } } });
  let cluster, outcomes, running;
  const status = async () => (await cluster.get(PodGroup, group)).status;

  beforeEach(async () => {
    cluster = memoryCluster({
      logger: silentLogger,
      objects: [
        fixture(PodGroup, { metadata: group, spec: { selector: { matchLabels: { app: 'shop' } } } }),
        pod('default', 'near'),
        pod('other', 'far'),
      ],
    });
    outcomes = [];
    running = selectorOperator(cluster).subscribe((outcome) => outcomes.push(outcome));
    await settle();
  });
  afterEach(() => running.unsubscribe());

  it('lists only the pods of its own namespace', async () => {
    expect((await status()).pods).toEqual(['near']);
  });

  it("does not run when a pod's labels stay the same", async () => {
    await cluster.patch(Pod, { namespace: 'default', name: 'near' }, { metadata: { annotations: { a: 'b' } } });
    await settle();
    expect(outcomes).toHaveLength(1);
  });

  it('shows a malformed selector as a condition with no list, until it is mended', async () => {
    const select = async (matchExpressions) => {
      await cluster.patch(PodGroup, group, { spec: { selector: { matchExpressions } } });
      await settle();
    };
    await select([{ key: 'app', operator: 'In' }]);
    expect(await status()).toEqual({
      observedGeneration: 2,
      conditions: [expect.objectContaining({ status: 'False', reason: 'InvalidSelector' })],
    });
    await select(null);
    expect(await status()).toMatchObject({ pods: ['near'], conditions: [{ status: 'True' }] });
  });
});
