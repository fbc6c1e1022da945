import {
  applyResources,
  childrenReady,
  controller,
  defineResources,
  handOver,
  keep,
  readinessOf,
  updateStatus,
  workloadsAvailable,
  type Applied,
  type AppliedChildren,
  type Cluster,
  type Condition,
  type ControllerContext,
  type ControllerOptions,
  type Kind,
  type KubeObject,
  type Manifest,
  type Namespaced,
  type OnlyFieldsOf,
  type ReconcileContext,
  type Resources,
  type ResourceSet,
  type ResourceSetOptions,
  type Slots,
  type StatusUpdate,
  type WantedChildren,
} from 'rxkube';
import { ConfigMap, Deployment, Job, PersistentVolumeClaim, StatefulSet } from 'rxkube/kinds';

type Db = Namespaced<
  'Db',
  { status?: { replicas?: number; primary?: { name: string }; conditions?: readonly Condition[] } }
>;
type Monitor = Namespaced<'Monitor'>;
declare const Db: Kind<Db>;
declare const Monitor: Kind<Monitor>;
declare const cluster: Cluster;
declare const db: Db;
declare const deployment: Manifest<Deployment>;
declare const config: Manifest<ConfigMap>;
declare const path: string;
const fieldManager = 'db';

// Options

const slots = { claims: PersistentVolumeClaim, servers: StatefulSet, jobs: Job, api: Deployment, monitors: Monitor };
const resources = defineResources(Db, slots, {
  after: { api: ['jobs', 'servers'] },
  ready: { servers: (set) => (set.status?.readyReplicas ?? 0) > 0, jobs: readinessOf, monitors: () => true },
  replace: { jobs: { propagation: 'Foreground', when: (job, refusal) => !job.status?.active && refusal.code === 422 } },
  retain: ['claims'],
  optional: ['monitors'],
  adopt: { servers: false },
});

// @ts-expect-error The gated slot is not declared.
defineResources(Db, slots, { after: { apis: ['jobs'] } });
// @ts-expect-error The gate is not declared.
defineResources(Db, slots, { after: { api: ['job'] } });
// @ts-expect-error The replaced slot is not declared.
defineResources(Db, slots, { replace: { jobs: {}, job: {} } });
// @ts-expect-error The retained slot is not declared.
defineResources(Db, slots, { retain: ['claim'] });
// @ts-expect-error The optional slot is not declared.
defineResources(Db, slots, { optional: ['monitor'] });
// @ts-expect-error A Job has no such field.
defineResources(Db, slots, { ready: { jobs: (job) => job.status?.readyReplicas === 1 } });
// @ts-expect-error There is no such propagation.
defineResources(Db, slots, { replace: { jobs: { propagation: 'Cascade' } } });
// @ts-expect-error This type says that no slot waits.
export const hidden: ResourceSetOptions<typeof slots> = { after: { api: ['jobs'] } };

// Applied

const none: WantedChildren<typeof resources.slots> = { claims: [], servers: [], jobs: [], api: [], monitors: [] };
// @ts-expect-error A slot that can wait must still be given.
resources.prepare(db, { claims: [], servers: [], jobs: [], monitors: [] });
const applied = await applyResources(cluster, resources.prepare(db, none), { fieldManager });

export const sure: readonly [readonly PersistentVolumeClaim[], readonly StatefulSet[]] = [
  applied.children.claims,
  applied.children.servers,
];
export const unsure: readonly Deployment[] | undefined = applied.children.api;
export const waiting: (keyof typeof slots)[] = applied.waiting.flatMap(({ slot, waitsFor }) => [slot, ...waitsFor]);
// @ts-expect-error A gated slot may be waiting.
workloadsAvailable(applied.children.api);
// @ts-expect-error A replaced slot may be waiting.
applied.children.jobs.at(0);
// @ts-expect-error An optional slot may be skipped.
applied.children.monitors.at(0);
// @ts-expect-error The type that a helper names says the same.
export const count = ({ api }: AppliedChildren<typeof resources.slots>) => api.length;

// Other sets keep their types, also in generic code and with a kind that is `any`.
export const plain: ResourceSet<Db, typeof slots> = defineResources(Db, slots, { retain: ['claims'] });
export const define = <S extends Slots>(given: S, options?: ResourceSetOptions<S>): ResourceSet<Db, S> =>
  defineResources(Db, given, options);
