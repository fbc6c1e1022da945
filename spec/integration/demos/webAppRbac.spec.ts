import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { filter, firstValueFrom, lastValueFrom, of, ReplaySubject } from 'rxjs';
import {
  applyResources,
  clustersFromSecrets,
  controller,
  defineResources,
  deleteResources,
  handOver,
  manifest,
  references,
  updateStatus,
  whileLeader,
} from 'rxkube';
import { crdOf, customKind, installCrds, migrateStorage } from 'rxkube/crd';
import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  CustomResourceDefinition,
  Role,
  RoleBinding,
  Secret,
  ServiceAccount,
  ValidatingWebhookConfiguration,
} from 'rxkube/kinds';
import { z } from 'zod';
import { WebApp } from '../../../demos/web-app/kinds.js';
import { probe } from '../../../src/testing/controlPlane/probe.js';
import { keepTrusted } from '../../../src/webhooks/trust/keepTrusted.js';
import { shopIn } from '../../demos/webAppShop.js';
import { silentLogger } from '../../support/loggers.js';
import { definitionOf, trustOptionsOf, validator } from '../../webhooks/trust/replicas.js';
import { startFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, START_LIMIT, usePlane } from '../support/plane.js';
import { ownerKindIsKnown, STRICT_OWNERS } from '../support/webAppDeployment.js';

const plane = usePlane({ crds: [crdOf(WebApp)], apiServerFlags: [STRICT_OWNERS] });

/** A grant is a verb and a resource, as in "patch webapps/status.demo.rxkube.example.com". */
const grants = (resource, ...verbs) => verbs.map((verb) => `${verb} ${resource}`);
const APPS = 'webapps.demo.rxkube.example.com';
const RBAC = 'rbac.authorization.k8s.io';
const STAND_INS = {
  'the kind': APPS,
  "the kind's status": APPS.replace('.', '/status.'),
  "the kind's finalizers": APPS.replace('.', '/finalizers.'),
  'each declared kind': 'configmaps',
  'each related kind': 'configmaps',
  'each installed kind': '*.trial.example.com',
  'the migrated kind': '*.trial.example.com',
  'each kind of configuration': 'validatingwebhookconfigurations.admissionregistration.k8s.io',
};

/** The grants of each feature in docs/rbac.md. */
const DOCUMENTED = new Map<string, string[]>();
for (const line of readFileSync('docs/rbac.md', 'utf8').split('\n')) {
  const [, feature, resource, verbs, note] = line.split('|').map((cell) => cell.trim().replaceAll('`', ''));
  if (!line.startsWith('|') || !/^[a-z]/.test(verbs) || feature === 'feature' || note === undefined) continue;
  if (feature) DOCUMENTED.set(feature, []);
  [...DOCUMENTED.values()].at(-1)!.push(...grants(STAND_INS[resource] ?? resource, ...verbs.split(', ')));
}

/** A new ServiceAccount that has these grants, once the server knows of them. */
async function accountWith(granted: string[], namesIn?: (namespace: string) => string[]) {
  const namespace = await freshNamespace(plane);
  const rules = granted.map((grant) => {
    const [, verb, resource, group] = /^(\S+) ([^.]+)\.?(.*)$/.exec(grant)!;
    const resourceNames = verb === 'create' ? undefined : namesIn?.(namespace);
    return { verbs: [verb], resources: [resource], apiGroups: [group], resourceNames };
  });
  const metadata = { name: namespace };
  const marker = { verbs: ['get'], nonResourceURLs: ['/granted'] };
  await plane.cluster.create(ServiceAccount, { metadata: { namespace, name: 'trial' } });
  await plane.cluster.create(ClusterRole, { metadata, rules: [...rules, marker] });
  await plane.cluster.create(ClusterRoleBinding, {
    metadata,
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: namespace },
    subjects: [{ kind: 'ServiceAccount', namespace, name: 'trial' }],
  });
  const post = async (path, spec) => JSON.parse((await probe(plane, path, { spec })).body).status;
  const user = `system:serviceaccount:${namespace}:trial`;
  const question = { user, nonResourceAttributes: { verb: 'get', path: '/granted' } };
  await eventually(async () => (await post('/apis/authorization.k8s.io/v1/subjectaccessreviews', question)).allowed);
  const { token } = await post(`/api/v1/namespaces/${namespace}/serviceaccounts/trial/token`, {});
  return { namespace, user, token };
}

