import { describe, expect, it } from '@jest/globals';
import { installCrds } from '../../../src/crd/installCrds.js';
import {
  CustomResourceDefinition,
  DaemonSet,
  Deployment,
  Job,
  Service,
  StatefulSet,
} from '../../../src/kinds/index.js';
import { defineKind, manifest } from '../../../src/model/index.js';
import { failureOf } from '../../support/failures.js';
import { deployment } from '../support/webApp.js';

const Store = defineKind<any>({ apiVersion: 'example.com/v1', kind: 'Store', plural: 'stores', namespaced: true });
const text = { type: 'string' };
const either = { type: 'object', default: { memory: '1Gi' }, properties: { memory: text, disk: text } };
const peers = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['name'],
  items: { type: 'object', required: ['name'], properties: { name: text } },
};
const storeSpec = {
  type: 'object',
  properties: {
    byOneOf: { ...either, oneOf: [{ required: ['memory'] }, { required: ['disk'] }] },
    byRule: { ...either, 'x-kubernetes-validations': [{ rule: 'has(self.memory) != has(self.disk)' }] },
    byOuterRule: either,
    maxItems: { ...peers, maxItems: 2 },
    sizeRule: { ...peers, 'x-kubernetes-validations': [{ rule: 'size(self) <= 2' }] },
    outerSizeRule: peers,
    mode: text,
    key: text,
  },
  'x-kubernetes-validations': [
    { rule: '!has(self.mode) || !has(self.byOuterRule.memory)' },
    { rule: "!has(self.mode) || self.mode != 'plain' || !has(self.key)" },
    { rule: '!has(self.outerSizeRule) || size(self.outerSizeRule) <= 2' },
  ],
};
const schema = { openAPIV3Schema: { type: 'object', properties: { spec: storeSpec } } };
const storeCrd = manifest(CustomResourceDefinition, {
  metadata: { name: 'stores.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Store', plural: 'stores' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  },
});

const { replicas, ...pods } = deployment('web').spec;
const withPod = (pod) => deployment('web', {}, pod).spec;
const set = { ...pods, serviceName: 'web' };
const recreate = { ...pods, strategy: { type: 'Recreate' } };
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const ports = [{ name: 'http', port: 80 }];
const balancer = { type: 'LoadBalancer', externalTrafficPolicy: 'Local', ports };
const external = { type: 'ExternalName', externalName: 'example.com' };
const job = (image) => ({ template: { spec: { containers: [{ name: 'app', image }], restartPolicy: 'Never' } } });

