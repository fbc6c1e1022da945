import { describe, expect, it } from '@jest/globals';
import { references, referrers, selected } from 'rxkube';
import { ConfigMap, Node, Pod } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { recordingLogger } from '../../support/loggers.js';
import { at, widget, Widget, world } from '../harness.js';

const config = (name, data?, namespace = 'default') => fixture(ConfigMap, { metadata: { namespace, name }, data });
const pod = (name, labels, namespace = 'default') => fixture(Pod, { metadata: { namespace, name, labels } });
const toWidget = ({ data }: any) => ({ name: data.widget });

/** Starts a controller with one relation, and gives what each primary last saw of it. */
async function follow({ start }, relation, options = {}, kind = Widget) {
  const seen = {};
  const reconcile = ({ metadata }, { related }) =>
    void (seen[metadata.name] = related.others.map((other) => other.metadata.name));
  await start({ related: { others: relation }, reconcile, ...options }, kind);
  return seen;
}

describe('referrers', () => {
  it('runs both primaries when a reference moves, and lists the object for the new one only', async () => {
    const w = world(
      widget('a'),
      widget('b'),
      widget('c'),
      config('x', { widget: 'a' }),
      config('far', { widget: 'a' }, 'elsewhere'),
    );
    const seen = await follow(w, referrers(w.cluster, ConfigMap, toWidget));
    expect([seen, w.runs]).toEqual([{ a: ['x'], b: [], c: [] }, ['a', 'b', 'c']]);
    expect(await w.runsAfter(() => w.other.patch(ConfigMap, at('x'), { data: { widget: 'b' } }))).toEqual(['a', 'b']);
    expect(seen).toEqual({ a: [], b: ['x'], c: [] });
  });

  it('runs the primary for a deletion behind a filter on chosen fields', async () => {
    const w = world(widget('a'), config('x', { widget: 'a' }));
    await follow(
      w,
      referrers(w.cluster, ConfigMap, toWidget, {
        filter: ({ before, after }) => before!.data!.size !== after!.data!.size,
      }),
    );
    expect(await w.runsAfter(() => w.other.patch(ConfigMap, at('x'), { data: { note: 'idle' } }))).toEqual([]);
    expect(await w.runsAfter(() => w.other.patch(ConfigMap, at('x'), { data: { size: '2' } }))).toEqual(['a']);
    expect(await w.runsAfter(() => w.other.delete(ConfigMap, at('x')))).toEqual(['a']);
  });

  it('reports an object that does not fit its type, once and by name, and goes on', async () => {
    const w = world(widget('a'), config('x', { widget: 'a' }), config('y', { widget: 'a' }));
    const seen = await follow(w, referrers(w.cluster, ConfigMap, toWidget));
    await w.runsAfter(() => w.other.create(ConfigMap, { metadata: at('odd') }));
    expect(seen).toEqual({ a: ['x', 'y'] });
    expect(w.logs.map(({ message }) => message)).toEqual([expect.stringContaining('ConfigMap default/odd')]);
  });

  it('reaches a cluster-scoped primary from any namespace', async () => {
    const w = world(fixture(Node, { metadata: { name: 'a' } }), config('x', { widget: 'a' }, 'one'));
    const seen = await follow(w, referrers(w.cluster, ConfigMap, toWidget), {}, Node);
    await w.runsAfter(() => w.other.create(ConfigMap, { metadata: at('y', 'two'), data: { widget: 'a' } }));
    expect(seen).toEqual({ a: ['x', 'y'] });
  });

  it('inherits the namespace of the watch in the same cluster only', async () => {
    const w = world();
    const remote = memoryCluster({ name: 'remote' });
    const related = {
      near: referrers(w.cluster, ConfigMap, toWidget),
      far: referrers(remote, ConfigMap, toWidget),
      nodes: referrers(w.cluster, Node, toWidget),
    };
    await w.start({ watch: { namespace: 'shop' }, related });
    expect(w.cluster.requests).toContainEqual({ verb: 'list', kind: 'ConfigMap', namespace: 'shop' });
    expect(w.cluster.requests).toContainEqual({ verb: 'list', kind: 'Node' });
    expect(remote.requests).toContainEqual({ verb: 'list', kind: 'ConfigMap' });
  });
});

