import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { firstValueFrom, Subscription } from 'rxjs';
import { controller } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { ConfigMap, Deployment, Event, Secret, StatefulSet } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { run } from '../../demos/web-app/demo.js';
import { WebApp } from '../../demos/web-app/kinds.js';
import { webAppOperator } from '../../demos/web-app/operator.js';
import { credentialsIn } from '../../demos/web-app/steps/dereference.js';
import { silentLogger } from '../support/loggers.js';
import { useVirtualTime } from '../support/virtualTime.js';
import { canary, CHILDREN, PASSWORD, shopIn, store, web, worker } from './webAppShop.js';
import { STORY } from './webAppStory.js';

const settle = (time = 2_000) => jest.advanceTimersByTimeAsync(time);

useVirtualTime();

it('the web-app demo tells its story, and leaves no timer', async () => {
  const lines: string[] = [];
  const finished = run({ say: (line) => lines.push(line.trim()), signal: new AbortController().signal });
  await settle(10_000);
  await finished;
  expect(lines).toEqual(STORY);
  expect(jest.getTimerCount()).toBe(0);
});

describe('the web application operator', () => {
  let cluster, shop, running: Subscription;

  beforeEach(async () => {
    cluster = memoryCluster({ logger: silentLogger });
    await Promise.all([installCrds(cluster, [WebApp]), settle()]);
    shop = shopIn(cluster.direct, 'default');
    running = webAppOperator(cluster).subscribe();
  });
  afterEach(() => running.unsubscribe());

  async function after(...steps: Promise<unknown>[]) {
    await Promise.all(steps);
    await settle();
  }

  /** The workloads whose pod template `act` changes. */
  async function rolledBy(act: () => Promise<unknown>) {
    const templates = async () => (await shop.children()).filter(({ spec }) => spec?.template);
    const before = await templates();
    await after(act());
    return (await templates())
      .filter(({ spec }, index) => JSON.stringify(spec.template) !== JSON.stringify(before[index].spec.template))
      .map(({ metadata }) => metadata.name);
  }

  it("lets a group's config override the app's", async () => {
    const roleGroups = [{ ...web, config: { A: 'group' } }, store];
    await after(shop.createCredentials(), shop.create({ config: { A: 'app', B: 'app' }, roleGroups }));
    expect((await cluster.get(ConfigMap, shop.at('shop-web-default'))).data).toEqual({
      A: 'group',
      B: 'app',
      ROLE: 'web',
      PORT: '8080',
      STORES: 'shop-store-default',
    });
  });

  it('rolls exactly the pods whose settings change', async () => {
    await after(shop.createCredentials(), shop.create());
    const own = { ...canary, config: { A: 'own' } };
    expect(await rolledBy(() => shop.change({ roleGroups: [web, own, worker, store] }))).toEqual(['shop-web-canary']);
    expect(await rolledBy(() => shop.change({ config: { A: 'shared' } }))).toEqual([
      'shop-store-default',
      'shop-web-default',
      'shop-worker-default',
    ]);
  });

  it('rolls no pod for a new order of groups, more replicas or a new password', async () => {
    const second = { role: 'store', name: 'second' };
    await after(shop.createCredentials(), shop.create({ roleGroups: [web, store, second] }));
    expect(await rolledBy(() => shop.change({ roleGroups: [second, store, { ...web, replicas: 5 }] }))).toEqual([]);
    expect(await rolledBy(() => cluster.patch(Secret, shop.at('login'), { stringData: { password: 'new' } }))).toEqual(
      [],
    );
  });

  it('is Available once every workload is, and lists the URLs of its web groups', async () => {
    await after(shop.createCredentials(), shop.create({ roleGroups: [web, store] }));
    const finish = async (kind, name) => {
      const workload = await cluster.get(kind, shop.at(name));
      const { replicas } = workload.spec;
      const counts = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
      await cluster.patchStatus(kind, workload, { observedGeneration: 1, ...counts });
    };
    await after(finish(Deployment, 'shop-web-default'));
    expect(await shop.condition('Available')).toMatchObject({ status: 'False' });
    await after(finish(StatefulSet, 'shop-store-default'));
    expect(await shop.condition('Available')).toMatchObject({ status: 'True' });
    expect((await shop.read()).status.urls).toEqual(['http://shop-web-default.default.svc:8080']);
  });

  it.each([
    ['no web group', { roleGroups: [store] }, 'needs a web group'],
    ['workers and no store', { roleGroups: [web, worker] }, 'no store'],
    ['a bad variable', { config: { 'a-b': '' } }, 'config "a-b" is no name'],
    ["a variable of the operator's", { roleGroups: [{ ...web, config: { PORT: '1' } }] }, 'config "PORT" is set'],
    ['a long name', { roleGroups: [{ ...web, name: 'x'.repeat(44) }] }, 'longer than 52'],
    ['more faults than a condition can hold', { config: { ['-'.repeat(40_000)]: '' } }, 'config "---'],
  ])('refuses a spec with %s, and writes no child', async (_, spec, message) => {
    await after(shop.createCredentials(), shop.create(spec));
    expect(await shop.condition()).toMatchObject({ reason: 'InvalidSpec', message: expect.stringContaining(message) });
    expect(await shop.titles()).toEqual([]);
  });

  it.each(['1shop', 'shop.example'])('refuses the name %s, which no Service can have', async (name) => {
    await after(shop.createCredentials(), shop.create({}, name));
    expect((await cluster.get(WebApp, shop.at(name))).status.conditions[0].message).toContain('metadata.name');
  });

  it('names the key that the credentials lack, until it is there', async () => {
    await after(shop.createCredentials({ username: 'shop' }), shop.create());
    expect(await shop.condition()).toMatchObject({
      reason: 'InvalidCredentials',
      message: 'The Secret "login" has no password',
    });
    await after(cluster.patch(Secret, shop.at('login'), { stringData: { password: PASSWORD } }));
    expect(await shop.condition()).toMatchObject({ status: 'True' });
  });

  it('keeps the children when the credentials go, and no longer vouches for them', async () => {
    await after(shop.createCredentials(), shop.create());
    await after(cluster.delete(Secret, shop.at('login')));
    expect(await shop.condition()).toMatchObject({ reason: 'CredentialsMissing' });
    expect(await shop.condition('Available')).toMatchObject({ status: 'Unknown' });
    expect(await shop.titles()).toEqual(CHILDREN);
  });

  it('writes nothing about a fault that it has shown, also after a restart', async () => {
    await after(shop.create());
    running.unsubscribe();
    cluster.clearRequests();
    running = webAppOperator(cluster).subscribe();
    await settle(3_600_000);
    expect(new Set(cluster.requests.map(({ verb }) => verb))).toEqual(new Set(['list', 'watch']));
    expect(await cluster.list(Event)).toHaveLength(1);
  });

  it('shows a refused write, and retries it', async () => {
    const undo = cluster.faults.fail({ verb: 'patch', kind: ConfigMap }, { code: 403, message: 'exceeded quota' });
    await after(shop.createCredentials(), shop.create());
    expect(await shop.condition()).toMatchObject({ reason: 'ApplyFailed', message: expect.stringContaining('quota') });
    undo();
    await settle(10_000);
    expect(await shop.condition()).toMatchObject({ status: 'True' });
  });

  it("tells an app that another app has its child's name", async () => {
    await after(shop.createCredentials(), shop.create({ roleGroups: [web] }, 'shop-web'));
    await after(shop.create({ roleGroups: [{ role: 'web', name: 'web-default' }] }));
    expect(await shop.condition()).toMatchObject({ reason: 'NameTaken' });
  });

  it("holds no value of a credentials Secret, not even kubectl's copy", async () => {
    const metadata = { ...shop.at('login'), annotations: { 'last-applied': PASSWORD } };
    await after(cluster.create(Secret, { metadata, stringData: { password: PASSWORD } }), shop.create());
    const seen = firstValueFrom(
      controller(cluster, WebApp, {
        name: 'onlooker',
        related: { credentials: credentialsIn(cluster) },
        reconcile: (_, { related }) => related.credentials,
      }),
    );
    await settle();
    const text = JSON.stringify(await seen);
    expect(text).toContain('"keys":["password"]');
    for (const secret of [PASSWORD, btoa(PASSWORD)]) expect(text).not.toContain(secret);
  });
});
