import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { ConfigMap } from '../../../src/kinds/index.js';
import { isAlreadyExists, isConflict } from '../../../src/model/index.js';
import { memoryCluster, type MemoryCluster } from '../../../src/testing/memory/index.js';
import { Widget } from '../../conformance/kinds.js';
import { failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';

const named = (name: string, namespace = 'default') => ({ metadata: { namespace, name } });
const errorIfAny = (request: Promise<unknown>) => failureOf(request).catch(() => undefined);

let cluster: MemoryCluster;
let logger: ReturnType<typeof recordingLogger>;
const warnings = () => logger.entries.map(({ err }) => String(err?.code));
const stored = async () => (await cluster.direct.list(Widget)).map(({ metadata }) => metadata.name);

function watched(kind = Widget): string[] {
  const seen: string[] = [];
  cluster.watch(kind).subscribe((event) => {
    const objects = event.type === 'SYNC' ? event.objects : [event.object];
    seen.push([event.type, ...objects.map(({ metadata }) => metadata.name)].join(' '));
  });
  return seen;
}

useVirtualTime();
beforeEach(() => {
  logger = recordingLogger();
  cluster = memoryCluster({ logger });
});
afterEach(() => cluster.close());

describe('fail', () => {
  test('refuses with 500 until it is undone, and nothing is written', async () => {
    const undo = cluster.faults.fail({ verb: 'create' });
    for (const name of ['a', 'b'])
      await expect(cluster.create(Widget, named(name))).rejects.toMatchObject({ code: 500, reason: 'InternalError' });
    undo();
    await cluster.create(Widget, named('c'));
    expect([await stored(), cluster.requests.length]).toEqual([['c'], 3]);
  });

  test('strikes as often as times says, the oldest fault first, with the given code and reason', async () => {
    cluster.faults.fail({}, { code: 409, times: 2 });
    cluster.faults.fail({}, { code: 409, reason: 'AlreadyExists', message: 'taken', times: 1 });
    const errors = await Promise.all(
      ['a', 'b', 'c', 'd'].map((name) => errorIfAny(cluster.create(Widget, named(name)))),
    );
    expect([errors.map(isConflict), isAlreadyExists(errors[2]), errors[2].message]).toEqual([
      [true, true, false, false],
      true,
      expect.stringContaining('taken'),
    ]);
    expect(await stored()).toEqual(['d']);
  });

  test('a 429 is retried after retryAfter, and not before', async () => {
    cluster.faults.fail({}, { code: 429, retryAfter: 5000, times: 1 });
    void cluster.create(Widget, named('a'));
    await pass(4999);
    expect(await stored()).toEqual([]);
    await pass(2000);
    expect(await stored()).toEqual(['a']);
  });

  test('refuses a watch too, which recovers', async () => {
    cluster.faults.fail({ verb: 'watch' }, { code: 403, times: 1 });
    const seen = watched();
    await cluster.direct.create(Widget, named('a'));
    expect([seen, warnings()]).toEqual([['SYNC'], ['403']]);
    await pass(1000);
    expect(seen).toEqual(['SYNC', 'SYNC a']);
  });

  test.each([
    [{ verb: 'create' }, [0, 1]],
    [{ verb: ['patch', 'delete'] }, [2, 3]],
    [{ kind: ConfigMap }, [1]],
    [{ kind: 'Widget', name: 'a' }, [0, 2]],
    [{ namespace: 'other' }, [1]],
    [{ subresource: 'status' }, [2]],
    [{ patchType: 'apply' }, [3]],
    [({ body }) => body.spec === 1, [3]],
  ])('the match %j picks the requests %j', async (match: any, struck) => {
    const existing = await cluster.direct.create(Widget, named('a'));
    cluster.faults.fail(match, { code: 503 });
    const errors = [
      await errorIfAny(cluster.create(Widget, named('a'))),
      await errorIfAny(cluster.create(ConfigMap, named('a', 'other'))),
      await errorIfAny(cluster.patchStatus(Widget, existing, { a: 1 })),
      await errorIfAny(cluster.apply(Widget, { ...named('b'), spec: 1 }, { fieldManager: 'me' })),
    ];
    expect(errors.flatMap((error, index) => (error?.code === 503 ? [index] : []))).toEqual(struck);
  });
});

test('loseReply lets the write land, and the caller sees a broken connection', async () => {
  cluster.faults.loseReply({ verb: 'create' }, { times: 1 });
  await expect(cluster.create(Widget, named('a'))).rejects.toMatchObject({ code: 'ECONNRESET' });
  await cluster.create(Widget, named('b'));
  expect(await stored()).toEqual(['a', 'b']);
});

describe('hang', () => {
  test('holds a request until it is undone, while later ones pass', async () => {
    const release = cluster.faults.hang({}, { times: 1 });
    const held = cluster.create(Widget, named('a'));
    await cluster.create(Widget, named('b'));
    cluster.faults.fail({ name: 'unrelated' })();
    expect(await stored()).toEqual(['b']);
    release();
    await held;
    expect(await stored()).toEqual(['a', 'b']);
  });

  test('a request whose caller gave up never lands', async () => {
    const release = cluster.faults.hang({});
    const failure = failureOf(cluster.create(Widget, named('a')));
    await pass(60_000);
    release();
    expect([(await failure).code, await stored()]).toEqual(['ETIMEDOUT', []]);
  });
});

test('an outage breaks watches and refuses requests; afterwards the watch catches up', async () => {
  const seen = watched();
  const restore = cluster.faults.outage();
  await expect(cluster.list(Widget)).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  await cluster.direct.create(Widget, named('a'));
  await pass(10_000);
  expect([seen, warnings().slice(0, 2)]).toEqual([['SYNC'], ['ECONNRESET', 'ECONNREFUSED']]);
  restore();
  await pass(30_000);
  expect(seen).toEqual(['SYNC', 'SYNC a']);
});

describe('dropWatches', () => {
  test('breaks the matching watches, which resume where they were', async () => {
    const [widgets] = [watched(), watched(ConfigMap as any)];
    cluster.clearRequests();
    cluster.faults.dropWatches({ kind: Widget });
    await cluster.direct.create(Widget, named('a'));
    await pass(1000);
    expect([widgets, warnings()]).toEqual([['SYNC', 'ADDED a'], ['ECONNRESET']]);
    expect(cluster.requests.filter(({ verb }) => verb === 'watch')).toEqual([{ verb: 'watch', kind: 'Widget' }]);
  });

  test('cleanly, it is no error', async () => {
    watched();
    await pass(20_000);
    cluster.clearRequests();
    cluster.faults.dropWatches({}, { cleanly: true });
    await pass(1000);
    expect([cluster.requests, warnings()]).toEqual([[{ verb: 'watch', kind: 'Widget' }], []]);
  });
});

test('after expireHistory an open watch goes on, and one that resumes lists again', async () => {
  const seen = watched();
  cluster.faults.expireHistory();
  await cluster.direct.create(Widget, named('a'));
  cluster.faults.dropWatches();
  await cluster.direct.create(Widget, named('b'));
  cluster.faults.expireHistory();
  await pass(5000);
  expect(seen).toEqual(['SYNC', 'ADDED a', 'SYNC a b']);
});

describe('delayEvents', () => {
  test('delivers each event of a matching watch that much later, and not before', async () => {
    const [widgets, maps] = [watched(), watched(ConfigMap as any)];
    cluster.faults.delayEvents(100, { kind: Widget });
    await Promise.all([cluster.create(Widget, named('a')), cluster.create(ConfigMap, named('a'))]);
    await pass(50);
    await cluster.create(Widget, named('b'));
    await pass(49);
    expect([widgets, maps]).toEqual([['SYNC'], ['SYNC', 'ADDED a']]);
    await pass(1);
    expect(widgets).toEqual(['SYNC', 'ADDED a']);
    await pass(50);
    expect(widgets).toEqual(['SYNC', 'ADDED a', 'ADDED b']);
  });

  test('Infinity holds them, and undoing delivers them in order, before any that they cause', async () => {
    const seen = watched();
    cluster.watch(Widget).subscribe((event) => {
      if (event.type === 'ADDED' && event.object.metadata.name === 'a') void cluster.create(Widget, named('c'));
    });
    const release = cluster.faults.delayEvents(Infinity);
    for (const name of ['a', 'b']) await cluster.create(Widget, named(name));
    await pass(10_000);
    expect(seen).toEqual(['SYNC']);
    release();
    expect(seen).toEqual(['SYNC', 'ADDED a', 'ADDED b', 'ADDED c']);
  });

  test('events that wait are lost with their watch', async () => {
    const seen = watched();
    const release = cluster.faults.delayEvents(Infinity);
    await cluster.delete(Widget, await cluster.create(Widget, named('a')));
    cluster.faults.expireHistory();
    cluster.faults.dropWatches();
    release();
    await pass(5000);
    expect(seen.filter((line) => line !== 'SYNC')).toEqual([]);
  });
});

test('clear undoes every fault', async () => {
  const seen = watched();
  cluster.faults.delayEvents(Infinity);
  cluster.faults.hang({ name: 'a' });
  cluster.faults.fail({});
  const held = cluster.create(Widget, named('a'));
  cluster.faults.clear();
  await held;
  expect(seen).toEqual(['SYNC', 'ADDED a']);
});

test.each([
  [(faults) => faults.fail({ verb: 'apply' }), /faults.fail: option "verb" must be "get" or/],
  [(faults) => faults.fail({ kind: {} }), /faults.fail: option "kind": expected a Kind/],
  [(faults) => faults.fail({}, { code: 200 }), /option "code" must be an HTTP code from 400 to 599/],
  [(faults) => faults.hang({ times: 1 }), /faults.hang: option "times" is unknown/],
  [(faults) => faults.loseReply({}, { times: 0 }), /option "times" must be a whole number/],
  [(faults) => faults.delayEvents(-1), /faults.delayEvents: the delay must be/],
])('a bad argument throws at the call, naming it (%#)', (call, message) => {
  expect(() => call(cluster.faults)).toThrow(message);
});
