import { describe, expect, test } from '@jest/globals';
import { isKindAbsentFrom } from '../../../src/cluster/discovery/absence.js';
import { ConfigMap } from '../../../src/kinds/index.js';
import { memoryCluster } from '../../../src/testing/memory/memoryCluster.js';
import { scriptedCluster, Thing } from '../support/scriptedCluster.js';

/** Asks a server that answers these paths with a body or a code, and any other with 404. */
function isAbsent(replies: Record<string, unknown>, kind: any = Thing): Promise<boolean> {
  const { cluster } = scriptedCluster((call) => {
    const reply = replies[call.request.path] ?? 404;
    if (typeof reply === 'number') call.reply('no route', reply);
    else call.reply(reply);
  });
  return isKindAbsentFrom(cluster, kind);
}

const listOf = (...items: unknown[]) => ({ kind: 'APIGroupDiscoveryList', items });
const groupWith = (...versions: object[]) => listOf({ metadata: { name: 'example.com' }, versions });
const serving = (resource: string, kind: string) => ({ resources: [{ resource, responseKind: { kind } }] });
const others = serving('others', 'Other');

describe('aggregated discovery', () => {
  test.each([
    ['no version lists it', groupWith(others, others), true],
    ['its group is unknown', listOf({ metadata: { name: 'apps' }, versions: [serving('things', 'Thing')] }), true],
    ['a later version lists it', groupWith(others, serving('things', 'Thing')), false],
    ['it has another plural', groupWith(serving('thingies', 'Thing')), false],
    ['its plural has another kind', groupWith(serving('things', 'Thingy')), false],
    ['a version is stale', groupWith(others, { freshness: 'Stale' }), false],
  ])('when %s', async (_, reply, absent) => {
    expect(await isAbsent({ '/apis': reply })).toBe(absent);
  });

  test.each([503, 403, { kind: 'APIGroup' }])('an unlisted group whose own path gives %j is unknown', async (reply) => {
    expect(await isAbsent({ '/apis': listOf(), '/apis/example.com': reply })).toBe(false);
  });

  test.each([
    [1, true],
    [2, false],
  ])('one version is listed, and the path of its group shows %i', async (count, absent) => {
    const group = { kind: 'APIGroup', versions: Array(count).fill({}) };
    expect(await isAbsent({ '/apis': groupWith(others), '/apis/example.com': group })).toBe(absent);
  });

  test('the core group is never absent', async () => {
    expect(await isAbsent({ '/api': listOf() }, ConfigMap)).toBe(false);
  });
});

describe('a server without aggregated discovery', () => {
  const versions = ['v1', 'v2'].map((version) => ({ groupVersion: `example.com/${version}` }));
  const resources = (name: string, kind: string) => ({ kind: 'APIResourceList', resources: [{ name, kind }] });
  const known = {
    '/apis': { kind: 'APIGroupList', groups: [{ name: 'example.com', versions }] },
    '/apis/example.com/v1': resources('others', 'Other'),
  };

  test.each([
    ['lacks the kind', resources('others', 'Other'), true],
    ['has it as a subresource alone', resources('others/thing', 'Thing'), true],
    ['has the kind', resources('things', 'Thing'), false],
    ['is down', 503, false],
    ['is not found', 404, false],
    ["is a gateway's JSON", { resources: [] }, false],
  ])('whose second version %s', async (_, reply, absent) => {
    expect(await isAbsent({ ...known, '/apis/example.com/v2': reply })).toBe(absent);
  });

  test('is asked for the versions of the core group', async () => {
    const core = { '/api': { kind: 'APIVersions', versions: ['v1'] }, '/api/v1': resources('configmaps', 'ConfigMap') };
    expect([await isAbsent(core, ConfigMap), await isAbsent(core, { ...Thing, apiVersion: 'v1' })]).toEqual([
      false,
      true,
    ]);
  });
});

test.each([
  404,
  403,
  '<html>Sign in</html>',
  {},
  { items: [] },
  { kind: 'APIGroupDiscoveryList' },
  listOf('example.com'),
  listOf({ metadata: { name: 'example.com' } }),
  groupWith({ resources: [{}] }),
])('the reply %j proves nothing', async (reply) => {
  expect(await isAbsent({ '/apis': reply })).toBe(false);
});

test('an abort is no answer', async () => {
  const controller = new AbortController();
  const result = isKindAbsentFrom(scriptedCluster().cluster, Thing, controller.signal);
  controller.abort(new Error('stopped'));
  await expect(result).rejects.toThrow('stopped');
});

test('the in-memory cluster does not record discovery, but its faults strike it', async () => {
  const cluster = memoryCluster();
  expect(await isKindAbsentFrom(cluster, Thing)).toBe(true);
  cluster.faults.fail(({ path }) => path === '/apis', { code: 403 });
  expect([await isKindAbsentFrom(cluster, Thing), cluster.requests]).toEqual([false, []]);
});
