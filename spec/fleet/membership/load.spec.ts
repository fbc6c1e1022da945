import { describe, expect, it, jest } from '@jest/globals';
import { inspect } from 'node:util';
import { firstValueFrom, of, Subject } from 'rxjs';
import { clustersFromKubeConfig, clustersFromSecrets, perCluster } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { useFolder } from '../../http/support/files.js';
import { afterTest, stubServer } from '../../http/support/servers.js';
import { eventually } from '../../support/eventually.js';
import { recordingLogger } from '../../support/loggers.js';
import { record } from '../../support/observables.js';
import { manualClock } from '../../support/virtualTime.js';
import { kubeConfigOf, secretOf, silentCluster } from '../clusters.js';

const folder = useFolder();
const good = kubeConfigOf({ main: {} });
const many = (count: number, kubeConfig = good) =>
  Array.from({ length: count }, (_, i) => secretOf(`c${i}`, kubeConfig));

function follow(clusters$) {
  const lists = [];
  const subscription = clusters$.subscribe((list) => lists.push(list));
  afterTest(() => subscription.unsubscribe());
  return lists;
}

describe('a fleet under load', () => {
  it('skips a Secret that is larger than 1 MiB with its aliases expanded', async () => {
    const large = `a: &a ${'x'.repeat(2000)}\nb:\n${'- *a\n'.repeat(600)}`;
    const logger = recordingLogger();
    const hub = memoryCluster({ objects: [secretOf('large', large), secretOf('east', good)], logger });
    const clusters = await firstValueFrom(clustersFromSecrets(hub, { namespace: 'fleet' }));
    expect(clusters.map(({ name }) => name)).toEqual(['east']);
    expect(logger.entries).toHaveLength(1);
    expect(inspect(logger.entries, { depth: 4 })).toContain('is larger than 1 MiB');
  });

  it('is complete in its first list, though reading its Secrets takes many turns of the event loop', async () => {
    const lists = follow(clustersFromSecrets(memoryCluster({ objects: many(200) })));
    await eventually(() => lists.length > 0);
    expect(lists.map(({ length }) => length)).toEqual([200]);
  });

  it('from a large file is checked over several turns of the event loop, and is complete in its first list', async () => {
    const { scheduler, advance } = manualClock();
    const schedule = jest.spyOn(scheduler, 'schedule');
    const contexts = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`c${i}`, {}]));
    const lists = follow(clustersFromKubeConfig(folder.write('config', kubeConfigOf(contexts)), { scheduler }));
    await eventually(() => schedule.mock.calls.length > 0);
    expect(lists).toEqual([]);
    advance(1);
    expect(lists.map(({ length }) => length)).toEqual([200]);
  });

  it('does not make a list for each Secret of a burst', async () => {
    const hub = memoryCluster();
    const lists = follow(clustersFromSecrets(hub));
    await eventually(() => lists.length > 0);
    await Promise.all(many(400).map((secret) => hub.create(Secret, secret)));
    await eventually(() => lists.at(-1).length === 400);
    expect(lists.length).toBeLessThan(50);
  });

  it('sets up one cluster in each turn of the event loop', async () => {
    const lists = follow(clustersFromSecrets(memoryCluster({ objects: many(3) })));
    await eventually(() => lists.length > 0);
    let ready = 0;
    const all = Promise.all(lists[0].map((cluster) => cluster.defaultNamespace().then(() => ready++)));
    await lists[0][0].defaultNamespace();
    await new Promise((resolve) => process.nextTick(resolve));
    expect(ready).toBe(1);
    await all;
  });

  it.each([
    ['Secrets', (config) => clustersFromSecrets(memoryCluster({ objects: many(1, config) }), { maxConnections: 2 })],
    ['a file', (config) => clustersFromKubeConfig(folder.write('config', config), { maxConnections: 2 })],
  ])('from %s gives each cluster its maxConnections', async (_, fleetOf) => {
    const stub = await stubServer((_request, response) => response.end('{"metadata":{},"items":[]}'));
    const lists = follow(fleetOf(kubeConfigOf({ main: { cluster: stub.cluster } })));
    await eventually(() => lists.length > 0);
    await Promise.all(Array.from({ length: 10 }, () => lists[0][0].list(ConfigMap)));
    expect(stub.all.length).toBeLessThanOrEqual(2);
  });
});

describe('the pipelines of a large fleet', () => {
  const clusters = Array.from({ length: 250 }, (_, i) => silentCluster(`c${i}`));

  function started(clusters$, options = {}) {
    const { scheduler, advance } = manualClock();
    const names = [];
    const pipelineOf = ({ name }) => (names.push(name), of(name));
    const stream = record(clusters$.pipe(perCluster(pipelineOf, { scheduler, ...options })));
    return { names, stream, advance };
  }

  it('start a hundred at a time, and the stream completes only after the last', () => {
    const { names, stream, advance } = started(of(clusters));
    expect([names.length, stream.completed]).toEqual([100, false]);
    advance(1);
    expect([names, stream.completed]).toEqual([clusters.map(({ name }) => name), true]);
  });

  it('do not start for a cluster that has left meanwhile', () => {
    const { names, advance } = started(of(clusters, clusters.slice(0, 120)));
    advance(1);
    expect(names).toHaveLength(120);
  });

  it('do not start after until', () => {
    const until = new Subject<void>();
    const { names, stream, advance } = started(of(clusters), { until });
    until.next();
    advance(1);
    expect([names.length, stream.completed]).toEqual([100, true]);
  });
});
