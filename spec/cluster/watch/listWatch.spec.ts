import { describe, expect, jest, test } from '@jest/globals';
import { map, take } from 'rxjs';
import { marbles } from '../../support/marbles.js';
import { brief } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing } from '../support/scriptedCluster.js';
import { onWatch, watching } from '../support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

const gone = { kind: 'Status', code: 410, reason: 'Expired' };

describe('listing', () => {
  test('asks for pages of 500, and emits one SYNC after the last', () => {
    const { last, events } = watching({ labelSelector: { a: '1' } });
    expect(last().request.query).toEqual({ labelSelector: 'a=1', limit: '500' });
    last().page([thing('a')], 7, 'token');
    expect(last().request.query).toEqual({ labelSelector: 'a=1', limit: '500', continue: 'token' });
    jest.advanceTimersByTime(100);
    expect(events.values).toEqual([]);
    last().page([thing('b')], 7, '');
    expect(events.values).toEqual(['SYNC a b']);
  });

  test('takes a page in while the server works on the next', () => {
    const transform = jest.fn((object) => object);
    const { last, verbs } = watching({ transform });
    last().page([thing('a')], 7, 'token');
    expect(verbs()).toBe('list list');
    expect(transform).not.toHaveBeenCalled();
    jest.advanceTimersByTime(1);
    expect(transform).toHaveBeenCalledTimes(1);
    last().page([], 7);
    expect(transform).toHaveBeenCalledTimes(1);
  });

  test('starts again at once, without the old pages, when a page token has expired', () => {
    const { last, events, logger } = watching();
    last().page([thing('a')], 7, 'token');
    last().refuse(410);
    expect(last().request.query!.continue).toBeUndefined();
    last().page([thing('b')], 9);
    expect(events.values).toEqual(['SYNC b']);
    expect(logger.lines).toEqual([]);
  });

  test('asks for a throttled page again, and keeps those before it', () => {
    const { last, events } = watching();
    last().page([thing('a')], 7, 'token');
    last().refuse(429);
    jest.advanceTimersByTime(800);
    expect(last().request.query!.continue).toBe('token');
    last().page([thing('b')], 7);
    expect(events.values).toEqual(['SYNC a b']);
  });

  test('gives up on a page after a minute, and tries again', () => {
    const { timesOf, calls, logger } = watching();
    jest.advanceTimersByTime(60_800);
    expect(timesOf('list')).toEqual([0, 60_800]);
    expect(calls[0]!.isOpen).toBe(false);
    expect(logger.lines[0]).toContain('timed out after 60000 ms');
  });

  test.each([
    ['text', '<html>'],
    ['JSON that is no list', { ok: true }],
    ['an item with no name', { metadata: { resourceVersion: '1' }, items: [{ metadata: {} }] }],
    ['a numeric namespace', { metadata: { resourceVersion: '1' }, items: [{ metadata: { name: 'a', namespace: 1 } }] }],
    ['a list with no version', { metadata: {}, items: [] }],
  ])('takes %s for an error, not for the state', (_, body) => {
    const { last, events } = watching({ onError: 'terminate' });
    last().reply(body);
    expect(events.values).toEqual([]);
    expect(events.error.message).toContain('list /apis/example.com/v1/things on cluster "test"');
  });

  test('takes null items for none', () => {
    const { last, events } = watching();
    last().reply({ metadata: { resourceVersion: '1' }, items: null });
    expect(events.values).toEqual(['SYNC']);
  });

  test('does not grow the stack with 20,000 synchronous pages', () => {
    const { cluster } = scriptedCluster((call) => {
      const page = Number(call.request.query!.continue ?? 0);
      call.page([thing(`t${page}`)], 1, page < 19_999 ? String(page + 1) : '');
    });
    jest.useRealTimers();
    const [sync] = record<any>(cluster.watch(Thing).pipe(take(1))).values;
    expect(sync.objects).toHaveLength(20_000);
  });
});

