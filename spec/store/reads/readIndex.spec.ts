import { describe, expect, it, jest } from '@jest/globals';
import { inspect, isDeepStrictEqual } from 'node:util';
import { from, map, Subject } from 'rxjs';
import { derive, scanStore, snapshotOf } from 'rxkube/operators';
import { ReadIndex } from '../../../src/store/reads/readIndex.js';
import { recording } from '../../../src/store/reads/recording.js';
import { record } from '../../support/observables.js';
import { added, deleted, modified, sync, thing } from '../things.js';

const pod = (key, node, labels = {}) => thing(key, { node }, { labels });
const web = pod('a/web', 'n1', { app: 'web', tier: '1' });
const EVENTS = {
  changed: modified({ ...web, status: {} }),
  moved: modified(pod('a/web', 'n2', { app: 'db', tier: '1' })),
  deleted: deleted(web),
  neighbour: added(pod('a/new', 'n3', { app: 'new' })),
  elsewhere: added(pod('b/web', 'n3', { app: 'web', tier: '2' })),
};

function snapshotsAfter(...events) {
  const source = new Subject<any>();
  const { values } = record(source.pipe(scanStore({ indexes: { node: ({ spec }: any) => spec.node } })));
  [sync(web), ...events].forEach((event) => source.next(event));
  return values;
}

function readsOf(pods, read) {
  const reads: any[] = [];
  read(recording({ pods }, (each) => reads.push(each)).pods);
  return reads;
}

const touched = (index, [older, newer]: any[]) =>
  [...index.touchedBy([{ store: 'pods', older, newer }])].flatMap((touch) => touch?.reader ?? []);

describe('a read is touched by the old or the new state of an object, and by nothing else', () => {
  const own = 'changed moved deleted';
  it.each<[string, (pods) => unknown, string]>([
    ['get', (pods) => pods.get(web), own],
    ['has', (pods) => pods.has(web), own],
    ['get of a missing object', (pods) => pods.get({ namespace: 'a', name: 'new' }), 'neighbour'],
    ['byIndex', (pods) => pods.byIndex('node', 'n1'), own],
    ['byIndex of an empty value', (pods) => pods.byIndex('node', 'n2'), 'moved'],
    ['a namespace', (pods) => pods.list({ namespace: 'a' }), `${own} neighbour`],
    ['a selector', (pods) => pods.list({ labelSelector: 'app=web' }), `${own} elsewhere`],
    ['a selector that matches nothing yet', (pods) => pods.list({ labelSelector: { tier: '1', app: 'db' } }), 'moved'],
    ['a selector in a namespace', (pods) => pods.list({ namespace: 'b', labelSelector: 'app=web' }), 'elsewhere'],
    ['a selector of absence', (pods) => pods.list({ labelSelector: '!tier' }), 'neighbour'],
    ['a selector of several values', (pods) => pods.list({ labelSelector: 'app in (db,new)' }), 'moved neighbour'],
    ['a selector with both', (pods) => pods.list({ labelSelector: 'app=web,tier!=1' }), 'elsewhere'],
    ['a selector of absence in a namespace', (pods) => pods.list({ namespace: 'b', labelSelector: '!x' }), 'elsewhere'],
    ['a whole list', (pods) => pods.list(), `${own} neighbour elsewhere`],
    ['size', (pods) => pods.size, `${own} neighbour elsewhere`],
    ['countByIndex', (pods) => pods.countByIndex('node'), `${own} neighbour elsewhere`],
    ['iteration', (pods) => [...pods], `${own} neighbour elsewhere`],
    ['logging', (pods) => expect(inspect(pods)).toContain('Snapshot(1)'), ''],
  ])('%s', (_, read, expected) => {
    const touching = Object.entries(EVENTS).filter(([, event]) => {
      const [index, snapshots] = [new ReadIndex(), snapshotsAfter(event)];
      index.set('reader', readsOf(snapshots[0], read));
      return touched(index, snapshots).length > 0;
    });
    expect(touching.map(([name]) => name).join(' ')).toBe(expected);
  });
});

it('a recording snapshot is compared and printed by its objects', () => {
  const viewOf = (...objects) => recording({ pods: snapshotOf(objects) }, () => undefined).pods;
  expect(viewOf(web)).toEqual(snapshotOf([web]));
  expect([viewOf(web), viewOf()].map((other) => isDeepStrictEqual(viewOf(web), other))).toEqual([true, false]);
  expect(JSON.stringify(viewOf(web))).toBe(JSON.stringify(snapshotOf([web])));
});

