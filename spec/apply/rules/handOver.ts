import { describe, expect, it } from '@jest/globals';
import { handOver } from '../../../src/apply/index.js';
import { ConfigMap, Deployment, Secret } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { config, deployment } from '../support/webApp.js';
import { imageOf } from '../support/workloads.js';

export function handOverRules(scene) {
  const api = (image = 'app:1', replicas = 2) => {
    const base = deployment('api', { image });
    return { ...base, spec: { ...base.spec, replicas } };
  };
  const scaled = (...given) => ({ deployments: [handOver(api(...given), ['spec.replicas'])] });
  const applied = async (children, options?) => (await scene.apply(children, options)).children.deployments[0];
  const scaleTo = (replicas) => scene.patch(Deployment, 'api', { spec: { replicas } });

  describe('a handed-over field', () => {
    it('is written when the child is created, and a later change of it causes no write', async () => {
      expect((await applied(scaled())).spec.replicas).toBe(2);
      expect(await scene.applyAfterRestart(scaled('app:1', 3))).toEqual([]);
      await scaleTo(5);
      expect(await scene.applyAfterRestart(scaled())).toEqual([]);
    });

    it.each([2, 5, 0])('keeps its live value %i through a change of another field', async (replicas) => {
      await applied(scaled());
      await scaleTo(replicas);
      const child = await applied(scaled('app:2', 3));
      expect([child.spec.replicas, imageOf(child)]).toEqual([replicas, 'app:2']);
    });

    it('does not get its old value back from a stale cache', async () => {
      await applied(scaled());
      const cached = await scene.caches();
      await scaleTo(5);
      expect((await applied(scaled('app:2'), { cached })).spec.replicas).toBe(5);
    });

    it('keeps its value when it is first handed over, and when the child is adopted', async () => {
      await scene.admin.create(Deployment, { ...api('app:1', 4), metadata: scene.ref('api') });
      expect((await applied(scaled())).spec.replicas).toBe(4);
      await applied({ deployments: [api('app:1', 6)] });
      expect((await applied(scaled())).spec.replicas).toBe(6);
    });

    it('leaves the other fields checked for drift', async () => {
      await applied(scaled());
      await scaleTo(5);
      await scene.patch(Deployment, 'api', [
        { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'x' },
      ]);
      const child = await applied(scaled());
      expect([child.spec.replicas, imageOf(child)]).toEqual([5, 'app:1']);
    });

    it('may be in an item of a list, or be an annotation, and stays removed when its writer removes it', async () => {
      const paths = [
        ['spec', 'template', 'spec', 'containers', { name: 'app' }, 'resources', 'limits', 'cpu'],
        'metadata.annotations.example.com/a',
      ];
      const children = (image) => {
        const base = deployment('api', { image, resources: { limits: { cpu: '1' } } });
        const metadata = { name: 'api', annotations: { 'example.com/a': '1' } };
        return { deployments: [handOver({ ...base, metadata }, paths)] };
      };
      await applied(children('app:1'));
      await scene.patch(Deployment, 'api', [
        { op: 'replace', path: '/spec/template/spec/containers/0/resources/limits/cpu', value: '4' },
        { op: 'remove', path: '/metadata/annotations/example.com~1a' },
      ]);
      expect(await scene.applyAfterRestart(children('app:1'))).toEqual([]);
      const { metadata, spec } = await applied(children('app:2'));
      expect([metadata.annotations['example.com/a'], spec.template.spec.containers]).toMatchObject([
        undefined,
        [{ image: 'app:2', resources: { limits: { cpu: '4' } } }],
      ]);
    });

    it('gets its first value in an item of a list that is added later', async () => {
      const paths = ['app', 'side'].map((name) => ['spec', 'template', 'spec', 'containers', { name }, 'image']);
      const withContainers = (...containers) => ({
        deployments: [handOver(deployment('api', {}, { containers }), paths)],
      });
      await applied(withContainers({ name: 'app', image: 'app:1' }));
      const { spec } = await applied(
        withContainers({ name: 'app', image: 'app:2' }, { name: 'side', image: 'side:1' }),
      );
      expect(spec.template.spec.containers.map(({ image }) => image)).toEqual(['app:1', 'side:1']);
    });

    it.each([{ 'app.conf': 'first' }, {}])('may be a key with a dot, in the data %j', async (data) => {
      const apply = (colour) =>
        scene.apply({ configMaps: [handOver(config('a', { ...data, colour }), ['data.app.conf'])] });
      await apply('blue');
      await scene.patch(ConfigMap, 'a', { data: { 'app.conf': 'theirs' } });
      expect((await apply('red')).children.configMaps[0].data).toEqual({ 'app.conf': 'theirs', colour: 'red' });
    });

    it("may be a key of a Secret's stringData", async () => {
      const secret = (user) => manifest(Secret, { metadata: { name: 's' }, stringData: { user, token: 'first' } });
      const apply = (user) => scene.apply({ secrets: [handOver(secret(user), ['stringData.token'])] });
      await apply('a');
      await scene.patch(Secret, 's', { stringData: { token: 'rotated' } });
      expect((await apply('b')).children.secrets[0].data).toEqual({ user: btoa('b'), token: btoa('rotated') });
    });
  });
}
