import assert from 'node:assert/strict';
import { matches, readinessOf, scale } from 'rxkube';
import { crdOf } from 'rxkube/crd';
import { ConfigMap, Deployment, Job, PersistentVolumeClaim, Pod, Secret, Service, StatefulSet } from 'rxkube/kinds';
import type { SimulationOptions } from 'rxkube/testing';
import { Database, ServiceMonitor } from '../../../../demos/database/kinds.js';
import { databaseOperator } from '../../../../demos/database/operator.js';
import { finishMigration, startApi, startServer } from '../../../../demos/database/standIns.js';
import { PodGroup } from '../../../../demos/selector/kinds.js';
import { selectorOperator } from '../../../../demos/selector/operator.js';
import { MyThing, MyThingConfig } from '../../../../demos/things/kinds.js';
import { thingOperator } from '../../../../demos/things/operator.js';
import { WebApp } from '../../../../demos/web-app/kinds.js';
import { webAppOperator } from '../../../../demos/web-app/operator.js';
import { imageOf } from '../../../apply/support/workloads.js';
import { namesOf } from '../../../support/objects.js';

const at = (name: string) => ({ namespace: 'default', name });

export const things: SimulationOptions = {
  objects: [crdOf(MyThing), crdOf(MyThingConfig)],
  operator: ({ cluster }) => thingOperator(cluster),
  async workload({ cluster, rest, sleep }) {
    const point = (name: string, myThingRef: string) =>
      cluster.apply(MyThingConfig, { metadata: at(name), spec: { myThingRef } }, { fieldManager: 'user' });
    for (const name of ['left', 'right']) await cluster.create(MyThing, { metadata: at(name) });
    await point('blue', 'left');
    await rest();
    await point('blue', 'right');
    await rest();
    // Each of these lands while the run for the one before is under way.
    await point('green', 'left');
    await sleep(52);
    await point('green', 'right');
    await sleep(52);
    await cluster.delete(MyThing, at('right'));
    await cluster.create(MyThing, { metadata: at('right') });
    await rest();
    await cluster.delete(MyThingConfig, at('blue'));
  },
  invariant({ cluster }) {
    for (const { metadata, status } of cluster.list(MyThing)) {
      const configs = cluster.list(MyThingConfig).filter(({ spec }) => spec.myThingRef === metadata.name);
      assert.deepEqual([...status!.configs!], [...namesOf(configs)]);
    }
  },
};

export const selector: SimulationOptions = {
  objects: [crdOf(PodGroup)],
  operator: ({ cluster }) => selectorOperator(cluster),
  async workload({ cluster, rest }) {
    for (const track of ['stable', 'canary']) {
      await cluster.create(PodGroup, { metadata: at(track), spec: { selector: { matchLabels: { track } } } });
    }
    for (const [name, track] of Object.entries({ a: 'stable', b: 'stable', c: 'canary' })) {
      const containers = [{ name: 'shop', image: 'example.com/shop:1.0' }];
      await cluster.create(Pod, { metadata: { ...at(name), labels: { track } }, spec: { containers } });
    }
    await rest();
    await cluster.patch(Pod, at('b'), { metadata: { labels: { track: 'canary' } } });
    await rest();
    await cluster.delete(Pod, at('c'));
    await rest();
    const matchExpressions = [{ key: 'track', operator: 'Exists' as const }];
    await cluster.patch(PodGroup, at('stable'), { spec: { selector: { matchLabels: null, matchExpressions } } });
  },
  invariant({ cluster }) {
    for (const { spec, status } of cluster.list(PodGroup)) {
      const pods = cluster.list(Pod).filter(({ metadata }) => matches(spec.selector, metadata.labels));
      assert.deepEqual([...status!.pods!], [...namesOf(pods)]);
    }
  },
};

/** The story of the demo, and then the app's deletion. */
export const webApp: SimulationOptions = {
  objects: [crdOf(WebApp)],
  operator: ({ cluster }) => webAppOperator(cluster),
  async workload({ cluster, rest }) {
    const [web, worker, store] = [{ role: 'web', replicas: 2 }, { role: 'worker' }, { role: 'store' }] as const;
    const canary = (THEME: string) => ({ role: 'web', name: 'canary', config: { THEME } }) as const;
    const setGroups = (...roleGroups: object[]) =>
      cluster.patch(WebApp, at('shop'), [{ op: 'replace', path: '/spec/roleGroups', value: roleGroups }]);
    const roleGroups = [web, canary('light'), worker, store];
    const spec = { image: 'example.com/shop:1.0', credentialsSecret: 'shop-credentials', roleGroups };

    await cluster.create(WebApp, { metadata: at('shop'), spec });
    await rest();
    await cluster.create(Secret, { metadata: at('shop-credentials'), stringData: { username: 'a', password: 'b' } });
    await rest();
    await setGroups(web, canary('dark'), worker, store);
    await rest();
    await cluster.delete(Service, at('shop-web-default'));
    await rest();
    await setGroups(web, worker, store);
    await rest();
    await setGroups(web, worker);
    await rest();
    await cluster.delete(WebApp, at('shop'));
  },
  random: [{ kind: Secret, name: 'shop-key', path: 'data.key' }],
  invariant({ cluster }) {
    const app = cluster.get(WebApp, at('shop'));
    const workloads = [...cluster.list(Deployment), ...cluster.list(StatefulSet)];
    if (!app) return assert.equal(workloads.length, 0);
    const reconciled = app.status!.conditions!.find(({ type }) => type === 'Reconciled')!;
    assert.equal(reconciled.observedGeneration, app.metadata.generation);
    if (reconciled.status === 'True') assert.equal(workloads.length, app.spec.roleGroups.length);
  },
  // No pod starts without its settings.
  always: ({ cluster }) => cluster.list(Deployment).every((deployment) => cluster.get(ConfigMap, deployment)),
};

/** The story of the demo, with a migration that fails, and a version that comes while another is being migrated. */
export const database: SimulationOptions = {
  objects: [crdOf(Database)],
  absent: [ServiceMonitor],
  operator: ({ cluster }) => databaseOperator(cluster),
  async workload({ cluster, rest }) {
    const shop = at('shop');
    const moveTo = (version: string) => cluster.patch(Database, shop, { spec: { version } });
    const steps = [
      () => cluster.create(Database, { metadata: shop, spec: { version: '1', storage: '1Gi' } }),
      () => startServer(cluster, shop),
      () => finishMigration(cluster, shop),
      () => scale(cluster, Deployment, at('shop-api'), 5).then(() => moveTo('2')),
      () => moveTo('3'),
      () => finishMigration(cluster, shop, 'Failed'),
      () => finishMigration(cluster, shop),
      () => startApi(cluster, shop),
    ];
    for (const step of steps) await step().then(rest);
    const { status } = (await cluster.get(Database, shop))!;
    assert.deepEqual([status!.apiReplicas, status!.conditions![0]!.status], [5, 'True']);
    await cluster.delete(Database, shop);
  },
  random: [{ kind: Secret, path: 'data.password' }],
  invariant({ cluster }) {
    const [hasData, [api], [job]] = [cluster.list(Secret).length > 0, cluster.list(Deployment), cluster.list(Job)];
    assert.equal(cluster.list(PersistentVolumeClaim).length > 0, hasData);
    if (api && imageOf(api) === imageOf(job)) assert.equal(readinessOf(job!).state, 'ready');
  },
  // The migration of version 2 fails, so its API never runs.
  always: ({ cluster }) => cluster.list(Deployment).every((api) => !imageOf(api).endsWith(':2')),
};
