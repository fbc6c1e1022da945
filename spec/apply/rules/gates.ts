import { describe, expect, it } from '@jest/globals';
import { childrenReady, createOnce, keep } from '../../../src/apply/index.js';
import { ConfigMap, Deployment, Job, PersistentVolumeClaim, Secret, StatefulSet } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { config, deployment, key, Missing, WebApp } from '../support/webApp.js';
import { claim, complete, failed, imageOf, job, rolledOut, servers } from '../support/workloads.js';

export function gateRules(scene) {
  const slots = { jobs: Job, servers: StatefulSet, apps: WebApp, claims: PersistentVolumeClaim };
  const gated = (gate, more = {}) => ({ slots, policy: { after: { deployments: [gate] }, ...more } });
  const api = (image = 'app:1') => [deployment('api', { image })];
  const waitingIn = async (applied) => (await applied).waiting.map(({ slot, waitsFor }) => `${slot}: ${waitsFor}`);

  describe('a gate', () => {
    it('holds a slot until the Job before it is Complete, and not merely started', async () => {
      const apply = () => scene.apply({ jobs: [job()], deployments: api() }, gated('jobs'));
      const first = await apply();
      expect([first.children.jobs.length, first.children.deployments]).toEqual([1, undefined]);
      const message = `Job ${scene.namespace}/migrate: it has not completed`;
      expect(first.waiting).toEqual([{ slot: 'deployments', waitsFor: ['jobs'], message }]);

      await scene.report(Job, 'migrate', { startTime: complete.startTime, active: 1 });
      expect([await waitingIn(apply()), await scene.names(Deployment)]).toEqual([['deployments: jobs'], []]);

      await scene.report(Job, 'migrate', { ...complete, active: 0 });
      const last = await apply();
      expect([last.waiting, last.children.deployments.map(imageOf)]).toEqual([[], ['app:1']]);
    });

    it('leaves the present children of a waiting slot as they are, and prunes nothing until it opens', async () => {
      await scene.apply({ configMaps: [config('old')], deployments: [...api(), deployment('old')] }, gated('jobs'));
      const apply = () => scene.apply({ jobs: [job()], deployments: api('app:2') }, gated('jobs'));
      scene.operator.sent();
      await apply();
      expect(scene.operator.written()).toEqual(['patch Job migrate']);

      await scene.report(Job, 'migrate', complete);
      await apply();
      expect(scene.operator.written()).toEqual([
        'patch Deployment api',
        'delete Deployment old',
        'delete ConfigMap old',
      ]);
    });

    it('sends nothing while it stays shut, also after a restart', async () => {
      const children = { jobs: [job()], deployments: api() };
      await scene.apply(children, gated('jobs'));
      expect(await scene.applyAfterRestart(children, gated('jobs'))).toEqual([]);
    });

    it('does not hold a slot that is up to date', async () => {
      const apply = () => scene.apply({ servers: [servers()], deployments: api() }, gated('servers'));
      await apply();
      await scene.report(StatefulSet, 'db', rolledOut());
      await apply();
      await scene.report(StatefulSet, 'db', { ...rolledOut(), readyReplicas: 0, availableReplicas: 0 });
      const applied = await apply();
      expect([applied.waiting, applied.children.deployments.length]).toEqual([[], 1]);
      expect(childrenReady(applied).message).toContain('/db: 0 of 1 pods are available');
    });

    it('lets other slots and later tiers go on, and wins over the tiers', async () => {
      const children = { secrets: [key()], jobs: [job()], deployments: api(), configMaps: [config('a')] };
      const options = { slots, tiers: { deployments: 70 }, policy: { after: { secrets: ['jobs'] } } };
      expect(await waitingIn(scene.apply(children, options))).toEqual(['secrets: jobs']);
      expect(scene.operator.written()).toEqual(['patch ConfigMap a', 'patch Job migrate', 'patch Deployment api']);
      await scene.report(Job, 'migrate', complete);
      await scene.apply(children, options);
      expect(await scene.names(Secret)).toEqual(['key']);
    });

    it('opens in the same call behind children that are ready at once, or behind none', async () => {
      const policy = { after: { configMaps: ['secrets', 'jobs'] } };
      await scene.apply({ secrets: [key()], configMaps: [config('a')] }, { slots, policy });
      expect(scene.operator.written()).toEqual(['create Secret key', 'patch ConfigMap a']);
    });

    it('stays shut behind a slot that waits, although the old children of that one are ready', async () => {
      const options = { slots, policy: { after: { configMaps: ['jobs'], deployments: ['configMaps'] } } };
      await scene.apply({ configMaps: [config('a')] }, options);
      const children = { jobs: [job()], configMaps: [config('a', { colour: 'red' })], deployments: api() };
      expect(await waitingIn(scene.apply(children, options))).toEqual(['configMaps: jobs', 'deployments: configMaps']);
    });

    it.each([
      ['by default', {}],
      ['with a "ready" that reads only counts', { ready: { servers: (set) => set.status?.readyReplicas > 0 } }],
    ])(
      'stays shut behind a ready child that has just changed, until its generation is observed: %s',
      async (_, more) => {
        await scene.apply({ servers: [servers()] }, gated('servers', more));
        await scene.report(StatefulSet, 'db', rolledOut());
        const children = { servers: [servers('db', { minReadySeconds: 5 })], deployments: api() };
        expect(await waitingIn(scene.apply(children, gated('servers', more)))).toEqual(['deployments: servers']);
        await scene.report(StatefulSet, 'db', rolledOut(2));
        expect(await waitingIn(scene.apply(children, gated('servers', more)))).toEqual([]);
      },
    );

    it('stays shut behind a custom resource until its condition Ready is True for its latest generation', async () => {
      const app = (size) => manifest(WebApp, { metadata: { name: 'inner' }, spec: { size } });
      const apply = (size) => scene.apply({ apps: [app(size)], deployments: api(`app:${size}`) }, gated('apps'));
      const report = (observedGeneration) =>
        scene.report(WebApp, 'inner', { conditions: [{ type: 'Ready', status: 'True', observedGeneration }] });
      expect(await waitingIn(apply(1))).toEqual(['deployments: apps']);
      await report(1);
      expect([await waitingIn(apply(1)), await waitingIn(apply(2))]).toEqual([[], ['deployments: apps']]);
      await report(2);
      expect(await waitingIn(apply(2))).toEqual([]);
    });

    it('stays shut behind a child that is being deleted', async () => {
      const jobs = [job('app:1', {}, { finalizers: ['example.com/slow'] })];
      await scene.apply({ jobs }, gated('jobs'));
      await scene.admin.delete(Job, await scene.report(Job, 'migrate', complete));
      expect(await waitingIn(scene.apply({ jobs, deployments: api() }, gated('jobs')))).toEqual(['deployments: jobs']);
    });

    it('stays shut behind a child that has failed, which childrenReady names first', async () => {
      const apply = () => scene.apply({ servers: [servers()], jobs: [job()], deployments: api() }, gated('jobs'));
      expect(childrenReady(await apply())).toMatchObject({
        type: 'Ready',
        status: 'False',
        reason: 'ChildrenNotReady',
      });
      await scene.report(Job, 'migrate', failed);
      expect(childrenReady(await apply(), { type: 'Up' })).toEqual({
        type: 'Up',
        status: 'False',
        reason: 'ChildFailed',
        message:
          `Job ${scene.namespace}/migrate: too many tries; deployments waits for jobs; ` +
          `StatefulSet ${scene.namespace}/db: its controller has not seen the latest spec`,
      });
    });

    it.each([
      ['is kept', async () => keep(await scene.get(Job, 'migrate'))],
      ['was created once', async () => createOnce(Job, { metadata: { name: 'migrate' } }, () => job('other'))],
    ])('is opened by a ready child that %s', async (_, item) => {
      await scene.apply({ jobs: [job()] }, gated('jobs'));
      await scene.report(Job, 'migrate', complete);
      expect(await waitingIn(scene.apply({ jobs: [await item()], deployments: api() }, gated('jobs')))).toEqual([]);
    });

    it('cannot be a Job to which createOnce gives a TTL', async () => {
      const jobs = [
        createOnce(Job, { metadata: { name: 'migrate' } }, () => job('app:1', { ttlSecondsAfterFinished: 0 })),
      ];
      await expect(scene.apply({ jobs }, gated('jobs'))).rejects.toThrow('cannot have ttlSecondsAfterFinished');
      expect(await scene.names(Job)).toEqual([]);
    });

    it('is not implied between a claim and a workload, since a claim may bind only when a pod uses it', async () => {
      const applied = await scene.apply({ claims: [claim()], deployments: api() }, gated('jobs'));
      expect([applied.waiting, await scene.names(Deployment)]).toEqual([[], ['api']]);
    });

    it('goes by the slot\'s "ready", which may give a Readiness', async () => {
      const ready = { configMaps: ({ data }) => data.colour === 'green' || { state: 'failed', message: 'not green' } };
      const apply = (colour) =>
        scene.apply({ configMaps: [config('a', { colour })], deployments: api() }, gated('configMaps', { ready }));
      expect(childrenReady(await apply('red'))).toMatchObject({
        reason: 'ChildFailed',
        message: expect.stringMatching(/a: not green/),
      });
      expect(await waitingIn(apply('green'))).toEqual([]);
    });

    it('is not opened by a "ready" that is async', async () => {
      const options = gated('configMaps', { ready: { configMaps: async () => false } });
      await expect(scene.apply({ configMaps: [config('a')], deployments: api() }, options)).rejects.toThrow(
        '"ready.configMaps" must give true, false or a Readiness, and cannot be async',
      );
      expect(await scene.names(Deployment)).toEqual([]);
    });

    it('works in a target', async () => {
      const target = scene.start('away').cluster;
      await scene.newNamespace(target, scene.namespace);
      const apply = () => scene.apply({ jobs: [job()], deployments: api() }, { ...gated('jobs'), target });
      expect(await waitingIn(apply())).toEqual(['deployments: jobs']);
      await scene.report(Job, 'migrate', complete, target);
      await apply();
      expect(imageOf(await target.get(Deployment, scene.ref('api')))).toBe('app:1');
    });

    it('has its slot pruned before the slots that it comes after', async () => {
      const options = { policy: { after: { secrets: ['configMaps'] } }, tiers: { secrets: 1 } };
      await scene.apply({ secrets: [key()], configMaps: [config('a')] }, options);
      scene.operator.sent();
      await scene.apply({}, options);
      expect(scene.operator.written()).toEqual(['delete Secret key', 'delete ConfigMap a']);
    });
  });

  describe('an optional slot', () => {
    const children = { monitors: [manifest(Missing, { metadata: { name: 'm' } })], configMaps: [config('a')] };
    const policy = { optional: ['monitors'], after: { configMaps: ['monitors'] } };

    it('is skipped while its kind is not served, counts as ready, and holds up no pruning', async () => {
      await scene.apply({ secrets: [key()] });
      const applied = await scene.apply(children, { slots: { monitors: Missing }, policy });
      expect([applied.children.monitors, applied.waiting]).toEqual([undefined, []]);
      expect(childrenReady(applied)).toMatchObject({ status: 'True', reason: 'ChildrenReady' });
      expect([await scene.names(ConfigMap), await scene.names(Secret)]).toEqual([['a'], []]);
    });

    it('is not skipped when only its version is not served', async () => {
      const Later = { ...WebApp, apiVersion: 'example.com/v9' };
      const monitors = [manifest(Later, { metadata: { name: 'm' } })];
      await expect(scene.apply({ monitors }, { slots: { monitors: Later }, policy })).rejects.toMatchObject({
        code: 404,
      });
    });
  });
}
