import { describe, expect, jest, test } from '@jest/globals';
import { map, retry, take, tap } from 'rxjs';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { KubeConfigError, TerminalError } from '../../../src/model/index.js';
import { brief } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing, Zone } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0, jitter: false });

function setUp(answer?: Parameters<typeof scriptedCluster>[0]) {
  const server = scriptedCluster(answer);
  /** Subscribes, and calls `react` after each event. */
  const watch = (options = {}, react: (event: string) => void = () => undefined) =>
    record(server.cluster.watch(Thing, options).pipe(map(brief), tap(react)));
  return { ...server, watch };
}

const identity = (object) => object;
const broken = () => {
  throw new Error('broken');
};

describe('sharing', () => {
  test('nothing starts before subscribe', () => {
    const { cluster, calls } = setUp();
    cluster.watch(Thing);
    cluster.reflect(Thing);
    expect(calls).toEqual([]);
  });

  test.each([
    [{}, { labelSelector: {}, fieldSelector: '', metadataOnly: false, idleTimeout: 90_000, backoff: { initial: 800 } }],
    [{ labelSelector: 'b=2,a=1' }, { labelSelector: { matchLabels: { a: '1', b: '2' } } }],
    [{ fieldSelector: 'b==2,a=1' }, { fieldSelector: { a: '1', b: '2' } }],
    [{ namespace: 'a' }, { namespace: ['a', 'a'] }],
    [{ namespace: ['a', 'b'] }, { namespace: ['b', 'a'] }],
    [{ transform: identity }, { transform: identity, onError: 'terminate' }],
  ])('%j and %j are one watch', (first, second) => {
    const { watch, cluster, calls } = setUp();
    watch(first);
    const before = calls.length;
    cluster.watch({ ...Thing }, second as object).subscribe();
    expect(calls).toHaveLength(before);
  });

  test.each([
    { namespace: 'a' },
    { labelSelector: 'a' },
    { fieldSelector: 'a=1' },
    { metadataOnly: true },
    { keepManagedFields: true },
    { idleTimeout: 1000 },
    { backoff: { max: 1000 } },
    { transform: (object) => object },
    { onObjectError: () => undefined },
  ])('another %p is another watch', (option) => {
    const { watch, calls } = setUp();
    watch({ transform: identity });
    watch({ transform: identity, ...option });
    expect(calls).toHaveLength(2);
  });

  test('a late subscriber gets one SYNC from memory, and then live events', () => {
    const { watch, sync, last, verbs } = setUp();
    watch();
    sync([thing('a'), thing('b')]).event('DELETED', thing('a', 2));
    const late = watch();
    last().event('ADDED', thing('c', 3));
    expect(late.values).toEqual(['SYNC b', 'ADDED c']);
    expect(verbs()).toBe('list watch');
  });

  test('a subscriber that comes during a new list gets the last whole state', () => {
    const { watch, sync, last } = setUp();
    watch();
    sync([thing('a')]).event('ERROR', { code: 410 });
    last().page([thing('b')], 2, 'token');
    jest.advanceTimersByTime(1);
    const late = watch();
    last().page([thing('c')], 2);
    expect(late.values).toEqual(['SYNC a', 'SYNC b c']);
  });

  test('it closes after the last subscriber, and the next starts afresh', () => {
    const { watch, sync, verbs, cluster } = setUp();
    const [first, second] = [watch(), watch()];
    const connection = sync([thing('a')]);
    first.stop();
    expect(connection.isOpen).toBe(true);
    expect(telemetryOf(cluster).cacheSizes()).toEqual([{ kind: Thing, size: 1 }]);
    second.stop();
    expect(connection.isOpen).toBe(false);
    expect(telemetryOf(cluster).cacheSizes()).toEqual([]);
    expect(watch().values).toEqual([]);
    expect(verbs()).toBe('list watch list');
  });

  test('a subscriber that leaves during a synchronous list opens no watch', () => {
    const { cluster, verbs } = setUp((call) => call.page([]));
    expect(record(cluster.watch(Thing).pipe(take(1))).completed).toBe(true);
    expect(verbs()).toBe('list');
    expect(jest.getTimerCount()).toBe(0);
  });

  test("one subscriber's error does not touch another", () => {
    const { watch, sync } = setUp();
    const [failing, other] = [watch({}, broken), watch()];
    sync().event('ADDED', thing('a'));
    expect(failing.error.message).toBe('broken');
    expect(other.values).toEqual(['SYNC', 'ADDED a']);
  });
});

