import { describe, expect, it } from '@jest/globals';
import { OwnershipError } from '../../../src/apply/index.js';
import { ClusterRole, ConfigMap } from '../../../src/kinds/index.js';
import { isConflict, manifest } from '../../../src/model/index.js';
import { toOwner } from '../../../src/operators/index.js';
import { failureOf } from '../../support/failures.js';
import { config, Tenant, WebApp } from '../support/webApp.js';

export function ownershipRules(scene) {
  const wanted = { configMaps: [config('a')] };
  const rival = { configMaps: [config('a', { colour: 'red' })] };
  const childOf = async (...args) => (await scene.apply(...args)).children.configMaps[0];
  const elsewhere = async () => ({ configMaps: [config('a', undefined, { namespace: await scene.newNamespace() })] });
  const replaceOwner = async () => {
    await scene.admin.delete(WebApp, scene.owner);
    return scene.newOwner();
  };
  const startDeleting = async () => {
    await scene.patch(WebApp, 'shop', { metadata: { finalizers: ['example.com/clean-up'] } });
    await scene.admin.delete(WebApp, scene.owner);
    return scene.get(WebApp, 'shop');
  };

  describe('owner references', () => {
    it("gives one to a child in the owner's namespace", async () => {
      const { uid } = scene.owner.metadata;
      expect((await childOf(wanted)).metadata.ownerReferences).toEqual([
        { apiVersion: 'example.com/v1', kind: 'WebApp', name: 'shop', uid, controller: true, blockOwnerDeletion: true },
      ]);
    });

    it('gives none in another namespace or at cluster scope, where toOwner follows the marks', async () => {
      const roles = [manifest(ClusterRole, { metadata: { name: `system:${scene.namespace}` } })];
      const slots = { roles: ClusterRole };
      const { children } = await scene.apply({ ...(await elsewhere()), roles }, { slots });
      for (const child of [children.configMaps[0], children.roles[0]]) {
        expect(child.metadata.ownerReferences).toBeUndefined();
        expect([toOwner(WebApp)(child)].flat()).toEqual([scene.ref('shop')]);
      }
      await scene.apply({}, { slots });
      expect(await scene.admin.get(ConfigMap, children.configMaps[0])).toBeUndefined();
      expect(await scene.admin.get(ClusterRole, children.roles[0])).toBeUndefined();
    });

    it('gives one to every child of a cluster-scoped owner', async () => {
      const owner = await scene.newOwner(scene.namespace, Tenant);
      const roles = [manifest(ClusterRole, { metadata: { name: scene.namespace } })];
      const { children } = await scene.apply(
        { ...(await elsewhere()), roles },
        { owner, slots: { roles: ClusterRole } },
      );
      for (const child of [children.configMaps[0], children.roles[0]]) {
        expect(child.metadata.ownerReferences).toMatchObject([{ kind: 'Tenant', uid: owner.metadata.uid }]);
      }
    });

    it("gives none in another cluster, where it writes and prunes without the owner's caches", async () => {
      const away = scene.start('away');
      await scene.newNamespace(away.cluster, scene.namespace);
      await scene.apply(wanted);
      const options = { target: away.cluster, cached: await scene.caches() };
      const child = await childOf(wanted, options);
      expect(child).toEqual(await away.cluster.get(ConfigMap, scene.ref('a')));
      expect(child.metadata.ownerReferences).toBeUndefined();
      away.sent();
      await scene.apply(wanted, options);
      await scene.apply({}, options);
      expect(away.written()).toEqual(['delete ConfigMap a']);
      expect(await scene.names(ConfigMap)).toEqual(['a']);
    });
  });

  describe("another's object", () => {
    const expectRefusal = async (applying, holder, object?) => {
      const error = await failureOf(applying);
      expect(error).toBeInstanceOf(OwnershipError);
      expect(error.message).toMatch(holder);
      if (object) expect(await scene.admin.get(ConfigMap, object)).toEqual(object);
    };

    it('is not taken from its controller, though no cache of marked children shows it', async () => {
      const { metadata } = await scene.newOwner('other');
      const reference = {
        apiVersion: 'example.com/v1',
        kind: 'WebApp',
        name: 'other',
        uid: metadata.uid,
        controller: true,
      };
      const theirs = await scene.admin.create(
        ConfigMap,
        config('a', {}, { ...scene.ref('a'), ownerReferences: [reference] }),
      );
      await expectRefusal(
        scene.apply(wanted, { cached: await scene.caches() }),
        /ConfigMap .*\/a .* WebApp other/,
        theirs,
      );
    });

    it('is not taken from the owner that its marks name', async () => {
      const children = await elsewhere();
      const theirs = await childOf(children, { owner: await scene.newOwner('other') });
      await expectRefusal(scene.apply(children), /WebApp scene-\d+\/other/, theirs);
    });

    it('is not taken when the other owner creates it at the last moment', async () => {
      const children = await elsewhere();
      const owner = await scene.newOwner('other');
      let theirs;
      scene.operator.before(
        'patch ConfigMap',
        async () => (theirs = await childOf(children, { owner, operator: scene.start() })),
      );
      await expectRefusal(scene.apply(children), /WebApp scene-\d+\/other/);
      expect(await scene.admin.get(ConfigMap, theirs)).toEqual(theirs);
    });

    it('is neither written nor pruned when a stale cache still shows it as ours', async () => {
      await scene.apply(wanted);
      const cached = await scene.caches();
      await scene.patch(ConfigMap, 'a', { metadata: { labels: null, ownerReferences: null } });
      const theirs = await childOf(wanted, { owner: await scene.newOwner('other') });
      await scene.apply({}, { cached });
      await expectRefusal(scene.apply(rival, { cached }), /WebApp other/, theirs);
    });

    it.each([
      ['field manager', { fieldManager: 'other' }, /another field manager/],
      ['resource set', { name: 'other' }, /the resource set "other"/],
    ])('is neither written nor pruned when another %s of the same owner has it', async (_, options, holder) => {
      const theirs = await childOf(wanted, options);
      await scene.apply({});
      await expectRefusal(scene.apply(rival), holder, theirs);
    });

    it('is not taken from an owner of the same name in another cluster', async () => {
      const away = scene.start('away');
      await scene.newNamespace(away.cluster, scene.namespace);
      const owner = await away.cluster.create(WebApp, { metadata: scene.ref('shop') });
      const theirs = await childOf(wanted, { owner, operator: away, target: scene.admin });
      await expectRefusal(scene.apply(rival), /WebApp scene-\d+\/shop with uid/, theirs);
    });

    it('is not the owner itself', async () => {
      const apps = [manifest(WebApp, { metadata: { name: 'shop' } })];
      await expectRefusal(scene.apply({ apps }, { slots: { apps: WebApp } }), /a child of itself/);
    });
  });

  describe('adoption', () => {
    it('takes an object that has no owner, and keeps its other fields', async () => {
      const { metadata } = await scene.admin.create(
        ConfigMap,
        config('a', { colour: 'red', size: '1' }, scene.ref('a')),
      );
      expect(await childOf(wanted)).toMatchObject({
        metadata: { uid: metadata.uid, ownerReferences: [{ name: 'shop' }] },
        data: { colour: 'blue', size: '1' },
      });
    });

    it('passes a child without a reference to a new owner of the same name, and never back', async () => {
      const children = await elsewhere();
      const before = await childOf(children);
      const owner = await replaceOwner();
      const after = await childOf(children, { owner });
      expect(after.metadata).toMatchObject({
        uid: before.metadata.uid,
        labels: { 'rxkube/owner-uid': owner.metadata.uid },
      });
      expect(isConflict(await failureOf(scene.apply(children)))).toBe(true);
      expect(await scene.admin.get(ConfigMap, after)).toEqual(after);
    });

    it("waits for the garbage collector to remove an earlier owner's referring child", async () => {
      await scene.apply({ configMaps: [config('a', undefined, { finalizers: ['example.com/slow'] })] });
      await expect(scene.apply(wanted, { owner: await replaceOwner() })).rejects.toThrow(OwnershipError);
    });

    it('creates nothing that would leak for an owner that is gone', async () => {
      const children = await elsewhere();
      await scene.admin.delete(WebApp, scene.owner);
      await expect(scene.apply(children)).rejects.toThrow(/the owner, WebApp .*\/shop, is gone/);
      expect(scene.operator.written()).toEqual([]);
    });

    it('lets an owner that is being deleted create children, but adopt none', async () => {
      await scene.admin.create(ConfigMap, config('b', {}, scene.ref('b')));
      const owner = await startDeleting();
      expect((await childOf(await elsewhere(), { owner })).data).toEqual({ colour: 'blue' });
      await expect(scene.apply({ configMaps: [config('b')] }, { owner })).rejects.toThrow(/is being deleted/);
    });

    it.each(['foregroundDeletion', 'orphan'])(
      'writes nothing while the owner has the finalizer %s',
      async (finalizer) => {
        const owner = await startDeleting();
        const collected = { ...owner, metadata: { ...owner.metadata, finalizers: [finalizer] } };
        expect(isConflict(await failureOf(scene.apply(wanted, { owner: collected })))).toBe(true);
        expect(scene.operator.sent()).toEqual([]);
      },
    );
  });
}
