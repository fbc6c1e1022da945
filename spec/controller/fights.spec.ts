import { describe, expect, it } from '@jest/globals';
import { Registry } from 'prom-client';
import { controller, defineResources, manifest, references, requeueAfter, selected } from 'rxkube';
import { ConfigMap, Lease, Secret } from 'rxkube/kinds';
import { prometheusMetrics } from 'rxkube/prometheus';
import { fixture, memoryCluster } from 'rxkube/testing';
import { concatMap, filter, interval, Subject, timer } from 'rxjs';
import { recordingLogger } from '../support/loggers.js';
import { sleep } from '../support/virtualTime.js';
import { at, settle, Widget, widget, world } from './harness.js';

const MINUTE = 60_000;
const rival = { fieldManager: 'rival' };
const resources = defineResources(Widget, { configMaps: ConfigMap });
const configMap = (name, data = {}) => fixture(ConfigMap, { metadata: at(name), data });
/** A widget to create. The server keeps no managedFields for a fixture. */
const bare = (name, spec = {}) => ({ metadata: at(name), spec });
const child = (name, colour) => manifest(ConfigMap, { metadata: { name }, data: { colour } });
const paintsChild = {
  owns: resources,
  reconcile: (owner, { apply }) =>
    apply(resources.prepare(owner, { configMaps: [child(owner.metadata.name, owner.spec.colour ?? 'blue')] })),
};

/** Calls `undo` a moment after each version of an object of `kind` that `dislikes` picks. */
function oppose(cluster, kind, dislikes, undo, moment = 5) {
  return cluster
    .watch(kind)
    .pipe(
      concatMap((event: any) =>
        event.type === 'SYNC' ? event.objects : event.type === 'DELETED' ? [] : [event.object],
      ),
      filter(dislikes),
      concatMap((object) => sleep(moment).then(() => undo(object))),
    )
    .subscribe();
}

const paintRed = (cluster, moment?) =>
  oppose(
    cluster,
    ConfigMap,
    ({ data }) => data?.colour === 'blue',
    (map) => cluster.patch(ConfigMap, map, { data: { colour: 'red' } }, rival),
    moment,
  );

/** A world in which a fight has reached its longest delay. */
async function fight(options, opponent: (other) => any = paintRed) {
  const setting = world();
  await setting.other.create(Widget, bare('a'));
  const opposition = opponent(setting.other);
  const subscription = await setting.start(options);
  await settle(MINUTE + 10_000);
  setting.cluster.clearRequests();
  const colourOf = async (name = 'a') => (await setting.other.get(ConfigMap, at(name)))?.data?.colour;
  return { ...setting, opposition, subscription, colourOf };
}

async function expectSlowedDown({ writes, logs }, words: RegExp, most = 8) {
  await settle(2 * MINUTE);
  expect(writes().length).toBeGreaterThanOrEqual(4);
  expect(writes().length).toBeLessThanOrEqual(most);
  expect(logs.map(({ message }) => message)).toContainEqual(expect.stringMatching(words));
  expect(logs.length).toBeLessThanOrEqual(4);
}