describe('during an emission', () => {
  test('an event that a subscriber causes reaches everyone after the current one', () => {
    const { watch, sync, last } = setUp();
    const writer = watch({}, (event) => event === 'ADDED a' && last().event('DELETED', thing('a', 3)));
    const other = watch();
    sync().event('ADDED', thing('a', 2));
    expect(writer.values).toEqual(['SYNC', 'ADDED a', 'DELETED a']);
    expect(other.values).toEqual(writer.values);
  });

  test('a new subscriber gets each change once: in its SYNC or after it', () => {
    const { watch, sync, last } = setUp();
    let late;
    watch({}, (event) => {
      if (event !== 'ADDED a') return;
      last().event('ADDED', thing('b', 3));
      late = watch();
    });
    sync().event('ADDED', thing('a', 2));
    expect(late.values).toEqual(['SYNC a', 'ADDED b']);
  });

  test('an event that a late subscriber causes follows its SYNC', () => {
    const { watch, sync, last } = setUp();
    watch();
    sync();
    expect(watch({}, (event) => event === 'SYNC' && last().event('ADDED', thing('a'))).values).toEqual([
      'SYNC',
      'ADDED a',
    ]);
  });

  test('a subscriber that is unsubscribed hears no more, and the rest do', () => {
    const { watch, sync } = setUp();
    watch({}, (event) => event === 'ADDED a' && second.stop());
    const [second, third] = [watch(), watch()];
    sync().event('ADDED', thing('a'));
    expect([second.values, third.values]).toEqual([['SYNC'], ['SYNC', 'ADDED a']]);
  });

  test('a chain of 20,000 caused events does not grow the stack', () => {
    const { watch, sync, last } = setUp();
    let version = 1;
    const events = watch(
      {},
      (event) => event !== 'SYNC' && version < 20_000 && last().event('MODIFIED', thing('a', ++version)),
    );
    sync().event('ADDED', thing('a'));
    expect(events.values).toHaveLength(20_001);
  });
});

describe('several namespaces', () => {
  const inB = { metadata: { namespace: 'b' } };

  test('give one SYNC when all have listed, which includes the events so far', () => {
    const { watch, calls, last } = setUp();
    const events = watch({ namespace: ['a', 'b'] });
    expect(calls.map(({ request }) => request.namespace)).toEqual(['a', 'b']);
    calls[0]!.page([thing('x')]);
    last().open().event('ADDED', thing('y', 2));
    expect(events.values).toEqual([]);
    calls[1]!.page([thing('z', 1, inB)]);
    expect(events.values).toEqual(['SYNC x y z']);
  });

  test('give the whole state when one lists again', () => {
    const { watch, calls, last } = setUp();
    const events = watch({ namespace: ['a', 'b'] });
    calls[0]!.page([thing('x')]);
    calls[1]!.page([thing('y', 1, inB)]);
    last().refuse(410);
    last().page([thing('z', 1, inB)]);
    expect(events.values).toEqual(['SYNC x y', 'SYNC x z']);
    expect(calls[2]!.isOpen).toBe(true);
  });
});

