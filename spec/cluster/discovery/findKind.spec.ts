import { describe, expect, jest, test } from '@jest/globals';
import { findKind, servedKinds } from 'rxkube';
import { ConfigMap, Deployment } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { isDeeplyFrozen } from '../../support/objects.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { discoveryServer } from '../support/discoveryServer.js';
import { scriptedCluster, Thing } from '../support/scriptedCluster.js';
import { unaggregated } from '../support/unaggregated.js';

useVirtualTime();

const nameOf = (found) => found && `${found.apiVersion} ${found.kind}`;
const APIS = {
  'example.com.au/v1': ['Thing', 'Wombat thing po'],
  'example.com/v2': ['Other'],
  'example.com/v1': ['Other', 'Thing th'],
  'v1.example.org/v3': ['Odd'],
};

async function failureOf(result: Promise<unknown>): Promise<unknown> {
  const failure = result.catch((error) => error.message);
  await pass(1000);
  return failure;
}

describe('findKind', () => {
  test.each<[any, string | undefined]>([
    ['other', 'example.com/v2 Other'],
    ['OTHERS', 'example.com/v2 Other'],
    ['Other.v1.example.com', 'example.com/v1 Other'],
    ['th', 'example.com/v1 Thing'],
    ['thing', 'example.com.au/v1 Thing'],
    ['things.example.com', 'example.com/v1 Thing'],
    ['things.example', 'example.com.au/v1 Thing'],
    ['po', 'v1 Pod'],
    ['po.example.com.au', 'example.com.au/v1 Wombat'],
    ['odds.v1.example.org', 'v1.example.org/v3 Odd'],
    ['wombats.example.com', undefined],
    ['things.v2.example.com', undefined],
    [{ apiVersion: 'example.com/v1', kind: 'Other', metadata: {} }, 'example.com/v1 Other'],
    [{ apiVersion: 'v1', kind: 'Pod' }, 'v1 Pod'],
    [{ apiVersion: 'example.com/v2', kind: 'Thing' }, undefined],
    [{ apiVersion: 'example.com/v1', kind: 'thing' }, undefined],
    [{ apiVersion: 'v1', kind: 'Thing' }, undefined],
  ])('of %j is %s', async (wanted, expected) => {
    expect(nameOf(await findKind(discoveryServer(APIS).cluster, wanted))).toBe(expected);
  });

  test('gives a frozen Kind that requests take', async () => {
    const cluster = memoryCluster();
    const kind = (await findKind(cluster, 'cm'))!;
    await cluster.create(kind, { metadata: { namespace: 'default', name: 'a' } });
    expect([isDeeplyFrozen(kind), (await cluster.list(ConfigMap)).length]).toEqual([true, 1]);
  });

  test('keeps neither a miss nor a hit', async () => {
    const { cluster, state } = discoveryServer();
    expect(await findKind(cluster, 'things')).toBeUndefined();
    state.apis = APIS;
    expect(await findKind(cluster, Thing)).toMatchObject(Thing as any);
    state.apis = {};
    expect(await findKind(cluster, Thing)).toBeUndefined();
  });

  describe('while an API is down', () => {
    const find = (wanted) => findKind(discoveryServer({ 'metrics.io/v1': 'down', ...APIS }).cluster, wanted);

    test('for a moment, as when a CRD is being installed, it waits', async () => {
      const { cluster, state } = discoveryServer({ 'example.com/v1': 'down' });
      const found = findKind(cluster, Thing).then(nameOf, String);
      await pass(700);
      state.apis = APIS;
      await pass(300);
      expect(await found).toBe('example.com/v1 Thing');
    });

    test('an abort ends that wait', async () => {
      const stop = new AbortController();
      const { cluster } = discoveryServer({ 'example.com/v1': 'down' });
      const failure = findKind(cluster, Thing, { signal: stop.signal }).catch((error) => error);
      await pass(100);
      stop.abort();
      expect([await failure, jest.getTimerCount()]).toEqual([stop.signal.reason, 0]);
    });

    test('other kinds resolve, and a miss in another group is one', async () => {
      expect((await Promise.all(['th', 'nothings.example.com', 'a.b.c'].map(find))).map(nameOf)).toEqual([
        'example.com/v1 Thing',
        undefined,
        undefined,
      ]);
    });

    test.each<any>(['meters', 'meters.metrics.io', 'meters.metrics', { apiVersion: 'metrics.io/v2', kind: 'Meter' }])(
      '%j, which may be in it, is unknown',
      async (wanted) => expect(await failureOf(find(wanted))).toMatch(/cannot tell .* the API metrics.io\/v1 is down/),
    );
  });

  test.each<any>(['things', 'things.example.com', Thing])('of %j waits for a server that is starting', async (kind) => {
    const { cluster, state } = discoveryServer({ 'example.com/v1': ['Thing'] });
    state.isStarting = true;
    await expect(findKind(cluster, kind, { timeout: 1000 })).rejects.toThrow('503');
    const found = findKind(cluster, kind);
    await pass(1000);
    state.isStarting = false;
    await pass(5000);
    expect(nameOf(await found)).toBe('example.com/v1 Thing');
  });

  test('a group that has its own path, but is not listed yet, is unknown', async () => {
    const { cluster } = scriptedCluster((call) => {
      if (call.request.path === '/apis') call.reply({ kind: 'APIGroupDiscoveryList', items: [] });
      else if (call.request.path === '/apis/example.com') call.reply({ kind: 'APIGroup', versions: [{}] });
      else call.refuse(403);
    });
    expect(await failureOf(findKind(cluster, Thing))).toContain('does not yet list every version of the group');
  });

  test("a proxy's page is no miss", async () => {
    const { cluster } = scriptedCluster((call) => call.reply('<html>Sign in</html>'));
    await expect(findKind(cluster, 'pods')).rejects.toThrow('did a proxy answer?');
  });

  test.each<[any, string]>([
    ['', 'the kind must be a name such as "deploy"'],
    ['pods/log', 'not "pods/log"'],
    ['a...', 'not "a..."'],
    ['a'.repeat(100_000), 'the kind must be a name'],
    [undefined, 'the kind must be text, or { apiVersion, kind }'],
    [{ kind: 'Pod' }, 'apiVersion must be'],
    [{ apiVersion: '../v1', kind: 'Pod' }, 'apiVersion must be'],
    [{ apiVersion: 'v1' }, 'findKind: kind must be'],
  ])('refuses bad input %#, and sends nothing', async (wanted, message) => {
    const { cluster, calls } = scriptedCluster();
    await expect(findKind(cluster, wanted)).rejects.toThrow(message);
    expect(calls).toEqual([]);
  });
});