export const sizeOf = <S extends Slots>({ children }: Resources<Db, S, Applied>, slot: keyof S) =>
  children[slot].length;
export const allOf = <S extends Slots>(children: AppliedChildren<S>, slot: keyof S): readonly KubeObject[] =>
  children[slot];
export const untyped = ({ things }: AppliedChildren<{ things: any }>) => things.length;

// keep and handOver

export const handed: Manifest<Deployment>[] = [
  handOver(deployment, ['spec.replicas', 'spec.strategy.type', 'metadata.annotations.example.com/restarted']),
  handOver(deployment, [['spec', 'template', 'spec', 'containers', { name: 'app' }, 'resources'], 'spec.paused']),
  handOver(deployment, [path]),
];
handOver(config, ['data.colour']);
// @ts-expect-error A Deployment has no such field.
handOver(deployment, ['spec.replica']);
// @ts-expect-error Nor is it excused by a right one.
handOver(deployment, ['spec.replicas', 'replicas']);

controller(cluster, Db, {
  name: 'db',
  owns: resources,
  async reconcile(db, { children, apply, setStatus }) {
    const { servers, api } = children(resources);
    const kept: Manifest<StatefulSet>[] = servers.map(keep);
    // @ts-expect-error A Deployment does not go into the slot of StatefulSets.
    resources.prepare(db, { ...none, servers: api.map(keep) });
    const applied = await apply(resources.prepare(db, { ...none, servers: kept }));
    await setStatus(applied, ({ api }) => ({
      replicas: api?.length ?? applied.waiting.length,
      conditions: [childrenReady(applied), childrenReady(applied, { type: 'Available' })],
    }));
  },
  onFailure: (_error, _db, { children }) => children(resources),
  finalizer: { name: 'example.com/db', cleanUp: (_db, { children }) => children(resources) },
});

// A test may still call the reconciler of typed options with a context that has no `children`.
declare const options: ControllerOptions<Db>;
declare const context: ControllerContext<Db>;
options.reconcile(db, context);
controller(cluster, Db, options);
const reconcile = (_db: Db, { children }: ReconcileContext<Db>) => children(resources);
controller(cluster, Db, { name: 'db', reconcile });

// A misspelt status is refused, also when it has no field that is right.

// @ts-expect-error There is no such field.
await updateStatus(cluster, applied, ({ claims }) => ({ replica: claims.length }));
// @ts-expect-error There is no such field.
await context.setStatus(applied, ({ claims }) => ({ replica: claims.length }));
// @ts-expect-error There is no such field in one of the branches.
await context.setStatus(applied, ({ api }) => (api ? { replicas: 1 } : { replica: 0 }));
// @ts-expect-error A status is no list.
await context.setStatus(applied, ({ claims }) => claims);
// @ts-expect-error A status is no text.
await context.setStatus(applied, () => 'ready');

declare const status: StatusUpdate<Db>;
declare const anything: any;
await context.setStatus(applied, () => ({}));
await context.setStatus(applied, () => status);
await context.setStatus(applied, () => anything);
await context.setStatus(applied, ({ api }) => (api ? { replicas: 1 } : {}));
// The server drops what the schema lacks, so a wider value inside a field is no mistake.
await context.setStatus(applied, ({ servers }) => ({ primary: servers[0]?.metadata }));

// Code that is generic in the kind, or in the status.
export function report<T extends KubeObject, const U extends StatusUpdate<T>>(
  given: Resources<T, Slots, Applied>,
  compute: () => OnlyFieldsOf<StatusUpdate<T>, U>,
  whole: StatusUpdate<T>,
) {
  return [
    updateStatus<T, Slots, U>(cluster, given, compute),
    updateStatus(cluster, given, compute),
    updateStatus(cluster, given, () => whole),
  ];
}
type Phased = Namespaced<'Phased', { status?: { phase?: 'Up' | 'Down'; parts?: { state: 'On' | 'Off' }[] } }>;
declare const phased: Resources<Phased, Slots, Applied>;
await updateStatus(cluster, phased, (children) => ({ phase: children.a ? 'Up' : 'Down', parts: [{ state: 'On' }] }));
// @ts-expect-error With a return type, the compiler checks nested literals too.
await context.setStatus(applied, (): StatusUpdate<Db> => ({ primary: { name: 'a', nam: 'a' } }));
