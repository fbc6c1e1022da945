import { describe, expect, it } from '@jest/globals';
import { inspect } from 'node:util';
import { firstValueFrom } from 'rxjs';
import { clustersFromKubeConfig, clustersFromSecrets } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { useFolder } from '../../http/support/files.js';
import { afterTest, stubServer } from '../../http/support/servers.js';
import { eventually } from '../../support/eventually.js';
import { recordingLogger } from '../../support/loggers.js';
import { kubeConfigOf, secretOf } from '../clusters.js';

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