/** Gives `use` a cluster with these grants, an app, and ways to cause what only happens now and then. */
async function asAccountWith(granted: string[], use: (trial) => Promise<unknown>, namesIn?) {
  const { namespace, token } = await accountWith(granted, namesIn);
  const shop = shopIn(plane.cluster, namespace);
  const app = await shop.create();
  const proxy = await startFaultProxy({ ...plane, token });
  const cluster = proxy.connect({ logger: silentLogger });
  const trial = {
    ...{ cluster, proxy, app, namespace, at: shop.at },
    refusals: () => proxy.requests.filter(({ code }) => code === 403),
    /** Makes the version that the account knows stale. */
    touch: (kind, ref) => plane.cluster.patch(kind, ref, { metadata: { labels: { touched: 'yes' } } }),
    /** The first value of a stream that stays open, once it has as many watches. */
    async first(source, watches = 1) {
      const values = new ReplaySubject();
      source.subscribe(values);
      const value = await firstValueFrom(values);
      await eventually(() => proxy.watches.length === watches || trial.refusals().length > 0);
      return value;
    },
    async control(options, watches?) {
      const base = { name: 'trial', watch: { namespace }, reconcile: () => undefined };
      const outcome = await trial.first(controller(cluster, WebApp, { ...base, ...options }), watches);
      if (outcome.error) throw outcome.error;
    },
  };
  await use(trial).finally(() => proxy.stop());
}

const resources = defineResources(WebApp, { configMaps: ConfigMap });
const applyMaps = (cluster, app, ...names) => {
  const configMaps = names.map((name) => manifest(ConfigMap, { metadata: { name } }));
  return applyResources(cluster, resources.prepare(app, { configMaps }), { fieldManager: 'trial' });
};
const bind = ({ cluster, at }, name) =>
  cluster.apply(
    RoleBinding,
    { metadata: at('binding'), roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name } },
    { fieldManager: 'trial' },
  );

/** Keeps certificates until they are trusted. The operator's name is that of its namespace, and no hook matches anything. */
const trust = ({ cluster, first, namespace }, options, watches) =>
  first(
    keepTrusted(cluster, {
      ...trustOptionsOf({ name: namespace, namespace, hooks: [], ...options }),
      logger: silentLogger,
    }).pipe(filter(({ type }) => type === 'trusted')),
    watches,
  );

const CONTROLLER = grants(APPS, 'list', 'watch');
const OWNER_REFERENCES = grants(STAND_INS["the kind's finalizers"], 'update');
const OWN_CERTIFICATES = DOCUMENTED.get('its own certificates')!;
/** A server looks once for a leftover configuration of each type that it does not use, and ignores a refusal. */
const UNUSED_TYPES = ['mutating', 'validating'].map(
  (type) => `get ${type}webhookconfigurations.admissionregistration.k8s.io`,
);
const BINDINGS = grants(`rolebindings.${RBAC}`, 'create', 'patch');

