import { describe, expect, jest, test } from '@jest/globals';
import { ObjectCache } from '../../../src/cluster/watch/objectCache.js';
import { brief, isDeeplyFrozen } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0, jitter: false });

function watching(options: object, items: unknown[]) {
  const server = scriptedCluster();
  const events = record<any>(server.cluster.watch(Thing, options)).values;
  server.sync(items);
  return {
    events,
    logger: server.logger,
    send: (type: string, object: unknown) => server.last().event(type, object),
    listAgain(again: unknown[]) {
      server.last().event('ERROR', { code: 410 });
      jest.advanceTimersByTime(30_000);
      server.sync(again);
    },
  };
}

const sized = (name: string, version: number, size?: number) => thing(name, version, size ? { spec: { size } } : {});

describe('objects', () => {
  test('get their apiVersion and kind, lose their managedFields, and are frozen', () => {
    const { apiVersion, kind, ...item } = thing('a', 1, { metadata: { managedFields: [{}] }, spec: { list: [{}] } });
    const { events } = watching({}, [item]);
    expect(events[0].objects).toStrictEqual([thing('a', 1, { spec: { list: [{}] } })]);
    expect(isDeeplyFrozen(events[0])).toBe(true);
  });

  test('reuse the unchanged parts of their previous version', () => {
    const body = (ready) => ({ spec: { size: 1 }, status: { ready, conditions: [{ type: 'A' }] } });
    const { events, send } = watching({}, [thing('a', 1, body(false)), sized('b', 1, 2)]);
    send('MODIFIED', thing('a', 2, body(true)));
    const [before, after] = [events[0].objects[0], events[1].object];
    expect(after).toEqual(thing('a', 2, body(true)));
    expect(after.spec).toBe(before.spec);
    expect(after.status.conditions).toBe(before.status.conditions);
  });

  test('share what they have in common with a sibling', () => {
    const [a, b] = watching({}, [sized('a', 1, 5), sized('b', 1, 5)]).events[0].objects;
    expect(b.spec).toBe(a.spec);
  });

  test.each([
    ['as they are', {}],
    ['through a transform', { transform: ({ spec }) => ({ sizes: [spec.size], since: new Date(0) }) }],
    ['with metadataOnly', { metadataOnly: true }],
  ])('that a new list returns unchanged keep their identity, %s', (_, options) => {
    const { events, listAgain } = watching(options, [sized('a', 1, 5), sized('b', 1, 5)]);
    listAgain([sized('a', 1, 5), sized('b', 2, 6)]);
    expect(events[1].objects[0]).toBe(events[0].objects[0]);
    expect(events[1].objects[1]).not.toBe(events[0].objects[1]);
  });

  test('that a new list returns with other content under the same version are taken', () => {
    const { events, listAgain } = watching({}, [sized('a', 1, 5)]);
    listAgain([sized('a', 1, 6)]);
    expect(events[1].objects[0].spec.size).toBe(6);
  });

  test('may be named __proto__', () => {
    const { events, send } = watching({}, [thing('__proto__', 1, { metadata: { namespace: undefined } })]);
    send('DELETED', thing('__proto__', 2, { metadata: { namespace: undefined } }));
    expect(events.map(brief)).toEqual(['SYNC __proto__', 'DELETED __proto__']);
  });
});

test('events are told as they relate to what is held', () => {
  const { events, send } = watching({}, [thing('a')]);
  send('ADDED', thing('a'));
  send('ADDED', thing('a', 2));
  send('MODIFIED', thing('b', 3));
  send('DELETED', thing('c', 4));
  send('DELETED', thing('a', 5));
  expect(events.map(brief)).toEqual(['SYNC a', 'MODIFIED a', 'ADDED b', 'DELETED a']);
  expect(events[3].object).toEqual(thing('a', 5));
});

describe('transform', () => {
  const sizeOnly = ({ spec }) => ({ size: spec.size });

  test('gives frozen results that keep apiVersion, kind and metadata', () => {
    const [object] = watching({ transform: sizeOnly }, [sized('a', 1, 5)]).events[0].objects;
    expect(object).toStrictEqual(thing('a', 1, { size: 5 }));
    expect(isDeeplyFrozen(object)).toBe(true);
  });

  test("may trim the metadata, but not change the object's identity", () => {
    const labelled = thing('a', 1, { metadata: { labels: { x: '1' } } });
    const { events } = watching({ transform: () => ({ metadata: { name: 'other' } }) }, [labelled]);
    expect(events[0].objects).toStrictEqual([thing('a')]);
  });

  test("does not freeze the application's own objects", () => {
    const defaults = { sizes: [1] };
    watching({ transform: () => ({ defaults }) }, [thing('a')]);
    expect([defaults, defaults.sizes].some(Object.isFrozen)).toBe(false);
  });

  test('leaves an object out with undefined, and one that was held becomes DELETED', () => {
    const { events, send } = watching({ transform: (each) => each.spec && each }, [sized('a', 1, 5), thing('b')]);
    send('MODIFIED', thing('b', 2));
    send('MODIFIED', thing('a', 3));
    send('MODIFIED', sized('b', 4, 5));
    send('DELETED', thing('a', 5));
    expect(events.map(brief)).toEqual(['SYNC a', 'DELETED a', 'ADDED b']);
    expect(events[1].object).toBe(events[0].objects[0]);
  });

  test('that throws keeps the last good version, in an event and in a list', () => {
    const onObjectError = jest.fn();
    const { events, send, listAgain } = watching({ transform: sizeOnly, onObjectError }, [sized('a', 1, 5)]);
    send('MODIFIED', thing('a', 2));
    listAgain([thing('a', 2), thing('b', 3)]);
    expect(events.map(brief)).toEqual(['SYNC a', 'SYNC a']);
    expect(events[1].objects[0]).toBe(events[0].objects[0]);
    expect(onObjectError.mock.calls.map(([, object]) => object)).toEqual([thing('a', 2), thing('a', 2), thing('b', 3)]);
  });

  test('that throws hides no deletion', () => {
    const { events, send, listAgain } = watching({ transform: sizeOnly }, [sized('a', 1, 5), sized('b', 1, 5)]);
    send('DELETED', thing('a', 2));
    listAgain([thing('b', 3, { metadata: { uid: 'later' } })]);
    expect(events.map(brief)).toEqual(['SYNC a b', 'DELETED a', 'SYNC']);
  });

  test.each([[null], [5], [[]], [Promise.resolve({})]])('that returns %p is reported', (result) => {
    const { logger } = watching({ transform: () => result }, [thing('a')]);
    expect(logger.lines).toEqual([expect.stringContaining('Thing ns/a: transform must return an object or undefined')]);
  });

  test('goes on when onObjectError throws too', () => {
    const { events, logger } = watching({ transform: sizeOnly, onObjectError: sizeOnly }, [
      thing('a'),
      sized('b', 1, 5),
    ]);
    expect(events.map(brief)).toEqual(['SYNC b']);
    expect(logger.lines).toEqual([
      expect.stringMatching(/^transform threw/),
      expect.stringMatching(/^onObjectError threw/),
    ]);
  });
});

test("a transform's failure is reported once, though a page that held the object broke off", () => {
  const onObjectError = jest.fn();
  const cache = new ObjectCache({ kind: Thing }, () => JSON.parse(''), onObjectError);
  const take = (): any => cache.decoding.takeItem!({ object: thing('a') });
  take();
  cache.addPage([take()]);
  expect(onObjectError).toHaveBeenCalledTimes(1);
});
