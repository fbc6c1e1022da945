import * as z from 'zod';
import * as mini from 'zod/mini';
import {
  applyResources,
  controller,
  defineResources,
  manifest,
  updateStatus,
  type Cluster,
  type Kind,
  type KubeObject,
  type Manifest,
  type ObjectOf,
  type StatusOf,
} from 'rxkube';
import { atomic, celRule, conditionsSchema, crdOf, customKind, installCrds, listMap, listSet } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(proof: Same<A, B>): void;
declare const cluster: Cluster;

const names = { group: 'example.com', version: 'v1', plural: 'things' };
const WebApp = customKind({
  ...names,
  kind: 'WebApp',
  namespaced: true,
  spec: z.object({
    image: z.string(),
    replicas: z.int().default(1),
    tier: z.enum(['web', 'worker']).optional(),
    probe: z.object({ path: z.string().default('/') }).prefault({}),
    tls: z.object({ port: z.int().default(443) }).optional(),
    ports: z.array(z.object({ name: z.string(), protocol: z.string().default('TCP') })).default([]),
  }),
  status: z.object({ url: z.string().optional(), conditions: conditionsSchema }),
});
type WebApp = ObjectOf<typeof WebApp>;
declare const app: WebApp;

// What is read has its defaults, and is read-only.
same<WebApp['kind'], 'WebApp'>(true);
same<WebApp['metadata']['namespace'], string>(true);
same<WebApp['spec']['replicas'], number>(true);
same<WebApp['spec']['tier'], 'web' | 'worker' | undefined>(true);
same<WebApp['spec']['probe']['path'], string>(true);
same<NonNullable<WebApp['spec']['tls']>['port'], number>(true);
same<WebApp['spec']['ports'][number]['protocol'], string>(true);
same<StatusOf<WebApp>['observedGeneration'], number | undefined>(true);
same<NonNullable<StatusOf<WebApp>['conditions']>[number]['status'], 'True' | 'False' | 'Unknown'>(true);
// @ts-expect-error objects are frozen
app.spec.replicas = 2;
// @ts-expect-error a new object has no status
void app.status.url;

// What is written may leave them out.
const metadata = { name: 'shop', namespace: 'default' };
const written = manifest(WebApp, { metadata, spec: { image: 'shop', tls: {}, ports: [{ name: 'http' }] } });
const created = await cluster.create(WebApp, { metadata, spec: { image: 'shop' } });
created.spec.replicas satisfies number;
await cluster.create(WebApp, written);
await cluster.apply(WebApp, { metadata, spec: { image: 'shop' } }, { fieldManager: 'test' });
manifest(WebApp, { metadata, spec: app.spec });
manifest(WebApp, app);
// @ts-expect-error image has no default
manifest(WebApp, { metadata, spec: {} });
// @ts-expect-error spec is required
manifest(WebApp, { metadata });
// @ts-expect-error a misspelt field
manifest(WebApp, { metadata, spec: { image: 'shop', replica: 2 } });
// @ts-expect-error not one of the enum
manifest(WebApp, { metadata, spec: { image: 'shop', tier: 'db' } });

// It is a Kind, and its manifests are manifests.
export const anyKind: Kind = WebApp;
export const anyManifest: Manifest<KubeObject> = written;

const Region = customKind({
  ...names,
  kind: 'Region',
  namespaced: false,
  spec: z.object({ zones: z.int().default(3) }).prefault({}),
});
type Region = ObjectOf<typeof Region>;
same<Region['metadata']['namespace'], undefined>(true);
same<Region['spec']['zones'], number>(true);
same<'status' extends keyof Region ? true : false, false>(true);
manifest(Region, { metadata: { name: 'north' } });

const Small = customKind({ ...names, kind: 'Small', namespaced: true, spec: mini.object({ size: mini.int() }) });
same<ObjectOf<typeof Small>['spec']['size'], number>(true);

// Markers fit only what they are for.
const port = z.object({ name: z.string(), note: z.string().optional(), limits: z.object({}) });
z.array(port).check(listMap('name'), celRule('size(self) > 0'));
z.array(z.string()).check(listSet());
port.check(atomic());
// @ts-expect-error no such field
z.array(port).check(listMap('nmae'));
// @ts-expect-error a key cannot be optional
z.array(port).check(listMap('note'));
// @ts-expect-error a key is a scalar
z.array(port).check(listMap('limits'));
// @ts-expect-error not a list
port.check(listSet());

await installCrds(cluster, [WebApp, Region, crdOf(Small)]);
await cluster.create(CustomResourceDefinition, crdOf(WebApp));
// @ts-expect-error a built-in kind has no definition
await installCrds(cluster, [ConfigMap]);
// @ts-expect-error nor here
crdOf(ConfigMap);

// It is an owner, whose status takes the standard conditions.
const prepared = defineResources(WebApp, { settings: ConfigMap }).prepare(app, { settings: [] });
const applied = await applyResources(cluster, prepared, { fieldManager: 'test' });
await updateStatus(cluster, applied, () => ({
  url: 'https://example.com',
  conditions: [{ type: 'Ready', status: 'True', reason: 'Up', message: '' }],
}));
controller(cluster, WebApp, {
  name: 'test',
  async reconcile(_app, { setStatus }) {
    await setStatus({ conditions: [{ type: 'Ready', status: 'True', reason: 'Up', message: '' }] });
    await setStatus(applied, () => ({ conditions: [{ type: 'Ready', status: 'True', reason: 'Up', message: '' }] }));
    await setStatus(applied, ({ settings }) => ({
      conditions: [{ type: 'Ready', status: settings.length > 0 ? 'True' : 'False', reason: 'Up', message: '' }],
    }));
    // @ts-expect-error no such status
    await setStatus(applied, () => ({ conditions: [{ type: 'Ready', status: 'Yes', reason: 'Up', message: '' }] }));
    // @ts-expect-error no such field
    await setStatus(applied, () => ({ url: '', uri: '' }));
  },
});
fixture(WebApp, { metadata, spec: { image: 'shop' } }) satisfies WebApp;
