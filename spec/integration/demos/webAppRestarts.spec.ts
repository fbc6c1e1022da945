import { beforeAll, expect, it } from '@jest/globals';
import { canary, CHILDREN, store, web, worker } from '../../demos/webAppShop.js';
import { eventually, START_LIMIT } from '../support/plane.js';
import { isWrite, shows, useWebAppDeployment } from '../support/webAppDeployment.js';

// With no controller for workloads, their status stands still, and so the operator's writes can be counted.
const { freshShop, start } = useWebAppDeployment(['garbagecollector']);

const ACTS = [
  { act: (shop) => shop.create(), reason: 'CredentialsMissing', writes: 2 },
  { act: (shop) => shop.createCredentials(), reason: 'Applied', writes: CHILDREN.length + 1 },
  {
    // Three ConfigMaps and three workloads change, and three children are pruned.
    act: (shop) => shop.change({ config: { THEME: 'dark' }, roleGroups: [web, worker, store] }),
    reason: 'Applied',
    writes: 10,
  },
  { act: (shop) => shop.change({ roleGroups: [canary, worker] }), reason: 'InvalidSpec', writes: 2 },
];

/** Fields that the server picks, or that follow from one. */
const INCIDENTAL =
  /^(uid|resourceVersion|creationTimestamp|lastTransitionTime|clusterIPs?|rxkube\/(owner-uid|manifest-hash))$/;

async function stateOf(shop) {
  const events = await shop.events();
  const state = {
    app: await shop.read(),
    children: await shop.children(),
    // An Event may be repeated, but not lost.
    events: [...new Set(events.map(({ reason }) => reason))].sort(),
  };
  const text = JSON.stringify(state, (field, value) => (INCIDENTAL.test(field) ? undefined : value));
  return JSON.parse(text.replaceAll(shop.namespace, 'NAMESPACE').replace(await shop.key(), 'KEY'));
}

/** Runs an operator whose first `count` writes land. It hears no reply to the last, and is gone before the next. */
async function crashAfter(shop, count) {
  const { writes, stop } = await start(shop, (proxy) => {
    const numberOf = (request) => proxy.requests.filter(isWrite).indexOf(request) + 1;
    proxy.fault((request) => numberOf(request) === count, 'dropReply');
    proxy.fault((request) => numberOf(request) > count, 'hang');
  });
  await eventually(() => writes().filter(({ code }) => code < 300).length === count);
  await stop();
}

/** Plays the acts, with a crash after write number `count` of each that has so many. */
async function play(count = Infinity) {
  const shop = await freshShop();
  const played = { states: [] as object[], writes: [] as number[], keys: new Set() };
  for (const { act, reason, writes } of ACTS) {
    await act(shop);
    if (count <= writes) await crashAfter(shop, count);
    played.keys.add(await shop.key());
    const operator = await start(shop);
    await eventually(() => operator.outcomes.length > 0);
    await shows(shop, reason);
    await operator.stop();
    played.keys.add(await shop.key());
    played.writes.push(operator.writes().length);
    played.states.push(await stateOf(shop));
  }
  played.keys.delete(undefined);
  return played;
}

let undisturbed;
beforeAll(async () => void (undisturbed = await play()), START_LIMIT);

it('undisturbed, the operator makes just the writes after which it is stopped below', () => {
  expect(undisturbed.writes).toEqual(ACTS.map(({ writes }) => writes));
});

it.each(Array.from({ length: Math.max(...ACTS.map(({ writes }) => writes)) }, (_, index) => index + 1))(
  'stopped after write %i of each act and started again, it reaches the same states with one key',
  async (count) => {
    const { states, keys } = await play(count);
    expect(states).toEqual(undisturbed.states);
    expect(keys.size).toBe(1);
  },
);
