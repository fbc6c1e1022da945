import { describe, expect, it } from '@jest/globals';
import { Deployment, NetworkPolicy, Role, Service, ServiceAccount } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { deployment, Terse } from '../support/webApp.js';

const slots = { roles: Role, accounts: ServiceAccount, services: Service, things: Terse, policies: NetworkPolicy };
const options = { slots };
const metadata = { name: 'web' };
const rule = { apiGroups: [''], resources: ['pods'], verbs: ['get'] };
const role = (rules) => manifest(Role, { metadata, rules });
const pod = '/spec/template/spec';
const valueAt = (object, pointer) => pointer.split('/').slice(1).reduce((value, key) => value?.[key], object); // prettier-ignore

export function emptyValueRules(scene) {
  describe('an empty list or map', () => {
    it.each([
      ['the rules of a Role', 'roles', role([]), '/rules', [rule]],
      [
        'the pull secrets of a ServiceAccount',
        'accounts',
        manifest(ServiceAccount, { metadata, imagePullSecrets: [] }),
        '/imagePullSecrets',
        [{ name: 'registry' }],
      ],
      [
        'the command of a container',
        'deployments',
        deployment('web', { command: [] }),
        `${pod}/containers/0/command`,
        ['sh'],
      ],
      [
        'a node selector',
        'deployments',
        deployment('web', {}, { nodeSelector: {} }),
        `${pod}/nodeSelector`,
        { a: 'b' },
      ],
      [
        'the selector of a Service',
        'services',
        manifest(Service, { metadata, spec: { selector: {}, ports: [{ port: 80 }] } }),
        '/spec/selector',
        { app: 'web' },
      ],
      [
        'the only field of a custom spec',
        'things',
        manifest(Terse, { metadata, spec: { peers: [] } }),
        '/spec/peers',
        [1],
      ],
    ])('leaves %s to the writer that filled it, also when the manifest changes', async (_, slot, body, path, value) => {
      const kind = slots[slot] ?? Deployment;
      await scene.apply({ [slot]: [body] }, options);
      await scene.patch(kind, 'web', [{ op: 'add', path, value }]);
      expect(await scene.applyAfterRestart({ [slot]: [body] }, options)).toEqual([]);

      const changed = { [slot]: [{ ...body, metadata: { ...metadata, labels: { release: '2' } } }] };
      expect(await scene.applyAfterRestart(changed, options)).toEqual([`patch ${kind.kind} web`]);
      expect(valueAt(await scene.get(kind, 'web'), path)).toEqual(value);
      expect(await scene.applyAfterRestart(changed, options)).toEqual([]);
    });

    it('empties what the manifest had before, even if another manager applied the same', async () => {
      await scene.apply({ roles: [role([rule])] }, options);
      await scene.admin.apply(Role, { metadata: scene.ref('web'), rules: [rule] }, { fieldManager: 'other' });
      await scene.applyAfterRestart({ roles: [role([])] }, options);
      expect((await scene.get(Role, 'web')).rules ?? []).toEqual([]);
      expect(await scene.applyAfterRestart({ roles: [role([])] }, options)).toEqual([]);
    });

    it('is taken back once the manifest has something in it', async () => {
      await scene.apply({ roles: [role([])] }, options);
      await scene.patch(Role, 'web', { rules: [{ ...rule, verbs: ['delete'] }] });
      await scene.apply({ roles: [role([rule])] }, options);
      expect((await scene.get(Role, 'web')).rules).toEqual([rule]);
    });

    it('is restored when it is a label selector, which then selects everything', async () => {
      const children = { policies: [manifest(NetworkPolicy, { metadata, spec: { podSelector: {} } })] };
      await scene.apply(children, options);
      await scene.patch(NetworkPolicy, 'web', { spec: { podSelector: { matchLabels: { app: 'none' } } } });
      await scene.apply(children, options);
      expect((await scene.get(NetworkPolicy, 'web')).spec.podSelector).toEqual({});
    });
  });
}
