import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { ConfigMap, Deployment, Namespace, Pod, RoleBinding, Secret, Service } from 'rxkube/kinds';
import { run as runDemo } from '../../../demos/web-app/demo.js';
import { WebApp } from '../../../demos/web-app/kinds.js';
import { resources } from '../../../demos/web-app/steps/apply.js';
import { canary, CHILDREN, PASSWORD, store, TIERS, titleOf, web, worker } from '../../demos/webAppShop.js';
import { STORY } from '../../demos/webAppStory.js';
import { eventually } from '../support/plane.js';
import { isWrite, shows, useWebAppDeployment } from '../support/webAppDeployment.js';

const { plane, freshShop, start } = useWebAppDeployment([
  'garbagecollector',
  'deployment',
  'replicaset',
  'statefulset',
]);
let shop;

beforeEach(async () => {
  shop = await freshShop();
  await Promise.all([shop.create(), shop.createCredentials()]);
});

const kindNamed = (name) => Object.values(resources.slots).find(({ kind }) => kind === name);
const isChildWrite = (request) => isWrite(request) && kindNamed(request.body.kind);
const isKeyCreation = ({ verb, path }) => verb === 'create' && path.endsWith('/secrets');

/** Starts an operator, and waits until Kubernetes' own controllers have done all that they can without a node. */
async function startAndSettle() {
  const operator = await start(shop);
  await eventually(async () => {
    const { message } = await shop.condition('Available');
    expect(message.match(/: 0 of \d pods are available/g)).toHaveLength(4);
  });
  return operator;
}

describe('children', () => {
  it('are written tier by tier, each after the server accepted the tier before, and the status last', async () => {
    const unanswered = new Map();
    const { writes } = await start(shop, (proxy) =>
      proxy.fault(isChildWrite, {
        before(request) {
          const pending = proxy.requests.filter((other) => isChildWrite(other) && other.code === undefined);
          unanswered.set(
            titleOf(request.body),
            pending.map(({ body }) => titleOf(body)),
          );
          return sleep(100);
        },
      }),
    );
    await shows(shop);

    const tierOf = (title) => TIERS.findIndex((tier) => tier.includes(title));
    const first = writes().slice(0, CHILDREN.length);
    expect(first.map(({ body }) => tierOf(titleOf(body)))).toEqual(CHILDREN.map(tierOf));
    for (const [title, pending] of unanswered) expect(TIERS[tierOf(title)]).toEqual(expect.arrayContaining(pending));
    expect(writes()[CHILDREN.length].path).toMatch(/\/webapps\/shop\/status$/);
    expect(await shop.titles()).toEqual(CHILDREN);
  });

  it('of a group that was removed while the operator was down are pruned, workloads first', async () => {
    const first = await start(shop);
    await shows(shop);
    await first.stop();
    await shop.change({ roleGroups: [web, worker, store] });

    const { writes } = await start(shop);
    await shows(shop);
    expect(await shop.titles()).toEqual(CHILDREN.filter((title) => !title.endsWith('canary')));
    expect(
      writes()
        .filter(({ path, code }) => !path.endsWith('/status') && code !== 409)
        .map(({ verb, path }) => `${verb} ${path.split('/').slice(-2).join('/')}`),
    ).toEqual(['deployments', 'services', 'configmaps'].map((plural) => `delete ${plural}/shop-web-canary`));
  });

  it('are restored when someone edits them', async () => {
    await startAndSettle();
    const edits = [
      [ConfigMap, 'shop-web-default', { data: { PORT: '1' } }, { data: { PORT: '8080' } }],
      [Deployment, 'shop-web-default', { spec: { replicas: 9 } }, { spec: { replicas: 2 } }],
      [Service, 'shop-web-default', { spec: { selector: null } }, { spec: { selector: expect.any(Object) } }],
      [RoleBinding, 'shop-pods', { subjects: null }, { subjects: [{ name: 'shop-pods' }] }],
      [Secret, 'shop-key', { metadata: { ownerReferences: null } }, { metadata: { ownerReferences: [{}] } }],
    ];
    for (const [kind, name, edit, restored] of edits) {
      await plane.cluster.patch(kind, shop.at(name), edit);
      await eventually(async () => expect(await plane.cluster.get(kind, shop.at(name))).toMatchObject(restored));
    }
  });

  it('are restored when someone deletes them', async () => {
    await startAndSettle();
    for (const child of await shop.children()) {
      const kind = kindNamed(child.kind);
      await plane.cluster.delete(kind, child);
      await eventually(async () => expect(await plane.cluster.get(kind, child)).toBeDefined());
    }
    expect(await shop.titles()).toEqual(CHILDREN);
  });

  it.each(['Background', 'Foreground'])('are collected when the app is deleted in the %s', async (propagation) => {
    await startAndSettle();
    await plane.cluster.delete(WebApp, shop.at('shop'), { propagation });
    await eventually(async () => expect([await shop.read(), await shop.titles()]).toEqual([undefined, []]), {
      timeout: 100_000,
    });
    expect(await plane.cluster.get(Secret, shop.at('login'))).toBeDefined();
  });

  it('get new pods when their config changes, which the restricted security profile admits', async () => {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await plane.cluster.patch(Namespace, { name: shop.namespace }, { metadata: { labels } });
    await startAndSettle();
    await shop.change({ roleGroups: [web, { ...canary, config: { THEME: 'dark' } }, worker, store] });
    await eventually(async () => {
      const labelSelector = { 'demo.rxkube.example.com/role-group': 'canary' };
      const pods = await plane.cluster.list(Pod, { namespace: shop.namespace, labelSelector });
      expect(new Set(pods.map(({ metadata }) => metadata.labels['pod-template-hash'])).size).toBe(2);
    });
  });
});