/** How each feature is used to the full, and what other features that takes. */
const USES: Record<string, [use: (trial) => Promise<unknown>, besides?: string[]]> = {
  'watch, reflect': [({ cluster, first }) => first(cluster.reflect(WebApp, { metadataOnly: true }))],
  get: [({ cluster, app }) => cluster.get(WebApp, app)],
  list: [({ cluster }) => cluster.list(WebApp)],
  create: [({ cluster, app, at }) => cluster.create(WebApp, { metadata: at('new'), spec: app.spec })],
  apply: [
    ({ cluster, app, at }) => cluster.apply(WebApp, { metadata: at('new'), spec: app.spec }, { fieldManager: 'a' }),
  ],
  patch: [({ cluster, app }) => cluster.patch(WebApp, app, { spec: { image: 'new' } })],
  edit: [
    async ({ cluster, app, namespace }) => {
      const apps = await firstValueFrom(
        plane.cluster.reflect(WebApp, { namespace, transform: ({ spec }) => ({ spec }) }),
      );
      await cluster.edit(WebApp, apps.get(app), (draft) => draft.spec.roleGroups.pop());
    },
  ],
  patchStatus: [({ cluster, app }) => cluster.patchStatus(WebApp, app, { urls: ['a'] })],
  delete: [({ cluster, app }) => cluster.delete(WebApp, app)],

  applyResources: [
    async ({ cluster, app, at }) => {
      await plane.cluster.create(ConfigMap, { metadata: at('adopted') });
      await applyMaps(cluster, app, 'new', 'adopted');
      await applyMaps(cluster, app);
    },
    OWNER_REFERENCES,
  ],
  'replace with handOver': [
    async ({ cluster, app }) => {
      const set = defineResources(WebApp, { configMaps: ConfigMap }, { replace: { configMaps: {} } });
      for (const version of ['1', '2']) {
        const frozen = manifest(ConfigMap, { metadata: { name: 'frozen' }, immutable: true, data: { version, a: '' } });
        const prepared = set.prepare(app, { configMaps: [handOver(frozen, ['data.a'])] });
        await applyResources(cluster, prepared, { fieldManager: 'trial' });
      }
    },
    [...OWNER_REFERENCES, ...DOCUMENTED.get('applyResources')!],
  ],
  deleteResources: [
    async ({ cluster, proxy, app, at, touch }) => {
      await applyMaps(plane.cluster, app, 'child');
      proxy.fault('delete', { before: () => touch(ConfigMap, at('child')) }, { times: 1 });
      await deleteResources(cluster, resources, app, { fieldManager: 'trial' });
    },
  ],
  'deleteResources with retain': [
    async ({ cluster, app }) => {
      await applyMaps(plane.cluster, app, 'child');
      const set = defineResources(WebApp, { configMaps: ConfigMap }, { retain: ['configMaps'] });
      await deleteResources(cluster, set, app, { fieldManager: 'trial' });
    },
    DOCUMENTED.get('deleteResources'),
  ],
  'updateStatus, setStatus, setConditions': [
    async ({ cluster, app, touch }) => {
      const applied = await applyMaps(plane.cluster, app);
      await touch(WebApp, app);
      await updateStatus(cluster, applied, () => ({ urls: ['a'] }));
    },
  ],

  controller: [({ control }) => control({})],
  related: [
    ({ cluster, control }) => control({ related: { a: references(cluster, ConfigMap, () => []) } }, 2),
    CONTROLLER,
  ],
  owns: [({ control }) => control({ owns: resources }, 2), CONTROLLER],
  finalizer: [
    async ({ app, control, touch }) => {
      const name = 'example.com/trial';
      await plane.cluster.patch(WebApp, app, { metadata: { finalizers: [name] } });
      await plane.cluster.delete(WebApp, app);
      await control({ finalizer: { name, cleanUp: () => touch(WebApp, app) } });
    },
    CONTROLLER,
  ],
  record: [
    ({ control }) =>
      control({
        async reconcile(_, { record }) {
          for (const message of ['Again', 'Again']) await record({ reason: 'Tried', message });
        },
      }),
    CONTROLLER,
  ],

  'whileLeader, leaderElection': [({ cluster, at }) => lastValueFrom(of(1).pipe(whileLeader(cluster, at('lease'))))],
  clustersFromSecrets: [({ cluster, first, namespace }) => first(clustersFromSecrets(cluster, { namespace }))],
  installCrds: [
    ({ cluster, namespace }) => {
      const id = namespace.replace('-', '');
      const names = { group: 'trial.example.com', version: 'v1', kind: `K${id}`, plural: `${id}s` };
      return installCrds(cluster, [customKind({ ...names, namespaced: true, spec: z.object({}) })]);
    },
  ],
  migrateStorage: [
    async ({ cluster, proxy, namespace, at, touch }) => {
      const id = namespace.replace('-', '');
      const names = { group: 'trial.example.com', kind: `K${id}`, plural: `${id}s`, namespaced: true };
      const [V1, V2] = ['v1', 'v2'].map((version) => customKind({ ...names, version, spec: z.object({}) }));
      await installCrds(plane.cluster, [V1]);
      await plane.cluster.create(V1, { metadata: at('old'), spec: {} });
      const { spec } = crdOf(V2);
      const versions = [...spec.versions, { ...crdOf(V1).spec.versions[0], storage: false }];
      await installCrds(plane.cluster, [{ ...crdOf(V2), spec: { ...spec, versions } }]);
      proxy.fault('patch', { before: () => touch(V1, at('old')) }, { times: 1 });
      await migrateStorage(cluster, V2, { settleDelay: 0 });
    },
  ],

  'its own certificates': [
    async (trial) => {
      await trust(trial, {}, 1);
      const ref = trial.at(`${trial.namespace}-webhook-tls`);
      await plane.cluster.patch(Secret, ref, { data: { 'ca.key': '' } });
      await eventually(
        async () => (await plane.cluster.get(Secret, ref))!.data!['ca.key'] !== '' || trial.refusals().length > 0,
      );
    },
    UNUSED_TYPES,
  ],
  'configurations from manifests': [
    async (trial) => {
      const [configuration]: any = trustOptionsOf({ name: trial.namespace, hooks: [validator] }).configurations;
      await plane.cluster.create(ValidatingWebhookConfiguration, configuration);
      await trust(trial, { hooks: [validator] }, 2);
    },
    [...OWN_CERTIFICATES, UNUSED_TYPES[0]],
  ],
  'configurations of its own': [
    async (trial) => {
      await trust(trial, { hooks: [validator] }, 2);
      await trust(trial, {}, 2);
    },
    [...OWN_CERTIFICATES, UNUSED_TYPES[0]],
  ],
  'the CA of converting': [
    async (trial) => {
      const definition = definitionOf(`${trial.namespace}.example.com`, 'https://127.0.0.1:1/convert');
      await plane.cluster.create(CustomResourceDefinition, definition);
      await trust(trial, { definitions: [definition.metadata.name] }, 2);
    },
    [...OWN_CERTIFICATES, ...UNUSED_TYPES],
  ],

  'an owner reference': [
    async ({ cluster, app, at }) => {
      await plane.cluster.create(ConfigMap, { metadata: at('adopted') });
      await applyMaps(cluster, app, 'adopted');
    },
    [...grants('configmaps', 'list', 'get', 'create', 'patch'), ...grants(APPS, 'get')],
  ],
  'a binding to a role': [(trial) => bind(trial, 'system:node'), BINDINGS],
  'a Role': [
    ({ cluster, at }) =>
      cluster.create(Role, { metadata: at('role'), rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] }),
    grants(`roles.${RBAC}`, 'create'),
  ],
};

