import {
  compareQuantities,
  createOnce,
  defineKind,
  defineResources,
  manifest,
  type Cluster,
  type Kind,
  type KubeObject,
  type Manifest,
  type ManifestBody,
  type MergePatch,
  type Namespaced,
  type StatusOf,
} from 'rxkube';
import {
  ConfigMap,
  CronJob,
  CSIStorageCapacity,
  Deployment,
  HorizontalPodAutoscaler,
  LimitRange,
  Node,
  PersistentVolumeClaim,
  Pod,
  ResourceQuota,
  ResourceSlice,
  RuntimeClass,
  StatefulSet,
} from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';

declare const cluster: Cluster;
declare const pod: Pod;
declare const node: Node;
declare const owner: ConfigMap;
const metadata = { name: 'a' };
const spec = { containers: [{ name: 'main', resources: { limits: { cpu: 0.5, memory: '1Gi' } } }] };
const claim = { resources: { requests: { storage: 1e9 } } };

// A quantity may be a number wherever an object is written.
const written: Manifest<Pod> = manifest(Pod, { metadata, spec });
void cluster.create(Pod, { metadata, spec });
void cluster.apply(Pod, { metadata, spec }, { fieldManager: 'a' });
void cluster.patch(Pod, pod, { spec });
void cluster.patch(ResourceQuota, metadata, { spec: { hard: { pods: 10, cpu: null } } });
void cluster.patchStatus(Node, node, { capacity: { cpu: 4, pods: null } });
createOnce(PersistentVolumeClaim, { metadata, spec: claim }, () => ({ spec: claim }));
createOnce(Pod, { metadata }, async () => ({ spec }));
defineResources(ConfigMap, { pods: Pod }).prepare(owner, { pods: [manifest(Pod, { metadata, spec })] });

// That holds for every quantity, in lists, in maps and alone.
manifest(CronJob, { metadata, spec: { schedule: '', jobTemplate: { spec: { template: { spec } } } } });
manifest(PersistentVolumeClaim, { metadata, spec: claim });
manifest(StatefulSet, {
  metadata,
  spec: { selector: {}, template: { spec }, volumeClaimTemplates: [{ spec: claim }] },
});
manifest(LimitRange, { metadata, spec: { limits: [{ type: 'Container', default: { cpu: 1 }, max: { cpu: 2 } }] } });
manifest(RuntimeClass, { metadata, handler: 'a', overhead: { podFixed: { cpu: 1 } } });
manifest(CSIStorageCapacity, { metadata, storageClassName: 'a', capacity: 1 });
manifest(Pod, {
  metadata,
  spec: {
    containers: [{ name: 'a', env: [{ name: 'A', valueFrom: { resourceFieldRef: { resource: 'a', divisor: 1 } } }] }],
    volumes: [{ name: 'a', emptyDir: { sizeLimit: 1024 } }],
  },
});
manifest(HorizontalPodAutoscaler, {
  metadata,
  spec: {
    scaleTargetRef: { kind: 'Deployment', name: 'a' },
    maxReplicas: 2,
    metrics: [{ type: 'Pods', pods: { metric: { name: 'a' }, target: { type: 'AverageValue', averageValue: 10 } } }],
  },
});
manifest(ResourceSlice, {
  metadata,
  spec: {
    driver: 'a',
    pool: { name: 'a', generation: 1, resourceSliceCount: 1 },
    devices: [{ name: 'a', capacity: { memory: { value: 8, requestPolicy: { default: 1, validValues: [1, '2'] } } } }],
  },
});

// Other strings stay strings, and other mistakes are still caught.
// @ts-expect-error: a variable's value
manifest(Pod, { metadata, spec: { containers: [{ name: 'a', env: [{ name: 'A', value: 1 }] }] } });
// @ts-expect-error: a map that holds no quantities
manifest(Pod, { metadata, spec: { ...spec, nodeSelector: { zone: 1 } } });
// @ts-expect-error: neither a string nor a number
manifest(Pod, { metadata, spec: { containers: [{ name: 'a', resources: { limits: { cpu: true } } }] } });
// @ts-expect-error: a misspelt field beside a number
manifest(Pod, { metadata, spec: { containers: [{ name: 'a', resources: { limits: { cpu: 1 }, request: {} } }] } });
// @ts-expect-error: no name
manifest(Pod, { metadata: {}, spec });
type Box = Namespaced<'Container', { resources: { limits: Record<string, string> } }>;
const Box = defineKind<Box>({ apiVersion: 'example.com/v1', kind: 'Container', plural: 'boxes', namespaced: true });
// @ts-expect-error: a custom kind's field that only looks like a quantity
manifest(Box, { metadata, resources: { limits: { cpu: 1 } } });

// What is read has strings, and so has what is read back from a manifest.
pod.spec?.containers[0]?.resources?.limits?.cpu satisfies string | undefined;
written.spec?.containers[0]?.resources?.limits?.cpu satisfies string | undefined;
manifest(Pod, { metadata, spec: pod.spec }).spec satisfies Pod['spec'];
declare const body: ManifestBody<Deployment>;
body.spec satisfies Deployment['spec'];
// @ts-expect-error: a fixture stands for an object that was read
fixture(Pod, { spec });

// Code that is generic in the kind passes bodies to a cluster, and takes them from one.
declare function create<T extends KubeObject>(kind: Kind<T>, object: ManifestBody<T>): Promise<T>;
declare function patch<T extends KubeObject>(kind: Kind<T>, patch: MergePatch<T>): Promise<T>;
declare function patchStatus<T extends KubeObject>(kind: Kind<T>, status: MergePatch<StatusOf<T>>): Promise<T>;
export const wrapper: Cluster = {
  ...cluster,
  create,
  apply: (kind, object) => (object.metadata.name ? create(kind, object) : cluster.create(kind, object)),
  patchStatus: (kind, _, status) => patchStatus(kind, status),
};
export function forward<T extends KubeObject>(kind: Kind<T>, object: Manifest<T>, change: MergePatch<T>) {
  return [cluster.create(kind, object), cluster.patch(kind, metadata, change), patch(kind, change)];
}
declare const workload: Kind<Deployment | StatefulSet>;
void cluster.patch(workload, metadata, { spec: { template: { spec } } });

compareQuantities('1Gi', 1) satisfies -1 | 0 | 1;
// @ts-expect-error: it may be absent
compareQuantities(pod.spec?.overhead?.cpu, 1);
