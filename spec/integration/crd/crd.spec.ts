import { beforeAll, describe, expect, it } from '@jest/globals';
import { readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyResources, connect, defineResources, updateStatus } from 'rxkube';
import { celRule, conditionsSchema, crdOf, customKind, installCrds, listMap } from 'rxkube/crd';
import { ClusterRole, ClusterRoleBinding, ConfigMap, CustomResourceDefinition } from 'rxkube/kinds';
import * as z from 'zod';
import { writeLogOf } from '../../../src/cluster/writeLog.js';
import { serverForms, sharedForms } from '../../crd/forms.js';
import { dryRunAll } from '../../support/dryRunAll.js';
import { eventually, kubectl, usePlane } from '../support/plane.js';

const plane = usePlane();
const kindOf = (kind, more) =>
  customKind({
    group: 'example.com',
    version: 'v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
    spec: z.object({}),
    ...more,
  });
const create = (kind, spec) =>
  plane.cluster.create(kind, { metadata: { generateName: 'test-', namespace: 'default' }, spec });

describe('every accepted form', () => {
  const forms = Object.entries({ ...sharedForms, ...serverForms });
  const shape = Object.fromEntries(forms.map(([name, [schema]]) => [name, z.optional(schema)]));
  const Form = kindOf('Form', { spec: z.object(shape) });
  beforeAll(() => installCrds(plane.cluster, [Form]));

  it.each(forms)('stores good values as they are, and rejects bad ones: %s', async (name, [, good, bad]) => {
    for (const value of good) expect((await create(Form, { [name]: value })).spec).toEqual({ [name]: value });
    for (const value of bad) {
      const verdict = await create(Form, { [name]: value }).catch((error) => error);
      expect([value, verdict.code, verdict.message]).toEqual([value, 422, expect.stringContaining(`spec.${name}`)]);
    }
  });
});

