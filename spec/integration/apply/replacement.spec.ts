import { expect, it } from '@jest/globals';
import { httpTransport } from '../../../src/http/httpTransport.js';
import {
  ConfigMap,
  Job,
  Pod,
  Service,
  ServiceAccount,
  StatefulSet,
  ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding,
} from '../../../src/kinds/index.js';
import { defineKind, manifest } from '../../../src/model/index.js';
import { useScene } from '../../apply/support/scene.js';
import { config, crds } from '../../apply/support/webApp.js';
import { imageOf, job, servers } from '../../apply/support/workloads.js';
import { eventually, usePlane } from '../support/plane.js';

const Disk = defineKind<any>({ apiVersion: 'example.com/v1', kind: 'Disk', plural: 'disks', namespaced: true });
const zone = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'it stays put' }] };
const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties: { zone } } } } };
const disks = {
  metadata: { name: 'disks.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Disk', plural: 'disks' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  },
};

const plane = usePlane({ crds: [...crds, disks], controllers: ['garbagecollector', 'statefulset', 'job'] });
const scene = useScene(() => httpTransport({ kubeConfig: plane.kubeConfig }));

/** Applies `child` until its slot no longer waits, and gives it. */
const settled = (kind, child, how = {}) =>
  eventually(async () => {
    const { children } = await scene.apply({ it: [child] }, { slots: { it: kind }, policy: { replace: { it: how } } });
    expect(children.it).toBeDefined();
    return children.it[0];
  });
const pods = () => scene.admin.list(Pod, { namespace: scene.namespace });
const allowPods = () => scene.admin.create(ServiceAccount, { metadata: scene.ref('default') });

it('a StatefulSet that is replaced with Orphan hands its pods to its successor', async () => {
  await allowPods();
  await settled(StatefulSet, servers('a'));
  const [pod] = await eventually(async () => (await pods()).length === 1 && pods());
  const { uid } = (await settled(StatefulSet, servers('b'), { propagation: 'Orphan' })).metadata;
  const adopted = [{ metadata: { uid: pod.metadata.uid, ownerReferences: [{ uid }] } }];
  await eventually(async () => expect(await pods()).toMatchObject(adopted));
});

it('a Job that is replaced with Foreground gets its successor only when its pods are gone', async () => {
  await allowPods();
  const how = { propagation: 'Foreground' };
  await settled(Job, job('app:1'));
  const [pod] = await eventually(async () => (await pods()).length === 1 && pods());
  expect(imageOf(await settled(Job, job('app:2'), how))).toBe('app:2');
  expect(await scene.admin.get(Pod, pod)).toBeUndefined();
});

it("a CEL rule's refusal leads to a replacement, whatever its words", async () => {
  const disk = (name) => manifest(Disk, { metadata: { name: 'd' }, spec: { zone: name } });
  await settled(Disk, disk('east'));
  expect((await settled(Disk, disk('west'))).spec).toEqual({ zone: 'west' });
});

it("an admission policy's refusal leads to a replacement, whatever its words", async () => {
  const metadata = { name: scene.namespace };
  const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['UPDATE'] }];
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': scene.namespace } };
  const validations = [{ expression: 'object.data == oldObject.data', message: 'No', reason: 'Forbidden' }];
  const matchConstraints = { resourceRules, namespaceSelector };
  await scene.admin.create(ValidatingAdmissionPolicy, { metadata, spec: { matchConstraints, validations } });
  const binding = { policyName: metadata.name, validationActions: ['Deny'] };
  await scene.admin.create(ValidatingAdmissionPolicyBinding, { metadata, spec: binding });
  const before = await settled(ConfigMap, config('a'));
  const change = () => scene.admin.patch(ConfigMap, before, { data: { colour: 'red' } }, { dryRun: true });
  await eventually(() => expect(change()).rejects.toMatchObject({ code: 403 }));

  const after = await settled(ConfigMap, config('a', { colour: 'red' }));
  expect([after.data, after.metadata.uid === before.metadata.uid]).toEqual([{ colour: 'red' }, false]);
});

it('a Service is replaced although its predecessor holds its node port', async () => {
  const service = (clusterIP?) =>
    manifest(Service, {
      metadata: { name: 's' },
      spec: { type: 'NodePort', clusterIP, ports: [{ port: 80, nodePort: 30_080 }] },
    });
  const { clusterIP } = (await settled(Service, service())).spec;
  const other = clusterIP.replace(/\d+$/, (last) => (last === '200' ? '201' : '200'));
  expect((await settled(Service, service(other))).spec).toMatchObject({
    clusterIP: other,
    ports: [{ nodePort: 30_080 }],
  });
});
