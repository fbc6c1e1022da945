import { describe, expect, jest, test } from '@jest/globals';
import { useVirtualTime } from '../../support/virtualTime.js';
import { thing, type Call } from '../support/scriptedCluster.js';
import { broken, onWatch, stepOf, watching } from '../support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

const pass = (time: number) => jest.advanceTimersByTime(time);
const timeoutOf = ({ request }: Call) => Number(request.query.timeoutSeconds) * 1000;

describe('an idle watch reopens at once, with no error and no new list, however often', () => {
  test.each<[string, number, (watch: Call) => void]>([
    ['it is reset after 1 s', 1000, (watch) => setTimeout(() => watch.fail(broken()), 1000) && watch.open()],
    ['it is reset after 35 s', 35_000, (watch) => setTimeout(() => watch.fail(broken()), 35_000) && watch.open()],
    ['it has no headers, and is reset', 35_000, (watch) => setTimeout(() => watch.fail(broken()), 35_000)],
    ['it has no headers, and gets a 504', 30_000, (watch) => setTimeout(() => watch.reply('timeout', 504), 30_000)],
    ['it has no headers, and gets a 408', 30_000, (watch) => setTimeout(() => watch.reply('timeout', 408), 30_000)],
  ])('%s', (_, period, answer) => {
    const { timesOf, events, logger, states } = watching({ onError: 'terminate' }, onWatch(answer));
    pass(20 * period);
    expect(timesOf('watch')).toEqual(Array.from({ length: 21 }, (_, index) => index * period));
    expect([events.values, events.error, logger.lines, states]).toEqual([['SYNC'], undefined, [], ['live']]);
  });
});

test('watches that are cut within a second are a second apart', () => {
  const { timesOf, logger } = watching(
    {},
    onWatch((watch) => setTimeout(() => watch.fail(broken()), 300) && watch.open()),
  );
  pass(3000);
  expect([timesOf('watch'), logger.lines]).toEqual([[0, 1000, 2000, 3000], []]);
});

test.each<[string, (watch: Call) => void]>([
  ['before its headers', (watch) => watch.fail(broken())],
  ['after its headers', (watch) => watch.open().fail(broken())],
  ['after one event', (watch) => (watch.open().event('ADDED', thing('a', Date.now() + 2)), watch.fail(broken()))],
])('a watch that is reset at once, %s, is an error with backoff', (_, answer) => {
  const { timesOf, restarts } = watching({}, onWatch(answer));
  pass(5600);
  expect([timesOf('watch'), new Set(restarts)]).toEqual([[0, 800, 2400, 5600], new Set(['error'])]);
});

test('a watch that is cut inside an event is an error, however long it was open', () => {
  const { sync, events } = watching({ onError: 'terminate' });
  const watch = sync();
  pass(35_000);
  watch.fail(Object.assign(broken(), { isMidEvent: true }));
  expect(events.error).toMatchObject({ code: 'ECONNRESET' });
});

test('a server that ends each watch at once after one event is backed off, with a warning', () => {
  const { timesOf, logger } = watching(
    {},
    onWatch((watch) => (watch.open().event('ADDED', thing('a', Date.now() + 2)), watch.end())),
  );
  pass(5600);
  expect(timesOf('watch')).toEqual([0, 0, 800, 2400, 5600]);
  expect(logger.lines[0]).toContain('the server ended the watch at once');
});

describe('a watch whose headers a proxy holds', () => {
  test('stays live, and then asks the server to end it before the silence does', () => {
    const { timesOf, logger, states, events } = watching(
      { onError: 'terminate' },
      onWatch((watch) => setTimeout(() => watch.open().end(), timeoutOf(watch))),
    );
    pass(180_000);
    expect(timesOf('watch')).toEqual([0, 60_000, 100_000, 140_000, 180_000]);
    expect([events.values, logger.lines, states]).toEqual([['SYNC'], [], ['live']]);
  });

  test('is replaced quietly after a short idleTimeout', () => {
    const { timesOf, logger, events } = watching(
      { idleTimeout: 500 },
      onWatch(() => undefined),
    );
    pass(2000);
    expect([timesOf('watch'), logger.lines, events.values]).toEqual([[0, 500, 1000, 1500, 2000], [], ['SYNC']]);
  });

  test('is live again after an error, once the server answers the probe', () => {
    let isFirst = true;
    const { states } = watching(
      {},
      onWatch((watch) => {
        if (isFirst) watch.refuse(429);
        isFirst = false;
      }),
    );
    pass(1799);
    expect(states.at(-1)).toBe('retrying');
    pass(1);
    expect(states.at(-1)).toBe('live');
  });

  test('reopens within a second of a cut, though the clock was set back', () => {
    const { calls, timesOf } = watching(
      {},
      onWatch(() => undefined),
    );
    pass(30_000);
    jest.setSystemTime(-3_600_000);
    calls.find((call) => stepOf(call) === 'watch')!.fail(broken());
    pass(1000);
    expect(timesOf('watch')).toHaveLength(2);
  });

  test('gives the events that come with its headers', () => {
    const { calls, events } = watching(
      {},
      onWatch(() => undefined),
    );
    pass(30_000);
    calls
      .find((call) => stepOf(call) === 'watch')!
      .open()
      .event('ADDED', thing('a', 2));
    expect(events.values).toEqual(['SYNC', 'ADDED a']);
  });

  test('is an error when not even its end gets through', () => {
    const { events } = watching(
      { onError: 'terminate' },
      onWatch(() => undefined),
    );
    pass(119_999);
    expect(events.error).toBeUndefined();
    pass(1);
    expect(events.error).toMatchObject({ code: 'ETIMEDOUT', verb: 'watch' });
  });
});
