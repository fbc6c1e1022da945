import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { BehaviorSubject, Subject } from 'rxjs';
import { crdOf } from 'rxkube/crd';
import { ConfigMap } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { run } from '../../demos/hub/demo.js';
import { FINALIZER, SharedConfig } from '../../demos/hub/kinds.js';
import { hubOperator } from '../../demos/hub/operator.js';
import { recordingLogger } from '../support/loggers.js';
import { useVirtualTime } from '../support/virtualTime.js';

const banner = { namespace: 'default', name: 'banner' };
const pass = (ms = 100) => jest.advanceTimersByTimeAsync(ms);

useVirtualTime();

describe('the hub operator', () => {
  let logger, hub, east, west, spokes$, operator;

  const start = (options?) => (operator = hubOperator(hub, spokes$, options).subscribe());
  const config = () => hub.direct.get(SharedConfig, banner);
  const placements = async () => (await config()).status?.placements;
  const states = async () => Object.fromEntries((await placements()).map(({ spoke, state }) => [spoke, state]));
  const textOn = async (spoke, ref = banner) => (await spoke.direct.get(ConfigMap, ref))?.data.text;
  const texts = () => Promise.all([textOn(east), textOn(west)]);
  const writesTo = (cluster) => cluster.requests.filter(({ verb }) => !['get', 'list', 'watch'].includes(verb));

  async function create(clusters = 'env', metadata = banner) {
    await hub.direct.create(SharedConfig, { metadata, spec: { clusters, data: { text: 'one' } } });
    await pass();
  }
  async function change(spec) {
    await hub.direct.patch(SharedConfig, banner, { spec });
    await pass();
  }
  async function remove() {
    await hub.direct.delete(SharedConfig, banner);
    await pass();
  }

  beforeEach(async () => {
    logger = recordingLogger();
    hub = memoryCluster({ name: 'hub', objects: [crdOf(SharedConfig)], logger });
    east = memoryCluster({ name: 'east', labels: { env: 'prod' }, logger });
    west = memoryCluster({ name: 'west', labels: { env: 'staging' }, logger });
    spokes$ = new BehaviorSubject([east, west]);
    start();
    await pass();
  });
  afterEach(() => operator.unsubscribe());

  it('copies a config to the spokes that it selects, and asks nothing of the others', async () => {
    west.clearRequests();
    await create('env=prod');
    expect(await texts()).toEqual(['one', undefined]);
    expect(await placements()).toEqual([{ spoke: 'east', state: 'Synced', observedGeneration: 1 }]);
    expect(west.requests).toEqual([]);
  });

  it('brings a change to every copy, and logs nothing when the spokes report at the same time', async () => {
    await create();
    await change({ data: { text: 'two' } });
    expect(await texts()).toEqual(['two', 'two']);
    expect(await placements()).toEqual([
      { spoke: 'east', state: 'Synced', observedGeneration: 2 },
      { spoke: 'west', state: 'Synced', observedGeneration: 2 },
    ]);
    expect(logger.entries).toEqual([]);
  });

  it('removes the copy from a spoke that is no longer selected', async () => {
    await create();
    await change({ clusters: 'env=staging' });
    expect(await texts()).toEqual([undefined, 'one']);
    expect(await states()).toEqual({ west: 'Synced' });
  });

  it("follows a change of a spoke's labels", async () => {
    let labels = { env: 'prod' };
    const relabelled = Object.defineProperty({ ...west }, 'labels', { get: () => labels });
    spokes$.next([east, relabelled]);
    await create('env=prod');
    expect(await texts()).toEqual(['one', 'one']);

    labels = { env: 'staging' };
    spokes$.next([east, relabelled]);
    await pass();
    expect(await texts()).toEqual(['one', undefined]);
  });

  it.each([
    ['edited', () => east.direct.patch(ConfigMap, banner, { data: { text: 'oops' } })],
    ['deleted', () => east.direct.delete(ConfigMap, banner)],
    ['stripped of its labels', () => east.direct.patch(ConfigMap, banner, { metadata: { labels: null }, data: null })],
  ])('repairs a copy that was %s, without running the other spokes', async (_, damage) => {
    await create();
    west.clearRequests();
    await damage();
    await pass();
    expect(await textOn(east)).toBe('one');
    expect(west.requests).toEqual([]);
  });

  it('writes the finalizer and the placement before the copy', async () => {
    const undo = hub.faults.hang({ verb: 'patch', subresource: 'status' });
    await create();
    expect(await texts()).toEqual([undefined, undefined]);
    undo();
    await pass();
    expect(await texts()).toEqual(['one', 'one']);

    hub.faults.hang(({ verb, subresource }) => verb === 'patch' && !subresource);
    const other = { ...banner, name: 'other' };
    await create('env', other);
    expect(await textOn(east, other)).toBeUndefined();
  });

  it('does not trust a placement that a lagging watch still shows', async () => {
    await create('env=staging');
    hub.faults.delayEvents(1_000);
    await change({ clusters: 'env=prod' });
    await change({ clusters: 'env=staging' });
    await pass(850);
    expect(await textOn(west)).toBeUndefined();

    hub.faults.hang({ subresource: 'status' });
    await pass(500);
    expect([(await states()).west, await textOn(west)]).toEqual([undefined, undefined]);
  });

  it('removes every copy before a deleted config goes', async () => {
    await create();
    await remove();
    expect(await texts()).toEqual([undefined, undefined]);
    expect(await config()).toBeUndefined();
    expect(logger.entries).toEqual([]);
  });

  it("waits for a copy that someone else's finalizer holds", async () => {
    await create();
    await west.direct.patch(ConfigMap, banner, { metadata: { finalizers: ['example.com/hold'] } });
    await remove();
    expect(await states()).toEqual({ west: 'Removing' });
    await west.direct.patch(ConfigMap, banner, { metadata: { finalizers: null } });
    await pass();
    expect(await config()).toBeUndefined();
  });

  it('cleans up after a config that was deleted while it was stopped', async () => {
    await create();
    operator.unsubscribe();
    await remove();
    start();
    await pass();
    expect([...(await texts()), await config()]).toEqual([undefined, undefined, undefined]);
  });

  describe.each([
    ['is dead', () => west.faults.outage(), /refused/],
    ['hangs', () => west.faults.hang({}), /10000 ms|10 s/],
  ])('when a spoke %s', (_, breakWest, cause) => {
    it('delays no other, shows why it failed, and catches up', async () => {
      await create();
      const mend = breakWest();
      await change({ data: { text: 'two' } });
      await change({ data: { text: 'three' } });
      expect(await texts()).toEqual(['three', 'one']);

      await pass(25_000);
      expect(await placements()).toEqual([
        { spoke: 'east', state: 'Synced', observedGeneration: 3 },
        { spoke: 'west', state: 'Failed', observedGeneration: 3, message: expect.stringMatching(cause) },
      ]);
      mend();
      await pass(30_000);
      expect(await texts()).toEqual(['three', 'three']);
      expect((await placements())[1]).toEqual({ spoke: 'west', state: 'Synced', observedGeneration: 3 });
    });

    it('takes no slot from the others, however many configs wait for it', async () => {
      breakWest();
      const refs = Array.from({ length: 25 }, (_, index) => ({ ...banner, name: `config-${index}` }));
      for (const ref of refs) await create('env', ref);
      expect(await east.direct.list(ConfigMap)).toHaveLength(25);
    });

    it('shows it as failed even if it never answered', async () => {
      operator.unsubscribe();
      breakWest();
      start();
      await create();
      expect(await textOn(east)).toBe('one');
      await pass(180_000);
      expect(await states()).toEqual({ east: 'Synced', west: 'Failed' });
    });

    it('holds a deleted config until that spoke has lost its copy', async () => {
      await create();
      const mend = breakWest();
      await remove();
      expect(await texts()).toEqual([undefined, 'one']);
      await pass(300_000);
      expect((await config()).metadata.finalizers).toEqual([FINALIZER]);
      mend();
      await pass(30_000);
      expect([await textOn(west), await config()]).toEqual([undefined, undefined]);
    });

    it('does not hold a deleted config that never selected it', async () => {
      breakWest();
      await create('env=prod');
      await remove();
      expect(await config()).toBeUndefined();
    });

    it('lets a deleted config go once that spoke leaves the fleet', async () => {
      await create();
      breakWest();
      await remove();
      spokes$.next([east]);
      await pass();
      expect(await config()).toBeUndefined();
    });
  });

  it('drops the placement of a spoke that leaves, and removes its unwanted copy when it returns', async () => {
    await create();
    spokes$.next([east]);
    await change({ clusters: 'env=prod' });
    expect([await states(), await textOn(west)]).toEqual([{ east: 'Synced' }, 'one']);
    spokes$.next([east, west]);
    await pass();
    expect([await states(), await textOn(west)]).toEqual([{ east: 'Synced' }, undefined]);
  });

  it('reports a malformed selector, and keeps the copies', async () => {
    await create();
    await change({ clusters: 'env in (prod' });
    expect(await texts()).toEqual(['one', 'one']);
    expect((await placements())[0]).toMatchObject({
      state: 'Failed',
      message: expect.stringContaining('env in (prod'),
    });
  });

  it('does not spin when the hub refuses a status for good', async () => {
    hub.faults.fail({ subresource: 'status' }, { code: 404 });
    await create();
    await pass(60_000);
    expect(writesTo(hub).length).toBeLessThan(60);
    expect(logger.entries).toContainEqual(expect.objectContaining({ message: 'copy failed', cluster: 'east' }));
  });

  it('writes nothing at rest, or after a restart', async () => {
    await create();
    for (const cluster of [hub, east, west]) cluster.clearRequests();
    await pass(3_600_000);
    operator.unsubscribe();
    start();
    await pass();
    expect([hub, east, west].flatMap(writesTo)).toEqual([]);
  });

  it('shares one watch of the hub among all the queues', () => {
    expect(hub.requests.filter(({ verb }) => verb === 'watch')).toHaveLength(1);
  });

  it('finishes its runs and completes on until, leaving no timer', async () => {
    const until = new Subject<void>();
    operator.unsubscribe();
    start({ until });
    const undo = west.faults.hang({ verb: 'patch' });
    await create();
    until.next();
    await pass();
    expect(operator.closed).toBe(false);
    undo();
    await pass();
    expect([operator.closed, await states()]).toEqual([true, { east: 'Synced', west: 'Synced' }]);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('the hub demo', () => {
  const signal = new AbortController().signal;

  it('shows a spoke failing and coming back, and leaves no timer', async () => {
    const lines: string[] = [];
    const finished = run({ say: (line) => lines.push(line.trim()), signal });
    await pass(10_000);
    await finished;

    expect(lines.filter((line) => line.startsWith('west:'))).toEqual([
      'west: Synced at generation 1, and its copy says "Hello"',
      'west: Synced at generation 2, and its copy says "Hello"',
      'west: Failed at generation 3',
      'west: Synced at generation 3, and its copy says "Sale"',
      'west: no placement, and no copy',
    ]);
    expect(lines.slice(-2)).toEqual(['east: no placement, and no copy', 'Cleaned up.']);
    expect(jest.getTimerCount()).toBe(0);
  });

  it.each([[[]], [['east']], [['a', 'b', 'c']]])('does not read a kubeconfig given the spokes %j', async (spokes) => {
    const finished = run({ kubeConfig: 'no-such-file', spokes, say: () => undefined, signal });
    await expect(finished).rejects.toThrow('Name two contexts as its spokes');
  });

  it('refuses spokes without a kubeconfig', async () => {
    await expect(run({ spokes: ['a', 'b'], say: () => undefined, signal })).rejects.toThrow('needs --kubeconfig');
  });
});
