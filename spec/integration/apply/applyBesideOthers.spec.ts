import { describe, expect, it } from '@jest/globals';
import { readFile, writeFile } from 'node:fs/promises';
import { childIndexes, childWatchOptions } from '../../../src/apply/children/childCache.js';
import { updateStatus, workloadsAvailable } from '../../../src/apply/index.js';
import { httpTransport } from '../../../src/http/httpTransport.js';
import {
  ConfigMap,
  Deployment,
  Endpoints,
  Job,
  Pod,
  ReplicaSet,
  Role,
  RoleBinding,
  Secret,
  Service,
  StatefulSet,
} from '../../../src/kinds/index.js';
import { isForbidden, manifest } from '../../../src/model/index.js';
import { rbac } from '../../apply/rules/writing.js';
import { fieldManager, spyOn, useScene } from '../../apply/support/scene.js';
import { config, crds, deployment, key, WebApp } from '../../apply/support/webApp.js';
import { failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { eventually, kubectl, usePlane } from '../support/plane.js';
import { ownerKindIsKnown } from '../support/webAppDeployment.js';

const plane = usePlane({
  crds,
  controllers: ['garbagecollector', 'deployment', 'replicaset', 'statefulset', 'job', 'endpoint'],
  apiServerFlags: [
    '--feature-gates=MutatingAdmissionPolicy=true',
    '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
    '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
  ],
});
const scene = useScene(() => httpTransport({ kubeConfig: plane.kubeConfig }));

const untilNames = (kind, names) => eventually(async () => expect(await scene.names(kind)).toEqual(names));
const untilCount = (kind, count) => eventually(async () => expect(await scene.names(kind)).toHaveLength(count));
const { deleteAll } = scene;

describe('beside the garbage collector', () => {
  /** The collector orphans only the children that it has heard of. It reads each kind's changes in order. */
  async function untilCollectorKnows(kind) {
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'none', uid: scene.namespace }];
    await scene.admin.create(kind, { metadata: { ...scene.ref('marker'), ownerReferences } });
    await eventually(async () => (await scene.get(kind, 'marker')) === undefined);
  }

  it("a deleted owner's children are collected, except in other namespaces", async () => {
    const namespace = await scene.newNamespace();
    await scene.apply({ configMaps: [config('near'), config('far', undefined, { namespace })], secrets: [key()] });
    await scene.admin.delete(WebApp, scene.owner);
    await untilNames(ConfigMap, []);
    await untilNames(Secret, []);
    expect(await scene.names(ConfigMap, namespace)).toEqual(['far']);
  });

  it('children that were orphaned stay so, and a new owner of the same name adopts them', async () => {
    const children = { configMaps: [config('a')], secrets: [key()] };
    const before = (await scene.apply(children)).children;
    for (const kind of [ConfigMap, Secret]) await untilCollectorKnows(kind);
    await scene.admin.delete(WebApp, scene.owner, { propagation: 'Orphan' });
    await untilNames(WebApp, []);
    await expect(scene.apply(children)).rejects.toThrow('is gone');
    await deleteAll({ operator: { cluster: scene.admin } });

    const owner = await scene.newOwner();
    const after = (await scene.apply(children, { owner })).children;
    for (const slot of ['configMaps', 'secrets']) {
      const { uid } = before[slot][0].metadata;
      expect(after[slot][0].metadata).toMatchObject({ uid, ownerReferences: [{ uid: owner.metadata.uid }] });
    }
  });

  it.each([
    ['Orphan', 'before', ['far']],
    ['Orphan', 'after', ['far']],
    ['Background', 'after', []],
  ])('deleteResources follows a deletion with %s, seen %s the collector', async (propagation, when, left) => {
    const namespace = await scene.newNamespace();
    await scene.apply({ configMaps: [config('near'), config('far', undefined, { namespace })] });
    await untilCollectorKnows(ConfigMap);
    const finalizers = ['example.com/clean-up'];
    await scene.patch(WebApp, 'shop', { metadata: { finalizers } });
    await scene.admin.delete(WebApp, scene.owner, { propagation });
    await eventually(async () => {
      scene.owner = await scene.get(WebApp, 'shop');
      expect(scene.owner.metadata.finalizers).toEqual(finalizers);
    });
    if (when === 'before') {
      scene.owner = { ...scene.owner, metadata: { ...scene.owner.metadata, finalizers: [...finalizers, 'orphan'] } };
      await scene.admin.delete(ConfigMap, scene.ref('near'));
    }
    expect((await deleteAll({ operator: { cluster: scene.admin } })).gone).toBe(true);
    expect(await scene.names(ConfigMap, namespace)).toEqual(left);
  });

  it('a pruned Job takes its pods along', async () => {
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'app:1' }] } };
    const slots = { jobs: Job };
    await scene.apply({ jobs: [manifest(Job, { metadata: { name: 'once' }, spec: { template } })] }, { slots });
    await untilCount(Pod, 1);
    await scene.apply({}, { slots });
    await untilCount(Pod, 0);
  });
});