describe('a fight is slowed down and logged', () => {
  it('over a child, with a metric', async () => {
    const setting = await fight(paintsChild);
    const metrics = prometheusMetrics(new Registry());
    metrics.observe([setting.cluster]).subscribe();
    await expectSlowedDown(setting, /ConfigMap default\/a .* field manager "rival" writes it too/, 4);
    expect(setting.logs[0]).toMatchObject({
      ...{ level: 'warn', controller: 'widgets', key: 'default/a', cluster: 'memory' },
      ...{ object: 'ConfigMap default/a', otherManagers: ['rival'] },
    });
    expect(await metrics.metrics()).toContain('rxkube_delayed_writes_total{cluster="memory",kind="ConfigMap"} 4');
  });

  it('between two controllers that each write the whole status', async () => {
    const setting = world();
    await setting.other.create(Widget, bare('a'));
    for (const name of ['network', 'storage']) {
      await setting.start({ name, reconcile: (_, { setStatus }) => setStatus({ [name]: 'up' }) });
    }
    await settle(2 * MINUTE);
    setting.cluster.clearRequests();
    await expectSlowedDown(setting, /the status of Widget default\/a .* "(network|storage)"/);
  });

  it('over a condition, whose transition time is new each time, beside a field that the rival counts up', async () => {
    const ready = (status) => ({ type: 'Ready', status, reason: 'Because', message: '' });
    let count = 0;
    const setting = await fight({ reconcile: (_, { setConditions }) => setConditions([ready('True')]) }, (other) =>
      oppose(
        other,
        Widget,
        ({ status }) => status?.conditions[0].status === 'True',
        (each) => other.patchStatus(Widget, each, { count: ++count, conditions: [ready('False')] }, rival),
      ),
    );
    await expectSlowedDown(setting, /the status of Widget default\/a .* "rival"/);
  });

  it('over a finalizer, which the rival removes without a trace', async () => {
    const setting = await fight({ finalizer: { name: 'example.com/a', cleanUp() {} } }, (other) =>
      oppose(
        other,
        Widget,
        ({ metadata }) => metadata.finalizers,
        (each) => other.patch(Widget, each, { metadata: { finalizers: null } }, rival),
      ),
    );
    await expectSlowedDown(setting, /Widget default\/a .* removes them/);
  });

  it('over a child that the rival deletes', async () => {
    const setting = await fight(paintsChild, (other) =>
      oppose(other, ConfigMap, Boolean, (map) => other.delete(ConfigMap, map)),
    );
    await expectSlowedDown(setting, /ConfigMap default\/a .* something deletes the object/);
  });

  it('over an object that the run deletes and the rival creates', async () => {
    const { start, cluster, other, ...setting } = world(widget('a'), configMap('x'));
    other.watch(ConfigMap).subscribe(async ({ type }) => {
      await sleep(5);
      if (type === 'DELETED') await other.create(ConfigMap, { metadata: at('x'), data: { a: 'b' } }, rival);
    });
    await start({
      related: { maps: references(cluster, ConfigMap, () => at('x')) },
      reconcile: (_, { related }) => related.maps[0] && cluster.delete(ConfigMap, related.maps[0]),
    });
    await settle(MINUTE);
    cluster.clearRequests();
    await expectSlowedDown(setting, /ConfigMap default\/x .* "rival"/);
  });

  it('over a child in another cluster', async () => {
    const spoke = memoryCluster({ name: 'spoke' });
    const { start, logs } = world(widget('a'));
    paintRed(spoke.direct);
    await start({
      related: { maps: references(spoke, ConfigMap, () => at('a')) },
      reconcile: (owner, { apply }) =>
        apply(resources.prepare(owner, { configMaps: [child('a', 'blue')] }), { target: spoke }),
    });
    await settle(MINUTE);
    spoke.clearRequests();
    await expectSlowedDown({ logs, writes: () => spoke.requests.filter(({ verb }) => verb === 'patch') }, /"rival"/);
    expect(logs[0].cluster).toBe('spoke');
  });

  const blue = { data: { colour: 'blue' } };
  const plainWrites = {
    patch: (cluster) => cluster.patch(ConfigMap, at('x'), blue),
    'JSON patch': (cluster) => cluster.patch(ConfigMap, at('x'), [{ op: 'add', path: '/data/colour', value: 'blue' }]),
    apply: (cluster) => cluster.apply(ConfigMap, { metadata: at('x'), ...blue }, { fieldManager: 'me', force: true }),
    edit: (cluster, map) => cluster.edit(ConfigMap, map, (draft) => void (draft.data.colour = 'blue')),
  };
  describe.each([0, 1, 50])('when the rival answers in %d ms', (moment) => {
    it.each(Object.keys(plainWrites))('over a plain %s', async (name) => {
      const { start, cluster, other, ...setting } = world(widget('a'));
      await other.create(ConfigMap, { metadata: at('x'), data: { colour: 'red' } });
      paintRed(other, moment);
      await start({
        related: { maps: references(cluster, ConfigMap, () => at('x')) },
        reconcile: (_, { related }) => plainWrites[name](cluster, related.maps[0]),
      });
      await settle(MINUTE);
      cluster.clearRequests();
      await expectSlowedDown(setting, /ConfigMap default\/x .* "rival"/, 24);
    });
  });

  describe("when the write's own watch event supersedes its run", () => {
    it('over a child', async () => {
      await expectSlowedDown(await fight({ ...paintsChild, abortSuperseded: true }), /"rival"/);
    });

    it('over a plain patch', async () => {
      const { start, cluster, other, ...setting } = world(widget('a'));
      await other.create(ConfigMap, { metadata: at('x'), data: { colour: 'red' } });
      paintRed(other, 50);
      await start({
        abortSuperseded: true,
        related: { maps: references(cluster, ConfigMap, () => at('x')) },
        reconcile: (_, { signal }) => cluster.patch(ConfigMap, at('x'), blue, { signal }),
      });
      await settle(MINUTE);
      cluster.clearRequests();
      await expectSlowedDown(setting, /"rival"/, 24);
    });
  });

  it('over so many objects that each waits seconds for its turn', async () => {
    const names = [...'abcdefghijkl'];
    const { start, cluster, writes, logs } = world(...names.map((name) => widget(name)));
    for (const name of ['network', 'storage']) {
      const reconcile = (_, { setStatus }) => sleep(500).then(() => setStatus({ [name]: 'up' }));
      await start({ name, concurrency: 1, reconcile });
    }
    await settle(5 * MINUTE);
    cluster.clearRequests();
    await settle(MINUTE);
    expect(writes().length).toBeLessThanOrEqual(5 * names.length);
    expect(new Set(logs.map(({ object }) => object)).size).toBe(names.length);
  });

  it('over so many objects that one run takes seconds to write them', async () => {
    const names = [...'abcdef'];
    const logger = recordingLogger(['warn']);
    const slow = (request, next) => timer(1_000).pipe(concatMap(() => next(request)));
    const cluster = memoryCluster({
      logger,
      middleware: [slow],
      objects: [widget('a'), ...names.map((name) => configMap(name))],
    });
    paintRed(cluster.direct);
    const subscription = controller(cluster, Widget, {
      name: 'widgets',
      related: { maps: references(cluster, ConfigMap, () => names.map((name) => at(name))) },
      async reconcile(_, { related }) {
        for (const map of related.maps) await cluster.edit(ConfigMap, map, (draft) => void (draft.data = blue.data));
      },
    }).subscribe();
    await settle(5 * MINUTE);
    cluster.clearRequests();
    await settle(2 * MINUTE);
    subscription.unsubscribe();
    expect(cluster.requests.filter(({ verb }) => verb === 'patch').length).toBeLessThanOrEqual(8 * names.length);
    expect(logger.entries[0]).toMatchObject({ object: expect.stringContaining('ConfigMap') });
  });

  it('when each run undoes its own write', async () => {
    const { start, cluster, ...setting } = world();
    await cluster.create(Widget, bare('a'));
    await start({
      async reconcile() {
        for (const phase of ['working', 'ready'])
          await cluster.patch(Widget, at('a'), { metadata: { labels: { phase } } });
      },
    });
    await settle(MINUTE);
    cluster.clearRequests();
    await expectSlowedDown(setting, /undoes its own write/, 24);
  });

  it('when a third object changes with each write, and keeps triggering the key', async () => {
    const { start, cluster, other, ...setting } = world(widget('a'), fixture(Secret, { metadata: at('echo') }));
    paintRed(other);
    interval(100).subscribe((count) => other.patch(Secret, at('echo'), { stringData: { count: `${count}` } }));
    await start({ ...paintsChild, related: { all: selected(cluster, Secret, () => ({ matchLabels: {} })) } });
    await settle(MINUTE);
    cluster.clearRequests();
    await expectSlowedDown(setting, /"rival"/, 12);
  });

  it('with a rival of the same name, and does not blame whoever made the object', async () => {
    const { start, cluster, other, logs } = world();
    await other.create(ConfigMap, { metadata: at('a'), data: { who: 'nobody' } }, { fieldManager: 'kubectl' });
    await settle(1_000);
    const claim = (who) => (map) =>
      sleep(5).then(() => cluster.edit(ConfigMap, map, ({ data }) => void (data.who = who)));
    for (const name of ['one', 'two']) await start({ name, reconcile: claim(name) }, ConfigMap);
    await settle(5_000);
    expect(logs.map(({ message }) => message)).toContainEqual(expect.stringMatching(/writes as "rxkube" too/));
  });

  it('without the other manager, when the object may not be listed', async () => {
    const setting = world(widget('a'));
    await setting.start(paintsChild);
    setting.cluster.faults.fail({ verb: 'list', kind: ConfigMap }, { code: 403 });
    paintRed(setting.other);
    await settle(MINUTE);
    setting.cluster.clearRequests();
    await expectSlowedDown(setting, /ConfigMap default\/a .* could not be listed/);
  });
});

