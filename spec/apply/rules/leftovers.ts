import { beforeEach, describe, expect, it } from '@jest/globals';
import { ConfigMap, Secret } from '../../../src/kinds/index.js';
import { defineKind } from '../../../src/model/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { config, key, Tenant, WebApp } from '../support/webApp.js';

const GONE = { gone: true, remaining: [] };

export function leftoverRules(scene) {
  const { deleteAll } = scene;
  let warnings: string[];
  beforeEach(() => {
    const logger = recordingLogger();
    scene.operator = scene.start('home', { logger });
    warnings = logger.lines;
  });

  async function away() {
    const target = scene.start('away').cluster;
    await scene.newNamespace(target, scene.namespace);
    return target;
  }

  /** Deletes an object and creates it again, as `kubectl create` does from a backup. */
  async function restore(cluster, kind, ref) {
    const { metadata, ...content } = await cluster.get(kind, ref);
    const { labels, annotations } = metadata;
    await cluster.delete(kind, ref);
    await cluster.create(kind, { ...content, metadata: { ...ref, labels, annotations } }, { fieldManager: 'kubectl' });
  }

  describe.each([
    ['pruning', (options = {}) => scene.apply({}, options)],
    ['deleteResources', async (options = {}) => expect(await deleteAll(options)).toEqual(GONE)],
  ])('%s', (_, removeAll) => {
    it("deletes a child that was restored in the owner's cluster", async () => {
      const namespace = await scene.newNamespace();
      await scene.apply({ configMaps: [config('a', undefined, { namespace })] });
      await restore(scene.admin, ConfigMap, { namespace, name: 'a' });
      await removeAll();
      expect([await scene.names(ConfigMap, namespace), warnings]).toEqual([[], []]);
    });

    it('warns of a child that was restored in a target, where it may be a mirror', async () => {
      const target = await away();
      await scene.apply({ configMaps: [config('a')] }, { target });
      await restore(target, ConfigMap, scene.ref('a'));
      await removeAll({ target });
      expect(await target.get(ConfigMap, scene.ref('a'))).toBeDefined();
      expect(warnings).toEqual([expect.stringMatching(/^ConfigMap \S+\/a on cluster "away" .* was restored/)]);
    });

    it('deletes the children that were restored in a target and wanted since', async () => {
      const target = await away();
      const wanted = { configMaps: [config('a')], secrets: [key()] };
      await scene.apply(wanted, { target });
      await restore(target, ConfigMap, scene.ref('a'));
      await restore(target, Secret, scene.ref('key'));
      const [secret] = (await scene.apply(wanted, { target })).children.secrets;
      const [again] = (await scene.apply(wanted, { target })).children.secrets;
      expect([atob(secret.data.key), again]).toEqual(['first', secret]);
      await removeAll({ target });
      const left = [await target.get(ConfigMap, scene.ref('a')), await target.get(Secret, scene.ref('key'))];
      expect([left, warnings]).toEqual([[undefined, undefined], []]);
    });

    it.each([
      ['its annotations', { annotations: null }],
      ['the label of its field manager', { labels: { 'rxkube/manager': null } }],
      ['its owner reference', { ownerReferences: null }],
    ])('warns of a child that has lost %s', async (_, metadata) => {
      await scene.apply({ configMaps: [config('a')] });
      await scene.patch(ConfigMap, 'a', { metadata });
      await removeAll();
      expect(await scene.names(ConfigMap)).toEqual(['a']);
      expect(warnings).toEqual([expect.stringMatching(/^ConfigMap \S+\/a .* only some marks/)]);
    });

    it("says nothing of a copy, or of the children of the owner's other sets and field managers", async () => {
      const [{ metadata }] = (await scene.apply({ configMaps: [config('a')] })).children.configMaps;
      const { labels, annotations, namespace } = metadata;
      await scene.admin.create(ConfigMap, config('labelled', {}, { namespace, labels }));
      await scene.admin.create(ConfigMap, config('marked', {}, { namespace, labels, annotations }));
      await scene.apply({ configMaps: [config('other-set')] }, { name: 'other' });
      await scene.apply({ configMaps: [config('other-manager')] }, { fieldManager: 'other' });
      await removeAll();
      expect(await scene.names(ConfigMap)).toEqual(['labelled', 'marked', 'other-manager', 'other-set']);
      expect(warnings).toEqual([]);
    });

    it('warns when it may not list a kind across namespaces', async () => {
      scene.operator.once('list Secret', async () => ({ code: 403, body: { kind: 'Status', reason: 'Forbidden' } }));
      await removeAll();
      expect(warnings).toEqual([expect.stringMatching(/kind Secret behind .* RBAC forbids a list across namespaces/)]);
    });

    it('warns when it has no namespace to search, but not of those that the caller ruled out', async () => {
      await removeAll({ namespaces: [] });
      expect(warnings).toEqual([]);
      await removeAll({ namespaces: [], owner: await scene.newOwner(scene.namespace, Tenant) });
      expect(warnings).toEqual(Array(3).fill(expect.stringContaining('so none was searched')));
    });

    it('takes a kind that the server does not have for one without children', async () => {
      const Policy = defineKind({ apiVersion: 'policy/v1beta1', kind: 'Old', plural: 'olds', namespaced: false });
      await scene.apply({ configMaps: [config('a')] });
      await removeAll({ slots: { policies: Policy } });
      expect([await scene.names(ConfigMap), warnings]).toEqual([[], []]);
    });

    it('fails for a version that is not served, since the kind may have objects', async () => {
      const slots = { apps: { ...WebApp, apiVersion: 'example.com/v1alpha1' } };
      await expect(removeAll({ slots })).rejects.toThrow(/^Could not list the children of kind WebApp.* 404/);
    });

    it("fails for a gateway's 404 to the list of a kind that the server has", async () => {
      scene.operator.once('list Secret', async () => ({ code: 404, body: '404 page not found' }));
      await expect(removeAll()).rejects.toThrow('Could not list the children of kind Secret');
    });

    it("fails for a gateway's 404 to a delete", async () => {
      await scene.apply({ configMaps: [config('a')] });
      scene.operator.once('delete ConfigMap', async () => ({ code: 404, body: { reason: 'NotFound' } }));
      await expect(removeAll()).rejects.toThrow('Could not delete ConfigMap');
    });
  });

  it('a restored Secret that vanishes while it is marked again is generated anew, and never left empty', async () => {
    const spoke = scene.start('away');
    const target = spoke.cluster;
    await scene.newNamespace(target, scene.namespace);
    await scene.apply({ secrets: [key()] }, { target });
    await restore(target, Secret, scene.ref('key'));
    spoke.before('patch Secret', () => target.delete(Secret, scene.ref('key')));
    const { children } = await scene.apply({ secrets: [key(() => ({ stringData: { key: 'second' } }))] }, { target });
    expect(atob(children.secrets[0].data.key)).toBe('second');
  });

  it('pruning warns once, however often it runs', async () => {
    await scene.apply({ configMaps: [config('a')] });
    await scene.patch(ConfigMap, 'a', { metadata: { annotations: null } });
    for (let run = 0; run < 3; run++) await scene.apply({}, { cached: await scene.caches() });
    expect(warnings).toHaveLength(1);
  });

  it('an apply warns once of children in a namespace that later calls will not search', async () => {
    const [listed, far] = [await scene.newNamespace(), await scene.newNamespace()];
    const configMaps = [scene.namespace, listed, far].map((namespace) => config('a', undefined, { namespace }));
    for (let run = 0; run < 2; run++) await scene.apply({ configMaps }, { namespaces: [listed] });
    expect(warnings).toEqual([expect.stringContaining(`the option "namespaces" lacks "${far}"`)]);
  });

  it('an apply with caches warns once of children outside their namespaces', async () => {
    const namespace = await scene.newNamespace();
    const configMaps = [config('near'), ...['a', 'b'].map((name) => config(name, undefined, { namespace }))];
    await scene.apply({ configMaps }, { cached: await scene.cachesOfNamespace() });
    expect(warnings).toEqual([expect.stringContaining(`does not watch namespace "${namespace}"`)]);
  });

  it('an apply with caches warns when it is asked to search outside their namespaces', async () => {
    await scene.apply({}, { cached: await scene.cachesOfNamespace(), namespaces: ['far'] });
    expect(warnings).toEqual(Array(3).fill(expect.stringContaining('does not watch namespace "far"')));
  });

  it("deleteResources warns of a child that has lost its owner's label, and another owner's call does not", async () => {
    const target = await away();
    await scene.apply({ configMaps: [config('a')] }, { target });
    await target.patch(ConfigMap, scene.ref('a'), { metadata: { labels: { 'rxkube/owner-uid': null } } });
    await deleteAll({ target, owner: await scene.newOwner('other') });
    expect(warnings).toEqual([]);
    expect(await deleteAll({ target })).toEqual(GONE);
    expect(warnings).toEqual([expect.stringMatching(/^ConfigMap \S+\/a .* only some marks/)]);
  });

  describe('deleteResources, for an owner that is being deleted,', () => {
    const deleting = (...finalizers: string[]) => ({
      ...scene.owner,
      metadata: { ...scene.owner.metadata, deletionTimestamp: '2030-01-01T00:00:00Z', finalizers },
    });

    it('says nothing of a child that the garbage collector will delete', async () => {
      await scene.apply({ configMaps: [config('a')] });
      await scene.patch(ConfigMap, 'a', { metadata: { annotations: null } });
      expect([await deleteAll({ owner: deleting() }), warnings]).toEqual([GONE, []]);
    });

    describe.each([
      ['set', () => ({ name: 'old' }), 'the resource set "old"', 'warn'],
      ['field manager', () => ({ fieldManager: 'old' }), 'another field manager', 'info'],
      ['placement', () => ({ target: scene.admin }), 'a call with "target" for the same owner', 'warn'],
    ])('with a child of another %s,', (_, optionsOf, holder, besideFinalizer) => {
      let namespace: string;
      const line = (level: string) =>
        expect.stringMatching(`^${level}: .* another call deletes them: ConfigMap ${namespace}/far of ${holder}$`);
      const applyFar = (operator) =>
        scene.apply({ configMaps: [config('far', undefined, { namespace })] }, { ...optionsOf(), operator });
      const restart = () => {
        const logger = recordingLogger(['info', 'warn']);
        scene.operator = scene.start('home', { logger });
        return logger.complaints;
      };
      beforeEach(async () => {
        namespace = await scene.newNamespace();
        await applyFar(scene.operator);
      });

      it('warns when nothing uses that any more, until a call deletes the child', async () => {
        const [logged, owner] = [restart(), deleting('a.b/mine')];
        expect(await deleteAll({ owner })).toEqual(GONE);
        expect([await scene.names(ConfigMap, namespace), logged()]).toEqual([['far'], [line('warn')]]);
        await deleteAll({ owner, ...optionsOf() });
        await deleteAll({ owner });
        expect([await scene.names(ConfigMap, namespace), logged()]).toEqual([[], [line('warn')]]);
      });

      it.each([
        ['applied', () => applyFar(scene.operator)],
        ['deleted', async () => deleteAll({ ...optionsOf(), owner: await scene.newOwner('other') })],
      ])('only informs when the operator has %s with that', async (_, use) => {
        const logged = restart();
        await use();
        await deleteAll({ owner: deleting('a.b/mine') });
        expect(logged()).toEqual([line('info')]);
      });

      it(`logs at ${besideFinalizer} when the owner has a second finalizer`, async () => {
        const logged = restart();
        await deleteAll({ owner: deleting('a.b/mine', 'a.b/theirs') });
        expect(logged()).toEqual([line(besideFinalizer)]);
      });
    });

    it("says nothing of another set's child that has an owner reference, is going, or is a copy", async () => {
      const [operator, namespace] = [scene.start(), await scene.newNamespace()];
      const configMaps = [config('near'), config('held', undefined, { namespace, finalizers: ['a.b/c'] })];
      const [, held] = (await scene.apply({ configMaps }, { name: 'old', operator })).children.configMaps;
      const { labels, annotations } = held.metadata;
      await scene.admin.create(ConfigMap, config('copy', {}, { namespace, labels, annotations }));
      await scene.admin.delete(ConfigMap, held);
      expect([await deleteAll({ owner: deleting() }), warnings]).toEqual([GONE, []]);
    });

    it('names the children that it leaves as orphans', async () => {
      await scene.apply({ configMaps: [...'abcdefg'].map((name) => config(name)) });
      expect(await deleteAll({ owner: deleting('orphan') })).toEqual(GONE);
      expect(warnings).toEqual([expect.stringMatching(/--cascade=orphan.*: ConfigMap \S+\/a, .*\/e, and 2 more$/)]);
    });
  });
}
