import { describe, expect, it } from '@jest/globals';
import { OwnershipError } from '../../../src/apply/index.js';
import { ConfigMap, Secret } from '../../../src/kinds/index.js';
import { failureOf } from '../../support/failures.js';
import { config, key, WebApp } from '../support/webApp.js';

export function selfTargetRules(scene) {
  const { deleteAll } = scene;

  describe.each([
    ["in the owner's namespace", async () => scene.namespace],
    ['in another namespace', () => scene.newNamespace()],
  ])("a target that is the owner's own server, with children %s,", (_, findNamespace) => {
    async function setUp() {
      const namespace = await findNamespace();
      const self = scene.start();
      const only = (name: string) => ({ configMaps: [config(name, undefined, { namespace })] });
      return { namespace, self, target: self.cluster, only, names: () => scene.names(ConfigMap, namespace) };
    }

    it('neither prunes nor deletes what was applied without it', async () => {
      const { target, only, names } = await setUp();
      await scene.apply({ ...only('local'), secrets: [key()] });
      await scene.apply(only('copy'), { target });
      expect(await names()).toEqual(['copy', 'local']);
      expect(await deleteAll({ target })).toEqual({ gone: true, remaining: [] });
      expect([await names(), await scene.names(Secret)]).toEqual([['local'], ['key']]);
    });

    it('keeps its children through calls without it', async () => {
      const { target, only, names } = await setUp();
      await scene.apply(only('copy'), { target });
      await scene.apply(only('local'));
      expect(await deleteAll()).toEqual({ gone: true, remaining: [] });
      expect(await names()).toEqual(['copy']);
    });

    describe.each([
      ['with', 'without'],
      ['without', 'with'],
    ])('and a child that was applied %s it', (first, second) => {
      async function withChild() {
        const { namespace, self, target, only } = await setUp();
        let generated = 0;
        const wanted = {
          ...only('a'),
          secrets: [key(() => ({ stringData: { key: `${++generated}` } }), { namespace })],
        };
        const optionsOf = (placement: string) => (placement === 'with' ? { target } : {});
        await scene.apply(wanted, optionsOf(first));
        const keys = async () => (await scene.admin.list(Secret, { namespace })).map(({ data }) => atob(data.key));
        return { namespace, self, wanted, keys, options: optionsOf(second) };
      }

      it(`refuses it to a call ${second} it, which cannot prune it either`, async () => {
        const { self, wanted, keys, options } = await withChild();
        self.sent();
        scene.operator.sent();
        const error = await failureOf(scene.apply(wanted, options));
        expect(error).toBeInstanceOf(OwnershipError);
        expect(error.message).toContain(`belongs to a call ${first} "target"`);
        await scene.apply({}, options);
        expect([self.written(), scene.operator.written(), await keys()]).toEqual([[], [], ['1']]);
      });

      it("hands it over with its content once the owner's label is removed", async () => {
        const { namespace, wanted, keys, options } = await withChild();
        const unlabelled = { metadata: { labels: { 'rxkube/owner-uid': null } } };
        await scene.admin.patch(ConfigMap, { namespace, name: 'a' }, unlabelled);
        await scene.admin.patch(Secret, { namespace, name: 'key' }, unlabelled);
        await scene.apply(wanted, options);
        expect(await keys()).toEqual(['1']);
        await deleteAll(options);
        expect([await scene.names(ConfigMap, namespace), await keys()]).toEqual([[], []]);
      });
    });

    it("does not lose a child to a call without it when the owner's cluster is no longer marked", async () => {
      const { namespace, target, only, names } = await setUp();
      await scene.apply(only('a'), { target });
      const annotations = { 'rxkube/owner-cluster': null };
      await scene.admin.patch(ConfigMap, { namespace, name: 'a' }, { metadata: { annotations } });
      await scene.apply({});
      expect(await names()).toEqual(['a']);
    });
  });

  describe('a child in a target', () => {
    it("is no sign of orphaning to a call without that target, on the owner's own server", async () => {
      const namespace = await scene.newNamespace();
      await scene.apply({ configMaps: [config('local', undefined, { namespace })] });
      await scene.apply({ configMaps: [config('copy')] }, { target: scene.admin });
      await scene.patch(WebApp, 'shop', { metadata: { finalizers: ['example.com/clean-up'] } });
      await scene.admin.delete(WebApp, scene.owner);
      expect(await scene.names(ConfigMap, namespace)).toEqual(['local']);
      await deleteAll({ owner: await scene.get(WebApp, 'shop') });
      expect(await scene.names(ConfigMap, namespace)).toEqual([]);
    });

    it("is still applied, pruned and deleted after the owner's cluster is renamed", async () => {
      const target = scene.start('away').cluster;
      const namespace = await scene.newNamespace(target, scene.namespace);
      await scene.apply({ configMaps: [config('a'), config('b')], secrets: [key()] }, { target });
      const operator = scene.start('home', { name: 'renamed' });
      await scene.apply({ configMaps: [config('a')], secrets: [key()] }, { operator, target });
      expect(await target.list(ConfigMap, { namespace })).toMatchObject([{ metadata: { name: 'a' } }]);
      await deleteAll({ operator, target });
      expect([await target.list(ConfigMap, { namespace }), await target.list(Secret, { namespace })]).toEqual([[], []]);
    });

    describe.each([
      ["the owner's", () => scene.namespace],
      ['another', () => `${scene.namespace}-other`],
    ])('and in %s namespace', (_, nameOf) => {
      it.each([null, { 'rxkube/owner-cluster': null }])(
        'is repaired after its annotations got %j',
        async (annotations) => {
          const target = scene.start('away').cluster;
          const namespace = await scene.newNamespace(target, nameOf());
          const wanted = { configMaps: [config('a', undefined, { namespace })] };
          await scene.apply(wanted, { target });
          await target.patch(ConfigMap, { namespace, name: 'a' }, { metadata: { annotations } });
          const { children } = await scene.apply(wanted, { target });
          expect(children.configMaps[0].metadata.annotations['rxkube/owner-cluster']).toBe('home');
        },
      );
    });
  });
}
