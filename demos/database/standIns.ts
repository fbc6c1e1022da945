import { request, type Cluster, type Kind, type Ref } from 'rxkube';
import { Deployment, PersistentVolumeClaim, StatefulSet } from 'rxkube/kinds';
import { finishJob } from '../finishJob.js';

// The demo's images do not exist, and a cluster may have no kubelet. This file reports what would happen if both did.

/** Binds the claim of the Database `db`, and starts its server. */
export async function startServer(cluster: Cluster, db: Ref): Promise<void> {
  await Promise.all([
    report(cluster, PersistentVolumeClaim, db, { phase: 'Bound' }),
    rollOut(cluster, StatefulSet, db),
  ]);
}

/** Ends the migration of the Database `db`. */
export function finishMigration(cluster: Cluster, db: Ref, how?: 'Complete' | 'Failed'): Promise<void> {
  return finishJob(cluster, { namespace: db.namespace, name: `${db.name}-migrate` }, how);
}

/** Starts the pods of the API of the Database `db`. */
export function startApi(cluster: Cluster, db: Ref): Promise<void> {
  return rollOut(cluster, Deployment, { namespace: db.namespace, name: `${db.name}-api` });
}

async function rollOut(cluster: Cluster, kind: Kind<Deployment | StatefulSet>, ref: Ref): Promise<void> {
  const { metadata, spec } = (await cluster.get(kind, ref))!;
  const replicas = spec?.replicas;
  const counts = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
  await report(cluster, kind, ref, { observedGeneration: metadata.generation, ...counts });
}

/** Unlike `patchStatus`, this cannot conflict with a real controller that writes the same. */
async function report(cluster: Cluster, kind: Kind, { namespace, name }: Ref, status: object): Promise<void> {
  await request(cluster, { verb: 'patch', kind, namespace, name, subresource: 'status', body: { status } });
}
