import { describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { BehaviorSubject, defer, EMPTY, map, of, Subject } from 'rxjs';
import { changes, hasListed, keyOf, scanStore, snapshotOf } from 'rxkube';
import { ConfigMap, Node, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { readinessOf } from '../../../src/runtime/probes/readiness.js';
import { recordingLogger } from '../../support/loggers.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';

useVirtualTime();

const config = (namespace, name = 'x') => ({ metadata: { namespace, name } });
const keysOf = (objects) => [...objects].map(keyOf).sort().join(' ');
const brief = (event) => `${event.type} ${keysOf(event.objects ?? [event.object])}`.trim();

function setUp(...first: string[]) {
  const logger = recordingLogger(['warn', 'error']);
  const cluster = memoryCluster({ logger, objects: ['a', 'b', 'c'].map((each) => fixture(ConfigMap, config(each))) });
  const namespace = new BehaviorSubject<any>(first);
  const connections = record(cluster.connections$);
  return {
    cluster,
    namespace,
    logs: logger.entries,
    events: (options = {}) => record(cluster.watch(ConfigMap, { namespace, ...options }).pipe(map(brief))),
    snapshots: (options = {}) => record(cluster.reflect(ConfigMap, { namespace, ...options })),
    states: () => connections.values.at(-1)!.map((each) => `${each.namespace} ${each.state}`),
    sent() {
      const sent = cluster.requests.map((request) => `${request.verb} ${request.namespace}`);
      cluster.clearRequests();
      return sent;
    },
  };
}

describe('when the namespaces change', () => {
  test('only the difference is opened and closed', () => {
    const { namespace, events, sent, states } = setUp('a', 'b');
    const seen = events();
    sent();
    namespace.next(['c', 'b', 'b']);
    expect([sent(), states()]).toEqual([
      ['list c', 'watch c'],
      ['b live', 'c live'],
    ]);
    expect(seen.values).toEqual(['SYNC a/x b/x', 'DELETED a/x', 'ADDED c/x']);
  });

  test('other objects keep their identity, and an equal list does nothing', () => {
    const { namespace, snapshots, sent } = setUp('a');
    const seen = snapshots();
    namespace.next(['a', 'b']);
    sent();
    namespace.next(['b', 'a']);
    expect([seen.values.map(keysOf), sent()]).toEqual([['a/x', 'a/x b/x'], []]);
    expect(seen.values[1]!.get(config('a').metadata)).toBe(seen.values[0]!.get(config('a').metadata));
  });

  test('an empty list is an empty store, and never all namespaces', () => {
    const { namespace, snapshots, events, sent } = setUp();
    const [stores, seen] = [snapshots(), events()];
    expect(sent()).toEqual([]);
    namespace.next(['a', 'b']);
    namespace.next([]);
    expect(stores.values.map(keysOf)).toEqual(['', 'a/x', 'a/x b/x', '']);
    expect(seen.values).toEqual(['SYNC', 'ADDED a/x', 'ADDED b/x', 'DELETED a/x', 'DELETED b/x']);
    expect(jest.getTimerCount()).toBe(0);
  });

  test('to changes, leaving is deleted, and the objects of a new namespace are initial', async () => {
    const { cluster, namespace } = setUp('a');
    const seen = record(cluster.reflect(ConfigMap, { namespace }).pipe(changes()));
    namespace.next(['b']);
    await cluster.create(ConfigMap, config('b', 'y'));
    expect(seen.values.map(({ type, before, after, initial }) => [type, keyOf(after ?? before), initial])).toEqual([
      ['added', 'a/x', true],
      ['deleted', 'a/x', undefined],
      ['added', 'b/x', true],
      ['added', 'b/y', undefined],
    ]);
  });

  test('a namespace of over 1,000 objects comes and goes as a SYNC', () => {
    const objects = Array.from({ length: 1001 }, (_, index) => fixture(ConfigMap, config('big', `x${index}`)));
    const namespace = new BehaviorSubject<string[]>([]);
    const seen = record(memoryCluster({ objects }).watch(ConfigMap, { namespace }));
    namespace.next(['big']);
    namespace.next([]);
    expect(seen.values.map((event: any) => event.objects.length)).toEqual([0, 1001, 0]);
  });

  test('unless it is a small part of the whole, so that many of them cost no more than their sum', () => {
    const sizes = { big: 10_000, small: 1001 };
    const objects = Object.entries(sizes).flatMap(([name, length]) =>
      Array.from({ length }, (_, index) => fixture(ConfigMap, config(name, `x${index}`))),
    );
    const namespace = new BehaviorSubject(['big']);
    const seen = record(memoryCluster({ objects }).watch(ConfigMap, { namespace }));
    namespace.next(['big', 'small']);
    expect(seen.values.map(({ type }) => type)).toEqual(['SYNC', ...Array(1001).fill('ADDED')]);
  });

  test('a change that a subscriber makes waits until all have had the event', () => {
    const { cluster, namespace, events } = setUp('a');
    cluster.watch(ConfigMap, { namespace }).subscribe((event) => brief(event) === 'ADDED b/x' && namespace.next(['a']));
    const second = events();
    namespace.next(['a', 'b']);
    expect(second.values).toEqual(['SYNC a/x', 'ADDED b/x', 'DELETED b/x']);
  });
});

describe('an unlisted namespace', () => {
  test.each(['fail', 'hang'] as const)('that meets a %s blocks no other, and joins when it can', async (fault) => {
    const { cluster, snapshots } = setUp('a', 'b');
    const undo = cluster.faults[fault]({ namespace: 'a' });
    const seen = snapshots();
    await cluster.create(ConfigMap, config('b', 'y'));
    const listed = () => ['a', 'b', 'c'].filter((each) => hasListed(seen.values.at(-1)!, each));
    expect([keysOf(seen.values.at(-1)), listed()]).toEqual(['b/x b/y', ['b']]);
    undo();
    await jest.advanceTimersByTimeAsync(1000);
    expect([keysOf(seen.values.at(-1)), listed()]).toEqual(['a/x b/x b/y', ['a', 'b']]);
    expect(hasListed(seen.values[0]!, 'a')).toBe(false);
  });

  test('is reported, and leaves the process ready while another is live', () => {
    const { cluster, namespace, events, states, logs } = setUp('a', 'b');
    cluster.faults.fail({ namespace: 'a' }, { code: 403 });
    events();
    const readiness = () => readinessOf({ stopping: false, election: undefined, clusters: [cluster], fleets: [] });
    expect([states(), logs]).toEqual([['a retrying', 'b live'], [expect.objectContaining({ namespace: 'a' })]]);
    expect(readiness()).toEqual({
      ready: true,
      problems: [expect.stringContaining('namespace a: retrying after 403')],
    });

    const fixed = events({ namespace: ['a', 'b'] });
    expect([readiness().ready, fixed.values]).toEqual([false, []]);
    fixed.stop();
    namespace.next(['a']);
    expect(readiness().ready).toBe(false);
  });

  test('alone makes no first SYNC, until it is left out', () => {
    const { cluster, namespace, events } = setUp('a');
    cluster.faults.fail({ namespace: 'a' }, { code: 403 });
    const seen = events();
    expect(seen.values).toEqual([]);
    namespace.next([]);
    expect([seen.values, jest.getTimerCount()]).toEqual([['SYNC'], 0]);
  });

  test('that is empty gives a snapshot when it lists', () => {
    const { namespace, snapshots } = setUp('a');
    const seen = snapshots();
    namespace.next(['a', 'empty']);
    expect(seen.values.map((each) => hasListed(each, 'empty'))).toEqual([false, true]);
  });

  test('is any that a fixed list lacks, and none for other stores', () => {
    const { snapshots } = setUp();
    const stores = [['a'], 'b', undefined].map((namespace) => snapshots({ namespace }).values[0]!);
    expect([...stores, snapshotOf([])].map((each) => hasListed(each, 'b'))).toEqual([false, true, true, true]);
  });
});

describe('sharing', () => {
  test('watches with a namespace in common have one connection for it, until the last has left', () => {
    const { namespace, events, sent, states } = setUp('a');
    const [changing, fixed, single] = [events(), events({ namespace: ['a', 'b'] }), events({ namespace: 'b' })];
    namespace.next(['b']);
    expect(sent()).toEqual(['list a', 'watch a', 'list b', 'watch b']);
    expect(changing.values).toEqual(['SYNC a/x', 'DELETED a/x', 'ADDED b/x']);
    expect([fixed.values, single.values]).toEqual([['SYNC a/x b/x'], ['SYNC b/x']]);
    fixed.stop();
    expect(states()).toEqual(['b live']);
    for (const each of [changing, single]) each.stop();
    expect([states(), jest.getTimerCount(), namespace.observed]).toEqual([[], 0, false]);
  });

  test('one that joins from the handler of another watch gets the event once', async () => {
    const { cluster, events } = setUp('a');
    let late;
    cluster.watch(ConfigMap, { namespace: 'a' }).subscribe(({ type }) => type === 'ADDED' && (late = events()));
    events();
    await cluster.create(ConfigMap, config('a', 'y'));
    expect(late.values).toEqual(['SYNC a/x a/y']);
  });

  test("one watch's onError does not end another's connection", async () => {
    const { cluster, events } = setUp('a');
    const [patient, strict] = [events(), events({ namespace: 'a', onError: 'terminate' })];
    cluster.faults.dropWatches();
    await jest.advanceTimersByTimeAsync(2000);
    await cluster.create(ConfigMap, config('a', 'y'));
    expect([strict.error?.name, patient.values.at(-1)]).toEqual(['ConnectionError', 'ADDED a/y']);
  });

  test('all kinds share one subscription to the Observable, whose last value outlives it', () => {
    const { cluster, events, states } = setUp();
    const subscribe = jest.fn(() => of(['a']));
    const namespace = defer(subscribe);
    const seen = events({ namespace });
    record(cluster.watch(Secret, { namespace }));
    expect([subscribe.mock.calls.length, states(), seen.completed]).toEqual([1, ['a live', 'a live'], false]);
    cluster.close();
    expect(seen.completed).toBe(true);
  });

  test('after any steps, every store and every fold of events equals the server', async () => {
    const name = fc.constantFrom('a', 'b', 'c', 'd');
    const step = fc.oneof(
      fc.tuple(fc.constant('move'), fc.nat(1), fc.array(name)),
      fc.tuple(fc.constantFrom('toggle', 'hang', 'expire'), name, fc.constantFrom('x', 'y')),
      fc.tuple(fc.constantFrom('join', 'leave', 'wait'), fc.nat(2), fc.boolean()),
    );
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
      const { cluster, states } = setUp();
      const sources: any[] = [new BehaviorSubject(['a']), new BehaviorSubject([]), ['a', 'b']];
      const readers: any[] = [];
      for (const [action, first, second] of steps as any[]) {
        const ref = { namespace: first, name: second };
        if (action === 'move') sources[first].next(second);
        if (action === 'hang') cluster.faults.hang({ verb: 'list', namespace: first });
        if (action === 'leave') readers.splice(first, 1)[0]?.stop();
        if (action === 'wait') await jest.advanceTimersByTimeAsync(2000);
        if (action === 'toggle' && !(await cluster.delete(ConfigMap, ref)))
          await cluster.create(ConfigMap, { metadata: ref });
        if (action === 'expire') {
          cluster.faults.expireHistory();
          cluster.faults.dropWatches({ namespace: first });
        }
        if (action === 'join') {
          const options = { namespace: sources[first] };
          const store$ = second
            ? cluster.reflect(ConfigMap, options)
            : cluster.watch(ConfigMap, options).pipe(scanStore());
          readers.push(Object.assign(record(store$), options));
        }
      }
      cluster.faults.clear();
      await jest.advanceTimersByTimeAsync(40_000);
      const all = await cluster.direct.list(ConfigMap);
      const wantedBy = ({ namespace }) => namespace.value ?? namespace;
      for (const reader of readers) {
        expect(reader.values.at(-1).list()).toEqual(
          all.filter(({ metadata }) => wantedBy(reader).includes(metadata.namespace)),
        );
      }
      expect(states().sort()).toEqual([...new Set(readers.flatMap(wantedBy))].map((each) => `${each} live`).sort());
      cluster.close();
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('bad input', () => {
  test.each([
    ['a', /each value must be a list of names/],
    [undefined, /each value must be a list of names/],
    [[''], /each name must not be empty/],
    [['a', '../b'], /each name must not hold "\/"/],
    [[1], /each name must be a string/],
  ])('the value %j errors the watch, and closes its connections', (value, message) => {
    const { namespace, events, states } = setUp('a');
    const seen = events();
    namespace.next(value);
    expect([seen.error.message, states()]).toEqual([expect.stringMatching(message), []]);
  });

  test('an Observable that errors, or completes without a value, errors the watch', () => {
    const { events } = setUp();
    const namespace = new Subject();
    const seen = events({ namespace });
    namespace.error('broken');
    expect([seen.error, events({ namespace: EMPTY }).error.message]).toEqual([
      'broken',
      expect.stringMatching(/without a value/),
    ]);
  });

  test('a name that no namespace can have is logged', () => {
    const { events, logs } = setUp('a', 'a,b', ' c');
    events();
    expect(logs).toMatchObject([{ namespace: 'a,b' }, { namespace: ' c' }]);
  });

  test('hasListed refuses a snapshot that cannot tell', () => {
    const { cluster, namespace } = setUp('a');
    const [snapshot] = record(cluster.watch(ConfigMap, { namespace }).pipe(scanStore())).values;
    expect(() => hasListed(snapshot!, 'b')).toThrow('use cluster.reflect');
  });

  test('a cluster-scoped kind, and a list, take no Observable', async () => {
    const { cluster, namespace } = setUp('a');
    expect(() => cluster.watch(Node, { namespace })).toThrow('cluster-scoped');
    await expect(cluster.list(ConfigMap, { namespace } as any)).rejects.toThrow('"namespace"');
  });
});
