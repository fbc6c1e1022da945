import { describe, expect, it } from '@jest/globals';
import { Subject } from 'rxjs';
import { deleteAll, evict, scale } from 'rxkube';
import { Deployment, Pod } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';
import { deploymentWith } from '../conformance/kinds.js';
import { Herd, SCALE_DEFINITIONS } from '../conformance/scale.js';
import { sleep } from '../support/virtualTime.js';
import { at, settle, widget, world } from './harness.js';

const labels = { app: 'web' };
const metadata = { name: 'web', labels };
const deployment = fixture(Deployment, { metadata, ...deploymentWith() });
const pod = fixture(Pod, { metadata });

const scaleUp = (cluster, more = {}) => scale(cluster, Deployment, at('web'), 3, more);
const evictPod = (cluster, more = {}) => evict(cluster, pod, more);
const deletePods = (cluster, more = {}) =>
  deleteAll(cluster, Pod, { namespace: 'default', labelSelector: labels, ...more });
const WRITES: [string, any, (cluster, more?) => Promise<unknown>][] = [
  ['scale', Deployment, scaleUp],
  ['evict', Pod, evictPod],
  ['deleteAll', Pod, deletePods],
];

/** Makes `write` in one run while the watch lags by a second. Gives what the next run saw, and how long it waited. */
async function nextRunAfter(write, kind, object, watch = {}) {
  const { start, cluster, runs } = world(widget('a'), object);
  const triggers = new Subject();
  const seen: any[] = [];
  let writtenAt = 0;
  cluster.faults.delayEvents(1_000, { kind });
  await start({
    triggers,
    stores: { written: cluster.reflect(kind, watch) },
    async reconcile(_, { stores }) {
      if (runs.length > 1) return seen.push({ object: stores.written.get(at('web')), waited: Date.now() - writtenAt });
      await write(cluster);
      writtenAt = Date.now();
      triggers.next(at('a'));
    },
  });
  await settle(10_000);
  expect(seen).toHaveLength(1);
  return { object: seen[0].object, seconds: Math.round(seen[0].waited / 1_000) };
}

describe("a controller's next run", () => {
  it.each([{}, { labelSelector: labels }])('waits until a watch with %j shows a scale', async (watch) => {
    const next = await nextRunAfter(scaleUp, Deployment, deployment, watch);
    expect(next).toMatchObject({ object: { spec: { replicas: 3 } }, seconds: 1 });
  });

  const running = fixture(Pod, { metadata, spec: { nodeName: 'node' }, status: { phase: 'Running' } });
  const held = fixture(Pod, { metadata: { ...metadata, finalizers: ['example.com/hold'] } });
  const terminating = { metadata: { deletionTimestamp: expect.any(String) } };

  it.each([
    ['an evicted pod gone', evictPod, pod, undefined],
    ['an evicted pod terminating', evictPod, running, terminating],
    ['a pod that was evicted by name terminating', (cluster) => evict(cluster, at('web')), running, terminating],
    ['the objects of a deleteAll gone', deletePods, pod, undefined],
    ['the objects of a deleteAll terminating', deletePods, held, terminating],
  ])('waits until the watch shows %s, and no longer', async (_, write, before, object) => {
    expect(await nextRunAfter(write, Pod, before)).toMatchObject({ object, seconds: 1 });
  });

  it('waits until the watch shows that a pod which an eviction found replaced is gone', async () => {
    const replaced = { ...pod, metadata: { ...pod.metadata, uid: 'replaced' } };
    const write = async (cluster) => {
      await cluster.direct.delete(Pod, replaced);
      await cluster.direct.create(Pod, { metadata: at('web'), spec: { containers: [{ name: 'a', image: 'a' }] } });
      expect(await evict(cluster, replaced)).toBe('gone');
    };
    const { object, seconds } = await nextRunAfter(write, Pod, replaced);
    expect([object?.metadata.uid === 'replaced', seconds]).toEqual([false, 1]);
  });

  it('does not wait for a scale that changed nothing', async () => {
    const scaleToOne = (cluster) => scale(cluster, Deployment, deployment, 1);
    expect((await nextRunAfter(scaleToOne, Deployment, deployment)).seconds).toBe(0);
  });

  it.each(WRITES)(
    'does not wait after a dry run of %s, nor for a watch that leaves its object out',
    async (_, kind, write) => {
      const object = kind === Pod ? pod : deployment;
      expect((await nextRunAfter((cluster) => write(cluster, { dryRun: true }), kind, object)).seconds).toBe(0);
      expect((await nextRunAfter(write, kind, object, { labelSelector: 'app=other' })).seconds).toBe(0);
    },
  );
});

it.each(WRITES)('a run fails when a %s that it did not await fails', async (_, kind, write) => {
  const { start, cluster, outcomes } = world(widget('a'));
  cluster.faults.fail({ kind }, { code: 403 });
  await start({ reconcile: () => void write(cluster) });
  expect(outcomes[0]).toMatchObject({ type: 'retrying', error: { code: 403 } });
});

describe.each([
  ['a Deployment', Deployment, deploymentWith()],
  ['a custom resource with a path of its own', Herd, { spec: { pool: { size: 1 } } }],
])('a controller that scales %s in every run', (_, kind: any, content) => {
  const object = at('web');

  /** The warnings after half a minute in which `disturb` changes the object and a run follows, ten times a second. */
  async function warningsWhile(replicas, disturb) {
    const { start, cluster, other, logs } = world(...SCALE_DEFINITIONS, widget('a'));
    await other.create(kind, { metadata: object, ...content });
    const triggers = new Subject();
    await start({ triggers, reconcile: () => scale(cluster, kind, object, replicas) });
    void (async () => {
      for (let count = 0; count < 300; count++) {
        await disturb(other, count);
        triggers.next(at('a'));
        await sleep(100);
      }
    })();
    await settle(31_000);
    return logs.map((entry) => JSON.stringify(entry));
  }

  it.each([0, 3])('to %i is not slowed by writes to other fields', async (replicas) => {
    const annotate = (other, count) => other.patch(kind, object, { metadata: { annotations: { count: `${count}` } } });
    expect(await warningsWhile(replicas, annotate)).toEqual([]);
  });

  it('is slowed by a rival scaler, who is named', async () => {
    const warnings = await warningsWhile(3, (other) => scale(other, kind, object, 5, { fieldManager: 'rival' }));
    expect(warnings).toEqual([expect.stringMatching(/the same write to the scale of .*rival/)]);
  });
});
