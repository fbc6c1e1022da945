import { request, type Kind } from 'rxkube';
import { Pod, PodDisruptionBudget, ServiceAccount } from 'rxkube/kinds';
import type { Stage } from '../stage.js';

// No kubelet runs the demo's pods, and a cluster may have no disruption controller. This file plays both.

export const labels = { app: 'web' };

/** Makes the account of the pods, and a budget that needs one of them. */
export async function createApp({ cluster, namespace }: Stage): Promise<void> {
  const metadata = { namespace, name: 'web' };
  await cluster.create(ServiceAccount, { metadata, automountServiceAccountToken: false });
  await cluster.create(PodDisruptionBudget, { metadata, spec: { minAvailable: 1, selector: { matchLabels: labels } } });
}

/** Makes a pod that counts as ready. No scheduler has its `schedulerName`, so it never reaches a real node. */
export async function startPod(stage: Stage, name: string, nodeName?: string): Promise<void> {
  await stage.cluster.create(Pod, {
    metadata: { namespace: stage.namespace, name, labels },
    spec: {
      nodeName,
      schedulerName: 'rxkube-demo',
      serviceAccountName: 'web',
      terminationGracePeriodSeconds: 0,
      containers: [{ name: 'main', image: 'registry.k8s.io/pause:3.10' }],
    },
  });
  await report(stage, Pod, name, { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
}

/** Brings the budget's status up to date with the pods that there are. */
export async function countPods(stage: Stage): Promise<void> {
  const { length } = await stage.cluster.list(Pod, { namespace: stage.namespace, labelSelector: labels });
  const counts = { currentHealthy: length, desiredHealthy: 1, disruptionsAllowed: Math.max(0, length - 1) };
  await report(stage, PodDisruptionBudget, 'web', { observedGeneration: 1, ...counts });
}

/** Unlike `patchStatus`, this cannot conflict with a real controller that writes the same. */
function report({ cluster, namespace }: Stage, kind: Kind, name: string, status: object): Promise<unknown> {
  return request(cluster, { verb: 'patch', kind, namespace, name, subresource: 'status', body: { status } });
}
