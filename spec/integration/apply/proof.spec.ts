import { expect, test } from '@jest/globals';
import { applyResources, defineResources, deleteResources } from '../../../src/apply/index.js';
import { connect, request } from '../../../src/cluster/index.js';
import { APIService, ClusterRole, ConfigMap, CustomResourceDefinition } from '../../../src/kinds/index.js';
import { defineKind, manifest } from '../../../src/model/index.js';
import { unaggregated } from '../../cluster/support/unaggregated.js';
import { definitionOf, kindCalled } from '../../conformance/kinds.js';
import { eventually, kubectl, usePlane } from '../support/plane.js';

const Lever = kindCalled('Lever');
const definition = definitionOf(Lever);
definition.spec.versions.push({ ...definition.spec.versions[0], name: 'v2', storage: false });
const plane = usePlane({ crds: [definition] });

const GONE = { gone: true, remaining: [] };
const fieldManager = 'proof';
const newOwner = () => plane.cluster.create(ConfigMap, { metadata: { namespace: 'default', generateName: 'owner-' } });
const kindIn = (group: string) =>
  defineKind<any>({ apiVersion: `${group}/v1`, kind: 'Thing', plural: 'things', namespaced: true });

test('children in a version that is no longer served are not gone, until their CRD is', async () => {
  const { cluster, kubeConfig } = plane;
  const old = connect({ kubeConfig, middleware: [unaggregated] });
  const resources = defineResources(ConfigMap, { levers: Lever });
  const owner = await newOwner();
  const levers = [manifest(Lever, { metadata: { name: 'a' } })];
  await applyResources(cluster, resources.prepare(owner, { levers }), { fieldManager });
  const deleteThrough = (client) => deleteResources(client, resources, owner, { fieldManager });
  try {
    const unserve = [{ op: 'replace', path: '/spec/versions/0/served', value: false }] as const;
    await cluster.patch(CustomResourceDefinition, definition.metadata, unserve);
    await eventually(() => expect(cluster.list(Lever)).rejects.toThrow('404'));
    for (const client of [cluster, old]) await expect(deleteThrough(client)).rejects.toThrow('Could not list');
    expect(await cluster.list(kindCalled('Lever', true, 'v2'))).toHaveLength(1);

    await cluster.delete(CustomResourceDefinition, definition.metadata);
    for (const client of [cluster, old]) expect(await eventually(() => deleteThrough(client))).toEqual(GONE);
  } finally {
    old.close();
  }
});

test('a kind is not absent while another version of its group is down', async () => {
  const group = 'down.example.com';
  const service = { namespace: 'default', name: 'none' };
  await plane.cluster.create(APIService, {
    metadata: { name: `v2.${group}` },
    spec: {
      group,
      version: 'v2',
      groupPriorityMinimum: 100,
      versionPriority: 10,
      insecureSkipTLSVerify: true,
      service,
    },
  });
  const resources = defineResources(ConfigMap, { things: kindIn(group) });
  const owner = await newOwner();
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json';
  await eventually(async () =>
    JSON.stringify(await request(plane.cluster, { path: '/apis', headers: { accept } })).includes(group),
  );
  await expect(deleteResources(plane.cluster, resources, owner, { fieldManager })).rejects.toThrow('Could not list');
});

test('proving that a kind is absent needs no role for discovery', async () => {
  const rule = { apiGroups: ['absent.example.com'], resources: ['things'], verbs: ['list'] };
  const metadata = { name: 'lister' };
  await plane.cluster.create(ClusterRole, { metadata, rules: [rule] });
  await kubectl(plane, 'create', 'clusterrolebinding', 'lister', '--clusterrole=lister', '--user=lister');
  const asLister = (request, next) =>
    next({ ...request, headers: { ...request.headers, 'impersonate-user': 'lister' } });
  const cluster = connect({ kubeConfig: plane.kubeConfig, middleware: [asLister] });
  const resources = defineResources(ConfigMap, { things: kindIn('absent.example.com') });
  const owner = await newOwner();
  try {
    await expect(cluster.list(CustomResourceDefinition)).rejects.toThrow('403');
    expect(await eventually(() => deleteResources(cluster, resources, owner, { fieldManager }))).toEqual(GONE);
  } finally {
    cluster.close();
  }
});