describe('references', () => {
  const toConfigs = ({ spec }: any) => spec.configs.map((name) => ({ name }));

  it('lists what exists in the order given, and runs the primary when the rest appears, changes or goes', async () => {
    const w = world(
      widget('a', { configs: ['z', 'y', 'x', 'z'] }),
      widget('b', { configs: [] }),
      config('x'),
      config('z'),
    );
    const seen = await follow(w, references(w.cluster, ConfigMap, toConfigs));
    expect(seen).toEqual({ a: ['z', 'x'], b: [] });
    expect(await w.runsAfter(() => w.other.create(ConfigMap, { metadata: at('y') }))).toEqual(['a']);
    expect(await w.runsAfter(() => w.other.patch(ConfigMap, at('x'), { data: { a: 'b' } }))).toEqual(['a']);
    expect(await w.runsAfter(() => w.other.delete(ConfigMap, at('z')))).toEqual(['a']);
    expect(seen).toEqual({ a: ['y', 'x'], b: [] });
  });

  it('follows the primary to its new reference', async () => {
    const w = world(widget('a', { configs: ['x'] }), config('x'), config('y'));
    await follow(w, references(w.cluster, ConfigMap, toConfigs));
    await w.runsAfter(() => w.other.patch(Widget, at('a'), { spec: { configs: ['y'] } }));
    expect(await w.runsAfter(() => w.other.delete(ConfigMap, at('x')))).toEqual([]);
    expect(await w.runsAfter(() => w.other.delete(ConfigMap, at('y')))).toEqual(['a']);
  });

  it('fails for good the primary that points outside the watched namespaces, and no other', async () => {
    const w = world(widget('a', at('x')), widget('b', at('x', 'far')), config('x'), config('x', {}, 'far'));
    const relation = (options?) => references(w.cluster, ConfigMap, ({ spec }: any) => spec, options);
    const options = { watch: { namespace: 'default' } };
    expect(await follow(w, relation(), options)).toEqual({ a: ['x'] });
    expect(w.outcomes.find(({ type }) => type === 'failed').error.message).toContain(
      '"others" points at ConfigMap far/x, but watches only in default',
    );
    const wider = relation({ watch: { namespace: ['default', 'far'] } });
    expect(await follow(w, wider, options)).toEqual({ a: ['x'], b: ['x'] });
  });

  it('fails only the primary that does not fit its type', async () => {
    const w = world(widget('a', { configs: [] }), widget('odd'), widget('c', { configs: [] }));
    expect(await follow(w, references(w.cluster, ConfigMap, toConfigs))).toEqual({ a: [], c: [] });
    expect(w.logs).toContainEqual(expect.objectContaining({ key: 'default/odd' }));
  });
});

describe('selected', () => {
  const toSelector = ({ spec }: any) => spec.selector;

  it('runs both primaries when a pod is relabelled, and keeps to their namespace', async () => {
    const w = world(
      ...['a', 'b', 'c'].map((app) => widget(app, { selector: { app } })),
      pod('x', { app: 'a' }),
      pod('far', { app: 'a' }, 'elsewhere'),
    );
    const seen = await follow(w, selected(w.cluster, Pod, toSelector));
    expect(await w.runsAfter(() => w.other.patch(Pod, at('x'), { metadata: { labels: { app: 'b' } } }))).toEqual([
      'a',
      'b',
    ]);
    expect(await w.runsAfter(() => w.other.delete(Pod, at('far', 'elsewhere')))).toEqual([]);
    expect(seen).toEqual({ a: [], b: ['x'], c: [] });
  });

  it('selects nothing for undefined and {}, and everything for { matchLabels: {} }', async () => {
    const w = world(
      widget('none'),
      widget('empty', { selector: {} }),
      widget('all', { selector: { matchLabels: {} } }),
      pod('x', {}),
    );
    expect(await follow(w, selected(w.cluster, Pod, toSelector))).toEqual({ none: [], empty: [], all: ['x'] });
  });

  it('fails the primary with a malformed selector for good, and no other', async () => {
    const w = world(widget('bad', { selector: { app: 'a,b' } }), widget('good', { selector: 'app' }));
    const seen = await follow(w, selected(w.cluster, Pod, toSelector));
    expect(
      await w.runsAfter(() =>
        w.other.create(Pod, {
          metadata: { ...at('x'), labels: { app: 'a' } },
          spec: { containers: [{ name: 'a', image: 'a' }] },
        }),
      ),
    ).toEqual(['good']);
    expect(seen).toEqual({ good: ['x'] });
    expect(w.outcomes.find(({ type }) => type === 'failed').error.message).toContain(
      'Widget default/bad has no valid selector',
    );
  });
});

describe('a relation whose cluster is closed', () => {
  const remoteWith = (...objects) => memoryCluster({ name: 'remote', objects, logger: recordingLogger() });
  const toX = () => ({ name: 'x' });
  const failure = {
    level: 'error',
    err: { message: 'The relation "others" is out of date: Cluster "remote" is closed' },
  };

  it('fails for good each later run that reads its list', async () => {
    const [w, remote] = [world(widget('a')), remoteWith(config('x'))];
    await follow(w, references(remote, ConfigMap, toX));
    remote.close();
    expect(await w.runsAfter(() => w.other.patch(Widget, at('a'), { spec: { size: 2 } }), 60_000)).toEqual(['a']);
    expect([w.outcomes.at(-1).type, w.logs, w.ends]).toMatchObject(['failed', [failure], []]);
  });

  it('does the same when it had not synced', async () => {
    const [w, remote] = [world(widget('a')), remoteWith()];
    remote.faults.fail({ kind: ConfigMap }, { code: 403 });
    await follow(w, references(remote, ConfigMap, toX));
    await w.runsAfter(() => remote.close(), 180_000);
    expect([w.logs, w.ends]).toMatchObject([[failure], []]);
  });

  it('leaves alone a run that does not read it', async () => {
    const [w, remote] = [world(widget('a')), remoteWith()];
    await w.start({ related: { others: references(remote, ConfigMap, toX) } });
    remote.close();
    await w.runsAfter(() => w.other.patch(Widget, at('a'), { spec: { size: 2 } }));
    expect(w.outcomes.map(({ type }) => type)).toEqual(['done', 'done']);
  });

  it("lets the controller complete quietly when the primaries' cluster is closed next", async () => {
    const [w, remote] = [world(widget('a')), remoteWith()];
    await follow(w, references(remote, ConfigMap, toX));
    await w.runsAfter(() => remote.close());
    await w.runsAfter(() => w.cluster.close());
    expect([w.logs, w.ends]).toEqual([[], ['complete']]);
  });
});