describe('the key', () => {
  it('survives a restart and a new spec', async () => {
    const first = await start(shop);
    await shows(shop);
    const key = await shop.key();
    await first.stop();
    await shop.change({ image: 'shop:2' });
    await start(shop);
    await shows(shop);
    expect(atob(key)).toMatch(/^[0-9a-f]{64}$/);
    expect(await shop.key()).toBe(key);
  });

  it('is that of the faster of two operators that both found none', async () => {
    const creations: any[] = [];
    const meet = (request) => (creations.push(request), eventually(() => creations.length === 2));
    const rivals = await Promise.all(
      [1, 2].map(() => start(shop, (proxy) => proxy.fault(isKeyCreation, { before: meet }))),
    );
    await eventually(() => rivals.every(({ outcomes }) => outcomes.some(({ type }) => type === 'done')));

    const [winner, loser] = creations.toSorted((a, b) => a.code - b.code);
    expect(creations.map(({ code }) => code).sort()).toEqual([201, 409]);
    expect(winner.body.data.key).not.toBe(loser.body.data.key);
    expect(await shop.key()).toBe(winner.body.data.key);
  });

  it('is kept when the reply to its creation is lost', async () => {
    const { writes, outcomes } = await start(shop, (proxy) => proxy.fault(isKeyCreation, 'dropReply', { times: 1 }));
    await shows(shop);
    const sent = writes().filter(({ path }) => path.includes('/secrets'));
    expect(outcomes[0]).toMatchObject({ type: 'retrying', error: { name: 'ConnectionError' } });
    expect(sent).toHaveLength(1);
    expect(await shop.key()).toBe(sent[0].body.data.key);
  });
});

describe('at rest', () => {
  it('the operator sends no request, not even in a run', async () => {
    const { proxy, outcomes } = await startAndSettle();
    const before = proxy.requests.length;
    await plane.cluster.patch(Secret, shop.at('login'), { stringData: { password: 'another' } });
    await eventually(() => outcomes.some(({ trigger }) => trigger.reason === 'credentials'));
    // A loop would show itself in this time.
    await sleep(3_000);
    expect(proxy.requests.slice(before)).toEqual([]);
  });

  it('a restarted operator only lists and watches', async () => {
    await (await startAndSettle()).stop();
    const { proxy, outcomes } = await start(shop);
    await eventually(() => expect(outcomes[0]).toMatchObject({ type: 'done' }));
    expect(new Set(proxy.requests.map(({ verb }) => verb))).toEqual(new Set(['list', 'watch']));
  });
});

describe('a fault', () => {
  it('in the spec is a condition and an Event, and changes no child until it is mended', async () => {
    const { writes } = await startAndSettle();
    const before = writes().length;
    await shop.change({ roleGroups: [web, worker] });
    const { status, message } = await shows(shop, 'InvalidSpec');

    expect([status, message]).toEqual(['False', 'spec.roleGroups has workers, but no store for their jobs']);
    expect(await shop.events()).toMatchObject([{ type: 'Warning', reason: 'InvalidSpec', note: message }]);
    expect(
      writes()
        .slice(before)
        .filter(({ path }) => !/\/(events|status)\b/.test(path)),
    ).toEqual([]);

    await shop.change({ roleGroups: [web] });
    await shows(shop);
  });

  it('of missing credentials clears when the Secret appears, and the password goes nowhere', async () => {
    await plane.cluster.delete(Secret, shop.at('login'));
    const { writes } = await start(shop);
    await shows(shop, 'CredentialsMissing');
    expect(await shop.titles()).toEqual([]);

    await shop.createCredentials();
    await shows(shop);
    for (const secret of [PASSWORD, btoa(PASSWORD)]) expect(JSON.stringify(writes())).not.toContain(secret);
  });

  it("that the server finds in a child has the server's reason, and holds back the later tiers", async () => {
    const taken = { metadata: shop.at('shop-store-default'), spec: { ports: [{ name: 'http', port: 8080 }] } };
    await plane.cluster.create(Service, taken);
    await start(shop);
    const { message } = await shows(shop, 'ApplyFailed');
    expect(message).toMatch(/Service \S+\/shop-store-default.*may not change once set/);
    expect((await shop.titles()).filter((title) => /^(Deployment|StatefulSet)/.test(title))).toEqual([]);

    await plane.cluster.delete(Service, taken.metadata);
    await shows(shop);
  });
});

it('the web-app demo tells the same story on a real server', async () => {
  const lines: string[] = [];
  const say = (line) => lines.push(line.trim());
  await runDemo({ kubeConfig: plane.kubeConfig, say, signal: new AbortController().signal });
  expect(lines).toEqual(STORY);
});
