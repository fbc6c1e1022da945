// Loads the declarations of every entry point, and checks that they agree and have not decayed to `any`.
import { of } from 'rxjs';
import { derive, deriveGroups, deriveMany, kubeConfigOf, manifest, type Cluster } from 'rxkube';
import { ConfigMap, type Pod } from 'rxkube/kinds';
import { snapshotOf, type Snapshot } from 'rxkube/operators';
import { memoryCluster } from 'rxkube/testing';

export * as crd from 'rxkube/crd';
export * as prometheus from 'rxkube/prometheus';
export * as schemas from 'rxkube/schemas';
export * as webhooks from 'rxkube/webhooks';

declare const pod: Pod;

export const cluster: Cluster = memoryCluster();
export const pods: Snapshot<Pod> = snapshotOf([pod]);
export const started: string | undefined = pod.status?.startTime;
export const server = kubeConfigOf(cluster).then((config): string | undefined => config.getCurrentCluster()?.server);
// The application's own declarations must be able to name this type.
export const world$ = of({ pods }).pipe(
  derive('rows', 'pods', (each) => ({ each, names: [{ name: 'a' }] }), {
    indexes: { name: (row) => row.names[0]?.name },
  }),
  deriveGroups('groups', 'rows', 'name', (rows) => ({ rows })),
  deriveMany('many', 'groups', ({ rows }) => [{ name: 'a', count: rows.length }]),
);
// @ts-expect-error a KubeConfig has no such method
export const missing = kubeConfigOf(cluster).then((config) => config.getServer());
// @ts-expect-error a pod has no such field
export const misspelt = pod.spec?.container;
// @ts-expect-error the values of a ConfigMap are strings
manifest(ConfigMap, { metadata: { name: 'a' }, data: { size: 1 } });
