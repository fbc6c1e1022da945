import { expect, it, jest } from '@jest/globals';
import { Node, Pod, PodDisruptionBudget } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { run } from '../../demos/drain/demo.js';
import { drain } from '../../demos/drain/drain.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';
import { STORY } from './drainStory.js';

useVirtualTime();
const { signal } = new AbortController();

it('the drain demo waits out the budget, and leaves no timer', async () => {
  const lines: string[] = [];
  const finished = run({ say: (line) => lines.push(line.trim()), signal });
  await pass(2_000);
  await finished;
  expect([lines, jest.getTimerCount()]).toEqual([STORY, 0]);
});

it('drain cordons the node, takes only its pods, and waits until each has stopped', async () => {
  const node = fixture(Node);
  const [ours, other] = ['node', 'other'].map((name) => fixture(Pod, { metadata: { name }, spec: { nodeName: name } }));
  const cluster = memoryCluster({ objects: [node, ours!, other!] });
  const steps = drain(cluster, node, { namespace: 'default', signal });
  expect((await steps.next()).value).toEqual({ pod: 'node', result: 'evicted' });
  expect((await cluster.get(Node, node))!.spec!.unschedulable).toBe(true);

  const ended = jest.fn();
  void steps.next().then(ended);
  await pass(10_000);
  expect(ended).not.toHaveBeenCalled();
  await cluster.delete(Pod, ours!);
  await pass(0);
  expect(ended).toHaveBeenCalledWith({ done: true });
  expect(await cluster.list(Pod)).toMatchObject([{ metadata: other!.metadata }]);
});

it('drain stops asking for a blocked pod once another has taken its name', async () => {
  const node = fixture(Node);
  const pod = fixture(Pod, { spec: { nodeName: 'node' }, status: { phase: 'Running' } });
  const cluster = memoryCluster({ objects: [node, pod, fixture(PodDisruptionBudget, { spec: { selector: {} } })] });
  const steps = drain(cluster, node, { namespace: 'default', signal });
  expect((await steps.next()).value).toMatchObject({ result: 'blocked' });
  await cluster.delete(Pod, pod);
  const successor = await cluster.create(Pod, {
    metadata: { namespace: 'default', name: 'pod' },
    spec: { containers: [{ name: 'a', image: 'a' }] },
  });
  await cluster.patchStatus(Pod, successor, { phase: 'Running' });

  const next = steps.next();
  await pass(1_000);
  expect(await next).toEqual({ done: true });
});
