import { describe, expect, it } from '@jest/globals';
import { firstValueFrom, NEVER, of, takeUntil, toArray } from 'rxjs';
import { ApiError, changes, ConnectionError, controller, isNotFound, perCluster, run, whileLeader } from 'rxkube';
import type { Cluster } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { readRecording, releases } from './releases.js';
import { verbsOf, type Verbs } from './verbs.js';

describe.each(releases)('the demos of $version', (release) => {
  it.concurrent.each(Object.entries(release.demos))('%s tells its story to the end', async (_, demo) => {
    const lines: string[] = [];
    // A demo waits for the result of each step, and rejects when that does not come.
    await demo.run({ say: (line) => lines.push(line), signal: AbortSignal.timeout(30_000) });
    expect(lines.filter((line) => /operator stopped|operator logs|Could not clean up/.test(line))).toEqual([]);
    expect(lines.at(-1)).toBe('Cleaned up.');
  });

  it.concurrent('dashboard serves its view', async () => {
    const stop = new AbortController();
    let running!: Promise<void>;
    const line = await new Promise<string>((say, reject) => {
      running = release.dashboard.run({ say, signal: stop.signal });
      running.catch(reject);
    });
    try {
      const { body } = await fetch(`${/http\S+/.exec(line)![0]}events`);
      const { value } = await body!.getReader().read();
      expect(Buffer.from(value!).toString()).toContain('"cluster":"in-memory"');
    } finally {
      stop.abort();
      await running;
    }
  });
});

describe.each(releases)('the operators of $version', (release) => {
  const allowed = readRecording<Record<string, Verbs>>(release, 'verbs');

  it.each(Object.entries(release.stories))('%s needs no RBAC verb that it did not need then', async (name, story) => {
    const clusters = await story();
    const used = Object.entries(verbsOf(clusters));
    for (const cluster of clusters) cluster.close();
    const added = used.flatMap(([resource, verbs]) =>
      verbs.filter((verb) => !allowed[name]![resource]?.includes(verb)).map((verb) => `${resource}: ${verb}`),
    );
    expect(used).not.toEqual([]);
    expect(added).toEqual([]);
  });
});

describe.each(releases)('what users of $version wrote by hand', (release) => {
  const { literals, MyThing, MyThingConfig, WebApp } = release;

  it('a Cluster runs a pipeline of operators', async () => {
    const objects = [
      fixture(MyThing, { metadata: { name: 'left' } }),
      fixture(MyThingConfig, { metadata: { name: 'blue' }, spec: { myThingRef: 'left' } }),
    ];
    const statuses: unknown[] = [];
    const outcome = await firstValueFrom(release.thingOperator(literals.clusterLiteral(objects, statuses)));
    expect(outcome.type).toBe('done');
    expect(statuses).toEqual([{ configs: ['blue'] }]);
  });

  it('a Cluster made by spreading another runs a controller, under a Lease and in a fleet', async () => {
    const inner = memoryCluster({ objects: [fixture(ConfigMap)] });
    const wrapped: Cluster = { ...inner, name: 'wrapped' };
    const operator = (cluster: Cluster) =>
      controller(cluster, literals.kindLiteral, { name: 'test', reconcile: ({ metadata }) => metadata.name }).pipe(
        whileLeader(cluster, { namespace: 'default', name: 'test' }),
      );
    const { cluster, value } = await firstValueFrom(of([wrapped]).pipe(perCluster(operator)));
    expect(cluster).toBe(wrapped);
    expect(value).toMatchObject({ type: 'done', value: 'configmap' });
  });

  it("a ControllerContext serves a controller's callback", async () => {
    const calls: unknown[] = [];
    const app = fixture(WebApp, { spec: { image: 'a', credentialsSecret: 'a', roleGroups: [] } });
    await release.reportFailure(new Error('No room'), app, literals.contextLiteral<typeof app>(calls));
    expect(calls).toMatchObject([
      { type: 'Warning', reason: 'ApplyFailed', message: 'No room' },
      [{ type: 'Reconciled', status: 'False' }, { type: 'Available' }],
    ]);
  });

  it('a Snapshot has changes', async () => {
    const [a, b] = [fixture(ConfigMap, { metadata: { name: 'a' } }), fixture(ConfigMap, { metadata: { name: 'b' } })];
    const snapshots$ = of(literals.snapshotLiteral([a]), literals.snapshotLiteral([b]));
    expect(await firstValueFrom(snapshots$.pipe(changes(), toArray()))).toEqual([
      { type: 'added', after: a, initial: true },
      { type: 'deleted', before: a },
      { type: 'added', after: b },
    ]);
  });

  it("a Logger gets a controller's log", async () => {
    const lines: string[] = [];
    const cluster = memoryCluster({ objects: [fixture(ConfigMap)], logger: literals.loggerLiteral(lines) });
    await firstValueFrom(
      controller(cluster, ConfigMap, { name: 'test', reconcile: (_, { log }) => log.info({}, 'Hello') }),
    );
    expect(lines).toContain('Hello');
  });

  it('a MetricsSource is served', async () => {
    const stop = new AbortController();
    let running!: Promise<void>;
    const port = await new Promise<number>((onListening, reject) => {
      const http = { host: '127.0.0.1', port: 0, metrics: literals.metricsLiteral, onListening };
      const options = { http, signal: stop.signal, handleSignals: false, logger: literals.loggerLiteral() };
      running = run((until) => NEVER.pipe(takeUntil(until)), options);
      running.catch(reject);
    });
    try {
      expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toBe('shops 1\n');
    } finally {
      stop.abort();
      await running;
    }
  });

  it('the arguments of the errors still make errors', () => {
    expect(isNotFound(new ApiError(literals.apiErrorInit))).toBe(true);
    expect(new ConnectionError(literals.connectionErrorInit)).toMatchObject({ cluster: 'fake', verb: 'get' });
  });
});
