import { beforeEach, expect, test } from '@jest/globals';
import type { Cluster } from '../../src/cluster/cluster.js';
import { createCluster } from '../../src/cluster/createCluster.js';
import { isKindAbsentFrom } from '../../src/cluster/discovery/absence.js';
import { request } from '../../src/cluster/requests/request.js';
import { ConfigMap, CustomResourceDefinition, Deployment } from '../../src/kinds/index.js';
import { eventually } from '../support/eventually.js';
import { definitionOf, Gadget, kindCalled } from './kinds.js';
import type { Server } from './suite.js';

export function discoveryRules(server: Server): void {
  let cluster: Cluster;
  // It is not closed, since the transport is the suite's.
  beforeEach(() => void (cluster = createCluster({ name: 'conformance', transport: server.transport() })));
  const isAbsent = (kind) => isKindAbsentFrom(cluster, kind);

  test.each([
    ['/api', undefined, 'configmaps', 'ConfigMap', 'Namespaced'],
    ['/api', undefined, 'namespaces', 'Namespace', 'Cluster'],
    ['/apis', 'apps', 'deployments', 'Deployment', 'Namespaced'],
    ['/apis', 'conformance.example.com', 'gadgets', 'Gadget', 'Namespaced'],
  ])('%s lists in the group %s the resource %s', async (path, group, plural, kind, scope) => {
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
    const reply: any = await request(cluster, { path, headers: { accept } });
    expect(reply).toMatchObject({ kind: 'APIGroupDiscoveryList', apiVersion: 'apidiscovery.k8s.io/v2' });
    const { versions } = reply.items.find(({ metadata }) => metadata.name === group);
    const { freshness, resources } = versions.find(({ version }) => version === 'v1');
    expect(freshness).toBe('Current');
    expect(resources.find(({ resource }) => resource === plural)).toMatchObject({ responseKind: { kind }, scope });
  });

  test("a group's own path gives its versions, or a 404 in plain text", async () => {
    expect(await request(cluster, { path: '/apis/apps' })).toMatchObject({
      kind: 'APIGroup',
      name: 'apps',
      versions: [{ groupVersion: 'apps/v1', version: 'v1' }],
    });
    await expect(request(cluster, { path: '/apis/nowhere.example.com' })).rejects.toThrow('404 page not found');
  });

  test.each([
    ['a core kind', ConfigMap, false],
    ['a custom kind', Gadget, false],
    ['a built-in kind in a version that was removed', { ...Deployment, apiVersion: 'apps/v1beta1' }, false],
    ['a kind with a wrong plural', { ...Deployment, plural: 'deploys' }, false],
    ['an unknown kind in the core group', { ...ConfigMap, kind: 'Nothing', plural: 'nothings' }, true],
    ['an unknown kind in a custom group', kindCalled('Nothing'), true],
    ['a kind in an unknown group', { ...Gadget, apiVersion: 'nowhere.example.com/v1' }, true],
  ])('the absence of %s', async (_, kind, absent) => {
    expect(await isAbsent(kind)).toBe(absent);
  });

  test('a kind is absent once its definition is deleted, and not while another version is served', async () => {
    const kind = kindCalled('Lever');
    const definition = definitionOf(kind, undefined, { served: false });
    definition.spec.versions.push({ ...definition.spec.versions[0], name: 'v2', served: true, storage: false });
    const created = await cluster.create(CustomResourceDefinition, definition);
    await eventually(async () => !(await isAbsent(kind)));
    await expect(cluster.list(kind)).rejects.toThrow('404');
    await cluster.delete(CustomResourceDefinition, created);
    await eventually(() => isAbsent(kind));
  });
}