describe('a delayed write', () => {
  it('is sent within 30 s, and so wins when the rival gives up', async () => {
    const { opposition, colourOf } = await fight(paintsChild);
    opposition.unsubscribe();
    expect(await colourOf()).toBe('red');
    await settle(30_000);
    expect(await colourOf()).toBe('blue');
  });

  it('does not hold back a new generation, however many come', async () => {
    const { other, colourOf } = await fight(paintsChild);
    for (let size = 0; size < 6; size++) {
      await other.patch(Widget, at('a'), { spec: { size, colour: 'green' } });
      await settle(100);
      expect(await colourOf()).toBe('green');
      await other.patch(Widget, at('a'), { spec: { colour: 'blue' } });
      await settle(5_000);
    }
  });

  it('does not hold back a different write that a related change calls for, even one that comes after it', async () => {
    const { start, cluster, other, read } = world(widget('a'), fixture(Secret, { metadata: at('theme') }));
    paintRed(other);
    await start({
      owns: resources,
      related: { themes: references(cluster, Secret, () => at('theme')) },
      async reconcile(owner, context) {
        await paintsChild.reconcile(owner, context);
        await context.setStatus({ theme: context.related.themes[0].metadata.labels?.theme });
      },
    });
    await settle(MINUTE + 10_000);
    await other.patch(Secret, at('theme'), { metadata: { labels: { theme: 'dark' } } });
    await settle(100);
    expect((await read('a')).status.theme).toBe('dark');
  });

  describe.each([false, true])('with abortSuperseded: %s', (abortSuperseded) => {
    const paintsTwo = {
      abortSuperseded,
      owns: resources,
      reconcile: (owner, { apply }) => {
        const configMaps = [child('a', 'blue'), child('b', owner.metadata.labels?.colour ?? 'green')];
        return apply(resources.prepare(owner, { configMaps })).then(() => undefined);
      },
    };

    it('does not hold back what a new label calls for, time after time', async () => {
      const { other, colourOf } = await fight(paintsTwo);
      for (const colour of 'abcdefgh') {
        await other.patch(Widget, at('a'), { metadata: { labels: { colour } } });
        await settle(100);
        expect(await colourOf('b')).toBe(colour);
        await settle(3_000);
      }
    });

    it("does not hold back another child's repair, time after time", async () => {
      const { other, colourOf } = await fight(paintsTwo);
      for (const colour of 'abcdefgh') {
        await other.patch(ConfigMap, at('b'), { data: { colour } });
        await settle(100);
        expect(await colourOf('b')).toBe('green');
        await settle(3_000);
      }
    });
  });

  it('is still slow when triggers keep coming and each run writes something new beside it', async () => {
    const { start, cluster, other, writes } = world(widget('a'), fixture(Secret, { metadata: at('echo') }));
    let size = 0;
    paintRed(other);
    interval(100).subscribe((count) => other.patch(Secret, at('echo'), { stringData: { count: `${count}` } }));
    await start({
      owns: resources,
      related: { all: selected(cluster, Secret, () => ({ matchLabels: {} })) },
      reconcile: (owner, context) =>
        paintsChild.reconcile(owner, context).then(() => context.setStatus({ size: size++ })),
    });
    await settle(MINUTE);
    cluster.clearRequests();
    await settle(MINUTE);
    expect(writes().filter(({ subresource }) => !subresource).length).toBeLessThanOrEqual(60);
  });

  it('creates no child that nothing would collect, for an owner that was deleted meanwhile', async () => {
    const abroad = at('a', 'elsewhere');
    const { other, opposition } = await fight(
      {
        owns: resources,
        reconcile: (owner, { apply }) =>
          apply(resources.prepare(owner, { configMaps: [manifest(ConfigMap, { metadata: abroad })] })),
      },
      (other) => oppose(other, ConfigMap, Boolean, (map) => other.delete(ConfigMap, map)),
    );
    opposition.unsubscribe();
    await other.delete(Widget, at('a'));
    await settle(MINUTE);
    expect(await other.get(ConfigMap, abroad)).toBeUndefined();
  });

  it('holds no slot, and does not count against the timeout', async () => {
    const { other, outcomes, runsAfter } = await fight({ ...paintsChild, concurrency: 1, timeout: 1_000 });
    const green = bare('b', { colour: 'green' });
    expect(await runsAfter(() => other.create(Widget, green))).toContain('b');
    expect(outcomes.filter(({ type }) => type !== 'done')).toEqual([]);
  });

  it('leaves its run the rest of its timeout', async () => {
    let hangs = false;
    const reconcile = async (owner, context) => {
      await paintsChild.reconcile(owner, context);
      if (hangs) await new Promise(() => {});
    };
    const { outcomes } = await fight({ ...paintsChild, reconcile, timeout: 1_000 });
    hangs = true;
    await settle(31_000);
    expect(outcomes.at(-1)).toMatchObject({ type: 'retrying', error: { name: 'TimeoutError' } });
  });

  it('is sent at once when the queue drains', async () => {
    const until = new Subject<void>();
    const { writes, ends, outcomes } = await fight({ ...paintsChild, until });
    until.next();
    await settle(1);
    expect([writes().length, outcomes.at(-1).type, ends]).toEqual([1, 'done', ['complete']]);
  });

  it.each([
    ['its run is aborted', ({ subscription }) => subscription.unsubscribe(), 'AbortError'],
    ['its cluster is closed', ({ cluster }) => cluster.close(), 'TerminalError'],
  ])('is refused when %s, though it has no signal', async (_, end, name) => {
    const { start, cluster, other, writes } = world(widget('a'), configMap('x', { colour: 'red' }));
    const errors: any[] = [];
    paintRed(other);
    const subscription = await start({
      related: { maps: references(cluster, ConfigMap, () => at('x')) },
      reconcile: () => cluster.patch(ConfigMap, at('x'), { data: { colour: 'blue' } }).catch((e) => errors.push(e)),
    });
    await settle(MINUTE + 10_000);
    cluster.clearRequests();
    end({ subscription, cluster });
    await settle(1);
    expect(errors).toMatchObject([{ name }]);
    await settle(MINUTE);
    expect(writes()).toEqual([]);
  });
});

