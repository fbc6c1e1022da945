import { describe, expect, it } from '@jest/globals';
import { Deployment, Job, PersistentVolumeClaim, Role, Secret, Service } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { dryRunAll } from '../../support/dryRunAll.js';
import { failureOf } from '../../support/failures.js';
import { fieldManager } from '../support/scene.js';
import { Bare, deployment, key } from '../support/webApp.js';

const slots = { services: Service, claims: PersistentVolumeClaim, jobs: Job, roles: Role, bare: Bare };
const options = { slots };
const metadata = { name: 'web' };
const withEnv = (...names) => deployment('web', { env: names.map((name) => ({ name, value: '1' })) });
const containerOf = ({ spec }) => spec.template.spec.containers[0];
const envOf = (object) => containerOf(object).env.map(({ name }) => name);

function stepsOf(scene) {
  return {
    /** Creates an object as an earlier release of the operator would. */
    create: (kind, body) =>
      scene.admin.create(kind, { ...body, metadata: { ...body.metadata, ...scene.ref('web') } }, { fieldManager }),
    applyWeb: async (body, more?) => (await scene.apply({ deployments: [body] }, more)).children.deployments[0],
    read: (kind) => scene.admin.get(kind, scene.ref('web'), { keepManagedFields: true }),
  };
}

export function earlierWriteRules(scene) {
  const { create, applyWeb, read } = stepsOf(scene);

  describe('adopting what the same field manager created', () => {
    it('replaces no pod, and then rests', async () => {
      const { spec } = await create(Deployment, withEnv('KEEP'));
      expect((await applyWeb(withEnv('KEEP'))).spec).toEqual(spec);
      expect(await scene.applyAfterRestart({ deployments: [withEnv('KEEP')] })).toEqual([]);
    });

    it('removes a field that a later manifest drops, with its defaults', async () => {
      const first = deployment('web', {
        ...containerOf(withEnv('KEEP', 'DEBUG')),
        livenessProbe: { httpGet: { port: 80 } },
      });
      await create(Deployment, first);
      await applyWeb(first);
      const web = await applyWeb(withEnv('KEEP'));
      expect(envOf(web)).toEqual(['KEEP']);
      expect(containerOf(web).livenessProbe).toBeUndefined();
    });

    it("removes a field that the first manifest lacks, and keeps other managers' fields", async () => {
      await create(Deployment, withEnv('KEEP', 'DEBUG'));
      const path = '/spec/template/spec/containers/0/env/-';
      await scene.patch(Deployment, 'web', [{ op: 'add', path, value: { name: 'THEIRS', value: '1' } }]);
      expect(envOf(await applyWeb(withEnv('KEEP')))).toEqual(['KEEP', 'THEIRS']);
    });

    it('removes its own part of a map that the manifest lacks and another manager has added to', async () => {
      const withAnnotations = (annotations) => ({ spec: { template: { metadata: { annotations } } } });
      await create(Deployment, deployment('web'));
      await scene.admin.patch(Deployment, scene.ref('web'), withAnnotations({ old: 'a' }), { fieldManager });
      await scene.patch(Deployment, 'web', withAnnotations({ theirs: 'b' }));
      expect((await applyWeb(deployment('web'))).spec.template.metadata.annotations).toEqual({ theirs: 'b' });
    });

    it('empties a list that the manifest has empty', async () => {
      await create(Role, { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] });
      await scene.apply({ roles: [manifest(Role, { metadata, rules: [] })] }, options);
      expect((await scene.get(Role, 'web')).rules ?? []).toEqual([]);
    });

    it('keeps the replicas that the manifest leaves out', async () => {
      const { replicas, ...spec } = deployment('web').spec;
      await create(Deployment, { spec: { ...spec, replicas: 5 } });
      expect((await applyWeb(manifest(Deployment, { metadata, spec }))).spec.replicas).toBe(5);
    });

    it('keeps finalizers and the status', async () => {
      const finalizers = ['example.com/hold'];
      await create(Bare, { metadata: { finalizers }, spec: { a: 1, b: 2 }, status: { phase: 'Ready' } });
      await scene.apply({ bare: [manifest(Bare, { metadata, spec: { a: 1 } })] }, options);
      const live = await scene.get(Bare, 'web');
      expect(live).toMatchObject({ metadata: { finalizers }, status: { phase: 'Ready' } });
      expect(live.spec).toEqual({ a: 1 });
    });

    it.each([0, 1, 2, 3])('is finished after a crash that follows %i of its patches', async (count) => {
      await create(Deployment, withEnv('KEEP', 'DEBUG'));
      for (let sent = 0; sent < count; sent++) scene.operator.before('patch Deployment', async () => undefined);
      scene.operator.once('patch Deployment', () => Promise.reject(new Error('crash')));
      await expect(applyWeb(withEnv('KEEP'))).rejects.toThrow('crash');
      expect(envOf(await applyWeb(withEnv('KEEP'), { operator: scene.start() }))).toEqual(['KEEP']);
    });

    it.each([
      ['its option', () => ({ dryRun: true })],
      ['a middleware', () => ({ operator: scene.start('home', { middleware: [dryRunAll] }) })],
    ])('is shown by a dry run by %s, which stores nothing', async (_, dryRunOptions) => {
      await create(Deployment, withEnv('KEEP', 'DEBUG'));
      const before = await read(Deployment);
      expect(envOf(await applyWeb(withEnv('KEEP'), dryRunOptions()))).toEqual(['KEEP']);
      expect(await read(Deployment)).toEqual(before);
    });

    it('claims nothing that the manager writes to a child later', async () => {
      await applyWeb(withEnv('KEEP'));
      await scene.admin.patch(Deployment, scene.ref('web'), { spec: { paused: true } }, { fieldManager });
      await scene.patch(Deployment, 'web', { metadata: { labels: null } });
      expect((await applyWeb(withEnv('OTHER'))).spec.paused).toBe(true);
    });

    it.each([
      ['all its marks', {}],
      ['lost its labels', { labels: null }],
      ['lost its annotations', { annotations: null }],
    ])('keeps the content of a child of createOnce that has %s', async (_, lost) => {
      await scene.apply({ secrets: [key()] });
      await scene.patch(Secret, 'key', { metadata: lost });
      await scene.apply({ secrets: [manifest(Secret, { metadata: { name: 'key' }, stringData: { user: 'a' } })] });
      expect((await scene.get(Secret, 'key')).data).toEqual({ key: btoa('first'), user: btoa('a') });
    });
  });
}

