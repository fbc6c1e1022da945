import { first, firstValueFrom } from 'rxjs';
import type { Cluster, Kind, KubeObject } from 'rxkube';
import * as kinds from 'rxkube/kinds';
import type { Release } from './releases.js';

export type StoredObject = KubeObject & Record<string, any>;

/** What `stored.json` holds: the objects of two clusters. */
export interface Stored {
  readonly hub: StoredObject[];
  readonly spoke: StoredObject[];
}

export const HASH = 'rxkube/manifest-hash';

const NAMESPACES = ['sales', 'shared'];

export const titleOf = ({ kind, metadata }: Pick<KubeObject, 'kind'> & { metadata: { name?: string } }) =>
  `${kind} ${metadata.name}`;

/** The kinds that the release's operator uses. Each comes after those that it depends on. */
export function kindsOf({ shops }: Release): Kind[] {
  const { CustomResourceDefinition, Namespace, ConfigMap, Secret, ServiceAccount, Service, Deployment } = kinds;
  const children = [ConfigMap, Secret, ServiceAccount, Service, Deployment, kinds.ClusterRole];
  return [CustomResourceDefinition, Namespace, shops.Shop, shops.Region, ...children, kinds.Event, kinds.Lease];
}

/** The objects of `cluster`, with their `managedFields`, but for those that the API server makes for itself. */
export async function objectsOf(release: Release, cluster: Cluster, kinds = kindsOf(release)): Promise<StoredObject[]> {
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind, { keepManagedFields: true })));
  return lists.flat().filter(({ kind, metadata: { name, namespace, labels } }) => {
    if (kind === 'ClusterRole') return !labels?.['kubernetes.io/bootstrapping'];
    if (kind === 'Namespace') return NAMESPACES.includes(name);
    return namespace === undefined || NAMESPACES.includes(namespace);
  });
}

/** Runs the release's operator until it is done with the shop. A run that fails is an error. */
export async function reconcileOnce({ shops }: Release, hub: Cluster, spoke: Cluster): Promise<void> {
  const outcome = await firstValueFrom(
    shops.shopOperator(hub, spoke).pipe(first((one) => one.type !== 'done' || one.requeueAfter === undefined)),
  );
  if (outcome.type !== 'done') throw 'error' in outcome ? outcome.error : new Error('The run was aborted');
}