describe('the guard leaves alone', () => {
  it('an occasional repair, also after a fight', async () => {
    const { other, opposition, colourOf } = await fight(paintsChild);
    opposition.unsubscribe();
    await settle(30_000);
    for (let repairs = 0; repairs < 30; repairs++) {
      await settle(2_000);
      await other.patch(ConfigMap, at('a'), { data: { colour: 'red' } });
      await settle(10);
      expect(await colourOf()).toBe('blue');
    }
  });

  const flip = (write) => async (cluster) => {
    for (const holderIdentity of ['one', 'two']) await write(cluster, holderIdentity);
  };
  const label = (value) => ({ metadata: { labels: { value } } });
  let count = 0;
  it.each([
    ['a Lease', 100, flip((cluster, holderIdentity) => cluster.patch(Lease, at('x'), { spec: { holderIdentity } }))],
    ['dry runs', 100, flip((cluster, value) => cluster.patch(ConfigMap, at('x'), label(value), { dryRun: true }))],
    ['writes that fail', 100, (cluster) => cluster.create(ConfigMap, { metadata: at('x') }).catch(() => {})],
    ['writes that change nothing', 100, (cluster) => cluster.patch(ConfigMap, at('x'), label('one'))],
    ['those, while another field keeps changing', 100, (cluster) => cluster.patch(ConfigMap, at('busy'), label('a'))],
    [
      'a value that flaps from run to run',
      100,
      (cluster) => cluster.patch(ConfigMap, at('x'), label(`${count++ % 2}`)),
    ],
    ['periodic work', 1_000, flip((cluster, value) => cluster.patch(ConfigMap, at('x'), label(value)))],
  ])('%s', async (_, period, write) => {
    const lease = fixture(Lease, { metadata: at('x') });
    const { start, cluster, other, logs, runs } = world(widget('a'), configMap('x'), configMap('busy'), lease);
    interval(period / 3).subscribe((count) => other.patch(ConfigMap, at('busy'), { data: { count: `${count}` } }));
    await start({ reconcile: () => write(cluster).then(() => requeueAfter(period)) });
    await settle(50 * period);
    expect(runs.length).toBeGreaterThan(45);
    expect(logs).toEqual([]);
  });

  const condition = (status) => [{ type: 'Ready', status, reason: 'Working', message: '' }];
  it.each([
    ['setStatus', 50, (phase, { setStatus }) => setStatus({ phase })],
    ['setConditions', 50, (phase, { setConditions }) => setConditions(condition(phase))],
    ['a patch', 1_000, (phase, _, cluster) => cluster.patch(ConfigMap, at('x'), label(phase))],
  ])('progress that each run reports by %s, while an input changes every %d ms', async (_, period, report) => {
    const { start, cluster, other, logs, runs } = world(widget('a'), configMap('x'), configMap('input'));
    await start({
      related: { input: references(cluster, ConfigMap, () => ({ name: 'input' })) },
      async reconcile(_, context) {
        for (const phase of ['False', 'True']) await report(phase, context, cluster);
      },
    });
    interval(period).subscribe((count) => other.patch(ConfigMap, at('input'), { data: { count: `${count}` } }));
    await settle(50 * period);
    expect(runs.length).toBeGreaterThan(45);
    expect(logs).toEqual([]);
  });

  it('writes that are made outside any run', async () => {
    const { cluster, logs } = world(configMap('x'));
    for (let times = 0; times < 30; times++)
      await flip((_, value) => cluster.patch(ConfigMap, at('x'), label(value)))(cluster);
    expect(logs).toEqual([]);
  });
});

describe('a key that never rests is logged', () => {
  it.each([
    ['asks to run again at once', () => requeueAfter(0)],
    [
      'writes something new',
      (cluster, version) => cluster.patch(Widget, at('a'), { metadata: { labels: { version } } }),
    ],
  ])('when each run %s', async (_, work) => {
    const { start, cluster, logs, runs } = world(widget('a'));
    await start({ reconcile: ({ metadata }) => sleep(1).then(() => work(cluster, metadata.resourceVersion)) });
    while (runs.length < 1_000) await settle();
    expect(logs).toMatchObject([{ level: 'warn', key: 'default/a', runs: 500 }]);
  });
});
