import { describe, expect, it } from '@jest/globals';
import { workloadsAvailable } from '../../../src/apply/index.js';

const workload =
  (kind, ready) =>
  (status = {}, spec = {}, metadata = {}) => ({
    kind,
    metadata: { namespace: 'shop', name: 'web', generation: 2, ...metadata },
    spec: { replicas: 3, ...spec },
    status: { observedGeneration: 2, ...ready, ...status },
  });
const replicas = { replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const deployment = workload('Deployment', replicas);
const statefulSet = workload('StatefulSet', replicas);
const daemonSet = workload('DaemonSet', {
  desiredNumberScheduled: 3,
  currentNumberScheduled: 3,
  updatedNumberScheduled: 3,
  numberAvailable: 3,
});
const partition = { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 2 } } };
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const stuck = { conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }] };

describe('workloadsAvailable', () => {
  it.each([
    ['no workloads', []],
    ['finished rollouts', [deployment(), statefulSet(), daemonSet()]],
    ['a workload scaled to zero', [workload('Deployment', {})({}, { replicas: 0 })]],
    ['a DaemonSet that fits no node', [workload('DaemonSet', { desiredNumberScheduled: 0 })()]],
    ['pods that a partition holds back', [statefulSet({ updatedReplicas: 1 }, partition)]],
    [
      'pods that wait to be deleted by hand',
      [statefulSet({ updatedReplicas: 0 }, onDelete), daemonSet({ updatedNumberScheduled: 0 }, onDelete)],
    ],
  ])('is True for %s', (_, workloads) => {
    expect(workloadsAvailable(workloads)).toEqual({
      type: 'Available',
      status: 'True',
      reason: 'WorkloadsAvailable',
      message: 'All workloads are available',
    });
  });

  const unseen = 'its controller has not seen the latest spec';
  it.each([
    ...[deployment, statefulSet, daemonSet].flatMap((make) => [
      [unseen, make({ observedGeneration: 1 })],
      [unseen, { ...make(), status: undefined }],
      ['being deleted', make({}, {}, { deletionTimestamp: '2030-01-01T00:00:00Z' })],
      ['2 of 3 pods are updated', make({ updatedReplicas: 2, updatedNumberScheduled: 2 })],
      ['4 pods exist, of 3 wanted', make({ replicas: 4, currentNumberScheduled: 4 })],
      ['0 of 3 pods are available', make({ availableReplicas: undefined, numberAvailable: undefined })],
    ]),
    ['0 of 1 pods are updated', statefulSet({ updatedReplicas: 0 }, partition)],
    [unseen, deployment({ ...stuck, observedGeneration: 1 })],
  ])('is False, saying "%s" (%#)', (problem, object) => {
    expect(workloadsAvailable([deployment(), object])).toEqual({
      type: 'Available',
      status: 'False',
      reason: 'WorkloadsUnavailable',
      message: `${object.kind} shop/web: ${problem}`,
    });
  });

  it('tells a rollout that has passed its deadline', () => {
    expect(workloadsAvailable([deployment(stuck)], { type: 'Ready' })).toMatchObject({
      type: 'Ready',
      status: 'False',
      reason: 'ProgressDeadlineExceeded',
    });
  });

  it('names five workloads and counts the rest', () => {
    const parts = workloadsAvailable(Array(100).fill(deployment({ availableReplicas: 0 }))).message.split('; ');
    expect(parts.slice(5)).toEqual(['and 95 more']);
  });

  it('refuses another kind', () => {
    expect(() => workloadsAvailable([workload('Job', {})()])).toThrow('Job shop/web is no Deployment');
  });
});
