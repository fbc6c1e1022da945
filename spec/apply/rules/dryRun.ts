import { describe, expect, it } from '@jest/globals';
import { manifest, updateStatus, withFinalizer } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { dryRunAll } from '../../support/dryRunAll.js';
import { base64, namesOf } from '../../support/objects.js';
import { config, key, Terse, WebApp } from '../support/webApp.js';

const dryRun = true;

export function dryRunRules(scene) {
  const everything = () =>
    Promise.all(
      [WebApp, ConfigMap, Secret].map((kind) =>
        scene.admin.list(kind, { namespace: scene.namespace, keepManagedFields: true }),
      ),
    );

  /** The result of `work`, which must leave the namespace as it was. */
  async function storingNothing(work: () => Promise<any>) {
    const before = await everything();
    const result = await work();
    expect(await everything()).toEqual(before);
    return result;
  }

  describe('a dry run', () => {
    it('gives the children that would be created, changed and adopted', async () => {
      await scene.apply({ configMaps: [config('changed')] });
      await scene.admin.create(ConfigMap, { metadata: scene.ref('adopted') });
      const configMaps = ['new', 'changed', 'adopted'].map((name) => config(name, { colour: 'red' }));
      const { children } = await storingNothing(() => scene.apply({ configMaps, secrets: [key()] }, { dryRun }));
      const red = { data: { colour: 'red' }, metadata: { ownerReferences: [{ name: 'shop' }] } };
      expect(children).toMatchObject({ configMaps: [red, red, red], secrets: [{ data: { key: base64('first') } }] });
    });

    it('does not repair the marks of a child that was created once', async () => {
      await scene.apply({ secrets: [key()] });
      await scene.patch(Secret, 'key', { metadata: { ownerReferences: null } });
      const { children } = await storingNothing(() => scene.apply({ secrets: [key()] }, { dryRun }));
      expect(children.secrets[0].metadata.ownerReferences).toHaveLength(1);
    });

    it('asks the server about each child that it would prune', async () => {
      await scene.apply({ configMaps: [config('old')] });
      scene.operator.sent();
      await storingNothing(() => scene.apply({}, { dryRun }));
      expect(scene.operator.written()).toEqual(['delete ConfigMap old']);
    });

    it('is refused for a child that the server would refuse', async () => {
      await expect(scene.apply({ configMaps: [config('Bad_Name')] }, { dryRun })).rejects.toMatchObject({ code: 422 });
    });

    it('of deleteResources lists the children that would go', async () => {
      await scene.apply({ configMaps: [config('a')], secrets: [key()] });
      const { gone, remaining } = await storingNothing(() => scene.deleteAll({ dryRun }));
      expect([gone, namesOf(remaining)]).toEqual([false, ['a', 'key']]);
    });

    it('of a status gives the owner as it would be, and does not keep the real write from being sent', async () => {
      const applied = await scene.apply({});
      const write = (options?) => updateStatus(scene.operator.cluster, applied, () => ({ url: 'a' }), options);
      expect((await storingNothing(() => write({ dryRun }))).status.url).toBe('a');
      await write();
      expect((await scene.get(WebApp, 'shop')).status.url).toBe('a');
    });

    it.each([undefined, { dryRun: false }])(
      'of children makes their status one too, with options %j',
      async (options) => {
        const applied = await scene.apply({ configMaps: [config('a')] }, { dryRun });
        const compute = ({ configMaps }) => ({ url: configMaps[0].metadata.name });
        const owner = await storingNothing(() => updateStatus(scene.operator.cluster, applied, compute, options));
        expect(owner.status.url).toBe('a');
      },
    );

    it('of a status that the schema alters is not remembered as written', async () => {
      const applied = await scene.apply({}, { owner: await scene.newOwner('terse', Terse) });
      for (const options of [{ dryRun }, {}]) {
        await updateStatus(scene.operator.cluster, applied, () => ({ url: 'a' }), options);
      }
      expect((await scene.get(Terse, 'terse')).status).toEqual({ url: 'a', phase: 'New' });
    });

    it('of a child that the server alters is not remembered as written', async () => {
      await scene.apply({ secrets: [secret('old')] });
      scene.operator.once('patch Secret', rewritingData);
      await scene.apply({ secrets: [secret('new')] }, { dryRun });
      await scene.apply({ secrets: [secret('new')] });
      expect((await scene.get(Secret, 'token')).data).toEqual({ token: base64('new') });
    });

    it('is asked for with true, not with a string', async () => {
      const applied = await scene.apply({});
      const message = 'option "dryRun" must be true or false';
      await expect(scene.apply({}, { dryRun: 'All' })).rejects.toThrow(`applyResources: ${message}`);
      await expect(scene.deleteAll({ dryRun: 'All' })).rejects.toThrow(`deleteResources: ${message}`);
      await expect(updateStatus(scene.admin, applied, () => ({}), { dryRun: 'All' })).rejects.toThrow(message);
    });
  });

  describe('a middleware that makes a dry run of every write', () => {
    it('lets a whole run succeed, and store nothing', async () => {
      await scene.apply({ configMaps: [config('old')] });
      const operator = scene.start('home', { middleware: [dryRunAll] });
      async function apply(owner) {
        const applied = await scene.apply({ configMaps: [config('new')], secrets: [key()] }, { owner, operator });
        return updateStatus(operator.cluster, applied, () => ({ url: 'a' }));
      }
      const options = { name: 'example.com/ours', apply, cleanUp() {} };
      const owner = await storingNothing(() => withFinalizer(operator.cluster, WebApp, scene.owner, options));
      expect(owner.status.url).toBe('a');
    });

    it('does not keep an altered write from being sent once it is switched off', async () => {
      let on = true;
      const operator = scene.start('home', {
        middleware: [(request, next) => (on ? dryRunAll(request, next) : next(request))],
      });
      const owner = await scene.newOwner('terse', Terse);
      await scene.apply({ secrets: [secret('old')] }, { owner });
      operator.once('patch Secret', rewritingData);
      for (on of [true, false]) {
        const applied = await scene.apply({ secrets: [secret('new')] }, { owner, operator });
        await updateStatus(operator.cluster, applied, () => ({ url: 'a' }));
      }
      expect((await scene.get(Secret, 'token')).data).toEqual({ token: base64('new') });
      expect((await scene.get(Terse, 'terse')).status).toEqual({ url: 'a', phase: 'New' });
    });
  });
}

const secret = (token) => manifest(Secret, { metadata: { name: 'token' }, stringData: { token } });

/** Alters a reply as a mutating webhook would. */
async function rewritingData(_, send) {
  const reply = await send();
  return { ...reply, body: { ...reply.body, data: { token: base64('rewritten') } } };
}
