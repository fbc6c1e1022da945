import { writeFile } from 'node:fs/promises';
import { afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { of, type Subscription } from 'rxjs';
import { connect } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition, Namespace } from 'rxkube/kinds';
import { run } from '../../../demos/hub/demo.js';
import { SharedConfig } from '../../../demos/hub/kinds.js';
import { hubOperator } from '../../../demos/hub/operator.js';
import { kubeConfigOf } from '../../fleet/clusters.js';
import { recordingLogger } from '../../support/loggers.js';
import { base64 } from '../../support/objects.js';
import { useFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, START_LIMIT, usePlane } from '../support/plane.js';

// The first is the hub and a spoke as well.
const east = usePlane({ name: 'east' });
const west = usePlane({ name: 'west' });

// Before the operator's specs, which leave their definition installed.
describe('the hub demo', () => {
  const bystander = useFaultProxy(west);

  async function play(spokes: string[], interruptAt?: string): Promise<string[]> {
    const accessTo = ({ url, ca, token }) => ({
      cluster: { server: url, 'certificate-authority-data': base64(ca) },
      user: { token },
    });
    const kubeConfig = `${east.kubeConfig}-fleet`;
    const contexts = { east: accessTo(east), bystander: { cluster: { server: bystander.url } }, west: accessTo(west) };
    await writeFile(kubeConfig, kubeConfigOf(contexts));

    const lines: string[] = [];
    const interrupt = new AbortController();
    const say = (line: string) => {
      lines.push(line.trim());
      if (interruptAt && line.startsWith(interruptAt)) interrupt.abort(new Error('Interrupted'));
    };
    await run({ kubeConfig, spokes, say, signal: interrupt.signal });
    return lines;
  }

  // No namespace controller runs, so a deleted namespace stays terminating.
  afterEach(async () => {
    for (const { cluster } of [east, west]) {
      const kept = (await cluster.list(Namespace)).filter(({ metadata }) => !metadata.deletionTimestamp);
      expect(kept.map(({ metadata }) => metadata.name).join()).not.toContain('rxkube-demo');
    }
    await eventually(async () => expect(await east.cluster.list(CustomResourceDefinition)).toEqual([]));
    expect(bystander.requests).toEqual([]);
  });

  it('plays on the contexts that are named, touches no other, and cleans up', async () => {
    const lines = await play(['east', 'west']);
    expect(lines.filter((line) => line.startsWith('west:'))).toEqual([
      'west: Synced at generation 1, and its copy says "Hello"',
      'west: Synced at generation 2, and its copy says "Hello"',
      'west: Failed at generation 3',
      'west: Synced at generation 3, and its copy says "Sale"',
      'west: no placement, and no copy',
    ]);
    expect(lines).toContainEqual(expect.stringMatching(/copy failed.*immutable/));
    expect(lines.slice(-2)).toEqual(['east: no placement, and no copy', 'Cleaned up.']);
  });

  it('leaves no finalizer behind when it is interrupted', async () => {
    await expect(play(['east', 'west'], '4.')).rejects.toThrow('Interrupted');
  });

  it.each([
    [['west', 'west'], 'must be different clusters'],
    [['west', 'north'], 'no context "north"'],
  ])('refuses the spokes %j, and cleans up', async (spokes, message) => {
    await expect(play(spokes)).rejects.toThrow(message);
  });
});

describe('the hub operator', () => {
  const proxy = useFaultProxy(west);
  let banner, clusters, operator: Subscription;

  const change = (spec) => east.cluster.patch(SharedConfig, banner, { spec });
  const textOn = async ({ cluster }) => (await cluster.get(ConfigMap, banner))?.data?.text;
  const holds = (plane, text) => eventually(async () => expect(await textOn(plane)).toBe(text));
  const shows = (wanted) =>
    eventually(async () => {
      const { metadata, status } = (await east.cluster.get(SharedConfig, banner))!;
      const current = status?.placements?.map(({ spoke, state, observedGeneration }) => [
        spoke,
        observedGeneration === metadata.generation ? state : 'behind',
      ]);
      expect(Object.fromEntries(current ?? [])).toEqual(wanted);
    });
  const isGone = () => eventually(async () => expect(await east.cluster.get(SharedConfig, banner)).toBeUndefined());

  beforeAll(() => installCrds(east.cluster, [SharedConfig]));
  beforeEach(async () => {
    const namespace = await freshNamespace(east);
    await west.cluster.create(Namespace, { metadata: { name: namespace } });
    banner = { namespace, name: 'banner' };

    const logger = recordingLogger();
    clusters = [
      connect({ name: 'hub', kubeConfig: east.kubeConfig, logger }),
      connect({ name: 'east', kubeConfig: east.kubeConfig, labels: { env: 'prod' }, logger }),
      proxy.connect({ name: 'west', labels: { env: 'staging' }, logger }),
    ];
    operator = hubOperator(clusters[0], of(clusters.slice(1)), { namespace }).subscribe();
    await east.cluster.create(SharedConfig, { metadata: banner, spec: { clusters: 'env', data: { text: 'one' } } });
    await shows({ east: 'Synced', west: 'Synced' });
  });
  afterEach(() => {
    operator.unsubscribe();
    for (const cluster of clusters) cluster.close();
  });

  it('repairs, withdraws and cleans up copies', async () => {
    await west.cluster.patch(ConfigMap, banner, { data: { text: 'oops' } });
    await holds(west, 'one');
    await west.cluster.delete(ConfigMap, banner);
    await holds(west, 'one');

    await change({ clusters: 'env=staging' });
    await shows({ west: 'Synced' });
    expect(await textOn(east)).toBeUndefined();

    await east.cluster.delete(SharedConfig, banner);
    await isGone();
    expect(await textOn(west)).toBeUndefined();
  });

  it('reports a spoke that refuses the copy, and still lets the config be deleted', async () => {
    await west.cluster.delete(Namespace, { name: banner.namespace });
    await west.cluster.delete(ConfigMap, banner);
    await shows({ east: 'Synced', west: 'Failed' });
    expect((await east.cluster.get(SharedConfig, banner))!.status!.placements![1].message).toContain('terminated');
    await east.cluster.delete(SharedConfig, banner);
    await isGone();
  });

  it('goes on while a spoke hangs, and catches that one up afterwards', async () => {
    const mend = proxy.fault(() => true, 'hang');
    await change({ data: { text: 'two' } });
    await holds(east, 'two');
    await shows({ east: 'Synced', west: 'Failed' });
    mend();
    await shows({ east: 'Synced', west: 'Synced' });
    expect(await textOn(west)).toBe('two');
  });

  it(
    "holds a deleted config while a spoke's server is down, and cleans up when it returns",
    async () => {
      await west.apiServer.stop();
      try {
        await east.cluster.delete(SharedConfig, banner);
        await shows({ west: 'Failed' });
        expect(await textOn(east)).toBeUndefined();
      } finally {
        await west.apiServer.start();
      }
      await isGone();
      expect(await textOn(west)).toBeUndefined();
    },
    START_LIMIT,
  );
});