beforeAll(async () => {
  const { user } = await accountWith([...OWNER_REFERENCES, 'create configmaps']);
  await ownerKindIsKnown(plane, user);
}, START_LIMIT);

it('every feature in the tables of docs/rbac.md is tried here', () => {
  expect([...DOCUMENTED.keys()]).toEqual(Object.keys(USES));
});

describe.each(Object.entries(USES))('%s', (feature, [use, besides = []]) => {
  const documented = DOCUMENTED.get(feature) ?? [];

  it('works with the documented verbs', () =>
    asAccountWith([...besides, ...documented], async (trial) => {
      await use(trial);
      expect(trial.refusals()).toEqual([]);
    }));

  it.each(documented)('is refused without %s', (missing) =>
    asAccountWith([...besides, ...documented.filter((grant) => grant !== missing)], async (trial) => {
      // Some features fail, some go on, and some retry for ever.
      use(trial).catch(() => undefined);
      await eventually(() => expect(trial.refusals()).not.toEqual([]));
    }),
  );
});

it('an account that holds all of a role may bind it without the verb bind', () =>
  asAccountWith(BINDINGS, async (trial) => {
    const ownRole = trial.namespace;
    await expect(bind(trial, ownRole)).resolves.toMatchObject({ roleRef: { name: ownRole } });
  }));

it.each(['its own certificates', 'configurations of its own', 'the CA of converting'])(
  '%s: all verbs but create can be limited to names',
  (feature) => {
    const [use, besides = []] = USES[feature];
    return asAccountWith(
      [...besides, ...DOCUMENTED.get(feature)!],
      (trial) => use(trial).then(() => expect(trial.refusals()).toEqual([])),
      (name) => [name, `${name}-webhook-tls`, `things.${name}.example.com`],
    );
  },
);