describe('onError', () => {
  test("is each subscriber's own", () => {
    const { watch, last, sync } = setUp();
    const [strict, patient] = [watch({ onError: 'terminate' }), watch()];
    last().refuse(403);
    expect(strict.error.code).toBe(403);
    jest.advanceTimersByTime(800);
    sync();
    expect(patient).toMatchObject({ values: ['SYNC'], error: undefined });
  });

  test('as a function hears each error with its attempt, and decides', () => {
    const { watch, logger } = setUp((call) => call.refuse(500));
    const onError = jest.fn((_, attempt) => (attempt < 3 ? 'backoff' : 'terminate'));
    const events = watch({ onError });
    jest.advanceTimersByTime(60_000);
    expect(onError.mock.calls).toEqual([1, 2, 3].map((attempt) => [expect.objectContaining({ code: 500 }), attempt]));
    expect(events.error.code).toBe(500);
    expect(logger.lines).toHaveLength(2);
    expect(jest.getTimerCount()).toBe(0);
  });

  test.each([
    ['throws', broken, 'broken'],
    ['returns something else', () => 'retry', 'the result of "onError" must be "backoff" or "terminate"'],
  ])('that %s ends its own subscriber alone', (_, onError, message) => {
    const { watch, last, verbs } = setUp();
    const [faulty, other] = [watch({ onError }), watch()];
    last().fail();
    jest.advanceTimersByTime(800);
    expect(faulty.error.message).toContain(message);
    expect(other.error).toBeUndefined();
    expect(verbs()).toBe('list list');
  });

  test('cannot retry a KubeConfigError', () => {
    const { watch, last } = setUp();
    const error = new KubeConfigError('no kubeconfig');
    const subscribers = [watch(), watch({ onError: () => 'backoff' })];
    last().fail(error);
    for (const subscriber of subscribers) expect(subscriber.error).toBe(error);
    expect(jest.getTimerCount()).toBe(0);
  });

  test('lets subscribers that were terminated subscribe again at once, to a new watch', () => {
    const { cluster, sync, verbs } = setUp();
    const events$ = cluster.watch(Thing, { onError: 'terminate' }).pipe(retry(1), map(brief));
    const subscribers = [record(events$), record(events$)];
    sync([thing('a')]).fail();
    sync([thing('b')]);
    for (const { values } of subscribers) expect(values).toEqual(['SYNC a', 'SYNC b']);
    expect(verbs()).toBe('list watch list watch');
  });
});

describe('reflect', () => {
  const size = (object) => object.spec.size;

  test('shares one store among equal options, and one watch among different indexes', () => {
    const { cluster, sync, verbs } = setUp();
    const index = jest.fn(size);
    const first = record(cluster.reflect(Thing, { indexes: { size: index } }));
    const plain = record(cluster.reflect(Thing));
    sync([thing('a', 1, { spec: { size: 'big' } })]);
    const late = record(cluster.reflect(Thing, { indexes: { size: index } }));
    expect(late.values[0]).toBe(first.values[0]);
    expect(late.values[0]!.byIndex('size', 'big')).toEqual(plain.values[0]!.list());
    expect(index).toHaveBeenCalledTimes(1);
    expect(verbs()).toBe('list watch');
  });

  test("keeps onError each subscriber's own", () => {
    const { cluster, sync, last } = setUp();
    const [strict, patient] = [
      record(cluster.reflect(Thing, { onError: 'terminate' })),
      record(cluster.reflect(Thing)),
    ];
    sync().fail();
    jest.advanceTimersByTime(800);
    last().open().event('ADDED', thing('a'));
    expect(strict.error).toBeDefined();
    expect(patient.values.map((snapshot) => snapshot.size)).toEqual([0, 1]);
  });

  test("reports an index function's error to the cluster's logger", () => {
    const { cluster, sync, logger } = setUp();
    const store = record(cluster.reflect(Thing, { indexes: { size } }));
    sync([thing('a')]);
    expect(store.values[0]!.size).toBe(1);
    expect(logger.lines).toEqual([expect.stringContaining('an index function threw for Thing ns/a')]);
  });

  test('goes on when onObjectError throws', () => {
    const { cluster, sync, logger } = setUp();
    const store = record(cluster.reflect(Thing, { indexes: { size }, onObjectError: broken }));
    sync([thing('a')]);
    expect(store).toMatchObject({ values: [{ size: 1 }], error: undefined });
    expect(logger.lines[1]).toBe('onObjectError threw for Thing ns/a: broken');
  });
});

