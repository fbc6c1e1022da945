import { defineKind, evict, request, type KubeObject } from 'rxkube';
import {
  ConfigMap,
  CustomResourceDefinition,
  Namespace,
  Pod,
  PodDisruptionBudget,
  Secret,
  Service,
} from 'rxkube/kinds';
import { fixture, memoryCluster, type MemoryCluster } from 'rxkube/testing';
import { validating } from 'rxkube/webhooks';

const namespace = 'default';
const at = (name: string) => ({ namespace, name });
const ports = [{ port: 80 }];
const podSpec = { containers: [{ name: 'main', image: 'app:1' }] };
const times = <T>(length: number, make: (name: string) => T): T[] => Array.from({ length }, (_, i) => make(`b${i}`));

function definitionOf(name: string) {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = { group: 'example.com', scope: 'Namespaced', names: { kind: `K${name}`, plural: name }, versions };
  return { metadata: { name: `${name}.example.com` }, spec };
}

function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject) {
  return { ownerReferences: [{ apiVersion, kind, name, uid, blockOwnerDeletion: true }] };
}

/**
 * A cluster with `size` bystanders of each sort: objects of another kind, of the same kind in another namespace and in
 * the same one, past changes and recorded requests. It has a tenth as many definitions, and open watches of each sort.
 */
export async function crowdedCluster(size: number): Promise<MemoryCluster> {
  const labelsOf = (name: string) => ({ app: 'shop', instance: name });
  const cluster = memoryCluster({
    objects: [
      ...times(size, (name) => fixture(Secret, { metadata: at(name) })),
      ...times(size, (name) => fixture(ConfigMap, { metadata: { namespace: 'other', name } })),
      ...times(size, (name) => fixture(ConfigMap, { metadata: { ...at(name), labels: labelsOf(name) } })),
      ...times(size, (name) => fixture(Service, { metadata: at(name), spec: { ports } })),
      ...times(size, (name) =>
        fixture(PodDisruptionBudget, { metadata: at(name), spec: { selector: { matchLabels: { name } } } }),
      ),
      ...times(size / 10, (name) => fixture(CustomResourceDefinition, definitionOf(name))),
      ...times(5, (name) => fixture(ConfigMap, { metadata: { namespace: 'small', name } })),
      ...times(5, (name) => fixture(Pod, { metadata: at(name), spec: podSpec })),
    ],
    webhooks: [validating(Secret, () => undefined)],
  });
  for (let count = 0; count < size; count++) await cluster.patch(ConfigMap, at('b0'), { data: { a: `${count}` } });
  times(size / 10, (name) => {
    cluster.watch(ConfigMap, { namespace: name }).subscribe();
    cluster.watch(ConfigMap, { namespace, labelSelector: labelsOf(name) }).subscribe();
  });
  return cluster;
}

/** What a test may do. Each is given a new name, and does the same work in a cluster of any size. */
export const OPERATIONS: Record<string, (cluster: MemoryCluster, name: string) => unknown> = {
  'a create and a delete': async (cluster, name) =>
    cluster.delete(ConfigMap, await cluster.create(ConfigMap, { metadata: at(name) })),
  async 'a get and an update'(cluster, name) {
    const body = { ...(await cluster.get(ConfigMap, at('b1'))), data: { name } };
    await request(cluster, { verb: 'update', path: '/api/v1/namespaces/default/configmaps/b1', body });
  },
  'a patch': (cluster, name) => cluster.patch(ConfigMap, at('b2'), { data: { name } }),
  'an apply': (cluster, name) =>
    cluster.apply(ConfigMap, { metadata: at('b3'), data: { name } }, { fieldManager: 'a' }),
  'a patch that a hook admits': (cluster, name) => cluster.patch(Secret, at('b0'), { stringData: { name } }),
  'a list of a small kind': (cluster) => cluster.list(Pod),
  'a list of a small namespace': (cluster) => cluster.list(ConfigMap, { namespace: 'small' }),
  'a list by labels': (cluster) => cluster.list(ConfigMap, { labelSelector: 'app=shop,instance in (b1,b2)' }),
  'a list by a field': (cluster) => cluster.list(ConfigMap, { fieldSelector: 'metadata.name=b1' }),
  'a page of 10': (cluster) => request(cluster, { path: '/api/v1/configmaps', query: { limit: '10' } }),
  'the start of a watch': (cluster, name) =>
    cluster.watch(ConfigMap, { namespace, labelSelector: { name } }).subscribe().unsubscribe(),
  async 'an owner and 3 children, collected'(cluster, name) {
    const owner = await cluster.create(ConfigMap, { metadata: at(name) });
    for (const child of times(3, (suffix) => at(name + suffix)))
      await cluster.create(ConfigMap, { metadata: { ...child, ...ownedBy(owner) } });
    await cluster.delete(ConfigMap, owner, { propagation: 'Foreground' });
  },
  async 'a namespace with an object, deleted'(cluster, name) {
    await cluster.create(Namespace, { metadata: { name } });
    await cluster.create(ConfigMap, { metadata: { namespace: name, name } });
    await cluster.delete(Namespace, { name });
  },
  async 'a running pod, evicted'(cluster, name) {
    const pod = await cluster.create(Pod, { metadata: { ...at(name), labels: { name } }, spec: podSpec });
    await cluster.patchStatus(Pod, pod, { phase: 'Running' });
    await evict(cluster, pod);
  },
  'a Service with an address and a node port': async (cluster, name) =>
    cluster.delete(Service, await cluster.create(Service, { metadata: at(name), spec: { type: 'NodePort', ports } })),
  async 'a definition with an object, deleted'(cluster, name) {
    const definition = await cluster.create(CustomResourceDefinition, definitionOf(name));
    const kind = defineKind({ apiVersion: 'example.com/v1', kind: `K${name}`, plural: name, namespaced: true });
    await cluster.create(kind, { metadata: at(name) });
    await cluster.delete(CustomResourceDefinition, definition);
  },
};
