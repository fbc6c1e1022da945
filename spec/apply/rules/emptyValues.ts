import { describe, expect, it } from '@jest/globals';
import {
  ClusterRole,
  ClusterRoleBinding,
  Deployment,
  NetworkPolicy,
  Role,
  RoleBinding,
  Service,
  ServiceAccount,
} from '../../../src/kinds/index.js';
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

    it.each([
      ['ingress', 'Ingress'],
      ['egress', 'Egress'],
    ])('is restored when it is the %s of a NetworkPolicy, which then denies everything', async (field, type) => {
      const spec = { podSelector: {}, policyTypes: [type], [field]: [] };
      const children = { policies: [manifest(NetworkPolicy, { metadata, spec })] };
      await scene.apply(children, options);
      await scene.patch(NetworkPolicy, 'web', { spec: { [field]: [{}] } });
      await scene.apply(children, options);
      expect((await scene.get(NetworkPolicy, 'web')).spec[field] ?? []).toEqual([]);
      expect(await scene.applyAfterRestart(children, options)).toEqual([]);
    });

    it('is restored when it is a label selector, which then selects everything', async () => {
      const children = { policies: [manifest(NetworkPolicy, { metadata, spec: { podSelector: {} } })] };
      await scene.apply(children, options);
      await scene.patch(NetworkPolicy, 'web', { spec: { podSelector: { matchLabels: { app: 'none' } } } });
      await scene.apply(children, options);
      expect((await scene.get(NetworkPolicy, 'web')).spec.podSelector).toEqual({});
    });
  });

  /** A child of `kind` whose list `field` the manifest sets, and someone else edits. */
  function grantOf(kind, field, rest = {}) {
    const ref = kind.namespaced ? scene.ref('web') : { name: scene.namespace };
    const argumentsOf = (list, labels = {}) => [
      { grants: [manifest(kind, { metadata: { ...ref, labels }, ...rest, [field]: list })] },
      { slots: { grants: kind } },
    ];
    return {
      apply: (list, labels?) => scene.apply(...argumentsOf(list, labels)),
      requestsFor: (list) => scene.applyAfterRestart(...argumentsOf(list)),
      edit: (patch) => scene.admin.patch(kind, ref, patch),
      read: async () => (await scene.admin.get(kind, ref))[field] ?? [],
    };
  }
  const apiGroup = 'rbac.authorization.k8s.io';
  const roleRef = { apiGroup, kind: 'ClusterRole', name: 'view' };
  const rules = [rule, { ...rule, verbs: ['delete'] }];
  const users = ['ann', 'bob'].map((name) => ({ apiGroup, kind: 'User', name }));

  describe.each([
    ['Role', 'rules', Role, rules, {}],
    ['ClusterRole', 'rules', ClusterRole, rules, {}],
    ['RoleBinding', 'subjects', RoleBinding, users, { roleRef }],
    ['ClusterRoleBinding', 'subjects', ClusterRoleBinding, users, { roleRef }],
  ])("a %s's empty %s", (_, field, kind, items, rest) => {
    it('remove what another writer added when the manifest changes, and then rest', async () => {
      const grant = grantOf(kind, field, rest);
      await grant.apply(items.slice(0, 1));
      await grant.edit({ [field]: items });
      await grant.apply([]);
      expect(await grant.read()).toEqual([]);
      expect(await grant.requestsFor([])).toEqual([]);
    });

    it('remove what another writer added when an unchanged manifest adopts the object', async () => {
      const grant = grantOf(kind, field, rest);
      await grant.apply([]);
      await grant.edit({ [field]: items, metadata: { labels: { 'rxkube/owner-uid': null }, ownerReferences: null } });
      await grant.apply([]);
      expect(await grant.read()).toEqual([]);
    });

    it('leave what another writer added while the manifest is unchanged, also when a label is restored', async () => {
      const grant = grantOf(kind, field, rest);
      await grant.apply([], { tier: 'web' });
      await grant.edit({ [field]: items, metadata: { labels: { tier: 'edited' } } });
      await grant.apply([], { tier: 'web' });
      expect(await grant.read()).toEqual(items);
    });
  });

  describe("an aggregated ClusterRole's empty rules", () => {
    const aggregated = { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { into: 'web' } }] } };

    it.each([
      ['the manifest', aggregated, {}],
      ['another writer', {}, aggregated],
    ])('stay filled when the manifest changes, if %s has set the aggregationRule', async (_, ours, theirs) => {
      const grant = grantOf(ClusterRole, 'rules', ours);
      await grant.apply([]);
      await grant.edit({ ...theirs, rules });
      expect(await grant.requestsFor([])).toEqual([]);
      await grant.apply([], { release: '2' });
      expect(await grant.read()).toEqual(rules);
    });

    it('are emptied when the manifest drops its aggregationRule', async () => {
      const grant = grantOf(ClusterRole, 'rules');
      await grantOf(ClusterRole, 'rules', aggregated).apply([]);
      await grant.edit({ rules });
      await grant.apply([]);
      expect(await grant.read()).toEqual([]);
    });
  });
}
