import { afterEach, expect, jest, test } from '@jest/globals';
import { defer, mergeMap } from 'rxjs';
import type { Cluster } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { fixture, simulate, type SimulationOptions } from 'rxkube/testing';
import { Converter } from '../../../src/testing/memory/kinds/converter.js';
import { Storage } from '../../../src/testing/memory/storage/storage.js';
import { App, at, copying, failureOf, only } from './support/scene.js';

afterEach(() => void jest.restoreAllMocks());

const crowd = (length: number) =>
  Array.from({ length }, (_, index) => fixture(ConfigMap, { metadata: at(`m${index}`) }));
const few = { faults: only('restart', 'crash'), mixedRuns: 0 };

test('objects are seeded once, and no write, check or comparison looks at one that nothing has touched', async () => {
  async function countsBeside(size: number) {
    const [seeded, read] = [jest.spyOn(Storage.prototype, 'restore'), jest.spyOn(Converter.prototype, 'fromStored')];
    let compared = 0;
    // Each object that is compared is first matched with what is ignored.
    const pattern = Object.defineProperty({ kind: Secret }, 'kind', { get: () => (compared++, Secret) });
    const always = ({ cluster }) => cluster.get(ConfigMap, at('m1')) !== undefined;
    await simulate({ ...copying, ...few, objects: crowd(size), ignore: [pattern], always });
    const counts = { seeded: seeded.mock.calls.length, read: read.mock.calls.length, compared };
    jest.restoreAllMocks();
    return counts;
  }
  const small = await countsBeside(2);
  expect(small.compared).toBeGreaterThan(0);
  expect(await countsBeside(100)).toEqual({ ...small, seeded: 100 });
});

test('each run starts from the seeded objects, whatever the run before did to them', async () => {
  const uids = new Set<string>();
  const { runs } = await simulate({
    ...copying,
    ...few,
    objects: crowd(1),
    async workload({ cluster }) {
      const seeded = (await cluster.get(ConfigMap, at('m0')))!;
      await cluster.delete(ConfigMap, seeded);
      const another = await cluster.create(ConfigMap, { metadata: at('m0') });
      uids.add(seeded.metadata.uid).add(another.metadata.uid);
    },
  });
  expect([runs > 1, uids.size]).toEqual([true, 2]);
});

/** An operator that does `deed` in its second life alone. */
function afterRestart(
  objects: object[],
  deed: (cluster: Cluster) => Promise<unknown>,
): SimulationOptions<'memory', any> {
  return {
    objects: objects as never,
    faults: only('restart'),
    mixedRuns: 0,
    fakes: () => ({ lives: 0 }),
    operator: ({ cluster, fakes }) =>
      defer(async () => ++fakes.lives === 2 && deed(cluster)).pipe(mergeMap(() => cluster.reflect(App))),
  };
}

test('a seeded object that only one run has changed is a difference', async () => {
  const deed = (cluster: Cluster) => cluster.patch(ConfigMap, at('m1'), { data: { a: 'b' } });
  expect((await failureOf(afterRestart(crowd(3), deed))).message).toContain('ConfigMap default/m1: data is');
});

test('one that it has changed and changed back is none', async () => {
  async function deed(cluster: Cluster) {
    for (const data of [{ a: 'b' }, null]) await cluster.patch(ConfigMap, at('m1'), { data });
  }
  await expect(simulate(afterRestart(crowd(3), deed))).resolves.toMatchObject({ runs: 3 });
});

test('an untouched object differs when it holds the uid of one that only one run has made anew', async () => {
  const uid = '0a1b2c3d-0000-4000-a000-000000000001';
  const objects = [
    fixture(ConfigMap, { metadata: { ...at('target'), uid } }),
    fixture(ConfigMap, { metadata: at('pointer'), data: { uid } }),
  ];
  async function deed(cluster: Cluster) {
    await cluster.delete(ConfigMap, at('target'));
    await cluster.create(ConfigMap, { metadata: at('target') });
  }
  expect((await failureOf(afterRestart(objects, deed))).message).toContain('pointer: data.uid is "<uid of a deleted');
});

test('or a copy of a random value that only one run has replaced', async () => {
  const objects = ['source', 'copy'].map((name) =>
    fixture(ConfigMap, { metadata: at(name), data: { key: 'the-first-key' } }),
  );
  const deed = (cluster: Cluster) => cluster.patch(ConfigMap, at('source'), { data: { key: 'the-second-key' } });
  const random = [{ kind: ConfigMap, name: 'source', path: 'data.key' }];
  expect((await failureOf({ ...afterRestart(objects, deed), random })).message).toContain('copy: data.key is');
});

test('a stale random value is told from one that only an untouched object still has', async () => {
  const [current, revoked] = ['current-token-1', 'revoked-token-2'];
  let runs = 0;
  const simulation = simulate({
    ...few,
    objects: [fixture(ConfigMap, { metadata: at('source'), data: { token: current } })],
    random: [{ kind: ConfigMap, path: 'data.token' }],
    operator: ({ cluster }) => cluster.watch(ConfigMap),
    async workload({ cluster }) {
      for (const token of [current, revoked]) {
        await cluster.delete(ConfigMap, await cluster.create(ConfigMap, { metadata: at(token), data: { token } }));
      }
      await cluster.create(ConfigMap, { metadata: at('copy'), data: { url: `t=${runs++ ? revoked : current}` } });
    },
  });
  await expect(simulation).rejects.toThrow('"t=<former random>", but "t=<random>"');
});
