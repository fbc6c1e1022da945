import { beforeEach, describe, expect, test } from '@jest/globals';
import type { Cluster } from '../../src/cluster/cluster.js';
import { createCluster } from '../../src/cluster/createCluster.js';
import { isKindAbsentFrom } from '../../src/cluster/discovery/absence.js';
import { findKind, servedKinds } from '../../src/cluster/discovery/index.js';
import { request } from '../../src/cluster/requests/request.js';
import { ConfigMap, CustomResourceDefinition, Deployment } from '../../src/kinds/index.js';
import { memoryCluster } from '../../src/testing/memory/memoryCluster.js';
import { unaggregated } from '../cluster/support/unaggregated.js';
import { eventually } from '../support/eventually.js';
import { definitionOf, Gadget, kindCalled } from './kinds.js';
import type { Server } from './suite.js';

const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const isBuiltIn = (group = '') => !group.includes('example.com');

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

  test.each(['/api', '/apis'])('%s lists the built-in kinds exactly as they were generated', async (path) => {
    const itemsOf = async (client) => (await request<any>(client, { path, headers: { accept } })).items;
    const builtIn = (await itemsOf(cluster)).filter(({ metadata }) => isBuiltIn(metadata.name));
    expect(builtIn).toEqual(await itemsOf(memoryCluster()));
  });

  test('the older form lists the same kinds as the aggregated one', async () => {
    const old = createCluster({ name: 'old', transport: server.transport(), middleware: [unaggregated] });
    const kindsOf = async (client) =>
      (await servedKinds(client)).filter(({ apiVersion, kind }) => isBuiltIn(apiVersion) || kind === 'Gadget');
    expect(await kindsOf(old)).toEqual(await kindsOf(cluster));
    await expect(request(cluster, { path: '/apis/apps/v9' })).rejects.toThrow('could not find the requested resource');
    await expect(request(cluster, { path: '/apis/nowhere.example.com/v1' })).rejects.toThrow('404 page not found');
  });

  describe('findKind', () => {
    test.each([
      ['deploy', 'apps/v1 Deployment'],
      ['Deployment', 'apps/v1 Deployment'],
      ['deployments.v1.apps', 'apps/v1 Deployment'],
      ['hpa', 'autoscaling/v2 HorizontalPodAutoscaler'],
      ['hpa.v1.autoscaling', 'autoscaling/v1 HorizontalPodAutoscaler'],
      ['ev', 'v1 Event'],
      ['events.events.k8s.io', 'events.k8s.io/v1 Event'],
      ['pods.v1.', 'v1 Pod'],
      ['storageclass.storage', 'storage.k8s.io/v1 StorageClass'],
      ['gadgets.conformance.example.com', 'conformance.example.com/v1 Gadget'],
      ['deployments.v1beta1.apps', undefined],
      ['pods.apps', undefined],
      ['nothings', undefined],
    ])('of %s is %s', async (text, expected) => {
      const found = await findKind(cluster, text);
      expect(found && `${found.apiVersion} ${found.kind}`).toBe(expected);
    });
  });

  test('a definition is listed with its names and subresources, in the order of its served versions', async () => {
    const definition = definitionOf(kindCalled('Rheostat'));
    const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
    const version = (name, more = {}) => ({ ...definition.spec.versions[0], name, storage: name === 'v1', ...more });
    const group = 'rheostats.example.com';
    definition.metadata.name = `rheostats.${group}`;
    definition.spec = {
      ...definition.spec,
      group,
      names: { kind: 'Rheostat', plural: 'rheostats', singular: 'dimmer', shortNames: ['rh'], categories: ['panel'] },
      versions: [
        ...['next', 'v1alpha1', 'v1', 'v2beta1', 'v2beta10'].map((name) => version(name)),
        version('v10', { subresources: { status: {}, scale } }),
        version('v2', { subresources: undefined }),
        version('v11', { served: false }),
      ],
    };
    const created = await cluster.create(CustomResourceDefinition, definition);
    const rheostats = async () => (await servedKinds(cluster)).filter(({ kind }) => kind === 'Rheostat');
    await eventually(async () =>
      expect(
        (await rheostats()).map(({ apiVersion, subresources }) => [apiVersion.split('/')[1], ...subresources]),
      ).toEqual([
        ['v10', 'status', 'scale'],
        ['v2'],
        ...['v1', 'v2beta10', 'v2beta1', 'v1alpha1', 'next'].map((name) => [name, 'status']),
      ]),
    );
    expect(await findKind(cluster, 'dimmer')).toEqual({
      apiVersion: `${group}/v10`,
      kind: 'Rheostat',
      plural: 'rheostats',
      singular: 'dimmer',
      namespaced: true,
      verbs: ['delete', 'deletecollection', 'get', 'list', 'patch', 'create', 'update', 'watch'],
      shortNames: ['rh'],
      categories: ['panel'],
      subresources: ['status', 'scale'],
      preferred: true,
    });
    await cluster.delete(CustomResourceDefinition, created);
    await eventually(async () => (await findKind(cluster, 'rh')) === undefined);
  });
}