/** These need the defaults and validation of a real server. */
export function defaultRules(scene) {
  const argumentsOf = (kind, spec, more = {}) => [
    { things: [manifest(kind, { metadata: { name: 'web' }, spec })] },
    { slots: { things: kind }, ...more },
  ];
  async function apply(kind, spec, more?) {
    if (kind === Store) await installCrds(scene.admin, [storeCrd]);
    return (await scene.apply(...argumentsOf(kind, spec, more))).children.things[0];
  }
  const read = (kind) => scene.admin.get(kind, scene.ref('web'), { keepManagedFields: true });

  describe('defaults in the way', () => {
    it.each([
      ['a Deployment to Recreate', Deployment, pods, recreate],
      ['a Deployment from an empty strategy', Deployment, { ...pods, strategy: {} }, recreate],
      ['a Deployment from RollingUpdate', Deployment, { ...pods, strategy: { type: 'RollingUpdate' } }, recreate],
      ['a Deployment from a maxSurge', Deployment, { ...pods, strategy: { rollingUpdate: { maxSurge: 1 } } }, recreate],
      ['a StatefulSet to OnDelete', StatefulSet, set, { ...set, ...onDelete }],
      ['a DaemonSet to OnDelete', DaemonSet, pods, { ...pods, ...onDelete }],
      [
        'a volume that had no source',
        Deployment,
        withPod({ volumes: [{ name: 'data' }] }),
        withPod({ volumes: [{ name: 'data', configMap: { name: 'a' } }] }),
      ],
      ['a Service to ExternalName', Service, { ports }, external],
      ['a LoadBalancer to ExternalName', Service, balancer, external],
      ['a LoadBalancer to ClusterIP', Service, balancer, { type: 'ClusterIP', ports }],
      ['a LoadBalancer to NodePort', Service, balancer, { type: 'NodePort', ports }],
      [
        'a NodePort to ClusterIP with one more port',
        Service,
        { type: 'NodePort', ports },
        { ports: [...ports, { name: 'b', port: 81 }] },
      ],
      ['a Service to no affinity', Service, { sessionAffinity: 'ClientIP', ports }, { sessionAffinity: 'None', ports }],
      ['a custom default under oneOf', Store, {}, { byOneOf: { disk: 'a' } }],
      ['a custom default under a CEL rule', Store, {}, { byRule: { disk: 'a' } }],
      ['a custom default under an outer CEL rule', Store, {}, { mode: 'fast', byOuterRule: { disk: 'a' } }],
      [
        'several custom defaults',
        Store,
        {},
        { byOneOf: { disk: 'a' }, byRule: { disk: 'a' }, mode: 'a', byOuterRule: { disk: 'a' } },
      ],
    ])('changes %s in place, and then rests', async (_, kind, first, second) => {
      const before = await apply(kind, first);
      expect(await apply(kind, second)).toMatchObject({ metadata: { uid: before.metadata.uid }, spec: second });
      expect(await scene.applyAfterRestart(...argumentsOf(kind, second))).toEqual([]);
    });

    it('lets a manifest pin the nodePort that another of its ports was given', async () => {
      const { spec } = await apply(Service, { type: 'NodePort', ports });
      const second = { type: 'NodePort', ports: [...ports, { name: 'b', port: 81, nodePort: spec.ports[0].nodePort }] };
      expect((await apply(Service, second)).spec).toMatchObject(second);
    });

    it("removes a default and another writer's field together", async () => {
      const volumes = [{ name: 'data', emptyDir: {} }];
      await apply(Deployment, withPod({ volumes }));
      const value = { name: 'data', configMap: { name: 'a' } };
      await scene.patch(Deployment, 'web', [{ op: 'replace', path: '/spec/template/spec/volumes/0', value }]);
      const { spec } = await apply(Deployment, { ...recreate, ...withPod({ volumes }) });
      expect([spec.strategy, spec.template.spec.volumes]).toEqual([recreate.strategy, volumes]);
    });

    const named = (...names) => names.map((name) => ({ name }));

    it.each(['maxItems', 'sizeRule', 'outerSizeRule'])(
      "keeps another writer's item when the manifest adds one too many for %s",
      async (list) => {
        await apply(Store, { [list]: named('a') });
        await scene.patch(Store, 'web', { spec: { [list]: named('a', 'theirs') } });
        const before = await read(Store);
        const error = await failureOf(apply(Store, { [list]: named('a', 'b') }));
        expect(error).toMatchObject({ code: 422, message: expect.stringMatching(/fields are in the way/) });
        expect(await read(Store)).toEqual(before);
      },
    );

    it.each(['maxItems', 'sizeRule'])('undoes the renaming of an item in a list that is full by %s', async (list) => {
      await apply(Store, { [list]: named('a', 'b') });
      await scene.patch(Store, 'web', { spec: { [list]: named('a', 'edited') } });
      expect((await apply(Store, { [list]: named('a', 'b') })).spec[list]).toEqual(named('a', 'b'));
    });

    it.each([
      ['is unchanged', {}],
      ['has changed', { key: 'a' }],
    ])('undoes a switch to another alternative of a oneOf when the manifest %s', async (_, more) => {
      await apply(Store, { byOneOf: { disk: 'a' } });
      await scene.patch(Store, 'web', { spec: { byOneOf: { disk: null, memory: '2Gi' } } });
      expect((await apply(Store, { byOneOf: { disk: 'a' }, ...more })).spec.byOneOf).toEqual({ disk: 'a' });
    });

    it('changes an object that has lost its managedFields', async () => {
      await apply(Deployment, pods);
      await scene.patch(Deployment, 'web', { metadata: { managedFields: [{}] } });
      expect((await apply(Deployment, recreate)).spec.strategy).toEqual(recreate.strategy);
    });

    it('shows the change in a dry run, and stores nothing', async () => {
      await apply(Deployment, pods);
      const before = await read(Deployment);
      expect((await apply(Deployment, recreate, { dryRun: true })).spec.strategy).toEqual(recreate.strategy);
      expect(await read(Deployment)).toEqual(before);
    });

    it('keeps a field without an owner that is no default', async () => {
      await apply(Store, { byOuterRule: {} });
      const { metadata } = await read(Store);
      await scene.patch(Store, 'web', { spec: { key: 'cannot be made again' } });
      await scene.patch(Store, 'web', { metadata: { managedFields: metadata.managedFields } });
      const before = await read(Store);
      const error = await failureOf(apply(Store, { byOuterRule: {}, mode: 'plain' }));
      expect(error.message).toMatch(/fields are in the way.*failed rule/);
      expect(await read(Store)).toEqual(before);
    });

    it.each([
      ['invalid by itself', Deployment, pods, { ...pods, strategy: { type: 'Recreate', rollingUpdate: {} } }],
      ['invalid elsewhere', Deployment, pods, { ...recreate, minReadySeconds: -1 }],
      ["another Job's", Job, job('app:1'), job('app:2')],
      ["another StatefulSet's", StatefulSet, set, { ...set, ...onDelete, serviceName: 'other' }],
      ["a headless Service's", Service, { ports }, { ports, clusterIP: 'None' }],
    ])("gives the server's refusal of a manifest that is %s, and changes nothing", async (_, kind, first, second) => {
      await apply(kind, first);
      const before = await read(kind);
      const error = await failureOf(apply(kind, second));
      expect(error).toMatchObject({ code: 422, message: expect.stringMatching(/^Could not write/) });
      expect(await read(kind)).toEqual(before);
    });
  });
}
