import {
  applyResources,
  createOnce,
  defineKind,
  defineResources,
  deleteResources,
  manifest,
  updateStatus,
  workloadsAvailable,
  type Applied,
  type Cluster,
  type Condition,
  type KubeObject,
  type Manifest,
  type Namespaced,
  type Prepared,
  type Resources,
  type ResourceSet,
} from 'rxkube';
import { ConfigMap, Deployment, RoleBinding, Secret, ServiceAccount, type StatefulSet } from 'rxkube/kinds';

type WebApp = Namespaced<
  'WebApp',
  { spec: { replicas: number }; status?: { observedGeneration?: number; url?: string; conditions?: Condition[] } }
>;
const WebApp = defineKind<WebApp>({
  apiVersion: 'example.com/v1',
  kind: 'WebApp',
  plural: 'webapps',
  namespaced: true,
});

declare const cluster: Cluster;
declare const target: Cluster;
declare const signal: AbortSignal;
declare const app: WebApp;
declare const name: string;
declare const fieldManager: string;
declare const binding: Manifest<RoleBinding>;
declare const config: Manifest<ConfigMap>;
declare const deployment: Manifest<Deployment>;
declare const liveConfig: ConfigMap;
declare const statefulSets: readonly StatefulSet[];
declare function randomKey(): string;

// The whole round compiles with no cast and no type argument.
const resources = defineResources(WebApp, {
  accounts: ServiceAccount,
  bindings: RoleBinding,
  secrets: Secret,
  configMaps: ConfigMap,
  deployments: Deployment,
});
const prepared = resources.prepare(app, {
  accounts: [manifest(ServiceAccount, { metadata: { name } })],
  bindings: [binding],
  configMaps: [config],
  deployments: [deployment],
  secrets: [createOnce(Secret, { metadata: { name } }, () => ({ stringData: { key: randomKey() } }))],
});
const applied = await applyResources(cluster, prepared, { fieldManager, signal, target });
await updateStatus(cluster, applied, ({ deployments }) => ({
  conditions: [workloadsAvailable(deployments)],
}));
await deleteResources(cluster, resources, app, { fieldManager, target });

// Slots

const empty = { accounts: [], bindings: [], secrets: [], configMaps: [], deployments: [] };
resources.prepare(app, empty);
resources.prepare(app, { ...empty, configMaps: [liveConfig] });

// @ts-expect-error A declared slot is left out.
resources.prepare(app, { accounts: [], bindings: [], secrets: [], configMaps: [] });
// @ts-expect-error A slot is not declared.
resources.prepare(app, { ...empty, services: [] });
const withExtra = { ...empty, services: [config] };
// @ts-expect-error A slot is not declared, and comes through a variable.
resources.prepare(app, withExtra);
// @ts-expect-error A slot holds the wrong kind.
resources.prepare(app, { ...empty, deployments: [config] });
// @ts-expect-error A slot holds the wrong kind, though its fields would fit.
resources.prepare(app, { ...empty, secrets: [manifest(ConfigMap, { metadata: { name } })] });
// @ts-expect-error A slot holds the wrong kind to create once.
resources.prepare(app, { ...empty, secrets: [createOnce(ConfigMap, { metadata: { name } }, () => ({}))] });
// @ts-expect-error A slot takes manifests, which have a kind.
resources.prepare(app, { ...empty, configMaps: [{ metadata: { name } }] });
// @ts-expect-error The owner is of another kind.
resources.prepare(liveConfig, empty);
// @ts-expect-error The owner is of another kind.
await deleteResources(cluster, resources, liveConfig, { fieldManager });

defineResources(WebApp, { configMaps: ConfigMap }, { name: 'settings', tiers: { configMaps: 70 } });
// @ts-expect-error A tier is for a slot that is not declared.
defineResources(WebApp, { configMaps: ConfigMap }, { tiers: { secrets: 70 } });

export const anySet: ResourceSet = resources;

// createOnce

createOnce(Secret, { metadata: { name }, type: 'Opaque' }, async () => ({ stringData: { key: randomKey() } }));
// @ts-expect-error A generated field is misspelt.
createOnce(Secret, { metadata: { name } }, () => ({ stringDate: { key: randomKey() } }));
// @ts-expect-error A generated value has the wrong type.
createOnce(Secret, { metadata: { name } }, () => ({ stringData: { key: 1 } }));

// Stages

export const atFirst: Resources<WebApp, typeof resources.slots, Prepared> = prepared;
export const uid: string | undefined = applied.children.deployments[0]?.metadata.uid;

// @ts-expect-error Prepared resources have no status to report.
await updateStatus(cluster, prepared, () => ({}));
// @ts-expect-error Applied resources are not applied again.
await applyResources(cluster, applied, { fieldManager });
// @ts-expect-error The field manager is left out.
await applyResources(cluster, prepared, {});

