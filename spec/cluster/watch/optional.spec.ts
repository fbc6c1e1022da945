import { expect, jest, test } from '@jest/globals';
import { map } from 'rxjs';
import { brief } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { discoveryServer } from '../support/discoveryServer.js';
import { Thing, thing, type Call } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0, jitter: false });

const INSTALLED = { 'example.com/v1': ['Thing'] };
const notFound = (call: Call) => call.reply('404 page not found', 404);
const forbidden = (call: Call) => call.refuse(403);
const serving = (call: Call) => (call.request.verb === 'list' ? call.page([thing('a')]) : call.open());

/** An optional watch. `become` changes the server's discovery and its answer for Things, and ends its watches. */
function optionalWatch(apis, answer: (call: Call) => unknown, options = {}) {
  const server = discoveryServer(apis, (call) => void answer(call));
  const onError = jest.fn((_error: any) => 'backoff' as const);
  const events = record(server.cluster.watch(Thing, { optional: true, onError, ...options }).pipe(map(brief)));
  const states = record(server.cluster.connections$.pipe(map(([connection]) => connection?.state))).values;
  function become(nextApis, nextAnswer: typeof answer) {
    server.state.apis = nextApis;
    answer = nextAnswer;
    for (const call of server.calls.filter(({ isOpen }) => isOpen)) call.end();
  }
  const codes = () => [...new Set(onError.mock.calls.map(([error]) => error.code))];
  const complaints = () => [...codes(), ...server.logger.lines, ...states.filter((state) => state === 'retrying')];
  return { ...server, events, states, become, codes, complaints };
}

test.each([
  ['404', notFound],
  ['403, as for someone without a rule for it', forbidden],
])('it is empty, quiet and live while its kind is absent and its list gets %s', async (_, answer) => {
  const { events, states, complaints, paths } = optionalWatch({}, answer);
  await pass(600_000);
  expect([events.values, states, complaints()]).toEqual([['SYNC'], ['live'], []]);
  expect(paths().filter((path) => path.endsWith('/things'))).toHaveLength(1);
});

test('it starts, stops and starts with its CRD, quietly', async () => {
  const { events, states, become, complaints } = optionalWatch({}, notFound);
  for (let round = 0; round < 4; round++) {
    become(INSTALLED, serving);
    await pass(10_000);
    become({}, notFound);
    await pass(1000);
  }
  expect(events.values.join()).toBe(`SYNC${',SYNC a,SYNC'.repeat(4)}`);
  expect([states.at(-1), complaints()]).toEqual(['live', []]);
});

test('it is quiet while discovery still lists a CRD that has just gone', async () => {
  const { events, become, complaints } = optionalWatch(INSTALLED, serving);
  await pass(5000);
  become(INSTALLED, notFound);
  await pass(1500);
  expect(events.values).toEqual(['SYNC a']);
  become({}, notFound);
  await pass(500);
  expect([events.values, complaints()]).toEqual([['SYNC a', 'SYNC'], []]);
});

test.each([
  ['only another version is listed', { 'example.com/v2': ['Thing'] }],
  ['its version is listed, but does not answer', { 'example.com/v1': 'down' }],
])('it is quiet when it starts while its CRD is being installed, and %s', async (_, apis) => {
  const { events, become, complaints } = optionalWatch(apis, notFound);
  await pass(300);
  become(INSTALLED, serving);
  await pass(1000);
  expect([events.values, complaints()]).toEqual([['SYNC a'], []]);
});

test("it is quiet while the server's cache of a new CRD is starting", async () => {
  const { become, complaints, last } = optionalWatch({}, notFound);
  const starting = (call: Call) => call.refuse(429, { message: 'storage is (re)initializing' }, 1000);
  become(INSTALLED, (call) => (call.request.verb === 'watch' && Date.now() < 11_000 ? starting : serving)(call));
  await pass(15_000);
  expect([last().request.verb, last().isOpen, complaints()]).toEqual(['watch', true, []]);
});

