import { describe, expect, it } from '@jest/globals';
import { applyResources, childrenReady, createOnce, defineResources, handOver } from '../../../src/apply/index.js';
import {
  ConfigMap,
  Deployment,
  Job,
  PersistentVolumeClaim,
  RoleBinding,
  Secret,
  Service,
  StatefulSet,
} from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { config, deployment, WebApp } from '../support/webApp.js';
import { claim, complete, imageOf, job, servers } from '../support/workloads.js';

export function replacementRules(scene) {
  const replacing = (kind, how = {}, more = {}) => ({ slots: { it: kind }, policy: { replace: { it: how }, ...more } });
  const apply = (child, options = {}) => scene.apply({ it: [child] }, { ...replacing(Job), ...options });
  const uidOf = async (applied) => (await applied).children.it[0].metadata.uid;
  const held = { finalizers: ['example.com/slow'] };
  const release = (kind, name) => scene.patch(kind, name, { metadata: { finalizers: null } });
  const refuse = (code, message) => async () => ({ code, body: { kind: 'Status', code, message } });

  describe('replacing', () => {
    const binding = (name) =>
      manifest(RoleBinding, {
        metadata: { name: 'b' },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
      });
    const frozen = (text) => manifest(Secret, { metadata: { name: 's' }, immutable: true, stringData: { text } });
    const service = (spec) => manifest(Service, { metadata: { name: 's' }, spec: { ports: [{ port: 80 }], ...spec } });

    it.each([
      ["a Job's template", Job, job('app:1'), job('app:2')],
      ["a StatefulSet's service", StatefulSet, servers('a'), servers('b')],
      ["a binding's role", RoleBinding, binding('a'), binding('b')],
      ['an immutable Secret', Secret, frozen('a'), frozen('b')],
      ["a Service's address", Service, service({}), service({ clusterIP: 'None' })],
      ["a claim's class", PersistentVolumeClaim, claim({ storageClassName: 'a' }), claim({ storageClassName: 'b' })],
    ])('gets past the refusal to change %s, and then rests', async (_, kind, before, after) => {
      const options = replacing(kind, { when: () => true });
      const old = await uidOf(apply(before, options));
      // The finalizer that protects a claim has no controller here.
      if ((await apply(after, options)).waiting.length > 0) await release(kind, after.metadata.name);
      expect(await uidOf(apply(after, options))).not.toBe(old);
      expect(await scene.applyAfterRestart({ it: [after] }, options)).toEqual([]);
    });

    it('tries the change, a dry run and the owner, then deletes by uid, creates and logs', async () => {
      const logger = recordingLogger();
      const operator = scene.start('home', { logger });
      const uid = await uidOf(apply(job()));
      let sent;
      operator.once('delete Job', (request, send) => ((sent = request.body), send()));
      const applied = await apply(job('app:2'), { operator, cached: await scene.caches({ it: Job }) });
      expect([applied.waiting, applied.children.it.map(imageOf)]).toEqual([[], ['app:2']]);
      expect(operator.sent().slice(-6)).toEqual([
        'create Job migrate',
        'patch Job migrate',
        'get WebApp shop',
        'delete Job migrate',
        'get Job migrate',
        'patch Job migrate',
      ]);
      expect(sent).toMatchObject({ propagationPolicy: 'Background', preconditions: { uid } });
      expect(logger.lines).toEqual([
        `replacing Job ${scene.namespace}/migrate, because the server refuses to change spec.template`,
      ]);
    });

    it('waits until the child is gone, keeps the gate behind it shut, and prunes nothing', async () => {
      const options = replacing(Job, {}, { after: { deployments: ['it'] } });
      await scene.apply({ it: [job('app:1', {}, held)], configMaps: [config('old')] }, options);
      await scene.report(Job, 'migrate', complete);
      const children = { it: [job('app:2')], deployments: [deployment('api')] };
      const applied = await scene.apply(children, options);
      expect([applied.children.it, applied.waiting.map(({ slot, waitsFor }) => [slot, waitsFor])]).toEqual([
        undefined,
        [
          ['deployments', ['it']],
          ['it', ['it']],
        ],
      ]);
      expect(childrenReady(applied).message).toContain('/migrate is being deleted, to be created again');
      expect(await scene.applyAfterRestart(children, options)).toEqual([]);

      await release(Job, 'migrate');
      expect((await scene.apply(children, options)).children.it.map(imageOf)).toEqual(['app:2']);
      expect([await scene.names(Deployment), await scene.names(ConfigMap)]).toEqual([[], ['old']]);
    });

    it('is finished by the next call when the first ends after the delete', async () => {
      await apply(job());
      scene.operator.loseReply('delete Job');
      await failureOf(apply(job('app:2')));
      expect(await scene.names(Job)).toEqual([]);
      expect((await apply(job('app:2'), { operator: scene.start() })).children.it.map(imageOf)).toEqual(['app:2']);
    });

    it('waits while "when" says no, and gives it the child and the refusal', async () => {
      const asked: any[] = [];
      const when = (live, refusal) => (
        asked.push([imageOf(live), refusal.code]),
        live.status.completionTime !== undefined
      );
      const old = await uidOf(apply(job()));
      const { waiting } = await apply(job('app:2'), replacing(Job, { when }));
      expect([asked, waiting[0].message]).toEqual([
        [['app:1', 422]],
        expect.stringContaining('does not allow replacing'),
      ]);
      expect((await scene.report(Job, 'migrate', complete)).metadata.uid).toBe(old);
      expect(await uidOf(apply(job('app:2'), replacing(Job, { when })))).not.toBe(old);
    });

    it.each([
      [400, 'admission webhook "frozen.example.com" denied the request: no'],
      [403, 'only dynamically provisioned pvc can be resized'],
    ])('follows a refusal in other words: %i %s', async (code, message) => {
      const old = await uidOf(apply(job()));
      const refusing = (request, send) => {
        if (request.query.dryRun || request.body.metadata?.resourceVersion?.length < 19)
          scene.operator.once('patch Job', refusing);
        else return send();
        return refuse(code, message)();
      };
      scene.operator.once('patch Job', refusing);
      expect(await uidOf(apply(job('app:2')))).not.toBe(old);
    });

    it('works in a target', async () => {
      const target = scene.start('away').cluster;
      await scene.newNamespace(target, scene.namespace);
      await apply(job(), { target });
      await apply(job('app:2'), { target });
      expect(imageOf(await target.get(Job, scene.ref('migrate')))).toBe('app:2');
    });

    describe('leaves the child as it is', () => {
      async function expectToStay(kind, name, attempt: () => Promise<unknown>) {
        const before = await scene.get(kind, name);
        const result = await attempt();
        expect(await scene.get(kind, name)).toEqual(before);
        return result;
      }
      const expectRefusal = (work) => expectToStay(Job, 'migrate', () => failureOf(work())) as any;

      it('in a slot that does not ask', async () => {
        await apply(job());
        expect(await expectRefusal(() => apply(job('app:2'), { policy: {} }))).toMatchObject({ code: 422 });
      });

      it('when the manifest is invalid too', async () => {
        await apply(job());
        const error = await expectRefusal(() => apply(job('')));
        expect(error).toMatchObject({
          code: 422,
          message: expect.stringMatching(/^Not replaced, because a new one would be refused.*image/),
        });
      });

      it.each([
        [403, 'jobs.batch "migrate" is forbidden: User "op" cannot patch resource "jobs" in API group "batch"'],
        [500, 'failed calling webhook'],
      ])('when the failure says nothing of the content: %i %s', async (code, message) => {
        await apply(job());
        scene.operator.once('patch Job', refuse(code, message));
        expect(await expectRefusal(() => apply(job('app:2')))).toMatchObject({ code });
      });

      it('when a refusal has passed', async () => {
        await apply(job());
        scene.operator.once('patch Job', refuse(403, 'exceeded quota'));
        expect(await expectRefusal(() => apply(job('app:1', { parallelism: 2 })))).toMatchObject({ code: 403 });
      });

      it('when a Service is invalid by the very port that the old one holds', async () => {
        const options = replacing(Service);
        const [{ spec }] = (await apply(service({ type: 'NodePort' }), options)).children.it;
        const headless = service({ clusterIP: 'None', ports: [{ port: 80, nodePort: spec.ports[0].nodePort }] });
        const error: any = await expectToStay(Service, 's', () => failureOf(apply(headless, options)));
        expect(error.message).toMatch(/^Not replaced, because a new one would be refused too.*nodePort/);
      });

      it('when its claims would go with it, unless "when" agrees', async () => {
        const spec = { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } };
        const old = await uidOf(apply(servers('a', spec), replacing(StatefulSet)));
        const change = (how) => apply(servers('b', spec), replacing(StatefulSet, how));
        const error: any = await expectToStay(StatefulSet, 'db', () => failureOf(change({})));
        expect(error.message).toMatch(/^Not replaced, because its claims would go with it/);
        expect(await uidOf(change({ when: () => true }))).not.toBe(old);
      });

      it('when the owner has changed since', async () => {
        await apply(job());
        await scene.patch(WebApp, 'shop', { spec: { size: 2 } });
        expect(await expectRefusal(() => apply(job('app:2')))).toMatchObject({
          code: 409,
          message: expect.stringMatching(/has changed/),
        });
      });

      it('when an owner without generations has changed since', async () => {
        const owner = await scene.admin.create(ConfigMap, { metadata: scene.ref('owner'), data: { version: '1' } });
        const set = defineResources(ConfigMap, { it: Job }, { replace: { it: {} } });
        const applyAs = (given, image) =>
          applyResources(scene.operator.cluster, set.prepare(given, { it: [job(image)] }), { fieldManager: 'm' });
        const later = await scene.patch(ConfigMap, 'owner', { data: { version: '2' } });
        await applyAs(later, 'app:2');
        expect(await expectRefusal(() => applyAs(owner, 'app:1'))).toMatchObject({ code: 409 });
        expect((await applyAs(later, 'app:3')).children.it!.map(imageOf)).toEqual(['app:3']);
      });

      it('when it is not ours yet', async () => {
        await scene.admin.create(Job, job('app:1', {}, scene.ref('migrate')));
        const { message } = await expectRefusal(() => apply(job('app:2')));
        expect(message).toMatch(/^Not replaced, because it is not yet this owner's child/);
      });

      it('when it still has the mark of a retained child', async () => {
        await apply(job(), { policy: { retain: ['it'] } });
        expect(await expectRefusal(() => apply(job('app:2')))).toMatchObject({ code: 422 });
      });

      it('when "when" is async', async () => {
        await apply(job());
        const error = await expectRefusal(() => apply(job('app:2'), replacing(Job, { when: async () => false })));
        expect(error.message).toBe('"replace.it.when" must give true or false, not a Promise');
      });

      it('when it is created once', async () => {
        const once = (image) => createOnce(Job, { metadata: { name: 'migrate' } }, () => job(image));
        await apply(once('app:1'));
        await expectToStay(Job, 'migrate', () => apply(once('app:2')));
      });

      it('while its gate is shut', async () => {
        const options = {
          slots: { it: Job, servers: StatefulSet },
          policy: { replace: { it: {} }, after: { it: ['servers'] } },
        };
        await apply(job());
        await expectToStay(Job, 'migrate', () => scene.apply({ it: [job('app:2')], servers: [servers()] }, options));
      });

      it('in a dry run', async () => {
        await apply(job());
        const applied: any = await expectToStay(Job, 'migrate', () => apply(job('app:2'), { dryRun: true }));
        expect(applied.waiting).toMatchObject([{ slot: 'it', message: expect.stringContaining('would be replaced') }]);
      });
    });

    it('is not needed for a change to the strategy Recreate, which is mended', async () => {
      const api = deployment('api');
      const old = await uidOf(apply(api, replacing(Deployment)));
      const recreated = { ...api, spec: { ...api.spec, strategy: { type: 'Recreate' } } };
      expect(await uidOf(apply(recreated, replacing(Deployment)))).toBe(old);
    });

    describe('with a handed-over field', () => {
      const options = replacing(StatefulSet);
      const scaled = (service, metadata = {}) => handOver(servers(service, {}, metadata), ['spec.replicas']);
      const notes = async () => Object.values((await scene.get(WebApp, 'shop')).metadata.annotations ?? {});
      const replicasAfter = async (applied) => (await applied).children.it[0].spec.replicas;

      it('gives the new child the live value', async () => {
        await apply(scaled('a'), options);
        await scene.patch(StatefulSet, 'db', { spec: { replicas: 7 } });
        expect([await replicasAfter(apply(scaled('b'), options)), await notes()]).toEqual([7, []]);
      });

      it('carries the value over a restart on the owner, and then forgets it', async () => {
        await apply(scaled('a', held), options);
        await scene.patch(StatefulSet, 'db', { spec: { replicas: 7 } });
        await apply(scaled('b'), options);
        expect(await notes()).toEqual(['{"[\\"spec\\",\\"replicas\\"]":7}']);
        await release(StatefulSet, 'db');
        const replicas = await replicasAfter(apply(scaled('b'), { ...options, operator: scene.start() }));
        expect([replicas, await notes()]).toEqual([7, []]);

        await scene.admin.delete(StatefulSet, scene.ref('db'));
        expect(await replicasAfter(apply(scaled('b'), options))).toBe(1);
      });

      it('forgets the value when the child is no longer wanted', async () => {
        await apply(scaled('a', held), options);
        await apply(scaled('b'), options);
        await scene.apply({}, { ...options, owner: await scene.get(WebApp, 'shop') });
        expect(await notes()).toEqual([]);
      });

      it('follows a change of the value while the old child is being deleted', async () => {
        await apply(scaled('a', held), options);
        await apply(scaled('b'), options);
        await scene.patch(StatefulSet, 'db', { spec: { replicas: 9 } });
        await apply(scaled('b'), { ...options, owner: await scene.get(WebApp, 'shop') });
        await release(StatefulSet, 'db');
        expect(await replicasAfter(apply(scaled('b'), options))).toBe(9);
      });

      it('forgets the value although another slot waits', async () => {
        const gated = replacing(StatefulSet, {}, { after: { configMaps: ['it'] } });
        for (const service of ['a', 'b'])
          await scene.apply({ it: [scaled(service)], configMaps: [config('a')] }, gated);
        expect([(await scene.get(StatefulSet, 'db')).spec.serviceName, await notes()]).toEqual(['b', []]);
      });

      it("is not replaced again when it copies the owner's annotations into its template", async () => {
        const run = async (image, metadata = {}) => {
          const owner = await scene.get(WebApp, 'shop');
          const { spec } = job(image).spec.template;
          const template = { metadata: { annotations: owner.metadata.annotations }, spec };
          return apply(handOver(job(image, { template }, metadata), ['spec.parallelism']), { owner });
        };
        await run('app:1', held);
        await run('app:2');
        await release(Job, 'migrate');
        expect(await uidOf(run('app:2'))).toBe(await uidOf(run('app:2')));
      });
    });
  });
}