describe('watching', () => {
  test("starts from the list's version, with bookmarks and a timeout of 300 to 600 s", () => {
    const { sync, last } = watching();
    const query = { resourceVersion: '7', allowWatchBookmarks: 'true', timeoutSeconds: '300' };
    expect(sync([], 7).request.query).toEqual(query);
    jest.mocked(Math.random).mockReturnValue(0.999999);
    last().end();
    expect(last().request.query!.timeoutSeconds).toBe('600');
  });

  test('resumes from the last event or bookmark after a routine end, silently', () => {
    const { sync, last, events, verbs, logger, restarts } = watching();
    sync().event('ADDED', thing('a', 5));
    for (const version of ['5', '9', '9', '9']) {
      jest.advanceTimersByTime(1000);
      last().end();
      expect(last().request.query!.resourceVersion).toBe(version);
      last()
        .open()
        .event('BOOKMARK', { metadata: { resourceVersion: '9' } });
    }
    expect(verbs()).toBe('list watch watch watch watch watch');
    expect(events.values).toEqual(['SYNC', 'ADDED a']);
    expect(logger.lines).toEqual([]);
    expect(restarts).toEqual(['ended', 'ended', 'ended', 'ended']);
  });

  test.each<[string, (watch: Call) => void]>([
    ['a break', (watch) => watch.fail()],
    ['an event with no object', (watch) => watch.event('ADDED', { metadata: { resourceVersion: '6' } })],
  ])('resumes after %s with no list', (_, fault) => {
    const { sync, last, verbs, restarts } = watching();
    sync().event('ADDED', thing('a', 5));
    fault(last());
    jest.advanceTimersByTime(800);
    expect(verbs()).toBe('list watch watch');
    expect(last().request.query!.resourceVersion).toBe('5');
    expect(restarts).toEqual(['error']);
  });

  test.each<[string, (watch: Call) => void]>([
    ['an in-stream 410', (watch) => watch.open().event('ERROR', gone)],
    ['a refusal with 410', (watch) => watch.refuse(410)],
    [
      'a version that is too large',
      (watch) => watch.refuse(504, { details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } }),
    ],
  ])('lists again at once after %s, which is no error', (_, fault) => {
    const { last, events, logger, restarts } = watching({ onError: 'terminate' });
    last().page([thing('a')]);
    fault(last());
    last().page([thing('b')]);
    expect(events.values).toEqual(['SYNC a', 'SYNC b']);
    expect(logger.lines).toEqual([]);
    expect(restarts).toEqual(['expired']);
  });

  test('runs in marbles with no set-up', () => {
    marbles(({ expectObservable }) => {
      let attempts = 0;
      const { cluster } = scriptedCluster(
        onWatch((watch) => (++attempts < 3 ? watch.fail() : watch.open().event('ADDED', thing('a')))),
      );
      const events$ = cluster.watch(Thing, { backoff: { initial: 2 } }).pipe(map(brief));
      expectObservable(events$, '^-------!').toBe('s-s---(sa)', { s: 'SYNC', a: 'ADDED a' });
    });
  });
});

describe('silence', () => {
  test('is counted from the last frame, and ends the connection on time', () => {
    const { sync, verbs, restarts, logger } = watching();
    const watch = sync();
    jest.advanceTimersByTime(50_000);
    watch.event('BOOKMARK', { metadata: { resourceVersion: '2' } });
    jest.advanceTimersByTime(89_999);
    expect(watch.isOpen).toBe(true);
    jest.advanceTimersByTime(1);
    expect(watch.isOpen).toBe(false);
    expect(verbs()).toBe('list watch list');
    expect(restarts).toEqual(['idle']);
    expect(logger.lines).toEqual([]);
  });

  test('is noticed when the clock is set back', () => {
    const watch = watching().sync();
    watch.event('ADDED', thing('a'));
    jest.setSystemTime(-3_600_000);
    jest.advanceTimersByTime(180_000);
    expect(watch.isOpen).toBe(false);
  });

  test.each([
    ['100', '100', 'watch'],
    ['99', '100', 'watch'],
    ['100', '99', 'list'],
    ['9007199254740993', '9007199254740992', 'list'],
    ['opaque-b', 'opaque-a', 'watch'],
  ])('at version %s, with the server at %s, leads to a %s', (ours, theirs, verb) => {
    const { sync, last } = watching({ idleTimeout: 500, labelSelector: 'a', fieldSelector: 'metadata.name=a' });
    sync([], ours);
    jest.advanceTimersByTime(500);
    expect(last().request.query).toEqual({ fieldSelector: 'metadata.name=a', limit: '1' });
    last().page([thing('a')], theirs, 'token');
    expect(last().request).toMatchObject({
      verb,
      query: verb === 'watch' ? { resourceVersion: ours } : { limit: '500' },
    });
  });

  test('leads to a new list when the probe fails', () => {
    const { sync, last } = watching({ idleTimeout: 500 });
    sync();
    jest.advanceTimersByTime(500);
    last().fail();
    jest.advanceTimersByTime(800);
    expect(last()).toMatchObject({ at: 1300, request: { query: { limit: '500' } } });
  });

  test('before the watch is answered is an error, even with no idleTimeout', () => {
    const { last, events } = watching({ idleTimeout: Infinity, onError: 'terminate' });
    last().page([]);
    jest.advanceTimersByTime(60_000);
    expect(events.error).toMatchObject({ name: 'ConnectionError', code: 'ETIMEDOUT', verb: 'watch' });
  });
});