describe("beside Kubernetes' controllers", () => {
  it('ReplicaSets and Endpoints that copy the marks are left alone', async () => {
    const slots = { services: Service, endpoints: Endpoints, replicaSets: ReplicaSet };
    const spec = { selector: { app: 'web' }, ports: [{ port: 80 }] };
    const services = [manifest(Service, { metadata: { name: 'web' }, spec })];
    const [service] = (await scene.apply({ services }, { slots })).children.services;
    // With the labels in its template too, the ReplicaSet has every mark.
    const web = deployment('web');
    Object.assign(web.spec.template.metadata.labels, service.metadata.labels);
    const children = { services, deployments: [web] };
    await scene.apply(children, { slots });

    await eventually(async () => {
      const cached = await scene.caches(slots);
      for (const kind of [Endpoints, ReplicaSet]) {
        expect(cached(kind).byIndex('ownerUid', scene.owner.metadata.uid)).toHaveLength(1);
      }
    });
    expect(await scene.applyAfterRestart(children, { slots })).toEqual([]);
  });

  it('real watches lead to rest, and show a scaling by kubectl', async () => {
    const snapshots = new Map();
    const options = { ...childWatchOptions(fieldManager), indexes: childIndexes };
    const watches = [ConfigMap, Secret, Deployment].map((kind) =>
      scene.admin.reflect(kind, options).subscribe((snapshot) => snapshots.set(kind, snapshot)),
    );
    const run = () => scene.apply({ deployments: [deployment('web')] }, { cached: (kind) => snapshots.get(kind) });
    const untilCached = (fields) =>
      eventually(() => expect(snapshots.get(Deployment).get(scene.ref('web'))).toMatchObject(fields));
    await eventually(() => snapshots.size === 3);

    await run();
    await untilCached({ status: { observedGeneration: 1, replicas: 1 } });
    scene.operator.sent();
    await run();
    expect(scene.operator.sent()).toEqual([]);

    await kubectl(plane, 'scale', 'deployment/web', '--replicas=3', `--namespace=${scene.namespace}`);
    await untilCached({ spec: { replicas: 3 } });
    expect((await run()).children.deployments[0].spec.replicas).toBe(1);
    watches.forEach((watch) => watch.unsubscribe());
  });

  it('workloads are available once their pods are ready, and not when a new rollout starts', async () => {
    const run = async (image) => {
      const spec = { ...deployment('db', { image }).spec, serviceName: 'db' };
      const statefulSets = [manifest(StatefulSet, { metadata: { name: 'db' }, spec })];
      const children = { deployments: [deployment('web', { image })], statefulSets };
      const applied = await scene.apply(children, { slots: { statefulSets: StatefulSet } });
      const owner = await updateStatus(scene.admin, applied, ({ deployments, statefulSets }) => ({
        conditions: [workloadsAvailable(deployments), workloadsAvailable(statefulSets, { type: 'Stored' })],
      }));
      return (await scene.admin.get(WebApp, owner)).status.conditions.map(({ status }) => status);
    };
    expect(await run('app:1')).toEqual(['False', 'False']);

    await untilCount(Pod, 2);
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z' }];
    for (const name of await scene.names(Pod)) {
      await eventually(async () =>
        scene.admin.patchStatus(Pod, await scene.get(Pod, name), { phase: 'Running', conditions }),
      );
    }
    await eventually(async () => expect(await run('app:1')).toEqual(['True', 'True']));

    expect(await run('app:2')).toEqual(['False', 'False']);
    await eventually(
      async () =>
        (await scene.get(Deployment, 'web')).status.updatedReplicas === 1 &&
        (await scene.names(ReplicaSet)).length === 2,
    );
    expect((await run('app:2'))[0]).toBe('False');
  });
});

