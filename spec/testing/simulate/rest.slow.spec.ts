import { spawnSync } from 'node:child_process';
import { describe, expect, it } from '@jest/globals';
import { ignoreElements, of, range } from 'rxjs';
import { controller, isAlreadyExists, perCluster, requeueAfter, TerminalError } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { simulate } from 'rxkube/testing';
import { App, at, createShop, eachApp, failureOf, only, scene } from './support/scene.js';

const fail = () => Promise.reject(new Error('the database is away'));
const counting = (every) =>
  scene(async (cluster) => {
    await cluster.apply(ConfigMap, { metadata: at('a'), data: { at: `${Date.now()}` } }, { fieldManager: 't' });
    return requeueAfter(every);
  });

describe('is rest', () => {
  it('a requeue whose writes change nothing; each counts once', async () => {
    const polling = scene(async (cluster) => {
      await cluster.create(ConfigMap, { metadata: at('a') }).catch((error) => isAlreadyExists(error) || fail());
      await cluster.apply(ConfigMap, { metadata: at('b') }, { fieldManager: 't' });
      return requeueAfter(5000);
    });
    expect((await simulate({ ...polling, mixedRuns: 2 })).writes).toBe(4);
  });

  it('a resync, and Events that repeat', () =>
    simulate({
      operator: ({ cluster }) =>
        controller(cluster, App, {
          name: 'test',
          resync: 20_000,
          reconcile: (_app, { record }) => record({ reason: 'Seen', message: `at ${Date.now()}` }),
        }),
      workload: createShop,
    }));

  it('a failure that is not retried', () => simulate(scene(() => Promise.reject(new TerminalError('invalid')))));

  it('a heartbeat in a field that is ignored', () =>
    simulate({ ...counting(30_000), ignore: [{ kind: ConfigMap, path: 'data.at' }] }));
});

describe('rest waits', () => {
  const invariant = ({ cluster }) => cluster.list(ConfigMap).length === 1;
  const write = (cluster) => cluster.apply(ConfigMap, { metadata: at('a') }, { fieldManager: 't' });

  it('for a retry that is further away than the quiet period', () =>
    simulate({
      ...scene((cluster, _app, { attempt }) => (attempt < 15 ? fail() : write(cluster))),
      invariant,
      run: 0,
    }));

  it('for a late effect only as long as quietPeriod says', async () => {
    const late = scene((cluster) => new Promise((resolve) => setTimeout(resolve, 300_000)).then(() => write(cluster)));
    expect((await failureOf({ ...late, invariant })).reason).toBe('invariant');
    await simulate({ ...late, invariant, quietPeriod: 310_000 });
  });

  it('for late events and for downtime, however short the quiet period', () =>
    simulate({ ...scene(write), invariant, quietPeriod: 1000, mixedRuns: 30 }));
});

describe('is no rest', () => {
  const restless = async (options) => {
    const error = await failureOf(options);
    expect(error).toMatchObject({ reason: 'restless', run: 0 });
    return error.message;
  };

  it('a change at each requeue', async () => {
    expect(await restless(counting(60_000))).toContain('after 30 minutes it still changes ConfigMap default/a');
  });

  it('new objects without end', async () => {
    const breeding = scene((cluster) =>
      cluster.create(App, { metadata: { namespace: 'default', generateName: 'app-' }, spec: { size: 1 } }),
    );
    expect(await restless(breeding)).toContain('it has made 2000 changes');
  });

  it.each([
    ['in an outcome', ({ cluster }) => eachApp(cluster, fail)],
    ['in an outcome of perCluster', ({ cluster }) => of([cluster]).pipe(perCluster((each) => eachApp(each, fail)))],
    ['in the log', ({ cluster }) => controller(cluster, App, { name: 't', reconcile: fail }).pipe(ignoreElements())],
  ])('a retry without end that shows %s', async (_where, operator) => {
    expect(await restless({ operator, workload: createShop })).toContain('it still fails: the database is away');
  });

  it('a retry without end that shows only in refused requests', async () => {
    const invalid = (cluster) => cluster.create(ConfigMap, { metadata: at('Not Valid') });
    const operator = ({ cluster }) => eachApp(cluster, () => invalid(cluster)).pipe(ignoreElements());
    expect(await restless({ operator, workload: createShop })).toContain('create configmaps is refused with 422');
  });

  it('a requeue with no delay', async () => {
    expect(await restless(scene(() => requeueAfter(0)))).toContain('loops without a pause');
  });

  it('a loop of requests', async () => {
    const polling = scene(async (cluster) => {
      while (!(await cluster.get(ConfigMap, at('never'))));
    });
    expect(await restless(polling)).toContain('loops without a pause');
  });

  const chain = () => Promise.resolve().then(chain);
  it.each([
    [
      'awaits Promises',
      async () => {
        for (;;) await Promise.resolve();
      },
    ],
    [
      'catches what it awaits',
      async () => {
        for (;;) await fail().catch(() => undefined);
      },
    ],
    ['chains Promises', chain],
    [
      'waits for the clock to move',
      () => {
        for (const end = Date.now() + 1; Date.now() < end;);
      },
    ],
  ])('a spin that %s', async (_how, spin) => {
    expect(await restless(scene(spin))).toContain('spins without ever waiting');
  });

  it('a stream that emits synchronously without end', async () => {
    expect(await restless({ operator: () => range(0, Infinity) })).toContain('spins');
  });

  it('a workload that polls without letting time pass', async () => {
    async function workload({ cluster }) {
      while (!(await cluster.get(ConfigMap, at('never'))));
    }
    expect(await restless({ ...scene(() => undefined), workload, faults: only() })).toContain('spins');
  });

  it('a spin that nothing can stop ends the process, and says why', () => {
    const program = `
      import { defer } from 'rxjs';
      import { simulate } from './src/testing/simulate/index.ts';
      await simulate({ operator: () => defer(async () => { for (;;) await null; }) });`;
    const { status, stderr } = spawnSync(process.execPath, ['--import=tsx', '--input-type=module', '-e', program]);
    expect([status, String(stderr)]).toEqual([
      1,
      expect.stringContaining('simulate cannot stop a loop that never waits'),
    ]);
  });
});