it('derive follows the reads of a projection that memoises by snapshot', () => {
  const [sizes, apps] = [new WeakMap(), snapshotOf([thing('x'), thing('y')])];
  const project = (_, { pods }) => ({ size: sizes.get(pods) ?? sizes.set(pods, pods.size).get(pods) });
  const worlds = from(snapshotsAfter(EVENTS.neighbour)).pipe(
    map((pods) => ({ apps, pods })),
    derive('rows', 'apps', project),
  );
  expect(record(worlds).values[1]!.rows.list()).toMatchObject([{ size: 2 }, { size: 2 }]);
});

describe('ReadIndex', () => {
  const snapshots = snapshotsAfter(EVENTS.changed);
  const readsWeb = readsOf(snapshots[0], (pods) => [pods.get(web), pods.get(web)]);

  it.each(['a', 'b', 'c'])('forgets what %s read when it reads something else, and keeps the other readers', (gone) => {
    const index = new ReadIndex();
    for (const reader of 'abc') index.set(reader, readsWeb);
    index.set(
      gone,
      readsOf(snapshots[0], (pods) => pods.get({ name: 'other' })),
    );
    expect(touched(index, snapshots).sort()).toEqual([...'abc'.replace(gone, '')]);
  });

  it('visits the readers of a topic once, however many objects change', () => {
    const index = new ReadIndex();
    index.set(
      'a',
      readsOf(snapshots[0], (pods) => pods.size),
    );
    expect(touched(index, snapshotsAfter(sync(pod('x', 'n1'), pod('y', 'n1'))))).toEqual(['a']);
  });

  it('takes steps and readers in their sum, also when the readers read again meanwhile', () => {
    const index = new ReadIndex();
    for (let reader = 0; reader < 100; reader++) index.set(reader, readsWeb);
    let count = 0;
    for (const touch of index.touchedBy(Array(100).fill({ store: 'pods', older: snapshots[0], newer: snapshots[1] }))) {
      count++;
      if (touch) index.set(touch.reader, readsWeb);
    }
    expect(count).toBeLessThan(500);
  });

  it('does not look at a store whose last reader has gone', () => {
    const index = new ReadIndex();
    index.set('a', [...readsWeb, ...readsOf(snapshots[0], (pods) => pods.list({ labelSelector: 'app=web' }))]);
    index.set('a', []);
    expect([...index.touchedBy([{ store: 'pods', older: snapshots[0], newer: snapshots[1] }])]).toEqual([]);
  });
});

it('derive computes again only the rows that a change touches, and all when the record gains a member', () => {
  const [apps, source] = [snapshotOf([thing('n1'), thing('n2'), thing('n3')]), new Subject<any>()];
  let computed: string[] = [];
  const project = ({ metadata: { name } }, { pods }) => (
    computed.push(name),
    { pods: pods.byIndex('node', name).length }
  );
  source.pipe(derive<any, any, any, any>('rows', 'apps', project)).subscribe();
  const after = (world) => ((computed = []), source.next({ apps, ...world }), computed.sort().join(' '));
  const [first, changed, moved] = snapshotsAfter(EVENTS.changed, EVENTS.moved);
  const copy = snapshotOf(JSON.parse(JSON.stringify(moved!.list())), {
    indexes: { node: ({ spec }: any) => spec.node },
  });
  expect([first, first, changed, moved, copy].map((pods) => after({ pods }))).toEqual([
    'n1 n2 n3',
    '',
    'n1',
    'n1 n2',
    '',
  ]);
  expect(after({ pods: copy, nodes: apps })).toBe('n1 n2 n3');
});

it("derive follows another copy's store without visiting its unchanged objects", async () => {
  jest.resetModules();
  const other = await import('../../../src/operators/scanStore.js');
  const { proxy, revoke } = Proxy.revocable(pod('a/far', 'n9'), {});
  const [source, apps] = [new Subject<any>(), snapshotOf([thing('n2')])];
  const { values } = record(
    source.pipe(
      other.scanStore({ indexes: { node: ({ spec }: any) => spec.node } }),
      map((pods) => ({ apps, pods })),
      derive('rows', 'apps', (app, { pods }) => ({ pods: pods.byIndex('node', app).length })),
    ),
  );
  source.next(sync(web, proxy));
  revoke();
  source.next(EVENTS.moved);
  expect(values.map(({ rows }) => rows.list()[0]!.pods)).toEqual([0, 1]);
});