describe('servedKinds', () => {
  test('has verbs, short names, categories and subresources', async () => {
    expect((await servedKinds(memoryCluster())).find(({ kind }) => kind === 'Deployment')).toEqual({
      ...Deployment,
      singular: 'deployment',
      verbs: ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'],
      shortNames: ['deploy'],
      categories: ['all'],
      subresources: ['scale', 'status'],
      preferred: true,
    });
  });

  test("has each version, and prefers a kind's first, which need not be its group's", async () => {
    const kinds = await servedKinds(discoveryServer(APIS).cluster);
    expect(kinds.filter(({ apiVersion }) => apiVersion.startsWith('example.com/'))).toMatchObject([
      { apiVersion: 'example.com/v2', kind: 'Other', preferred: true },
      { apiVersion: 'example.com/v1', kind: 'Other', preferred: false },
      { apiVersion: 'example.com/v1', kind: 'Thing', preferred: true },
    ]);
  });

  test('leaves out an API that is down, and says so once, or to onUnknown', async () => {
    const { cluster, logger } = discoveryServer({ 'metrics.io/v1': 'down', 'example.com/v1': ['Thing'] });
    const onUnknown = jest.fn();
    await servedKinds(cluster, { onUnknown });
    expect([onUnknown.mock.calls, logger.lines]).toEqual([[['metrics.io/v1']], []]);
    await servedKinds(cluster);
    expect((await servedKinds(cluster)).map(nameOf)).toEqual(['v1 Pod', 'example.com/v1 Thing']);
    expect(logger.lines).toEqual(['the API metrics.io/v1 is down, so its kinds are unknown']);
  });

  test('never gives the short list of a server that is starting', async () => {
    const { cluster, state } = discoveryServer(APIS);
    state.isStarting = true;
    await expect(servedKinds(cluster, { timeout: 1000 })).rejects.toThrow('503');
  });
});

describe.each<[string, (cluster, options?) => Promise<unknown>]>([
  ['findKind', (cluster, options) => findKind(cluster, 'deploy', options)],
  ['servedKinds', servedKinds],
])('%s', (name, call) => {
  test.each<[string, (stop: AbortController, cluster) => void]>([
    ['stopped', (stop) => stop.abort(new Error('stopped'))],
    ['is closed', (_, cluster) => cluster.close()],
  ])('in the older form, takes "%s" for no API that is down', async (message, end) => {
    const cluster = memoryCluster({ middleware: [unaggregated] });
    cluster.faults.hang(({ path }) => path === '/apis/apps/v1');
    const stop = new AbortController();
    const failure = call(cluster, { signal: stop.signal }).catch((error) => error.message);
    await pass(10);
    end(stop, cluster);
    expect(await failure).toContain(message);
  });

  test('checks its arguments', async () => {
    await expect(call({})).rejects.toThrow(`${name}: cluster must be a Cluster`);
    await expect(call(memoryCluster(), { timout: 1 })).rejects.toThrow('option "timout" is unknown');
  });
});
