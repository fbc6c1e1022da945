import { request, type Cluster, type Ref } from 'rxkube';
import { Job } from 'rxkube/kinds';

// The demos' images do not exist, and a cluster may have no kubelet. This reports what would happen if both did.

/** Ends a Job. Unlike `patchStatus`, this cannot conflict with a real controller. */
export async function finishJob(cluster: Cluster, { namespace, name }: Ref, how: 'Complete' | 'Failed' = 'Complete') {
  const time = new Date().toISOString().replace(/\.\d+/, '');
  const types = how === 'Complete' ? ['SuccessCriteriaMet', how] : ['FailureTarget', how];
  const conditions = types.map((type) => ({ type, status: 'True', lastTransitionTime: time }));
  const counts = how === 'Complete' ? { succeeded: 1, completionTime: time } : { failed: 1 };
  const startTime = (await cluster.get(Job, { namespace, name }))?.status?.startTime ?? time;
  const status = { startTime, active: null, ready: null, conditions, ...counts };
  await request(cluster, { verb: 'patch', kind: Job, namespace, name, subresource: 'status', body: { status } });
}
