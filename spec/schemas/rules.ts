import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { applyResources, defineResources, manifest, request, scale, type Cluster, type Middleware } from 'rxkube';
import { customKind, installCrds, listMap, openApi } from 'rxkube/crd';
import {
  CustomResourceDefinition,
  Deployment,
  Namespace,
  Job,
  PersistentVolumeClaim,
  Pod,
  ResourceQuota,
} from 'rxkube/kinds';
import * as schemas from 'rxkube/schemas';
import { container, samples, template } from './samples.js';

const names = (kind: string) => ({
  group: 'schemas.example.com',
  version: 'v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});

/** A kind with an optional field for each schema. */
const Sampler = customKind({
  ...names('Sampler'),
  spec: z.object(Object.fromEntries(Object.keys(samples).map((name) => [name, schemas[name].optional()]))),
});

export const App = customKind({
  ...names('App'),
  spec: z.object({
    template: schemas.podTemplateSpec.optional().describe('The pods to run.'),
    job: schemas.jobTemplateSpec.optional(),
    resources: schemas.resourceRequirements.default({ limits: { cpu: 1, memory: '1Gi' } }),
    affinity: schemas.affinity.default({}),
    sidecars: z.array(schemas.container).check(listMap('name')).optional(),
    disks: z.record(z.string(), schemas.quantity).optional(),
    tags: openApi({ type: 'object', additionalProperties: { type: 'string' }, maxProperties: 1, default: { a: 'b' } }),
    // The server stores none of these zero values.
    raw: openApi({
      type: 'object',
      description: '',
      nullable: false,
      required: [],
      'x-kubernetes-embedded-resource': false,
      properties: {
        sizes: { type: 'array', uniqueItems: false, items: { type: 'integer', minimum: 0, exclusiveMinimum: false } },
        name: { type: 'string', pattern: '', format: '', title: '', default: '', 'x-kubernetes-int-or-string': false },
        closed: { type: 'boolean', default: false },
      },
    }).optional(),
  }),
});

export const Pool = customKind({
  ...names('Pool'),
  spec: z.object({ workers: z.object({ count: z.int().min(0).max(9).default(1) }).prefault({}) }),
  status: z.object({ pods: z.object({ count: z.int(), selector: z.string() }).optional() }),
  scale: { spec: 'workers.count', status: 'pods.count', selector: 'pods.selector' },
});

/** What holds for embedded schemas, scales and numeric quantities, on a real server and in memory. */
export function schemaRules(open: (options: { middleware: Middleware[] }) => Cluster): void {
  const sent: string[] = [];
  let cluster: Cluster;
  let namespace: string;
  beforeAll(async () => {
    cluster = open({ middleware: [(each, next) => (sent.push(each.verb), next(each))] });
    namespace = (await cluster.create(Namespace, { metadata: { generateName: 'schemas-' } })).metadata.name;
    await installCrds(cluster, [Sampler, App, Pool]);
  });
  afterAll(() => cluster?.close());
  const create = (kind, spec): Promise<any> =>
    cluster.create(kind, { metadata: { generateName: 'a-', namespace }, spec });
  const apply = (kind, name, spec, fieldManager = 'a'): Promise<any> =>
    cluster.apply(kind, { metadata: { name, namespace }, spec }, { fieldManager });

  describe('a field with a schema of rxkube/schemas', () => {
    it.each(Object.entries(samples))('keeps a good value whole, created or applied: %s', async (name, { good }) => {
      expect((await create(Sampler, { [name]: good })).spec).toEqual({ [name]: good });
      expect((await apply(Sampler, name.toLowerCase(), { [name]: good })).spec).toEqual({ [name]: good });
    });

    it.each(Object.entries(samples))('refuses a bad value, and names the field: %s', async (name, { bad }) => {
      const refusal = { code: 422, message: expect.stringContaining(`spec.${name}`) };
      await expect(create(Sampler, { [name]: bad })).rejects.toMatchObject(refusal);
    });

    it('gets its default, and stands in lists and records', async () => {
      const given = { sidecars: [container], disks: { data: '1024Mi', logs: 5 } };
      const defaults = { resources: { limits: { cpu: 1, memory: '1Gi' } }, affinity: {}, tags: { a: 'b' } };
      expect((await create(App, given)).spec).toEqual({ ...given, ...defaults });
    });

    it("gives a container's port its protocol, and no other default", async () => {
      const { spec } = await create(App, { sidecars: [{ name: 'a', ports: [{ containerPort: 80 }] }] });
      expect(spec.sidecars).toEqual([{ name: 'a', ports: [{ containerPort: 80, protocol: 'TCP' }] }]);
    });

    it('merges the containers of two field managers by name', async () => {
      await apply(App, 'shared', { template: { spec: { containers: [{ name: 'a' }] } } }, 'a');
      const { spec } = await apply(App, 'shared', { template: { spec: { containers: [{ name: 'b' }] } } }, 'b');
      expect(spec.template.spec.containers).toEqual([{ name: 'a' }, { name: 'b' }]);
    });

    it('takes the template of a Deployment that was read, with all its defaults', async () => {
      const { spec } = await create(Deployment, { selector: { matchLabels: template.metadata.labels }, template });
      for (const app of [
        await create(App, { template: spec.template }),
        await apply(App, 'copy', { template: spec.template }),
      ]) {
        expect(app.spec.template).toMatchObject({ metadata: template.metadata, spec: spec.template.spec });
      }
    });

    it('takes the null creationTimestamp that kubectl and Go programs print', async () => {
      const given = { template: { metadata: { creationTimestamp: null, labels: { a: 'b' } } } };
      for (const app of [await create(App, given), await apply(App, 'printed', given)]) {
        expect(app.spec.template.metadata.labels).toEqual({ a: 'b' });
      }
    });

    it.each([
      ['a fraction as a number', { resources: { limits: { cpu: 0.5 } } }],
      ['a repeated variable', { env: [{ name: 'A' }, { name: 'A' }] }],
    ])('is stricter than a Pod about %s', async (_, fields) => {
      const containers = [{ name: 'a', image: 'a', ...fields }];
      await create(Deployment, {
        selector: { matchLabels: template.metadata.labels },
        template: { ...template, spec: { containers } },
      });
      await expect(create(App, { sidecars: containers })).rejects.toMatchObject({ code: 422 });
    });

    it('is looser than a Pod about names, images and ranges', async () => {
      const sidecars = [{ name: 'Not A Name', ports: [{ containerPort: 70_000, protocol: 'TCP' }] }];
      expect((await create(App, { sidecars })).spec.sidecars).toEqual(sidecars);
    });
  });

  it('validates a field from openApi by its schema', async () => {
    await expect(create(App, { tags: { a: 'b', c: 'd' } })).rejects.toMatchObject({ code: 422 });
    expect((await create(App, { raw: { sizes: [0] } })).spec.raw).toEqual({ sizes: [0], name: '', closed: false });
  });

  it('does not rewrite a definition that is unchanged', async () => {
    const versions = () =>
      Promise.all(
        [Sampler, App, Pool].map(async ({ plural }) => {
          const stored = await cluster.get(CustomResourceDefinition, { name: `${plural}.schemas.example.com` });
          return [plural, stored!.metadata.resourceVersion];
        }),
      );
    const before = await versions();
    // A server that takes an apply for a change stamps it with the time, in seconds.
    await sleep(1100);
    await installCrds(cluster, [Sampler, App, Pool]);
    expect(await versions()).toEqual(before);
  });

  describe('the scale of a custom kind', () => {
    it('sets the field that it names, within its schema', async () => {
      const pool = await create(Pool, {});
      await scale(cluster, Pool, pool, 3);
      await expect(scale(cluster, Pool, pool, 10)).rejects.toMatchObject({ code: 422 });
      expect((await cluster.get(Pool, pool))!.spec).toEqual({ workers: { count: 3 } });
    });

    it('shows the replicas and the selector that an autoscaler reads', async () => {
      const pool = await cluster.patchStatus(Pool, await create(Pool, {}), { pods: { count: 2, selector: 'app=a' } });
      const path = `/apis/${Pool.apiVersion}/namespaces/${namespace}/pools/${pool.metadata.name}/scale`;
      expect(await request(cluster, { path })).toMatchObject({
        kind: 'Scale',
        spec: { replicas: 1 },
        status: { replicas: 2, selector: 'app=a' },
      });
    });
  });

  it('stores the numeric quantities of children as strings, and writes them only once', async () => {
    const app = await create(App, {
      template: { ...template, metadata: { ...template.metadata, creationTimestamp: null } },
      job: { spec: { template: { spec: { ...template.spec, restartPolicy: 'Never' } } } },
    });
    const metadata = { name: 'child' };
    const resources = { limits: { cpu: 0.5, memory: 2 ** 30 }, requests: { cpu: 0.0001 } };
    const set = defineResources(App, {
      deployments: Deployment,
      jobs: Job,
      pods: Pod,
      claims: PersistentVolumeClaim,
      quotas: ResourceQuota,
    });
    const selector = { matchLabels: template.metadata.labels };
    const prepared = set.prepare(app, {
      deployments: [manifest(Deployment, { metadata, spec: { selector, template: app.spec.template } })],
      jobs: [manifest(Job, { metadata, spec: app.spec.job.spec })],
      pods: [manifest(Pod, { metadata, spec: { containers: [{ name: 'a', image: 'a', resources }] } })],
      claims: [
        manifest(PersistentVolumeClaim, {
          metadata,
          spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: 1e9 } } },
        }),
      ],
      quotas: [manifest(ResourceQuota, { metadata, spec: { hard: { 'count/widgets.example.com': 1000 } } })],
    });
    const { children } = await applyResources(cluster, prepared, { fieldManager: 'a' });
    expect(children.pods[0].spec.containers[0].resources.limits).toEqual({ cpu: '500m', memory: '1073741824' });
    expect(children.claims[0].spec.resources.requests).toEqual({ storage: '1G' });

    // A new resource version makes the next apply look for drift.
    for (const [slot, kind] of Object.entries(set.slots)) {
      await cluster.patch(kind, children[slot][0], { metadata: { labels: { seen: 'yes' } } }, { fieldManager: 'b' });
    }
    sent.length = 0;
    await applyResources(cluster, prepared, { fieldManager: 'a' });
    expect(sent.filter((verb) => verb !== 'get' && verb !== 'list')).toEqual([]);
  });
}
