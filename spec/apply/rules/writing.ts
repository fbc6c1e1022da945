import { describe, expect, it } from '@jest/globals';
import { applyResources } from '../../../src/apply/index.js';
import {
  ConfigMap,
  Deployment,
  Namespace,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
} from '../../../src/kinds/index.js';
import { ApiError, defineKind, isConflict, manifest } from '../../../src/model/index.js';
import { failureOf } from '../../support/failures.js';
import { fieldManager } from '../support/scene.js';
import { config, deployment, prepareFor } from '../support/webApp.js';

export const rbac = {
  slots: { bindings: RoleBinding, roles: Role, accounts: ServiceAccount },
  children: {
    accounts: [manifest(ServiceAccount, { metadata: { name: 'web' } })],
    roles: [manifest(Role, { metadata: { name: 'web' }, rules: [] })],
    bindings: [
      manifest(RoleBinding, {
        metadata: { name: 'web' },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'web' },
        subjects: [{ kind: 'ServiceAccount', name: 'web' }],
      }),
    ],
  },
};

export function writingRules(scene) {
  describe('writing', () => {
    it('gives the children as the server has them, by slot and in the order given', async () => {
      const prepared = prepareFor(scene.owner, {
        configMaps: [config('b'), config('a')],
        deployments: [deployment('web')],
      });
      const { children, owner } = await applyResources(scene.operator.cluster, prepared, { fieldManager });
      expect(owner).toBe(scene.owner);
      expect(children.configMaps).toEqual([await scene.get(ConfigMap, 'b'), await scene.get(ConfigMap, 'a')]);
      expect(children.deployments[0].metadata.generation).toBe(1);
      expect(children.secrets).toEqual([]);
      expect(Object.isFrozen(children.configMaps[0].metadata)).toBe(true);
    });

    it('writes in tiers, and prunes in the reverse order', async () => {
      const slots = { services: Service, ...rbac.slots, namespaces: Namespace };
      const extra = `${scene.namespace}-extra`;
      const children = {
        ...rbac.children,
        deployments: [deployment('web')],
        services: [manifest(Service, { metadata: { name: 'web' }, spec: { ports: [{ port: 80 }] } })],
        configMaps: [config('web')],
        namespaces: [manifest(Namespace, { metadata: { name: extra } })],
      };
      const kinds = () =>
        scene.operator.written().map((line) => line.split(' ')[1].replace(/^(Role|ServiceAccount)$/, 'RBAC'));
      const order = ['Namespace', 'RBAC', 'RBAC', 'RoleBinding', 'ConfigMap', 'Service', 'Deployment'];
      await scene.apply(children, { slots });
      expect(kinds()).toEqual(order);
      await scene.apply({}, { slots });
      expect([...new Set(kinds())]).toEqual([...new Set(order.reverse())]);
    });

    it('follows the tiers that it is given', async () => {
      await scene.apply({ configMaps: [config('a')], deployments: [deployment('web')] }, { tiers: { configMaps: 70 } });
      expect(scene.operator.written()).toEqual(['patch Deployment web', 'patch ConfigMap a']);
    });

    it('writes no workload and prunes nothing when a ConfigMap is refused', async () => {
      await scene.apply({ configMaps: [config('old')] });
      const children = { configMaps: [config('Bad_Name'), config('good')], deployments: [deployment('web')] };
      const error = await failureOf(scene.apply(children));
      expect(error).toBeInstanceOf(ApiError);
      expect(error).toMatchObject({ code: 422, reason: 'Invalid' });
      expect(error.message).toContain(`Could not write ConfigMap ${scene.namespace}/Bad_Name`);
      expect(error.message).toContain(error.status.message);
      expect(await scene.names(Deployment)).toEqual([]);
      expect(await scene.names(ConfigMap)).toEqual(['good', 'old']);
    });

    it('says that an unknown field is a lasting fault, and sends it once', async () => {
      const error = await failureOf(scene.apply({ deployments: [deployment('web', { imagee: 'typo' })] }));
      expect(error.code).toBe(500);
      expect(error.message).toMatch(/Deployment .*\/web.*imagee.*trying again will not help/s);
      expect(scene.operator.written()).toEqual(['patch Deployment web']);
    });

    it('keeps the data of a refused Secret out of the error', async () => {
      const secrets = [manifest(Secret, { metadata: { name: 'db' }, data: { password: 'hunter2!?' } })];
      const error = await failureOf(scene.apply({ secrets }));
      expect(error.message).toContain('Could not write Secret');
      expect(`${error.stack} ${JSON.stringify(error)}`).not.toContain('hunter2');
    });

    it('fails with a conflict when a child keeps changing under it', async () => {
      await scene.apply({ configMaps: [config('a')] });
      for (let n = 0; n < 5; n++) {
        scene.operator.before('patch ConfigMap', () => scene.patch(ConfigMap, 'a', { data: { other: `${n}` } }));
      }
      expect(isConflict(await failureOf(scene.apply({ configMaps: [config('a', { colour: 'red' })] })))).toBe(true);
    });

    it('finds its child after a lost reply', async () => {
      const cached = await scene.caches();
      scene.operator.loseReply('patch ConfigMap');
      await expect(scene.apply({ configMaps: [config('a')] }, { cached })).rejects.toThrow('lost reply');
      const created = await scene.get(ConfigMap, 'a');
      expect((await scene.apply({ configMaps: [config('a')] }, { cached })).children.configMaps).toEqual([created]);
    });

    it('starts no later tier once its signal is aborted', async () => {
      const abort = new AbortController();
      scene.operator.before('patch ConfigMap', async () => abort.abort(new Error('enough')));
      const children = { configMaps: [config('a')], deployments: [deployment('web')] };
      await expect(scene.apply(children, { signal: abort.signal })).rejects.toThrow('enough');
      expect(scene.operator.written()).toEqual(['patch ConfigMap a']);
    });

    it('needs no CRD for an empty slot', async () => {
      const Monitor = defineKind({
        apiVersion: 'absent.example.com/v1',
        kind: 'Monitor',
        plural: 'monitors',
        namespaced: true,
      });
      const { children } = await scene.apply({ configMaps: [config('a')] }, { slots: { monitors: Monitor } });
      expect(children).toMatchObject({ configMaps: [{ data: { colour: 'blue' } }], monitors: [] });
    });

    it('applies a copy of an object that was read', async () => {
      const [original] = (await scene.apply({ configMaps: [config('a')] })).children.configMaps;
      const copy = { ...original, metadata: { ...original.metadata, name: 'b' } };
      await scene.apply({ configMaps: [original, copy] });
      expect(await scene.applyAfterRestart({ configMaps: [original, copy] })).toEqual([]);
      await scene.apply({});
      expect(await scene.names(ConfigMap)).toEqual([]);
    });
  });
}