describe('backoff', () => {
  test('is 800 ms, doubling to 30 s, for ever', () => {
    const { timesOf, logger } = watching({}, (call) => call.fail());
    jest.advanceTimersByTime(110_400);
    expect(timesOf('list')).toEqual([0, 800, 2400, 5600, 12_000, 24_800, 50_400, 80_400, 110_400]);
    expect(logger.entries[1]).toMatchObject({ cluster: 'test', kind: 'Thing', attempt: 2, delay: 1600 });
  });

  test('has jitter', () => {
    jest.mocked(Math.random).mockReturnValue(0.5);
    const { timesOf } = watching({}, (call) => call.fail());
    jest.advanceTimersByTime(800);
    expect(timesOf('list')).toEqual([0, 720]);
  });

  test.each<[string, (watch: Call) => void]>([
    ['the header', (watch) => watch.refuse(429, {}, 45_000)],
    [
      'an in-stream Status',
      (watch) => watch.open().event('ERROR', { kind: 'Status', code: 429, details: { retryAfterSeconds: 45 } }),
    ],
  ])('is at least the Retry-After in %s', (_, answer) => {
    const { timesOf } = watching({}, onWatch(answer));
    jest.advanceTimersByTime(45_000);
    expect(timesOf('watch')).toEqual([0, 45_000]);
  });

  test.each([
    [9999, 3200],
    [10_000, 800],
  ])('after %d ms connected is %d ms: only 10 s reset it', (connected, delay) => {
    const { sync, last } = watching();
    sync().fail();
    jest.advanceTimersByTime(800);
    last().open().fail();
    jest.advanceTimersByTime(1600);
    last().open();
    jest.advanceTimersByTime(connected);
    last().fail();
    jest.advanceTimersByTime(5000);
    expect(last().at).toBe(2400 + connected + delay);
  });

  test.each<[string, (watch: Call) => void]>([
    ['end at once', (watch) => watch.open().end()],
    ['get 410', (watch) => watch.open().event('ERROR', gone)],
  ])('applies from the second of the watches that %s, with a warning from the third and no error', (_, answer) => {
    const { timesOf, events, logger } = watching({ onError: 'terminate' }, onWatch(answer));
    expect(logger.lines).toEqual([]);
    jest.advanceTimersByTime(5600);
    expect(timesOf('watch')).toEqual([0, 0, 800, 2400, 5600]);
    expect(logger.lines).toHaveLength(3);
    expect(events.error).toBeUndefined();
  });

  test('holds when different faults take turns', () => {
    const faults = [(watch) => watch.end(), (watch) => watch.event('ERROR', gone), (watch) => watch.fail()];
    let turn = 0;
    const { calls } = watching(
      {},
      onWatch((watch) => faults[turn++ % 3]!(watch.open())),
    );
    jest.advanceTimersByTime(60_000);
    expect(calls.length).toBeLessThan(30);
  });

  test('waits quietly for a server that is filling its cache, but not for ever', () => {
    const initializing = (watch: Call) => watch.refuse(429, { message: 'storage is (re)initializing' }, 1000);
    const { timesOf, events } = watching({ onError: 'terminate' }, onWatch(initializing));
    jest.advanceTimersByTime(5799);
    expect(events.error).toBeUndefined();
    jest.advanceTimersByTime(1);
    expect(timesOf('watch')).toEqual([0, 1000, 2600, 5800]);
    expect(events.error.code).toBe(429);
  });

  test('ends the watch after maxAttempts', () => {
    const { timesOf, events } = watching({ backoff: { initial: 10, maxAttempts: 3 } }, (call) => call.refuse(500));
    jest.advanceTimersByTime(1000);
    expect(timesOf('list')).toEqual([0, 10, 30]);
    expect(events.error.code).toBe(500);
  });
});

test.each<[string, (server: ReturnType<typeof watching>) => void]>([
  ['listing', () => undefined],
  ['between pages', ({ last }) => last().page([thing('a')], 1, 'token')],
  ['connecting', ({ last }) => last().page([])],
  ['watching', ({ sync }) => sync()],
  ['waiting', ({ last }) => last().fail()],
  ['probing', ({ sync }) => (sync(), jest.advanceTimersByTime(90_000))],
])('unsubscribing while %s leaves no request and no timer', (_, reach) => {
  const server = watching();
  reach(server);
  server.events.stop();
  expect(server.calls.filter((call) => call.isOpen)).toEqual([]);
  expect(jest.getTimerCount()).toBe(0);
});
