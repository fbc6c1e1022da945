import { describe, expect, it } from '@jest/globals';
import { digestOf } from '../../../src/apply/digest.js';
import { marked } from '../../../src/apply/children/marks.js';
import { Deployment, Job, Service, StatefulSet } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { fieldManager } from '../support/scene.js';
import { Bare, deployment, prepareFor, WebApp } from '../support/webApp.js';

const slots = { sets: StatefulSet, jobs: Job, services: Service, apps: WebApp, bare: Bare };
const options = { slots };
const metadata = { name: 'web' };
const web = deployment('web');
const REVISION = 'deployment.kubernetes.io/revision';
const HASH = 'rxkube/manifest-hash';
const observed = (count) => ({ observedGeneration: count, replicas: count });

const kinds = [
  ['Deployment', 'deployments', web, observed],
  ['StatefulSet', 'sets', manifest(StatefulSet, { metadata, spec: { ...web.spec, serviceName: 'web' } }), observed],
  [
    'Job',
    'jobs',
    manifest(Job, { metadata, spec: { template: { spec: { ...web.spec.template.spec, restartPolicy: 'Never' } } } }),
    (count) => ({ active: count }),
  ],
  [
    'Service',
    'services',
    manifest(Service, { metadata, spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } }),
    (count) => ({ loadBalancer: { ingress: [{ hostname: `lb-${count}.example.com` }] } }),
  ],
  ['custom object', 'apps', manifest(WebApp, { metadata, spec: { size: 1 } }), observed],
];
const ways = [
  ['as it is', (live) => live],
  [
    'with an edit',
    (live) => ({ ...live, metadata: { ...live.metadata, labels: { ...live.metadata.labels, a: 'b' } } }),
  ],
  ['with fresh metadata', (live) => ({ ...live, metadata })],
];

export function copyRules(scene) {
  const report = async (kind, status) => scene.admin.patchStatus(kind, await scene.get(kind, 'web'), status);
  /** The marked manifest, and its digest with every field in it. */
  const hashedWhole = (body) => {
    const [child] = prepareFor(scene.owner, { deployments: [body] }).children.deployments;
    const whole = marked({ ownerKind: WebApp, owner: scene.owner, fieldManager, setName: 'default' }, child);
    return { whole, hash: digestOf(whole) };
  };

  describe('an object that was read and put back', () => {
    describe.each(kinds)('a %s', (_, slot, first, statusOf) => {
      it.each(ways)('%s is not written for a change of its status', async (_, copy) => {
        const kind = slots[slot] ?? Deployment;
        const putBack = (live) => scene.applyAfterRestart({ [slot]: [copy(live)] }, options);
        await scene.apply({ [slot]: [first] }, options);
        const stale = await report(kind, statusOf(1));
        await report(kind, statusOf(2));
        await putBack(stale);
        expect(await putBack(await report(kind, statusOf(3)))).toEqual([]);
      });
    });

    it('leaves the revision of a Deployment to its controller', async () => {
      const count = (revision) =>
        scene.patch(Deployment, 'web', { metadata: { annotations: { [REVISION]: revision } } });
      await scene.apply({ deployments: [web] });
      const children = { deployments: [await count('1')] };
      await scene.apply(children);
      await count('2');
      expect(await scene.applyAfterRestart(children)).toEqual([]);
    });

    it('is written for a change of a status that is no subresource', async () => {
      const live = (await scene.apply({ bare: [manifest(Bare, { metadata })] }, options)).children.bare[0];
      for (const phase of ['First', 'Second']) {
        await scene.apply({ bare: [{ ...live, status: { phase } }] }, options);
        expect((await scene.get(Bare, 'web')).status).toEqual({ phase });
      }
    });

    it('is not written while it has the hash that includes its status', async () => {
      await scene.apply({ deployments: [web] });
      const body = { ...web, status: (await report(Deployment, observed(1))).status };
      const { whole, hash } = hashedWhole(body);
      whole.metadata.annotations[HASH] = hash;
      await scene.admin.apply(Deployment, whole, { fieldManager, force: true });
      expect(await scene.applyAfterRestart({ deployments: [body] })).toEqual([]);
    });

    it('differs from a manifest with a blank status, which stays in the hash', async () => {
      await scene.apply({ deployments: [web] });
      await report(Deployment, observed(1));
      const body = { ...deployment('web', { image: 'app:2' }), status: { replicas: 0 } };
      const { children } = await scene.apply({ deployments: [body] });
      expect(children.deployments[0].metadata.annotations[HASH]).toBe(hashedWhole(body).hash);
    });
  });
}
