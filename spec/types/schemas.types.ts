import * as z from 'zod';
import { manifest, matches, type Cluster, type ObjectOf } from 'rxkube';
import { customKind, listMap, openApi, type CustomKindDefinition } from 'rxkube/crd';
import { CronJob, Deployment, Pod, StatefulSet, type Container, type PodSpec, type Quantity } from 'rxkube/kinds';
import * as schemas from 'rxkube/schemas';

declare const cluster: Cluster;
declare const pod: Pod;
const metadata = { name: 'a' };
const names = { group: 'example.com', version: 'v1', kind: 'App', plural: 'apps', namespaced: true } as const;

const spec = z.object({
  template: schemas.podTemplateSpec,
  job: schemas.jobTemplateSpec.optional(),
  resources: schemas.resourceRequirements.default({ limits: { cpu: 1 } }),
  sidecars: z.array(schemas.container).check(listMap('name')).default([]),
  tolerations: z.array(schemas.toleration).optional(),
  claims: z.record(z.string(), schemas.persistentVolumeClaimTemplate),
  selector: schemas.labelSelector,
  storage: schemas.quantity,
  raw: openApi<{ size: number }>({ type: 'object', properties: { size: { type: 'integer' } } }),
});
const App = customKind({ ...names, spec });
declare const app: ObjectOf<typeof App>;
declare const given: z.input<typeof spec>;

// A field goes into a manifest as it is, whether it was read or is yet to be written.
for (const { template, job, resources, sidecars = [], tolerations, claims, selector, storage } of [app.spec, given]) {
  manifest(Deployment, { metadata, spec: { selector, template } });
  manifest(CronJob, { metadata, spec: { schedule: '', jobTemplate: job ?? {} } });
  manifest(Pod, { metadata, spec: { containers: [{ name: 'a', resources }, ...sidecars], tolerations } });
  const volumeClaimTemplates = [...Object.values(claims), { spec: { resources: { requests: { storage } } } }];
  manifest(StatefulSet, { metadata, spec: { selector, template, volumeClaimTemplates } });
}
app.spec.template.spec satisfies PodSpec | undefined;
app.spec.sidecars satisfies readonly Container[];
app.spec.storage satisfies Quantity;
app.spec.raw.size satisfies number;
matches(app.spec.selector, {});
// @ts-expect-error: a custom resource keeps a number as it was written
app.spec.storage satisfies string;

// The parts of an object that was read go into a custom resource.
void cluster.create(App, {
  metadata,
  spec: { ...given, template: { spec: pod.spec }, sidecars: pod.spec?.containers },
});
void cluster.patch(App, app, { spec: { resources: { limits: { cpu: 2 } } } });
// @ts-expect-error: a container needs a name
void cluster.create(App, { metadata, spec: { ...given, sidecars: [{ image: 'a' }] } });
// @ts-expect-error: a misspelt field in a default
schemas.affinity.default({ nodeAfinity: {} });
// @ts-expect-error: a misspelt keyword
openApi({ type: 'string', maxLenght: 1 });

// A part is for writing, and read-only.
const container: Container = { name: 'a', resources: { limits: { cpu: 1 } } };
manifest(Pod, { metadata, spec: { containers: [container] } });
// @ts-expect-error: read-only
container.image = 'a';

// The paths of a scale lead to fields of the right type.
const scalable = {
  ...names,
  spec: z.object({
    image: z.string(),
    replicas: z.int().default(1),
    workers: z.object({ count: z.int() }),
    sizes: z.array(z.int()),
    template: schemas.podTemplateSpec,
  }),
  status: z.object({
    ready: z.int().optional(),
    pods: z.object({ count: z.int(), selector: z.string().optional() }).optional(),
  }),
};
customKind({ ...scalable, scale: { spec: 'replicas', status: 'ready' } });
customKind({ ...scalable, scale: { spec: 'workers.count', status: 'pods.count', selector: 'pods.selector' } });
// @ts-expect-error: misspelt
customKind({ ...scalable, scale: { spec: 'replica', status: 'ready' } });
// @ts-expect-error: no number
customKind({ ...scalable, scale: { spec: 'image', status: 'ready' } });
// @ts-expect-error: inside a list
customKind({ ...scalable, scale: { spec: 'sizes.length', status: 'ready' } });
// @ts-expect-error: a field of the spec
customKind({ ...scalable, scale: { spec: 'replicas', status: 'replicas' } });
// @ts-expect-error: no string
customKind({ ...scalable, scale: { spec: 'replicas', status: 'ready', selector: 'pods' } });
// @ts-expect-error: no status
customKind({ ...names, spec: scalable.spec, scale: { spec: 'replicas', status: 'ready' } });

// A definition of a particular kind is still a definition of any.
declare const particular: CustomKindDefinition<'App', true, typeof scalable.spec, typeof scalable.status>;
declare const withoutStatus: CustomKindDefinition<'App', true, typeof spec, undefined>;
[particular, withoutStatus] satisfies CustomKindDefinition[];
customKind(particular);