describe('beside mutating admission', () => {
  async function mutate(group, resource, patches) {
    const metadata = { name: scene.namespace };
    const apiVersion = 'admissionregistration.k8s.io/v1beta1';
    const spec = {
      reinvocationPolicy: 'Never',
      matchConstraints: {
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': scene.namespace } },
        resourceRules: [
          { apiGroups: [group], apiVersions: ['v1'], resources: [resource], operations: ['CREATE', 'UPDATE'] },
        ],
      },
      mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: `[${patches.join(',')}]` } }],
    };
    const items = [
      { apiVersion, kind: 'MutatingAdmissionPolicy', metadata, spec },
      { apiVersion, kind: 'MutatingAdmissionPolicyBinding', metadata, spec: { policyName: metadata.name } },
    ];
    await kubectl(plane, 'create', '--filename=-', { input: { apiVersion: 'v1', kind: 'List', items } });
  }
  const untilMutated = (object, text) =>
    eventually(async () => {
      const flags = ['--dry-run=server', '--output=json', `--namespace=${scene.namespace}`, '--filename=-'];
      expect(await kubectl(plane, 'create', ...flags, { input: object })).toContain(text);
    });

  it('a rewritten image and an added argument cost no request, and hide no edit', async () => {
    const app = '/spec/template/spec/containers/0';
    await mutate('apps', 'deployments', [
      `JSONPatch{op: "replace", path: "${app}/image", value: "mirror/app:1"}`,
      `JSONPatch{op: "replace", path: "${app}/args", value: ["--fast", "--audited"]}`,
    ]);
    const children = { deployments: [deployment('web', { args: ['--fast'], workingDir: '/a' })] };
    await untilMutated(children.deployments[0], 'mirror/app:1');
    await scene.apply(children);
    expect(await scene.applyAfterRestart(children)).toEqual([]);
    await scene.patch(Deployment, 'web', [{ op: 'replace', path: `${app}/workingDir`, value: '/b' }]);
    const [web] = (await scene.apply(children)).children.deployments;
    expect(web.spec.template.spec.containers).toMatchObject([{ image: 'mirror/app:1', workingDir: '/a' }]);
  });

  it('a Secret that is rewritten differently each time is applied once in a process', async () => {
    await mutate('', 'secrets', [
      'JSONPatch{op: "replace", path: "/data/password", value: "c2VhbGVk"}',
      'JSONPatch{op: "add", path: "/data/nonce", value: oldObject == null ? "" : "AAAA" + oldObject.data.nonce}',
    ]);
    const children = { secrets: [manifest(Secret, { metadata: { name: 'db' }, stringData: { password: 'plain' } })] };
    await untilMutated(children.secrets[0], 'c2VhbGVk');
    for (const operator of [scene.start(), scene.start()]) {
      for (let run = 0; run < 3; run++) await scene.apply(children, { operator, cached: await scene.caches() });
      expect(operator.sent()).toEqual(['patch Secret db']);
    }
  });
});

describe('confined to one namespace', () => {
  it('the verbs that the manual lists suffice, and a Role is bound in the same call', async () => {
    const verbs = ['get', 'list', 'create', 'patch', 'delete'];
    const rules = [
      { apiGroups: ['', 'apps', 'rbac.authorization.k8s.io'], resources: ['*'], verbs },
      { apiGroups: ['example.com'], resources: ['webapps'], verbs: ['get'] },
      { apiGroups: ['example.com'], resources: ['webapps/status'], verbs: ['patch'] },
      { apiGroups: ['example.com'], resources: ['webapps/finalizers'], verbs: ['update'] },
    ];
    const metadata = scene.ref('operator');
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'operator' };
    await scene.admin.create(Role, { metadata, rules });
    await scene.admin.create(RoleBinding, {
      metadata,
      roleRef,
      subjects: [{ kind: 'ServiceAccount', name: 'operator' }],
    });
    await kubectl(plane, 'create', 'serviceaccount', 'operator', `--namespace=${scene.namespace}`);
    const token = await kubectl(plane, 'create', 'token', 'operator', `--namespace=${scene.namespace}`);
    const kubeConfig = `${plane.kubeConfig}.confined`;
    await writeFile(kubeConfig, (await readFile(plane.kubeConfig, 'utf8')).replace(plane.token, token.trim()));
    const logger = recordingLogger();
    const operator = spyOn(httpTransport({ kubeConfig }), { logger });
    try {
      await eventually(() => operator.cluster.get(WebApp, scene.owner));
      await ownerKindIsKnown(plane, `system:serviceaccount:${scene.namespace}:operator`, WebApp, scene.namespace);
      expect(isForbidden(await failureOf(operator.cluster.list(ConfigMap)))).toBe(true);

      const options = { operator, slots: rbac.slots };
      await scene.apply({ ...rbac.children, configMaps: [config('a'), config('b')], secrets: [key()] }, options);
      const applied = await scene.apply({ ...rbac.children, configMaps: [config('a', { colour: 'red' })] }, options);
      expect((await updateStatus(operator.cluster, applied, () => ({ url: 'a' }))).status.url).toBe('a');
      expect(await scene.names(ConfigMap)).toEqual(['a']);
      const pruningWarnings = logger.lines.splice(0).sort();
      expect(pruningWarnings).toContainEqual(expect.stringMatching(/kind Role behind .* RBAC forbids/));
      expect((await deleteAll({ operator, slots: rbac.slots })).gone).toBe(true);
      expect(logger.lines.sort()).toEqual(pruningWarnings);
      expect([await scene.names(ConfigMap), await scene.names(Role)]).toEqual([[], ['operator']]);
    } finally {
      operator.cluster.close();
    }
  });
});