describe('connections$', () => {
  test("follows each connection's state", () => {
    const { cluster, watch, sync, last } = setUp();
    const connections = record(cluster.connections$);
    const events = watch({ namespace: 'ns' });
    sync().fail();
    jest.advanceTimersByTime(800);
    last().open().event('ERROR', { code: 410 });
    sync();
    events.stop();
    const where = { kind: Thing, namespace: 'ns' };
    expect(connections.values).toStrictEqual([
      [],
      [{ ...where, state: 'syncing' }],
      [{ ...where, state: 'live' }],
      [{ ...where, state: 'retrying', error: expect.objectContaining({ verb: 'watch' }), delay: 800, attempt: 1 }],
      [{ ...where, state: 'live' }],
      [{ ...where, state: 'syncing' }],
      [{ ...where, state: 'live' }],
      [],
    ]);
  });

  test('gives a late subscriber the state of all watches', () => {
    const { cluster, watch, sync } = setUp();
    watch();
    sync();
    cluster.watch(Zone).subscribe();
    expect(record(cluster.connections$).values).toStrictEqual([
      [
        { kind: Thing, state: 'live' },
        { kind: Zone, state: 'syncing' },
      ],
    ]);
  });
});

describe('close', () => {
  test('completes watches, stores and connections$, and frees everything once', () => {
    const { cluster, watch, sync, transport } = setUp();
    const subscribers = [watch(), record(cluster.reflect(Thing)), record(cluster.connections$)];
    const connection = sync();
    cluster.close();
    cluster.close();
    expect(subscribers.map(({ completed }) => completed)).toEqual([true, true, true]);
    expect(connection.isOpen).toBe(false);
    expect(jest.getTimerCount()).toBe(0);
    expect(transport.close).toHaveBeenCalledTimes(1);
  });

  test('during an emission lets that event reach everyone', () => {
    const { cluster, watch, sync } = setUp();
    watch({}, (event) => event === 'ADDED a' && cluster.close());
    const other = watch();
    sync().event('ADDED', thing('a'));
    expect(other).toMatchObject({ values: ['SYNC', 'ADDED a'], completed: true });
  });

  test('makes a later watch an error', () => {
    const { cluster, watch, calls } = setUp();
    cluster.close();
    expect(watch().error).toEqual(new TerminalError('Cluster "test" is closed'));
    expect(calls).toEqual([]);
  });
});

describe('a bad option throws at the call', () => {
  test.each<[object, string]>([
    [{ namespace: '' }, '"namespace" must not be empty'],
    [{ namespace: [] }, '"namespace" must name at least one namespace'],
    [{ namespace: ['a', '..'] }, '"namespace"[1] must not be ".."'],
    [{ labelSelector: 'a in' }, '"labelSelector": Cannot read'],
    [{ fieldSelector: 'name' }, '"fieldSelector": cannot read "name"'],
    [{ onError: 'retry' }, '"onError" must be "backoff" or "terminate"'],
    [{ idleTimeout: 0 }, '"idleTimeout" must be'],
    [{ backoff: { max: 0 } }, '"backoff.max" must be'],
    [{ transform: 'spec' }, '"transform" must be a function'],
    [{ namespaces: ['a'] }, '"namespaces" is unknown'],
  ])('%j', (options, message) => {
    const { cluster } = setUp();
    expect(() => cluster.watch(Thing, options)).toThrow(`watch: option ${message}`);
    expect(() => cluster.reflect(Thing, options)).toThrow(`reflect: option ${message}`);
  });

  test('so do a bad index, something that is no kind, and a namespace for a cluster-scoped kind', () => {
    const { cluster } = setUp();
    expect(() => cluster.reflect(Thing, { indexes: { a: 'spec' as any } })).toThrow('"indexes.a" must be a function');
    expect(() => cluster.watch('things' as any)).toThrow('watch: expected a Kind');
    expect(() => cluster.watch(Zone, { namespace: 'a' })).toThrow('Zone is cluster-scoped');
  });
});