/** These need the allocation and validation of built-in kinds, which only a real server has. */
export function validatedEarlierWriteRules(scene) {
  const { create, applyWeb, read } = stepsOf(scene);
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const job = { template: { spec: { containers: [{ name: 'app', image: 'app:1' }], restartPolicy: 'Never' } } };
  const selector = { matchLabels: { job: 'web' } };
  const labelled = { template: { ...job.template, metadata: { labels: selector.matchLabels } } };
  const nodePort = (more?) => ({ type: 'NodePort', ports: [{ port: 80, ...more }] });

  describe('adopting what the same field manager created, on a real server', () => {
    it.each([
      ['the allocated values of a Service', 'services', nodePort(), nodePort()],
      ['a pinned nodePort', 'services', nodePort({ nodePort: 30010 }), nodePort()],
      ['a headless clusterIP', 'services', { clusterIP: 'None', ports: [{ port: 80 }] }, { ports: [{ port: 80 }] }],
      ['the volume and class of a claim', 'claims', { ...claim, volumeName: 'a', storageClassName: 'b' }, claim],
      ['the generated selector of a Job', 'jobs', job, job],
      [
        'the manual selector of a Job',
        'jobs',
        { ...labelled, manualSelector: true, selector },
        { ...job, manualSelector: true },
      ],
    ])('keeps %s, and still removes the rest', async (_, slot, created, spec) => {
      const before = await create(slots[slot], { metadata: { annotations: { old: 'yes' } }, spec: created });
      for (const labels of [{}, { release: '2' }]) {
        await scene.apply({ [slot]: [manifest(slots[slot], { metadata: { ...metadata, labels }, spec })] }, options);
        const after = await scene.get(slots[slot], 'web');
        expect(after.spec).toEqual(before.spec);
        expect(after.metadata.annotations.old).toBeUndefined();
      }
    });

    it('raises the generation only once, for the marks', async () => {
      await create(Deployment, withEnv('KEEP'));
      // A Deployment's generation also counts changes of its annotations.
      expect((await applyWeb(withEnv('KEEP'))).metadata.generation).toBe(2);
    });

    it('removes what is in the way together with what is left over', async () => {
      await create(Deployment, withEnv('KEEP', 'DEBUG'));
      const web = withEnv('KEEP');
      const adopted = await applyWeb({ ...web, spec: { ...web.spec, strategy: { type: 'Recreate' } } });
      expect([envOf(adopted), adopted.spec.strategy]).toEqual([['KEEP'], { type: 'Recreate' }]);
    });

    it('keeps what the fields of another manager need, and removes the rest of the same list', async () => {
      const pod = '/spec/template/spec';
      const volume = (name) => ({ name, emptyDir: {} });
      const sidecar = { name: 'sidecar', image: 'proxy:1', volumeMounts: [{ name: 'used', mountPath: '/v' }] };
      const livenessProbe = { httpGet: { port: 80 } };
      await create(Deployment, deployment('web', { livenessProbe }, { volumes: ['used', 'unused'].map(volume) }));
      await scene.patch(Deployment, 'web', [
        { op: 'add', path: `${pod}/volumes/-`, value: volume('theirs') },
        { op: 'add', path: `${pod}/containers/-`, value: sidecar },
        { op: 'replace', path: `${pod}/containers/0/livenessProbe/timeoutSeconds`, value: 9 },
      ]);
      const web = await applyWeb(deployment('web'));
      expect(web.spec.template.spec.volumes).toEqual(['used', 'theirs'].map(volume));
      expect(containerOf(web).livenessProbe).toMatchObject({ ...livenessProbe, timeoutSeconds: 9 });
    });

    it('claims nothing for a manifest that is refused', async () => {
      await create(Deployment, withEnv('KEEP', 'DEBUG'));
      const before = await read(Deployment);
      expect(await failureOf(applyWeb(deployment('web', { name: 'Not Valid' })))).toMatchObject({ code: 422 });
      expect(await read(Deployment)).toEqual(before);
    });
  });
}
