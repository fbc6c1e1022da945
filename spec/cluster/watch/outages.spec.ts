import { describe, expect, jest, test } from '@jest/globals';
import { map } from 'rxjs';
import { changes } from '../../../src/operators/index.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { Thing, thing, type Call } from '../support/scriptedCluster.js';
import { broken, stepOf, watching } from '../support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

const pass = (time: number) => jest.advanceTimersByTime(time);
/** Time passes, and no timer runs. */
const freeze = (time: number) => jest.setSystemTime(Date.now() + time);

/** A watch that has been open for 2 s, at version 100. */
function live(items = [thing('a', 95)], options = {}) {
  const server = watching(options);
  const watch = server.sync(items, 100);
  pass(2000);
  return { ...server, watch };
}

describe('a new list follows', () => {
  test.each<[string, (watch: Call) => void]>([
    ['a refused connection', (watch) => watch.fail(broken('ECONNREFUSED'))],
    ['a reset before any answer', (watch) => watch.fail(broken())],
    ['a 500', (watch) => watch.refuse(500)],
    ["a gateway's 502", (watch) => watch.reply('Bad Gateway', 502)],
    ["a gateway's 404", (watch) => watch.reply('no route', 404)],
    ['a 403 from a server that is starting', (watch) => watch.refuse(403)],
    ['an in-stream 500', (watch) => watch.open().event('ERROR', { kind: 'Status', code: 500 })],
  ])('%s, though the version has passed ours', (_, fault) => {
    const { watch, last, events } = live([]);
    watch.end();
    fault(last());
    pass(800);
    expect(stepOf(last())).toBe('list');
    last().page([thing('restored', 92)], 101);
    expect(events.values).toEqual(['SYNC', 'SYNC restored']);
  });

  test('a watch that a balancer held while the server was away, before any of its events', () => {
    const { watch, last, events, logger, steps } = live();
    watch.end();
    const held = last();
    pass(3000);
    held.open().event('ADDED', thing('b', 101));
    expect([steps(), events.values, logger.lines]).toEqual(['list watch watch probe list', ['SYNC a'], []]);
  });

  test('a first watch that a balancer holds, when the server answers the probe with a lower version', () => {
    const { last, steps, logger } = watching();
    last().page([], 100);
    pass(10_000);
    last().page([], 90);
    expect([steps(), logger.lines]).toEqual(['list watch probe list', [expect.stringContaining('went backwards')]]);
  });

  test('a connection whose other end stopped answering keep-alives', () => {
    const { watch, steps, logger } = live();
    watch.fail(broken('ETIMEDOUT'));
    expect([steps(), logger.lines]).toEqual(['list watch list', []]);
  });

  test.each<[string, (watch: Call) => void]>([
    ['ends', (watch) => watch.end()],
    ['is cut', (watch) => watch.fail(broken())],
    ['brings old events, and ends', (watch) => (pass(1000), watch.event('ADDED', thing('b', 101)), watch.end())],
    ['is silent', () => pass(88_000)],
  ])('a pause of the process, when the connection then %s', (_, ending) => {
    const { watch, steps } = live();
    freeze(3000);
    ending(watch);
    expect(steps()).toBe('list watch list');
  });

  test('a pause, when the server then throttles the watch', () => {
    const { watch, steps } = live();
    freeze(3000);
    watch.event('ERROR', { kind: 'Status', code: 429 });
    pass(800);
    expect(steps()).toBe('list watch list');
  });

  test('a pause during a backoff', () => {
    const { sync, steps } = watching();
    sync().fail(broken());
    freeze(3000);
    pass(800);
    expect(steps()).toBe('list watch list');
  });

  test('and shows other content under the same uid and resource version', () => {
    const { cluster, watch, last } = live([thing('a', 95, { spec: { size: 1 } })]);
    const sizes$ = cluster.reflect(Thing).pipe(
      changes(),
      map(({ type, after }) => `${type} ${after?.spec.size}`),
    );
    const sizes = record(sizes$);
    watch.fail(broken('ETIMEDOUT'));
    last().page([thing('a', 95, { spec: { size: 2 } })], 100);
    expect(sizes.values).toEqual(['added 1', 'modified 2']);
  });
});