describe('a declared kind', () => {
  const spec = z.object({
    image: z
      .string()
      .describe('The image to run.')
      .check(celRule('self == oldSelf', { message: 'is immutable' })),
    replicas: z.int().default(1),
    note: z.string().nullable().default('none'),
    scaling: z
      .object({ min: z.int().default(1), max: z.int().default(3) })
      .check(celRule('self.min <= self.max', { messageExpression: "'min is above max'", fieldPath: '.min' }))
      .prefault({}),
    tls: z.object({ port: z.int().default(443) }).optional(),
    ports: z
      .array(z.object({ port: z.int(), protocol: z.string().default('TCP') }))
      .check(listMap('port', 'protocol'))
      .default([]),
    groups: z.record(z.string(), z.object({ size: z.int().default(2) })).optional(),
  });
  const WebApp = kindOf('WebApp', {
    spec,
    status: z.object({ conditions: conditionsSchema }),
    shortNames: ['wa'],
    categories: ['shop'],
    columns: [
      { name: 'Replicas', jsonPath: '.spec.replicas' },
      { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
      { name: 'Image', jsonPath: '.spec.image', priority: 1 },
    ],
  });
  const ready = { type: 'Ready', status: 'True', reason: 'Up', message: '' };
  const status = {
    observedGeneration: 1,
    conditions: [{ ...ready, lastTransitionTime: '2024-01-02T03:04:05Z', observedGeneration: 1 }],
  };
  beforeAll(() => installCrds(plane.cluster, [WebApp]));

  it.each([
    {},
    { replicas: 0, note: null },
    { scaling: { max: 9 }, tls: {} },
    { ports: [{ port: 80 }], groups: { a: {} } },
    { stray: true },
  ])('is stored as zod would parse it, defaults and all: %j', async (given) => {
    const written = { image: 'shop', ...given };
    expect((await create(WebApp, written)).spec).toEqual(spec.parse(written));
  });

  it("rejects what breaks a rule, with the rule's message", async () => {
    await expect(create(WebApp, { image: 'a', scaling: { min: 5 } })).rejects.toThrow(/scaling\.min.*min is above max/);
    const app = await create(WebApp, { image: 'a' });
    await expect(plane.cluster.patch(WebApp, app, { spec: { image: 'b' } })).rejects.toThrow('is immutable');
  });

  it('merges a listMap between field managers', async () => {
    const apply = (fieldManager, port) =>
      plane.cluster.apply(
        WebApp,
        { metadata: { name: 'shared', namespace: 'default' }, spec: { image: 'a', ports: [{ port }] } },
        { fieldManager },
      );
    await apply('one', 80);
    expect((await apply('two', 81)).spec.ports.map(({ port }) => port)).toEqual([80, 81]);
  });

  it('keeps the stamps of a status, which does not move the generation', async () => {
    const app = await plane.cluster.patchStatus(WebApp, await create(WebApp, { image: 'a' }), status);
    expect(app.status).toEqual(status);
    expect(app.metadata.generation).toBe(1);
  });

  it('holds all that updateStatus writes, so that the same status is not written twice', async () => {
    const resources = defineResources(WebApp, { settings: ConfigMap });
    const update = async (owner) => {
      const applied = await applyResources(plane.cluster, resources.prepare(owner, { settings: [] }), {
        fieldManager: 'test',
      });
      await updateStatus(plane.cluster, applied, () => ({ conditions: [ready] }));
      return plane.cluster.get(WebApp, owner);
    };
    const app = await update(await create(WebApp, { image: 'a' }));
    expect(app.status).toEqual({
      observedGeneration: 1,
      conditions: [{ ...ready, observedGeneration: 1, lastTransitionTime: expect.any(String) }],
    });
    const writes = [];
    const subscription = writeLogOf(plane.cluster).writes$.subscribe((write) => writes.push(write));
    await update(app);
    subscription.unsubscribe();
    expect(writes).toEqual([]);
  });

  it('shows in kubectl with its short name, category, columns and descriptions', async () => {
    const app = await plane.cluster.patchStatus(WebApp, await create(WebApp, { image: 'a', replicas: 7 }), status);
    const { name } = app.metadata;
    const table = await eventually(() => kubectl(plane, 'get', 'wa', name));
    expect(table).toMatch(/^NAME +REPLICAS +READY +AGE\n\S+ +7 +True +\d+[sm]/);
    expect(await kubectl(plane, 'get', 'shop', '-o', 'wide')).toMatch(/^NAME +REPLICAS +READY +IMAGE +AGE/);
    expect(await eventually(() => kubectl(plane, 'explain', 'webapps.spec.image'))).toContain('The image to run.');
  });
});

describe('installCrds', () => {
  const storedOf = (kind) => plane.cluster.get(CustomResourceDefinition, crdOf(kind));

  it('resolves when objects of every kind can be created, also for racing installers', async () => {
    const kinds = [kindOf('One'), kindOf('Two', { namespaced: false, spec: z.object({}).prefault({}) })];
    await Promise.all([installCrds(plane.cluster, kinds), installCrds(plane.cluster, kinds)]);
    expect((await create(kinds[0], {})).kind).toBe('One');
    expect((await plane.cluster.create(kinds[1], { metadata: { name: 'a' } })).spec).toEqual({});
  });

  it('changes nothing the second time, and updates a changed schema', async () => {
    const before = kindOf('Growing', { shortNames: [], categories: [] });
    await installCrds(plane.cluster, [before]);
    const { resourceVersion } = (await storedOf(before)).metadata;
    // A needless write changes only the time in managedFields, which is in whole seconds.
    await sleep(1100);
    await installCrds(plane.cluster, [before]);
    expect((await storedOf(before)).metadata.resourceVersion).toBe(resourceVersion);

    const after = kindOf('Growing', { spec: z.object({ size: z.int().default(4) }) });
    await installCrds(plane.cluster, [after]);
    await eventually(async () => expect((await create(after, {})).spec).toEqual({ size: 4 }));
  });

  it('keeps empty defaults, and properties that are named like keywords', async () => {
    const spec = z.object({
      default: z.array(z.string()).default([]),
      properties: z.object({ enum: z.object({}).default({}) }).prefault({}),
    });
    const kind = kindOf('Hollow', { spec });
    await installCrds(plane.cluster, [kind]);
    expect((await create(kind, {})).spec).toEqual({ default: [], properties: { enum: {} } });
  });

  it('creates and updates nothing in a dry run, which the server can still refuse', async () => {
    const [fresh, present] = [kindOf('Rehearsed'), kindOf('Steady')];
    await installCrds(plane.cluster, [present]);
    const { spec } = await storedOf(present);
    const changed = kindOf('Steady', { spec: z.object({ size: z.int() }) });
    await installCrds(plane.cluster, [fresh, changed], { dryRun: true });
    const rehearsing = connect({ kubeConfig: plane.kubeConfig, middleware: [dryRunAll] });
    await installCrds(rehearsing, [fresh, changed]).finally(() => rehearsing.close());
    expect([await storedOf(fresh), (await storedOf(present)).spec]).toEqual([undefined, spec]);

    const misnamed = { ...crdOf(fresh), metadata: { name: 'other.example.com' } };
    await expect(installCrds(plane.cluster, [misnamed], { dryRun: true })).rejects.toMatchObject({ code: 422 });
  });

  it('names the name that another definition holds, and succeeds once it is given up', async () => {
    await installCrds(plane.cluster, [kindOf('First', { shortNames: ['taken'] })]);
    await expect(installCrds(plane.cluster, [kindOf('Second', { shortNames: ['taken'] })])).rejects.toThrow(
      /seconds\.example\.com .* ShortNamesConflict: "taken" is already in use/,
    );
    await installCrds(plane.cluster, [kindOf('Second', { shortNames: ['free'] })]);
  });

  it('notices a conflict that an update brings to an established definition', async () => {
    await installCrds(plane.cluster, [kindOf('Holder', { shortNames: ['held'] }), kindOf('Latecomer')]);
    await expect(installCrds(plane.cluster, [kindOf('Latecomer', { shortNames: ['held'] })])).rejects.toThrow('"held"');
  });

  it("rejects with the server's reason for a rule that does not compile", async () => {
    const kind = kindOf('Wrong', { spec: z.object({}).check(celRule('self.missing > 0')) });
    await expect(installCrds(plane.cluster, [kind])).rejects.toThrow(/wrongs\.example\.com.*undefined field 'missing'/);
  });

  it('says that a definition is being deleted, and installs it afresh when it is gone', async () => {
    const kind = kindOf('Doomed');
    await installCrds(plane.cluster, [kind]);
    const metadata = { name: 'a', namespace: 'default', finalizers: ['example.com/hold'] };
    const held = await plane.cluster.create(kind, { metadata, spec: {} });
    const { uid } = (await storedOf(kind)).metadata;
    await plane.cluster.delete(CustomResourceDefinition, crdOf(kind));
    await expect(installCrds(plane.cluster, [kind], { timeout: 5000 })).rejects.toThrow(
      'after 5000 ms: doomeds.example.com: it is being deleted',
    );

    const installed = installCrds(plane.cluster, [kind]);
    await plane.cluster.patch(kind, held, { metadata: { finalizers: null } });
    await installed;
    expect((await storedOf(kind)).metadata.uid).not.toBe(uid);
  });

  it('needs no more than get, create and patch on the definitions', async () => {
    const metadata = { name: 'installer' };
    const verbs = ['get', 'create', 'patch'];
    const rules = [{ apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs }];
    await plane.cluster.create(ClusterRole, { metadata, rules });
    await plane.cluster.create(ClusterRoleBinding, {
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'installer' },
      subjects: [{ kind: 'User', name: 'installer' }],
    });
    const document = JSON.parse(await readFile(plane.kubeConfig, 'utf8'));
    document.users[0].user.as = 'installer';
    await writeFile(`${plane.kubeConfig}-installer`, JSON.stringify(document));
    const installer = connect({ kubeConfig: `${plane.kubeConfig}-installer` });
    await eventually(async () => (await installer.get(CustomResourceDefinition, { name: 'none' })) === undefined);

    const kind = kindOf('Modest');
    await installCrds(installer, [kind]).finally(() => installer.close());
    expect((await storedOf(kind)).status.conditions).toContainEqual(
      expect.objectContaining({ type: 'Established', status: 'True' }),
    );
  });
});