type AppliedApp = Resources<WebApp, typeof resources.slots, Applied>;
// @ts-expect-error Applied resources are written by hand.
export const byHand: AppliedApp = { set: resources, owner: app, children: empty };
// @ts-expect-error Applied resources are written by hand, stage and all.
export const forged: AppliedApp = { set: resources, owner: app, children: empty, '~stage': { '~applied': true } };
// @ts-expect-error Applied resources are made from prepared ones.
export const copied: AppliedApp = { ...prepared, children: empty };

// Another copy of the declarations has the same stages.
interface AppliedElsewhere {
  readonly '~applied': never;
}
export const elsewhere: Resources<WebApp, typeof resources.slots, AppliedElsewhere> = applied;

// Status

const ready = { type: 'Ready', status: 'True', reason: 'Done', message: '' } as const;
export const updated: WebApp | undefined = await updateStatus(cluster, applied, ({ deployments }) => ({
  url: 'https://example.com',
  conditions: [
    { type: 'Ready', status: deployments.length > 0 ? 'True' : 'False', reason: 'Counted', message: '' },
    { type: 'Degraded', remove: true },
    workloadsAvailable([...deployments, ...statefulSets], { type: 'Serving' }),
  ],
}));

// Literals keep their types in a function without parameters too.
await updateStatus(cluster, applied, () => ({
  conditions: [
    { type: 'Ready', status: 'True', reason: 'Done', message: '' },
    { type: 'Degraded', remove: true },
  ],
}));
type Phased = Namespaced<'Phased', { status?: { phase: 'Up' | 'Down'; parts: { state: 'On' | 'Off' }[] } }>;
declare const phased: Resources<Phased, typeof resources.slots, Applied>;
await updateStatus(cluster, phased, () => ({ phase: 'Up', parts: [{ state: 'On' }] }));
await updateStatus(cluster, phased, () => {
  if (name) return { phase: 'Down', parts: [] };
  return { phase: 'Up', parts: [{ state: 'On' }] };
});
// A type of one's own need not be read-only.
type Loose = KubeObject & { status?: { names: string[]; phase: 'Up' | 'Down' } };
declare const loose: Resources<Loose, typeof resources.slots, Applied>;
await updateStatus(cluster, loose, () => ({ names: ['a'], phase: 'Up' }));

// @ts-expect-error The caller does not stamp the status.
await updateStatus(cluster, applied, () => ({ url: '', observedGeneration: 1 }));
// @ts-expect-error The caller does not stamp a condition's time.
await updateStatus(cluster, applied, () => ({ conditions: [{ ...ready, lastTransitionTime: '' }] }));
// @ts-expect-error The caller does not stamp a condition's generation.
await updateStatus(cluster, applied, () => ({ conditions: [{ ...ready, observedGeneration: 1 }] }));
// @ts-expect-error A condition has no reason.
await updateStatus(cluster, applied, () => ({ conditions: [{ type: 'Ready', status: 'True', message: '' }] }));
// @ts-expect-error A condition's status is no boolean.
await updateStatus(cluster, applied, () => ({ conditions: [{ ...ready, status: true }] }));
// @ts-expect-error A status field has the wrong type.
await updateStatus(cluster, applied, () => ({ url: 1 }));
// @ts-expect-error A status field is misspelt.
await updateStatus(cluster, applied, () => ({ uri: '', conditions: [ready] }));
// @ts-expect-error The status is not awaited.
await updateStatus(cluster, applied, async () => ({ url: '' }));
// @ts-expect-error A ConfigMap is no workload.
workloadsAvailable(applied.children.configMaps);

type Plain = Namespaced<'Plain', { status?: { count: number } }>;
declare const plain: Resources<Plain, typeof resources.slots, Applied>;
await updateStatus(cluster, plain, ({ secrets }) => ({ count: secrets.length }));
// @ts-expect-error This status has no conditions.
await updateStatus(cluster, plain, () => ({ count: 1, conditions: [ready] }));
// @ts-expect-error A required status field is left out.
await updateStatus(cluster, plain, () => ({}));

type Strict = Namespaced<'Strict', { status?: { conditions: (Condition & { type: 'Available' | 'Ready' })[] } }>;
declare const strict: Resources<Strict, typeof resources.slots, Applied>;
await updateStatus(cluster, strict, ({ deployments }) => ({ conditions: [ready, workloadsAvailable(deployments)] }));
// @ts-expect-error This kind has no such condition.
await updateStatus(cluster, strict, () => ({ conditions: [{ type: 'Degraded', remove: true }] }));
