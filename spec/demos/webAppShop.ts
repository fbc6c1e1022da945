import { Event, Secret } from 'rxkube/kinds';
import { WebApp } from '../../demos/web-app/kinds.js';
import { resources } from '../../demos/web-app/steps/apply.js';

export const PASSWORD = 'a-password-to-look-for';
export const [web, canary, worker, store] = [
  { role: 'web', replicas: 2 },
  { role: 'web', name: 'canary' },
  { role: 'worker' },
  { role: 'store' },
];

/** The children of the whole shop, in the order of their tiers. */
export const TIERS = [
  ['ServiceAccount shop-pods'],
  ['RoleBinding shop-pods'],
  [
    'Secret shop-key',
    'ConfigMap shop-store-default',
    'ConfigMap shop-web-canary',
    'ConfigMap shop-web-default',
    'ConfigMap shop-worker-default',
  ],
  ['Service shop-store-default', 'Service shop-web-canary', 'Service shop-web-default'],
  [
    'StatefulSet shop-store-default',
    'Deployment shop-web-canary',
    'Deployment shop-web-default',
    'Deployment shop-worker-default',
  ],
];
export const CHILDREN = TIERS.flat();

/** A logger for operators whose failures are the point of the test. */

export const titleOf = ({ kind, metadata }) => `${kind} ${metadata.name}`;

/** What the user of an app called "shop" does and sees, in one namespace of any cluster. */
export function shopIn(cluster, namespace) {
  const at = (name) => ({ namespace, name });
  const read = () => cluster.get(WebApp, at('shop'));

  async function children() {
    const selection = { namespace, labelSelector: 'rxkube/owner-uid' };
    return (await Promise.all(Object.values(resources.slots).map((kind) => cluster.list(kind, selection)))).flat();
  }

  return {
    namespace,
    at,
    read,
    children,
    titles: async () => (await children()).map(titleOf),
    create: (spec = {}, name = 'shop') =>
      cluster.create(WebApp, {
        metadata: at(name),
        spec: { image: 'shop:1', credentialsSecret: 'login', roleGroups: [web, canary, worker, store], ...spec },
      }),
    createCredentials: (stringData: object = { username: 'shop', password: PASSWORD }) =>
      cluster.create(Secret, { metadata: at('login'), stringData }),
    change: (spec) => cluster.patch(WebApp, at('shop'), { spec }),
    /** The Events about apps. Kubernetes writes others, about the children, at moments of its own choosing. */
    events: async () =>
      (await cluster.list(Event, { namespace })).filter(({ regarding }) => regarding.kind === 'WebApp'),
    key: async () => (await cluster.get(Secret, at('shop-key')))?.data.key,
    /** The condition of this type, if it describes the app's present generation. */
    async condition(type = 'Reconciled') {
      const { metadata, status } = await read();
      return status?.conditions?.find((one) => one.type === type && one.observedGeneration === metadata.generation);
    },
  };
}
