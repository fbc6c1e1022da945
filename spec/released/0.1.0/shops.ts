// An operator that writes everything in docs/stored-format.md. `stored.json` is what it left when the release ran it.
import { randomUUID } from 'node:crypto';
import type { Observable } from 'rxjs';
import {
  applyResources,
  controller,
  createOnce,
  defineResources,
  deleteResources,
  manifest,
  requeueAfter,
  updateStatus,
  workloadsAvailable,
  type Cluster,
  type ObjectOf,
  type Outcome,
} from 'rxkube';
import { conditionsSchema, customKind } from 'rxkube/crd';
import { ClusterRole, ConfigMap, Deployment, Namespace, Secret, Service, ServiceAccount } from 'rxkube/kinds';
import { z } from 'zod';

const group = { group: 'released.example.com', version: 'v1' };
const status = z.object({ children: z.int().optional(), conditions: conditionsSchema });

export const Shop = customKind({
  ...group,
  kind: 'Shop',
  plural: 'shops',
  namespaced: true,
  spec: z.object({ open: z.boolean() }),
  status,
});
export type Shop = ObjectOf<typeof Shop>;

export const Region = customKind({
  ...group,
  kind: 'Region',
  plural: 'regions',
  namespaced: false,
  spec: z.object({ zones: z.int() }),
  status,
});

/** No valid label value, and no valid `reportingController` either. */
const MANAGER = 'shop operator';

const main = defineResources(Shop, {
  configMaps: ConfigMap,
  secrets: Secret,
  services: Service,
  deployments: Deployment,
  clusterRoles: ClusterRole,
});
const extras = defineResources(Shop, { configMaps: ConfigMap }, { name: 'extras' });
const copies = defineResources(Shop, { configMaps: ConfigMap }, { name: 'copies' });
const ofRegion = defineResources(Region, { configMaps: ConfigMap });
const ofNamespace = defineResources(Namespace, { accounts: ServiceAccount });

const labels = { app: 'shop' };
const at = (name: string, namespace = 'sales') => ({ namespace, name });

/** The manifest of each child that is applied. */
export const manifests = {
  settings: manifest(ConfigMap, {
    metadata: { ...at('settings'), labels, annotations: { note: 'für "alle"' } },
    data: { theme: 'dark', Zone: 'b', '10': 'ten', '9': 'nine' },
  }),
  elsewhere: manifest(ConfigMap, { metadata: at('elsewhere', 'shared'), data: { theme: 'dark' } }),
  extra: manifest(ConfigMap, { metadata: at('extra'), data: { theme: 'dark' } }),
  copy: manifest(ConfigMap, { metadata: at('copy'), data: { theme: 'dark' } }),
  region: manifest(ConfigMap, { metadata: at('region', 'shared'), data: { theme: 'dark' } }),
  account: manifest(ServiceAccount, { metadata: at('robot', 'shared') }),
  login: manifest(Secret, { metadata: at('login'), data: { user: 'c2hvcA==' }, stringData: { password: 'example' } }),
  service: manifest(Service, { metadata: at('web'), spec: { selector: labels, ports: [{ port: 80 }] } }),
  deployment: manifest(Deployment, {
    metadata: at('web'),
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          containers: [
            {
              name: 'web',
              image: 'example.com/shop:1.0',
              ports: [{ containerPort: 80 }],
              resources: { requests: { cpu: '0.5' } },
            },
          ],
        },
      },
    },
  }),
  role: manifest(ClusterRole, {
    metadata: { name: 'shop-reader' },
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
  }),
};

const token = createOnce(Secret, { metadata: at('token') }, () => ({ stringData: { token: randomUUID() } }));

/** Creates what a user would: the namespaces and the owners. The CRDs have to be there. */
export async function createOwners(hub: Cluster, spoke: Cluster): Promise<void> {
  for (const name of ['sales', 'shared']) await hub.create(Namespace, { metadata: { name } });
  await spoke.create(Namespace, { metadata: { name: 'sales' } });
  await hub.create(Shop, { metadata: at('shop'), spec: { open: true } }, { fieldManager: 'user' });
  await hub.create(Region, { metadata: { name: 'north' }, spec: { zones: 3 } }, { fieldManager: 'user' });
}

/** An open shop has children in three sets, one of them on `spoke`. A closed shop has none. */
export function shopOperator(hub: Cluster, spoke: Cluster): Observable<Outcome> {
  return controller(hub, Shop, {
    name: MANAGER,
    owns: [main, extras],
    async reconcile(shop, { apply, setStatus, record }) {
      const ifOpen = <T>(...children: T[]): T[] => (shop.spec.open ? children : []);
      const applied = await apply(
        main.prepare(shop, {
          configMaps: ifOpen(manifests.settings, manifests.elsewhere),
          secrets: [...ifOpen(manifests.login), ...ifOpen(token)],
          services: ifOpen(manifests.service),
          deployments: ifOpen(manifests.deployment),
          clusterRoles: ifOpen(manifests.role),
        }),
      );
      await apply(extras.prepare(shop, { configMaps: ifOpen(manifests.extra) }));
      await apply(copies.prepare(shop, { configMaps: ifOpen(manifests.copy) }), { target: spoke });
      if (shop.status?.observedGeneration !== shop.metadata.generation) {
        await record({ reason: shop.spec.open ? 'Opened' : 'Closed', message: 'The spec has changed' });
      }
      await setStatus(applied, (children) => ({
        children: Object.values(children).flat().length,
        conditions: [
          { type: 'Reconciled', status: 'True', reason: 'Applied', message: 'The children match the spec' },
          // Its message is for people, and may change.
          { ...workloadsAvailable(children.deployments), message: 'See the Deployment' },
        ],
      }));
    },
    finalizer: {
      name: 'released.example.com/clean-up',
      async cleanUp(shop, { signal }) {
        const options = { fieldManager: MANAGER, signal };
        const deletions = [
          await deleteResources(hub, main, shop, options),
          await deleteResources(hub, extras, shop, options),
          await deleteResources(hub, copies, shop, { ...options, target: spoke }),
        ];
        return deletions.every(({ gone }) => gone) ? undefined : requeueAfter(50);
      },
    },
  });
}

/** Without a controller: a child for a cluster-scoped owner, and one for an owner of the core group. */
export async function applyOthers(hub: Cluster): Promise<void> {
  const options = { fieldManager: 'others' };
  const region = (await hub.get(Region, { name: 'north' }))!;
  const applied = await applyResources(hub, ofRegion.prepare(region, { configMaps: [manifests.region] }), options);
  await updateStatus(hub, applied, ({ configMaps }) => ({ children: configMaps.length }));
  const namespace = (await hub.get(Namespace, { name: 'shared' }))!;
  await applyResources(hub, ofNamespace.prepare(namespace, { accounts: [manifests.account] }), options);
}
