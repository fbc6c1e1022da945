import { describe, expect, it } from '@jest/globals';
import { keep } from '../../../src/apply/index.js';
import { ConfigMap, Job, Secret } from '../../../src/kinds/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { config, key, WebApp } from '../support/webApp.js';
import { job } from '../support/workloads.js';

export function retentionRules(scene) {
  const retain = { policy: { retain: ['configMaps', 'secrets'] } };
  const both = { configMaps: [config('a')], secrets: [key()] };
  const stateOf = ({ metadata }) => [metadata.annotations['rxkube/retain'], metadata.ownerReferences?.length];
  const states = async () => [stateOf(await scene.get(ConfigMap, 'a')), stateOf(await scene.get(Secret, 'key'))];
  const [RETAINED, OWNED] = [
    ['true', undefined],
    [undefined, 1],
  ];

  describe('a retained child', () => {
    it('has the mark and no owner reference, and rests', async () => {
      await scene.apply(both, retain);
      expect([await states(), await scene.applyAfterRestart(both, retain)]).toEqual([[RETAINED, RETAINED], []]);
    });

    it.each([
      ['still retains', retain],
      ['no longer retains', {}],
    ])('is neither pruned nor deleted, with no warning, by a set that %s', async (_, options) => {
      const logger = recordingLogger();
      const operator = scene.start('home', { logger });
      await scene.apply(both, retain);
      await scene.apply({}, { ...options, operator });
      expect(await scene.deleteAll({ ...options, operator })).toEqual({ gone: true, remaining: [] });
      expect([await states(), operator.written(), logger.lines]).toEqual([[RETAINED, RETAINED], [], []]);
    });

    it('is no sign of an orphaning delete', async () => {
      const namespace = await scene.newNamespace();
      const options = { policy: { retain: ['secrets'] } };
      await scene.apply({ secrets: [key()], configMaps: [config('a', undefined, { namespace })] }, options);
      await scene.patch(WebApp, 'shop', { metadata: { finalizers: ['example.com/clean-up'] } });
      await scene.admin.delete(WebApp, scene.owner);
      await scene.deleteAll({ ...options, owner: await scene.get(WebApp, 'shop') });
      expect([await scene.names(ConfigMap, namespace), await scene.names(Secret)]).toEqual([[], ['key']]);
    });

    it.each([
      ['adopts', retain],
      [
        'adopts nothing that has no owner',
        { policy: { ...retain.policy, adopt: { configMaps: false, secrets: false } } },
      ],
    ])('goes to a later owner of the same name, in a slot that %s', async (_, options) => {
      await scene.apply(both, options);
      await scene.admin.delete(WebApp, scene.owner);
      const owner = await scene.newOwner();
      const secrets = [key(() => ({ stringData: { key: 'second' } }))];
      const { children } = await scene.apply({ ...both, secrets }, { ...options, owner });
      for (const { metadata } of [...children.configMaps, ...children.secrets]) {
        expect(metadata.labels['rxkube/owner-uid']).toBe(owner.metadata.uid);
      }
      expect([await states(), atob(children.secrets[0].data.key)]).toEqual([[RETAINED, RETAINED], 'first']);
    });

    it('is retained in a target too', async () => {
      const target = scene.start('away').cluster;
      await scene.newNamespace(target, scene.namespace);
      await scene.apply(both, { ...retain, target });
      expect(await scene.deleteAll({ target })).toEqual({ gone: true, remaining: [] });
      expect(stateOf(await target.get(Secret, scene.ref('key')))).toEqual(RETAINED);
    });

    it('does not get its mark from a manifest', async () => {
      await scene.apply({
        ...both,
        configMaps: [config('a', undefined, { annotations: { 'rxkube/retain': 'true' } })],
      });
      expect(await states()).toEqual([OWNED, OWNED]);
    });
  });

  describe('turning "retain" on marks the present children and removes their owner references', () => {
    const gated = {
      slots: { jobs: Job },
      policy: { ...retain.policy, after: { configMaps: ['jobs'], secrets: ['jobs'] } },
    };
    const kept = async () => ({
      configMaps: [keep(await scene.get(ConfigMap, 'a'))],
      secrets: [keep(await scene.get(Secret, 'key'))],
    });
    const failing = { slots: { jobs: Job }, tiers: { jobs: 1 }, ...retain };

    it.each<[string, () => Promise<unknown>]>([
      ['when they are applied or created once', () => scene.apply(both, retain)],
      [
        'when they wait',
        () => scene.apply({ ...both, configMaps: [config('a', { colour: 'red' })], jobs: [job()] }, gated),
      ],
      [
        'when they wait and have lost their labels',
        async () => {
          await scene.patch(ConfigMap, 'a', { metadata: { labels: null } });
          await scene.patch(Secret, 'key', { metadata: { labels: null } });
          await scene.apply({ ...both, jobs: [job()] }, gated);
        },
      ],
      ['when they are kept', async () => scene.apply(await kept(), retain)],
      ['when they are no longer wanted', () => scene.apply({}, retain)],
      ['when an earlier tier fails', () => scene.apply({ ...both, jobs: [job('')] }, failing).catch(() => undefined)],
      ['when the first call is to delete them', () => scene.deleteAll(retain)],
    ])('%s', async (_, turnOn) => {
      await scene.apply(both);
      await turnOn();
      expect(await states()).toEqual([RETAINED, RETAINED]);
      expect((await scene.get(ConfigMap, 'a')).data).toEqual({ colour: 'blue' });
    });

    it('also when another entry of managedFields owns the reference, and leaves other references alone', async () => {
      const other = { apiVersion: 'v1', kind: 'ConfigMap', name: 'b' };
      const { uid } = (await scene.admin.create(ConfigMap, { metadata: scene.ref('b') })).metadata;
      const [{ metadata }] = (await scene.apply(both)).children.configMaps;
      const ownerReferences = [...metadata.ownerReferences, { ...other, uid }];
      await scene.admin.apply(
        ConfigMap,
        { metadata: { ...scene.ref('a'), ownerReferences } },
        { fieldManager: 'other' },
      );
      await scene.apply(both, retain);
      expect((await scene.get(ConfigMap, 'a')).metadata.ownerReferences).toEqual([{ ...other, uid }]);
    });

    it('but not in a dry run', async () => {
      await scene.apply(both);
      const { children } = await scene.apply(both, { ...retain, dryRun: true });
      expect([stateOf(children.secrets[0]), await states()]).toEqual([RETAINED, [OWNED, OWNED]]);
    });

    it('but not those of another slot of that kind', async () => {
      const options = { slots: { more: ConfigMap }, policy: { retain: ['more'] } };
      await scene.apply({ configMaps: [config('a'), config('b')], more: [config('c')] }, { slots: options.slots });
      const { children } = await scene.apply({ configMaps: [config('a')], more: [config('c')] }, options);
      expect([...children.configMaps, ...children.more].map(stateOf)).toEqual([OWNED, RETAINED]);
      expect(await scene.names(ConfigMap)).toEqual(['a', 'c']);
    });
  });

  describe('turning "retain" off', () => {
    it.each<[string, () => Promise<unknown>]>([
      ['were created retained', () => scene.apply(both, retain)],
      ['were marked later', () => scene.apply(both).then(() => scene.apply({}, retain))],
    ])('gives the references back to applied children that %s', async (_, start) => {
      await start();
      await scene.apply(both);
      expect([await states(), await scene.applyAfterRestart(both)]).toEqual([[OWNED, OWNED], []]);
      await scene.apply({});
      expect([await scene.names(ConfigMap), await scene.names(Secret)]).toEqual([[], []]);
    });

    it('leaves the mark on children that are kept or wait', async () => {
      await scene.apply(both, retain);
      const children = { ...both, configMaps: [keep(await scene.get(ConfigMap, 'a'))], jobs: [job()] };
      await scene.apply(children, { slots: { jobs: Job }, policy: { after: { secrets: ['jobs'] } } });
      expect(await states()).toEqual([RETAINED, RETAINED]);
    });
  });
}
