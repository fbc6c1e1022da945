// One short story for each operator, to learn which RBAC verbs it needs. A demo's own story will not do, because its
// requests cannot be told from the operator's. These go through `direct`, which is not recorded.
import { firstValueFrom, of, type Observable } from 'rxjs';
import { whileLeader, type Cluster, type Kind, type KubeObject, type Ref } from 'rxkube';
import { crdOf, installCrds, type CustomKind } from 'rxkube/crd';
import { ConfigMap, Lease, Pod, Secret, Service } from 'rxkube/kinds';
import { fixture, memoryCluster, type MemoryCluster } from 'rxkube/testing';
import { podChecker } from './demos/dashboard/operator.js';
import { podsOf } from './demos/dashboard/pods.js';
import { SharedConfig } from './demos/hub/kinds.js';
import { hubOperator } from './demos/hub/operator.js';
import { PodGroup } from './demos/selector/kinds.js';
import { selectorOperator } from './demos/selector/operator.js';
import { waitFor } from './demos/stage.js';
import { MyThing, MyThingConfig } from './demos/things/kinds.js';
import { thingOperator } from './demos/things/operator.js';
import { WebApp } from './demos/web-app/kinds.js';
import { webAppOperator } from './demos/web-app/operator.js';
import { loggerLiteral } from './literals.js';
import { applyOthers, createOwners, Region, Shop, shopOperator } from './shops.js';

const namespace = 'default';
const at = (name: string) => ({ namespace, name });

const clusterWith = (kinds: readonly CustomKind[], name = 'hub') =>
  memoryCluster({ name, labels: { name }, objects: kinds.map(crdOf), logger: loggerLiteral() });

const until = <T extends KubeObject>(cluster: Cluster, kind: Kind<T>, ref: Ref, test: (object?: T) => unknown) =>
  waitFor(cluster.reflect(kind), (all) => test(all.get(ref)), AbortSignal.timeout(30_000));

async function during(operator: Observable<unknown>, story: () => Promise<unknown>): Promise<void> {
  const stop = new AbortController();
  const failed = new Promise((_, error) => {
    const subscription = operator.subscribe({ error });
    stop.signal.onabort = () => subscription.unsubscribe();
  });
  await Promise.race([story(), failed]).finally(() => stop.abort());
}

/** Each story gives the clusters that its operator used. */
export const stories: Record<string, () => Promise<MemoryCluster[]>> = {
  async things() {
    const cluster = clusterWith([MyThing, MyThingConfig]);
    const { direct } = cluster;
    await direct.create(MyThing, { metadata: at('left') });
    await direct.create(MyThingConfig, { metadata: at('blue'), spec: { myThingRef: 'left' } });
    await during(thingOperator(cluster, namespace), () =>
      until(direct, MyThing, at('left'), (thing) => thing?.status?.configs?.length),
    );
    return [cluster];
  },

  async selector() {
    const cluster = clusterWith([PodGroup]);
    const { direct } = cluster;
    const spec = { containers: [{ name: 'shop', image: 'example.com/shop:1.0' }] };
    await direct.create(Pod, { metadata: { ...at('a'), labels: { track: 'stable' } }, spec });
    await direct.create(PodGroup, { metadata: at('stable'), spec: { selector: { matchLabels: { track: 'stable' } } } });
    await during(selectorOperator(cluster, { namespace }), () =>
      until(direct, PodGroup, at('stable'), (group) => group?.status?.pods?.length),
    );
    return [cluster];
  },

  async dashboard() {
    const spec = { containers: [{ name: 'shop', image: 'example.com/shop:1.0' }] };
    const cluster = memoryCluster({ objects: [fixture(Pod, { spec })] });
    await firstValueFrom(podChecker(podsOf(cluster)));
    return [cluster];
  },

  async 'web-app'() {
    const cluster = clusterWith([WebApp]);
    const { direct } = cluster;
    const shows = (reason: string, generation: number) =>
      until(direct, WebApp, at('shop'), (app) =>
        app?.status?.conditions?.some((one) => one.reason === reason && one.observedGeneration === generation),
      );
    const lease = { namespace, name: 'web-app', retryPeriod: 50 };
    await during(webAppOperator(cluster, { namespace }).pipe(whileLeader(cluster, lease)), async () => {
      const roleGroups = [{ role: 'web' }, { role: 'worker' }, { role: 'store' }] as const;
      const spec = { image: 'example.com/shop:1.0', credentialsSecret: 'login', roleGroups };
      await direct.create(WebApp, { metadata: at('shop'), spec });
      await shows('CredentialsMissing', 1);
      await direct.create(Secret, { metadata: at('login'), stringData: { username: 'shop', password: 'example' } });
      await shows('Applied', 1);
      await direct.delete(Service, at('shop-web-default'));
      await until(direct, Service, at('shop-web-default'), Boolean);
      const fewer = [{ role: 'web', name: 'other', replicas: 1, config: {} }] as const;
      await direct.patch(WebApp, at('shop'), { spec: { roleGroups: fewer } });
      await shows('Applied', 2);
      await until(direct, Lease, at('web-app'), (held) => held?.spec?.renewTime !== held?.spec?.acquireTime);
    });
    return [cluster];
  },

  async hub() {
    const [hub, spoke] = [clusterWith([SharedConfig]), clusterWith([], 'spoke')];
    const copied = () => until(spoke.direct, ConfigMap, at('banner'), (copy) => copy?.data?.['text'] === 'Hello');
    await during(hubOperator(hub, of([spoke]), { namespace }), async () => {
      const spec = { clusters: 'name=spoke', data: { text: 'Hello' } };
      await hub.direct.create(SharedConfig, { metadata: at('banner'), spec });
      await until(hub.direct, SharedConfig, at('banner'), (one) => one?.status?.placements?.[0]?.state === 'Synced');
      await spoke.direct.patch(ConfigMap, at('banner'), { data: { text: 'Oops' } });
      await copied();
      await hub.direct.delete(SharedConfig, at('banner'));
      await until(hub.direct, SharedConfig, at('banner'), (config) => !config);
    });
    return [hub, spoke];
  },

  async shops() {
    const [hub, spoke] = [clusterWith([]), clusterWith([], 'spoke')];
    const shop = { namespace: 'sales', name: 'shop' };
    await installCrds(hub, [Shop, Region]);
    await createOwners(hub.direct, spoke.direct);
    await applyOthers(hub);
    await during(shopOperator(hub, spoke), async () => {
      await until(hub.direct, Shop, shop, (found) => found?.status);
      await hub.direct.delete(Shop, shop);
      await until(hub.direct, Shop, shop, (found) => !found);
    });
    return [hub, spoke];
  },
};
