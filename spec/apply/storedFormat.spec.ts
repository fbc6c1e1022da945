import { describe, expect, it } from '@jest/globals';
import { childSelector } from '../../src/apply/children/childCache.js';
import { applyResources } from '../../src/apply/index.js';
import { ClusterRole, ConfigMap, Secret } from '../../src/kinds/index.js';
import { manifest } from '../../src/model/index.js';
import { fixture, memoryCluster } from '../../src/testing/memory/index.js';
import { config, key, prepareFor, Tenant, WebApp } from './support/webApp.js';

// These values are in users' clusters, and docs/stored-format.md promises them. If a test here fails, mend the code.

const fieldManager = 'web-app';
const app = fixture(WebApp, { metadata: { namespace: 'default', name: 'shop', uid: 'uid-1' } });
const labels = { 'rxkube/owner-uid': 'uid-1', 'rxkube/manager': 'a7a1d1b1b26d8785d3cae7a3b8b137b8' };
const annotations = {
  'rxkube/owner-kind': 'WebApp.example.com',
  'rxkube/owner-name': 'shop',
  'rxkube/owner-namespace': 'default',
  'rxkube/resource-set': 'default',
};

async function apply(owner, children, { target, ...options } = {}) {
  const cluster = memoryCluster({ name: 'hub', objects: [owner] });
  const applied = await applyResources(cluster, prepareFor(owner, children, options), { fieldManager, target });
  const [{ metadata }] = Object.values(applied.children).flat();
  return { cluster, metadata };
}

describe('the stored format', () => {
  it('of a child beside its owner', async () => {
    const { metadata } = await apply(app, { configMaps: [config('settings')] });
    expect(metadata.labels).toEqual(labels);
    expect(metadata.annotations).toEqual({
      ...annotations,
      'rxkube/child': 'ConfigMap/default/settings',
      'rxkube/manifest-hash': '12c5e90f91a77c5e926e7173bf5ab643',
    });
    expect(metadata.ownerReferences).toEqual([
      {
        apiVersion: 'example.com/v1',
        kind: 'WebApp',
        name: 'shop',
        uid: 'uid-1',
        controller: true,
        blockOwnerDeletion: true,
      },
    ]);
  });

  it("of a named set's cluster-scoped child in another cluster, whose owner is cluster-scoped", async () => {
    const tenant = fixture(Tenant, { metadata: { name: 'acme', uid: 'uid-1' } });
    const roles = [manifest(ClusterRole, { metadata: { name: 'acme:view' } })];
    const { metadata } = await apply(
      tenant,
      { roles },
      { slots: { roles: ClusterRole }, name: 'edge', target: memoryCluster() },
    );
    expect(metadata.labels).toEqual(labels);
    expect(metadata.annotations).toEqual({
      'rxkube/owner-kind': 'Tenant.example.com',
      'rxkube/owner-name': 'acme',
      'rxkube/owner-cluster': 'hub',
      'rxkube/resource-set': 'edge',
      'rxkube/child': 'ClusterRole.rbac.authorization.k8s.io/acme:view',
      'rxkube/manifest-hash': expect.stringMatching(/^[0-9a-f]{32}$/),
    });
  });

  it("of a child outside its owner's namespace, in its owner's cluster", async () => {
    const { metadata } = await apply(app, { secrets: [key(undefined, { namespace: 'kube-public' })] });
    expect(metadata.ownerReferences).toBeUndefined();
    expect(metadata.annotations).toEqual({
      ...annotations,
      'rxkube/local': 'true',
      'rxkube/child': 'Secret/kube-public/key',
    });
  });

  it('of a child that is created once has no hash', async () => {
    const { metadata } = await apply(app, { secrets: [key()] });
    expect(metadata.labels).toEqual(labels);
    expect(metadata.annotations).toEqual({ ...annotations, 'rxkube/child': 'Secret/default/key' });
  });

  it('replaces the marks that a manifest copied from elsewhere', async () => {
    const copied = {
      'rxkube/owner-cluster': 'x',
      'rxkube/local': 'x',
      'rxkube/child': 'x',
      'rxkube/manifest-hash': 'x',
    };
    const plain = await apply(app, { configMaps: [config('a')] });
    const { metadata } = await apply(app, {
      configMaps: [config('a', undefined, { annotations: copied, labels: { 'rxkube/owner-uid': 'x' } })],
    });
    expect(metadata).toMatchObject({ labels });
    expect(metadata.annotations).toEqual(plain.metadata.annotations);
  });

  it('of the field manager is the name given', async () => {
    const { cluster } = await apply(app, { configMaps: [config('a')], secrets: [key()] });
    const managersOf = async (kind) =>
      (await cluster.list(kind, { keepManagedFields: true }))[0].metadata.managedFields;
    expect(await managersOf(ConfigMap)).toMatchObject([{ manager: 'web-app', operation: 'Apply' }]);
    expect(await managersOf(Secret)).toMatchObject([{ manager: 'web-app', operation: 'Update' }]);
  });

  it("of the selector for a manager's children", () => {
    expect(childSelector(fieldManager)).toEqual({ 'rxkube/manager': 'a7a1d1b1b26d8785d3cae7a3b8b137b8' });
  });
});