test.each<[string, object]>([
  ['it is served in another version', { apis: { 'example.com/v2': ['Thing'] } }],
  ['it is still listed, and a gateway has no route', { apis: INSTALLED }],
  ['its group is down', { apis: { 'example.com/v1': 'down' } }],
  ['the server is starting', { isStarting: true }],
  ['discovery is a 404 too', { intercept: notFound }],
  ['discovery never answers', { intercept: () => undefined }],
])('a 404 is an error, which keeps the objects and makes no first SYNC, when %s', async (_, trouble) => {
  const { cluster, state, events, states, become, codes } = optionalWatch(INSTALLED, serving);
  await pass(5000);
  Object.assign(state, { apis: {} }, trouble);
  become(state.apis, notFound);
  const late = record(cluster.watch(Thing, { optional: true, namespace: 'ns', onError: 'terminate' }));
  await pass(120_000);
  expect([events.values, states.at(-1), codes()]).toEqual([['SYNC a'], 'retrying', [404]]);
  expect([late.values, late.error.code]).toEqual([[], 404]);

  Object.assign(state, { apis: {}, isStarting: false, intercept: undefined });
  await pass(60_000);
  expect([events.values, states.at(-1)]).toEqual([['SYNC a', 'SYNC'], 'live']);
});

test.each([
  ['RBAC has no rule for it', INSTALLED, forbidden, 403],
  ['in another version', { 'example.com/v2': ['Thing'] }, notFound, 404],
  ['its API is down', { 'example.com/v1': 'down' }, (call: Call) => call.refuse(503), 503],
])('it reports a kind that arrives, but %s', async (_, apis, answer, code) => {
  const { states, become, codes } = optionalWatch({}, notFound);
  become(apis, answer);
  await pass(12_000);
  expect([states.at(-1), codes()]).toEqual(['retrying', [code]]);
});

test('one failed poll is no error', async () => {
  const { state, complaints, states } = optionalWatch({}, (call) => setTimeout(() => notFound(call), 5));
  await pass(1000);
  state.intercept = (call) => {
    state.intercept = undefined;
    call.fail();
  };
  await pass(60_000);
  expect([states.at(-1), complaints(), state.intercept]).toEqual(['live', [], undefined]);
});

test('500 watches share their proof and their polls, and leave no timer', async () => {
  const namespace = Array.from({ length: 500 }, (_, index) => `ns-${index}`);
  const { events, paths } = optionalWatch({}, notFound, { namespace });
  await pass(20_000);
  expect(events.values).toEqual(['SYNC']);
  expect(paths().filter((path) => !path.endsWith('/things'))).toEqual(['/apis', '/apis/example.com', '/apis', '/apis']);
  events.stop();
  expect(jest.getTimerCount()).toBe(0);
});

test('500 ordinary watches share their proof too', async () => {
  let answer: (call: Call) => unknown = (call) => {
    const { verb, namespace } = call.request;
    return verb === 'list' ? call.page([{ metadata: { ...thing('a').metadata, namespace } }]) : call.open();
  };
  const namespace = Array.from({ length: 500 }, (_, index) => `ns-${index}`);
  const { cluster, become, paths } = optionalWatch(INSTALLED, (call) => answer(call), { namespace, optional: false });
  const sizes = record(cluster.reflect(Thing, { namespace }).pipe(map(({ size }) => size))).values;
  await pass(5000);
  answer = notFound;
  become({}, notFound);
  await pass(100);
  expect([sizes[0], sizes.at(-1)]).toEqual([500, 0]);
  expect(paths().filter((path) => !path.endsWith('/things'))).toEqual(['/apis', '/apis/example.com']);
});

test('it asks nothing of discovery while its kind is served', async () => {
  const { paths } = optionalWatch(INSTALLED, serving);
  await pass(60_000);
  expect(paths().filter((path) => !path.endsWith('/things'))).toEqual([]);
});

test('an ordinary watch of the same kind still reports its 404', () => {
  const { cluster, events } = optionalWatch({}, notFound);
  const ordinary = record(cluster.watch(Thing, { onError: 'terminate' }));
  expect([events.values, ordinary.values, ordinary.error.code]).toEqual([['SYNC'], [], 404]);
});
