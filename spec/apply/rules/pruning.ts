import { describe, expect, it } from '@jest/globals';
import { ConfigMap, Deployment, Secret } from '../../../src/kinds/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { fieldManager } from '../support/scene.js';
import { config, deployment, key, WebApp } from '../support/webApp.js';
import { leftoverRules } from './leftovers.js';

export function pruningRules(scene) {
  const wanted = { configMaps: [config('a')] };
  const held = { configMaps: [config('a', undefined, { finalizers: ['example.com/slow'] })] };
  const { deleteAll } = scene;

  function collectWarnings(): string[] {
    const logger = recordingLogger();
    scene.operator = scene.start('home', { logger });
    return logger.lines;
  }

  describe('pruning', () => {
    it('deletes what is no longer wanted after a restart, once it has read the owner', async () => {
      await scene.apply({ configMaps: [config('a'), config('b')], secrets: [key()] });
      expect((await scene.applyAfterRestart(wanted)).sort()).toEqual([
        'delete ConfigMap b',
        'delete Secret key',
        'get WebApp shop',
      ]);
      expect(await scene.names(ConfigMap)).toEqual(['a']);
    });

    it.each([
      ['has a new generation', () => scene.patch(WebApp, 'shop', { spec: { size: 2 } })],
      ['is gone', () => scene.admin.delete(WebApp, scene.owner)],
      ['was created again', () => scene.admin.delete(WebApp, scene.owner).then(() => scene.newOwner())],
    ])('deletes nothing when the owner %s', async (_, change) => {
      const namespace = await scene.newNamespace();
      await scene.apply({ configMaps: [config('a', undefined, { namespace })] });
      await change();
      await scene.apply({});
      expect(await scene.names(ConfigMap, namespace)).toEqual(['a']);
    });

    describe('when the generation is the same, but the spec is not', () => {
      const sized = (owner) => ({ ...owner, spec: { size: 2 } });
      const touch = () => scene.patch(WebApp, 'shop', { metadata: { labels: { touched: 'yes' } } });

      it('conflicts and deletes nothing, as an etcd restore may have undone that spec', async () => {
        await scene.apply(wanted);
        await touch();
        await expect(scene.apply({}, { owner: Object.freeze(sized(scene.owner)) })).rejects.toMatchObject({
          code: 409,
          message: expect.stringContaining('has another spec in generation 1'),
        });
        expect(await scene.names(ConfigMap)).toEqual(['a']);
      });

      it.each<[string, () => Promise<unknown>]>([
        ["the caller's own copy", () => touch().then(() => sized(scene.owner))],
        ['a frozen copy of the latest version', async () => Object.freeze(sized(await touch()))],
        [
          'metadata alone',
          async () => {
            const [owner] = await scene.admin.list(WebApp, { namespace: scene.namespace, metadataOnly: true });
            return touch().then(() => owner);
          },
        ],
      ])('prunes for an owner that is %s', async (_, ownerOf) => {
        await scene.apply(wanted);
        await scene.apply({}, { owner: await ownerOf() });
        expect(await scene.names(ConfigMap)).toEqual([]);
      });
    });

    it.each([
      ['labels', ({ labels }) => ({ labels })],
      ['labels and annotations', ({ labels, annotations }) => ({ labels, annotations })],
      ['whole metadata', ({ labels, annotations, ownerReferences }) => ({ labels, annotations, ownerReferences })],
    ])("leaves alone an object with a copy of a child's %s", async (_, copy) => {
      const [child] = (await scene.apply(wanted)).children.configMaps;
      const metadata = copy(child.metadata);
      collectWarnings();
      const namespace = scene.namespace;
      await scene.admin.apply(ConfigMap, config('copy', {}, { ...metadata, namespace }), { fieldManager });
      await scene.admin.apply(Secret, { metadata: { ...metadata, namespace, name: 'a' } }, { fieldManager });
      await scene.apply({});
      expect(await deleteAll()).toEqual({ gone: true, remaining: [] });
      expect([await scene.names(ConfigMap), await scene.names(Secret)]).toEqual([['copy'], ['a']]);
    });

    it('leaves alone a replica of the same name in another cluster', async () => {
      const target = scene.start('away').cluster;
      const namespace = await scene.newNamespace(target, await scene.newNamespace());
      const [{ metadata }] = (await scene.apply({ configMaps: [config('a', undefined, { namespace })] })).children
        .configMaps;
      await target.create(
        ConfigMap,
        config('a', {}, { namespace, labels: metadata.labels, annotations: metadata.annotations }),
      );
      await scene.apply({}, { target });
      expect(await target.list(ConfigMap, { namespace })).toHaveLength(1);
    });

    it("leaves alone another owner's children, and kinds that are not declared", async () => {
      await scene.apply(wanted, { owner: await scene.newOwner('other') });
      const apps = [{ apiVersion: 'example.com/v1', kind: 'WebApp', metadata: { name: 'inner' } }];
      await scene.apply({ apps }, { slots: { apps: WebApp } });
      expect(await scene.applyAfterRestart({})).toEqual([]);
    });

    it('spares a later object of the same name', async () => {
      await scene.apply(wanted);
      scene.operator.before('delete ConfigMap', async () => {
        await scene.admin.delete(ConfigMap, scene.ref('a'));
        await scene.admin.create(ConfigMap, config('a', {}, scene.ref('a')));
      });
      await scene.apply({});
      expect(await scene.names(ConfigMap)).toEqual(['a']);
    });

    it.each([
      ['changed', () => scene.patch(ConfigMap, 'a', { data: { colour: 'red' } })],
      ['deleted', () => scene.admin.delete(ConfigMap, scene.ref('a'))],
    ])('succeeds when the child was just %s', async (_, change) => {
      await scene.apply(wanted);
      scene.operator.before('delete ConfigMap', change);
      await scene.apply({});
      expect(await scene.names(ConfigMap)).toEqual([]);
    });

    it('rests while a finalizer holds a pruned child', async () => {
      await scene.apply(held);
      await scene.apply({});
      expect(await scene.applyAfterRestart({})).toEqual([]);
    });

    it('keeps a child that moves to another slot of its kind', async () => {
      await scene.apply(wanted);
      expect(await scene.applyAfterRestart({ more: wanted.configMaps }, { slots: { more: ConfigMap } })).toEqual([]);
    });

    it('searches only the namespaces that it is given', async () => {
      const [near, far] = [await scene.newNamespace(), await scene.newNamespace()];
      await scene.apply({ configMaps: [near, far].map((namespace) => config('a', undefined, { namespace })) });
      await scene.apply({}, { namespaces: [near] });
      expect([await scene.names(ConfigMap, near), await scene.names(ConfigMap, far)]).toEqual([[], ['a']]);
    });
  });

  describe('deleteResources', () => {
    it('deletes the children in every namespace, workloads first, and says that they are gone', async () => {
      const namespace = await scene.newNamespace();
      await scene.apply({ configMaps: [config('a', undefined, { namespace })], deployments: [deployment('web')] });
      scene.operator.sent();
      expect(await deleteAll()).toEqual({ gone: true, remaining: [] });
      expect([...new Set(scene.operator.written())]).toEqual(['delete Deployment web', 'delete ConfigMap a']);
      expect([await scene.names(ConfigMap, namespace), await scene.names(Deployment)]).toEqual([[], []]);
    });

    it('names a child that a finalizer holds, until it is gone', async () => {
      await scene.apply(held);
      expect(await deleteAll()).toEqual({ gone: false, remaining: [await scene.get(ConfigMap, 'a')] });
      await scene.patch(ConfigMap, 'a', { metadata: { finalizers: null } });
      expect((await deleteAll()).gone).toBe(true);
    });

    it('leaves a child that has lost its annotations, and warns of that one alone', async () => {
      const target = scene.start('away').cluster;
      const namespace = await scene.newNamespace(target, scene.namespace);
      const { children } = await scene.apply({ configMaps: [config('a'), config('b')] }, { target });
      await target.create(ConfigMap, config('copy', {}, { namespace, labels: children.configMaps[0].metadata.labels }));
      await target.patch(ConfigMap, scene.ref('a'), { metadata: { annotations: null } });
      const warnings = collectWarnings();
      expect(await deleteAll({ target })).toEqual({ gone: true, remaining: [] });
      expect((await target.list(ConfigMap, { namespace })).map(({ metadata }) => metadata.name)).toEqual(['a', 'copy']);
      expect(warnings).toEqual([expect.stringContaining(`ConfigMap ${namespace}/a on cluster "away"`)]);
    });

    it('deletes in the target cluster, and leaves other sets alone', async () => {
      const target = scene.start('away').cluster;
      const namespace = await scene.newNamespace(target, scene.namespace);
      await scene.apply(wanted, { target });
      await scene.apply({ configMaps: [config('b')] }, { target, name: 'other' });
      expect((await deleteAll({ target })).gone).toBe(true);
      expect(await target.list(ConfigMap, { namespace })).toMatchObject([{ metadata: { name: 'b' } }]);
    });
  });

  describe('what pruning and deleteResources leave', () => leftoverRules(scene));
}
