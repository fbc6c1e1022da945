import { describe, expect, jest, test } from '@jest/globals';
import { writeLogOf } from '../../../src/cluster/writeLog.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { Thing, thing } from '../support/scriptedCluster.js';
import { broken, watching } from '../support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

/** A live watch at version 100. `wrote` gives what the wait for a write has done so far. */
function live(items: unknown[] = [], options = {}) {
  const server = watching(options);
  const watch = server.sync(items, 100);
  function wrote(object: any, gone?: true): () => string {
    const write = { kind: Thing, namespace: 'ns', name: object.metadata.name, object, gone };
    const wait = record(writeLogOf(server.cluster).whenWatched(write));
    return () => (!wait.completed ? 'waiting' : wait.values.length > 0 ? 'not as written' : 'shown');
  }
  return { ...server, watch, wrote, loseContact: () => watch.fail(broken('ETIMEDOUT')) };
}

test('each write is shown when the watch reaches its version, in whatever order the replies came', () => {
  const { watch, wrote } = live();
  const waits = [103, 101, 1000, 102].map((version) => wrote(thing(`t${version}`, version)));
  watch.event('ADDED', thing('other', 102));
  expect(waits.map((wait) => wait())).toEqual(['waiting', 'shown', 'waiting', 'shown']);
});

test('a delete is shown when its object leaves, and not before an earlier create has arrived', () => {
  const { watch, wrote } = live();
  wrote(thing('a', 101));
  const deleted = wrote(thing('a', 101), true);
  watch.event('ADDED', thing('a', 101));
  expect(deleted()).toBe('waiting');
  watch.event('DELETED', thing('a', 102));
  expect(deleted()).toBe('shown');
});

test('a wait ends when the watch stops', () => {
  const { events, wrote } = live();
  const wait = wrote(thing('a', 101));
  events.stop();
  expect(wait()).toBe('shown');
});

test('an event does not look at the writes that it cannot show', () => {
  const { watch, wrote } = live();
  let looks = 0;
  const counted = (object: any) =>
    Object.defineProperty({ ...object }, 'metadata', { get: () => (looks++, object.metadata) });
  const versions = Array.from({ length: 1000 }, (_, index) => 101 + index);
  const waits = versions.map((version) => wrote(counted(thing(`t${version}`, version))));
  looks = 0;
  for (const version of versions) watch.event('ADDED', thing(`t${version}`, version));
  expect(new Set(waits.map((wait) => wait()))).toEqual(new Set(['shown']));
  expect(looks).toBeLessThanOrEqual(2000);
});

describe('a list that began after a write', () => {
  const written = () => thing('a', 101, { status: { ready: true } });

  test.each([
    ['has it', 'shown', [written()], 101],
    ['lost it, and is at a lower version', 'not as written', [thing('a', 90)], 90],
    ['has other content under its version', 'not as written', [thing('a', 101, { status: { ready: false } })], 101],
  ])('and %s ends the wait as "%s"', (_, outcome, items, version) => {
    const { wrote, loseContact, last } = live([thing('a', 90)]);
    const wait = wrote(written());
    loseContact();
    last().page(items, version);
    expect(wait()).toBe(outcome);
  });

  test('ends the wait for a delete that was lost', () => {
    const { wrote, loseContact, last } = live([thing('a', 90)]);
    const wait = wrote(thing('a', 90), true);
    loseContact();
    last().page([thing('a', 90)], 95);
    expect(wait()).toBe('not as written');
  });
});

test('while a list is due, a write is not judged by a version from before the outage', () => {
  const { watch, wrote, last } = live();
  watch.event('ERROR', { kind: 'Status', code: 500 });
  const early = wrote(thing('a', 91));
  jest.advanceTimersByTime(800);
  const late = wrote(thing('b', 92));
  expect([early(), late()]).toEqual(['waiting', 'waiting']);
  last().page([thing('a', 91)], 91);
  expect([early(), late()]).toEqual(['shown', 'waiting']);
  last().open().event('ADDED', thing('b', 92));
  expect(late()).toBe('shown');
});