describe('no new list follows', () => {
  test('a pause that the connection outlived', () => {
    const { watch, steps } = live();
    freeze(60_000);
    pass(5000);
    watch.event('ADDED', thing('b', 101));
    watch.end();
    expect(steps()).toBe('list watch watch');
  });

  test('a subscriber that was slow with the list', () => {
    const { cluster, last, steps } = watching();
    cluster.watch(Thing).subscribe(() => freeze(5000));
    last().page([], 100);
    last().page([], 100);
    last().open();
    pass(2000);
    last().end();
    expect(steps()).toBe('list probe watch watch');
  });

  test('a first watch that is slow to open, which would be a loop', () => {
    const { last, steps } = watching();
    last().page([]);
    const watch = last();
    pass(10_000);
    watch.open();
    expect([steps(), watch.isOpen]).toEqual(['list watch probe', true]);
  });

  test.each([
    [1000, 'list watch watch watch'],
    [5000, 'list watch watch probe'],
  ])('a 429 that asks for %d ms', (retryAfter, expected) => {
    const { watch, last, steps } = live();
    watch.end();
    last().refuse(429, {}, retryAfter);
    pass(retryAfter);
    expect(steps()).toBe(expected);
  });

  test('a change during the wait after a 429', () => {
    const { watch, last, steps } = live();
    watch.end();
    last().refuse(429, {}, 5000);
    pass(5000);
    last().page([thing('a', 101)], 120);
    expect(steps()).toBe('list watch watch probe watch');
  });
});

describe('after silence, the probe', () => {
  const items = () => [thing('a', 90), thing('b', 95), thing('c', 80)];

  test('asks for the metadata of the object that changed last, in its namespace', () => {
    const { last } = live([thing('a', 90), thing('b,=', 95)], { labelSelector: 'x', fieldSelector: 'spec.y=1' });
    pass(88_000);
    expect(last().request).toMatchObject({ namespace: 'ns', metadataOnly: true });
    expect(last().request.query).toEqual({ fieldSelector: 'spec.y=1,metadata.name=b\\,\\=', limit: '1' });
  });

  test.each([
    ['as it was', 'watch', [thing('b', 95)]],
    ['changed since, which the connection did not bring,', 'list', [thing('b', 101)]],
    ['older', 'list', [thing('b', 70)]],
    ['changed at a version that the watch has passed', 'list', [thing('b', 97)]],
    ['with another uid', 'list', [thing('b', 95, { metadata: { uid: 'other' } })]],
    ['missing', 'list', []],
  ])('that finds that object %s leads to a %s', (_, step, found) => {
    const { last, logger } = live(items());
    pass(88_000);
    last().page(found, 120);
    expect([stepOf(last()), logger.lines]).toEqual([step, []]);
  });

  test.each([
    ['missing', 'watch', []],
    ['outside the selection', 'watch', [thing('a', 101)]],
    ['created again', 'list', [thing('a', 110)]],
    ['back again', 'list', [thing('a', 90)]],
  ])('that finds the last deleted object %s leads to a %s', (_, step, found) => {
    const { watch, last } = live(items());
    watch.event('DELETED', thing('a', 101));
    pass(90_000);
    last().page(found, 120);
    expect(stepOf(last())).toBe(step);
  });

  test.each([
    ['that it should have seen', 'list', thing('a', 92, { metadata: { labels: { x: '' } } })],
    ['that it does not select', 'watch', thing('a', 92)],
    ['that is new', 'list', thing('a', 101, { metadata: { labels: { x: '' } } })],
  ])('of an empty watch that finds an object %s leads to a %s', (_, step, found) => {
    const { last } = live([], { labelSelector: 'x' });
    pass(88_000);
    last().page([found], 120);
    expect(stepOf(last())).toBe(step);
  });

  test.each<[string, number, (watch: Call) => void]>([
    ['is cut', 3000, (watch) => watch.fail(broken())],
    ['is ended with no bookmark', 60_000, (watch) => watch.end()],
  ])('is also sent when the connection %s after %d ms', (_, silence, ending) => {
    const { watch, last, steps } = live();
    pass(silence - 2000);
    ending(watch);
    last().page([], 120);
    expect(steps()).toBe('list watch probe list');
  });
});
