import { expect, jest, test } from '@jest/globals';
import { controller } from '../../../src/controller/index.js';
import { record } from '../../support/observables.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { Thing, thing, type Call } from '../support/scriptedCluster.js';
import { watching } from '../support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

const notFound = (call: Call) => call.reply('404 page not found', 404);
const discovery = (items: unknown[]) => (call: Call) => call.reply({ kind: 'APIGroupDiscoveryList', items });
const group = (version: object) => [{ metadata: { name: 'example.com' }, versions: [{ version: 'v2', ...version }] }];

/** A server that has `things` until `remove` is called, and then answers 404 to all but `/apis`. */
function losingKind(onDiscovery: (call: Call) => void, options = {}, things = [thing('a')]) {
  let isServed = true;
  const server = watching(options, (call) => {
    const { path, verb, namespace } = call.request;
    if (path === '/apis') onDiscovery(call);
    else if (!isServed || namespace === 'never') notFound(call);
    else if (verb === 'list') call.page(things);
    else call.open();
  });
  function remove() {
    isServed = false;
    for (const call of server.calls.filter(({ isOpen }) => isOpen)) call.end();
  }
  const asked = () => server.calls.filter(({ request }) => request.path === '/apis').length;
  return { ...server, remove, asked, install: () => (isServed = true) };
}

test('a watch is emptied once when discovery lacks its kind, goes on reporting the 404, and recovers', async () => {
  const { remove, install, asked, events, states, logger } = losingKind(discovery([]));
  remove();
  await pass(10_000);
  expect([events.values, states.at(-1), asked()]).toEqual([['SYNC a', 'SYNC'], 'retrying', 1]);
  expect(logger.lines[1]).toContain('the server no longer has this kind');
  expect(logger.lines.at(-1)).toContain('is the CRD installed');
  install();
  await pass(30_000);
  expect([events.values.at(-1), states.at(-1)]).toEqual(['SYNC a', 'live']);
});

test.each<[string, (call: Call) => void]>([
  ['lists the kind in another version', discovery(group({ resources: [{ resource: 'things' }] }))],
  ['says that the group is down', discovery(group({ freshness: 'Stale' }))],
  ['is a 404 too, as from a gateway', notFound],
  ['never answers', () => undefined],
])('it keeps its objects, and keeps trying, when discovery %s', async (_, onDiscovery) => {
  const { remove, events, asked } = losingKind(onDiscovery);
  remove();
  await pass(200_000);
  expect(events.values).toEqual(['SYNC a']);
  expect(asked()).toBeGreaterThan(2);
});

test('it never makes its first SYNC from a 404', async () => {
  const { events, asked } = losingKind(discovery([]), { namespace: 'never' });
  await pass(60_000);
  expect([events.values, asked()]).toEqual([[], 0]);
});

test('nor from a namespace that was emptied before the others had listed', async () => {
  const { last, calls, events } = watching({ namespace: ['ns', 'other'] });
  const [first, second] = calls;
  first!.page([thing('a')]);
  notFound(last());
  discovery([])(last());
  notFound(last());
  second!.page([]);
  expect(events.values).toEqual([]);
  await pass(800);
  calls.findLast(({ request }) => request.namespace === 'ns')!.page([thing('b')]);
  expect(events.values).toEqual(['SYNC b']);
});

test('emptying runs neither reconcile nor cleanUp', async () => {
  const name = 'example.com/things';
  const { cluster, remove, events } = losingKind(discovery([]), {}, [
    thing('a', 1, { metadata: { finalizers: [name] } }),
  ]);
  const [reconcile, cleanUp] = [jest.fn(), jest.fn<() => void>()];
  record(controller(cluster, Thing, { name: 'things', reconcile, finalizer: { name, cleanUp }, resync: 5000 }));
  await pass(1000);
  remove();
  await pass(60_000);
  expect([events.values.at(-1), reconcile.mock.calls.length, cleanUp.mock.calls.length]).toEqual(['SYNC', 1, 0]);
});
