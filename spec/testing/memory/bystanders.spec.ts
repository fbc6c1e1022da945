import { afterEach, describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { VirtualTimeScheduler } from 'rxjs';
import { matches } from '../../../src/index.js';
import { ConfigMap, CoreEvent, Event } from '../../../src/kinds/index.js';
import { fixture } from '../../../src/testing/memory/index.js';
import { Converter } from '../../../src/testing/memory/kinds/converter.js';
import { MemoryServer } from '../../../src/testing/memory/memoryServer.js';
import { FacetIndex, NO_OBJECTS } from '../../../src/testing/memory/storage/facetIndex.js';

afterEach(() => void jest.restoreAllMocks());

function serverWith(objects: object[]) {
  const scheduler = new VirtualTimeScheduler();
  const server = new MemoryServer({ objects, scheduler });
  const send = (request): any => server.handle({ kind: ConfigMap, ...request }).body;
  const watch = (request) => {
    const frames: any[] = [];
    server.watch({ verb: 'watch', kind: ConfigMap, ...request }).subscribe((frame) => frames.push(frame));
    return () => frames.filter(({ type }) => type !== 'OPENED');
  };
  const label = ({ namespace, name }, labels) =>
    send({ verb: 'patch', namespace, name, body: { metadata: { labels } } });
  return { scheduler, send, watch, label };
}
const keyOf = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
const crowd = (length: number) =>
  Array.from({ length }, (_, index) => {
    const metadata = {
      namespace: index < 2 ? 'small' : 'big',
      name: `m${index}`,
      labels: { app: 'a', id: `${index}` },
    };
    return fixture(ConfigMap, { metadata });
  });

describe('beside 200 others, the server reads only what it gives', () => {
  test.each([
    ['a namespace', { namespace: 'small' }],
    ['a page', { query: { limit: '2' } }],
    ['labels', { query: { labelSelector: 'app=a,id in (7,8)' } }],
    ['a page by labels', { query: { labelSelector: 'app', limit: '2' } }],
  ])('in a list of %s', (_what, request) => {
    const { send } = serverWith(crowd(200));
    const reads = jest.spyOn(Converter.prototype, 'fromStored');
    expect(send({ verb: 'list', ...request }).items).toHaveLength(2);
    expect(reads).toHaveBeenCalledTimes(2);
  });

  test('at the start of a watch by a field', () => {
    const { watch } = serverWith(crowd(200));
    const reads = jest.spyOn(Converter.prototype, 'fromStored');
    expect(watch({ query: { fieldSelector: 'metadata.name=m7' } })()).toHaveLength(1);
    expect(reads).toHaveBeenCalledTimes(1);
  });
});

test('a change is offered to the watches that it concerns, and the others still get their bookmarks', () => {
  const { scheduler, watch, label } = serverWith(crowd(100));
  const query = (id: number) => ({
    labelSelector: `app=a,id=${id}`,
    resourceVersion: '1',
    allowWatchBookmarks: 'true',
  });
  const watches = Array.from({ length: 100 }, (_, id) => watch({ query: query(id) }));
  const touch = (turn: string) => label({ namespace: 'big', name: 'm7' }, { turn });
  touch('first');
  const reads = jest.spyOn(Converter.prototype, 'fromStored');
  touch('second');
  expect(reads.mock.calls.length).toBeLessThan(10);
  scheduler.flush();
  touch('third');
  scheduler.flush();
  const typesOf = (id: number) => watches[id]!().map(({ type }) => type);
  expect([typesOf(7), typesOf(50)]).toEqual([Array(3).fill('MODIFIED'), Array(2).fill('BOOKMARK')]);
});

test('an index reads only the objects that have changed, forwards or backwards', () => {
  const facetsOf = jest.fn(({ metadata }) => [metadata.labels.id]);
  const index = new FacetIndex({ id: 'ids', facetsOf });
  const objects = crowd(200).reduce((all, object) => all.with(keyOf(object), object as any), NO_OBJECTS);
  index.moveTo(objects);
  facetsOf.mockClear();
  expect(index.moveTo(objects.with('big/m7', undefined)).having('7').size).toBe(0);
  expect(index.moveTo(objects).having('7').size).toBe(1);
  expect(facetsOf).toHaveBeenCalledTimes(2);
});

test('a field selector finds an object among many that is stored in another API version', () => {
  const events = Array.from({ length: 50 }, (_, index) =>
    fixture(CoreEvent, { metadata: { name: `e${index}` }, involvedObject: { name: `pod-${index}` } }),
  );
  const query = { fieldSelector: 'regarding.name=pod-7' };
  expect(serverWith(events).send({ verb: 'list', kind: Event, query }).items.map(keyOf)).toEqual(['default/e7']);
});

test('among many objects and watches, pages and events are those that a plain filter gives', () => {
  const aValue = fc.constantFrom('x', 'y', 'z', null);
  const someLabels = fc.record({ a: aValue, b: aValue });
  const aTerm = fc.constantFrom('a=x', 'a in (x,y)', 'a', '!a', 'b=z', 'b!=x', 'b in (y,z)', 'c=x');
  const aQuery = fc.record({
    namespace: fc.constantFrom(undefined, 'n', 'n-1'),
    labelSelector: fc.array(aTerm, { maxLength: 2 }).map(String),
    limit: fc.constantFrom('3', '20', '500'),
  });
  const SIZE = 90;
  const addressOf = (index: number) => ({ namespace: index % 2 ? 'n' : 'n-1', name: `m${index}` });
  const someChanges = fc.array(fc.tuple(fc.nat(SIZE - 1), someLabels), { minLength: 15 });

  const property = fc.property(
    fc.array(someLabels, { minLength: SIZE, maxLength: SIZE }),
    fc.array(aQuery, { minLength: 12 }),
    someChanges,
    (initial, queries, changes) => {
      const { send, watch, label } = serverWith(
        initial.map((_, index) => fixture(ConfigMap, { metadata: addressOf(index) })),
      );
      initial.forEach((labels, index) => label(addressOf(index), labels));
      const selected = ({ namespace, labelSelector }, objects) =>
        objects.filter(
          ({ metadata }) =>
            (namespace ?? metadata.namespace) === metadata.namespace && matches(labelSelector, metadata.labels),
        );
      const page = ({ namespace, ...query }, token?) =>
        send({ verb: 'list', namespace, query: { ...query, continue: token } });

      const before = send({ verb: 'list' }).items;
      const firstPages = queries.map((query) => page(query));
      const watches = queries.map(({ namespace, labelSelector }) => watch({ namespace, query: { labelSelector } }));
      for (const [index, labels] of changes) label(addressOf(index), labels);
      const after = send({ verb: 'list' }).items;

      const versionsOf = (objects) => objects.map((each) => `${keyOf(each)} ${each.metadata.resourceVersion}`);
      queries.forEach((query, index) => {
        const pages = [firstPages[index]];
        for (let token; (token = pages.at(-1).metadata.continue);) pages.push(page(query, token));
        expect(versionsOf(pages.flatMap(({ items }) => items))).toEqual(versionsOf(selected(query, before)));
        const lastEvents = new Map(watches[index]!().map((event) => [keyOf(event.object), event]));
        const held = [...lastEvents.values()].filter(({ type }) => type !== 'DELETED').map(({ object }) => object);
        expect(versionsOf(held).sort()).toEqual(versionsOf(selected(query, after)).sort());
      });
    },
  );
  fc.assert(property, { seed: 16, numRuns: 10 });
});
