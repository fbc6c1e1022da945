import { describe, expect, it } from '@jest/globals';
import { childrenReady, keep, OwnershipError } from '../../../src/apply/index.js';
import { ConfigMap, Deployment, Job, Secret } from '../../../src/kinds/index.js';
import { config, deployment, key } from '../support/webApp.js';
import { job, rolledOut } from '../support/workloads.js';

export function keepRules(scene) {
  describe('a kept child', () => {
    it('is neither written nor pruned, whatever has happened to it', async () => {
      await scene.apply({ deployments: [deployment('api')] });
      const read = await scene.report(Deployment, 'api', rolledOut());
      const edited = await scene.patch(Deployment, 'api', { spec: { replicas: 3 } });
      const deployments = [{ ...keep(read), spec: {} }];
      expect(await scene.applyAfterRestart({ deployments })).toEqual([]);
      expect((await scene.apply({ deployments })).children.deployments).toEqual([edited]);
    });

    it('is not created again when it has gone, and is then not ready', async () => {
      const [read] = (await scene.apply({ configMaps: [config('a')] })).children.configMaps;
      await scene.admin.delete(ConfigMap, read);
      const applied = await scene.apply({ configMaps: [keep(read)] });
      expect([applied.children.configMaps, await scene.names(ConfigMap)]).toEqual([[], []]);
      expect(childrenReady(applied)).toMatchObject({
        status: 'False',
        message: expect.stringMatching(/a: it was to be kept, but does not exist/),
      });
    });

    it("cannot be another owner's", async () => {
      const owner = await scene.newOwner('other');
      const { children } = await scene.apply({ configMaps: [config('a')] }, { owner });
      await expect(scene.apply({ configMaps: children.configMaps.map(keep) })).rejects.toThrow(OwnershipError);
    });
  });

  describe('a slot that adopts nothing', () => {
    const options = { policy: { adopt: { configMaps: false, secrets: false } } };

    it.each([
      ['a manifest', ConfigMap, 'a', { configMaps: [config('a')] }],
      ['createOnce', Secret, 'key', { secrets: [key()] }],
    ])('refuses an object that has no owner, for %s', async (_, kind, name, children) => {
      const before = await scene.admin.create(kind, { metadata: scene.ref(name) });
      const failure = expect(scene.apply(children, options)).rejects;
      await failure.toThrow(OwnershipError);
      await failure.toThrow(/exists already and slot "\w+" adopts nothing/);
      expect(await scene.get(kind, name)).toEqual(before);
    });

    it('still repairs a child that has lost its marks', async () => {
      await scene.apply({ configMaps: [config('a')] }, options);
      await scene.patch(ConfigMap, 'a', { metadata: { labels: null } });
      const { children } = await scene.apply({ configMaps: [config('a')] }, options);
      expect(children.configMaps[0].metadata.labels['rxkube/owner-uid']).toBe(scene.owner.metadata.uid);
    });
  });

  describe("the owner reference follows the owner's version", () => {
    const gated = { slots: { jobs: Job }, policy: { after: { configMaps: ['jobs'] } } };

    it.each<[string, object, string, (live) => object, object?]>([
      ['was created once', Secret, 'key', () => ({ secrets: [key()] })],
      ['is kept', ConfigMap, 'a', (live) => ({ configMaps: [keep(live)] })],
      ['waits', ConfigMap, 'a', () => ({ configMaps: [config('a', { colour: 'red' })], jobs: [job()] }), gated],
    ])('on a child that %s', async (_, kind, name, childrenOf, options = {}) => {
      await scene.apply({ secrets: [key()], configMaps: [config('a')] });
      const before = await scene.get(kind, name);
      const path = '/metadata/ownerReferences/0/apiVersion';
      const old = await scene.patch(kind, name, [{ op: 'replace', path, value: 'example.com/v1alpha1' }]);
      await scene.apply(childrenOf(old), options);
      const { metadata, data } = await scene.get(kind, name);
      expect([metadata.ownerReferences, data]).toEqual([before.metadata.ownerReferences, before.data]);
      expect(await scene.applyAfterRestart(childrenOf(old), options)).toEqual([]);
    });
  });
}
