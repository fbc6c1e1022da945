import { describe, expect, test } from '@jest/globals';
import { pass, useVirtualTime } from '../support/virtualTime.js';
import { scriptedCluster, Thing, thing, type Call } from './support/scriptedCluster.js';
import { stepOf, watching } from './support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

type Server = (call: Call) => void;
const numberOf = ({ request }: Call) => Number(request.query.continue ?? 0);

const endless: [string, string, Server][] = [
  ['repeats its token', 'a page token came twice', (call) => call.page([thing('a')], 1, 'same')],
  [
    'gives its tokens in a cycle',
    'a page token came twice',
    (call) => call.page([thing(`t${numberOf(call)}`)], 1, String((numberOf(call) % 3) + 1)),
  ],
  [
    'repeats its pages under fresh tokens',
    'a page came twice',
    (call) => call.page([thing(`t${numberOf(call) % 2}`)], 1, String(numberOf(call) + 1)),
  ],
  [
    'gives empty pages for ever',
    '25 pages in a row were empty',
    (call) => call.page([], 1, String(numberOf(call) + 1)),
  ],
];

describe.each(endless)('a server that %s', (_, sign, server) => {
  test('makes list fail', async () => {
    const { cluster, calls } = scriptedCluster(server);
    await expect(cluster.list(Thing)).rejects.toMatchObject({
      name: 'ConnectionError',
      message: expect.stringContaining(`/things on cluster "test": the list never ends: ${sign}`),
    });
    expect(calls.length).toBeLessThanOrEqual(50);
  });

  test('makes a watch warn and back off, with no SYNC', async () => {
    const { timesOf, events, logger } = watching({}, server);
    await pass(2000);
    expect([...new Set(timesOf('list'))]).toEqual([0, 800, 1600]);
    expect([events.values, logger.lines[0]]).toEqual([[], expect.stringContaining(sign)]);
  });
});

describe.each<[string, Server]>([
  ['expire', (call) => (call.request.query.continue ? call.refuse(410) : call.page([thing('old')], 1, 'more'))],
  ['never end', endless[0]![2]],
])('when the pages %s, the whole list is asked for at once', (_, paged) => {
  const server: Server = (call) => {
    if (stepOf(call) === 'whole') call.page([thing('b'), thing('c')], 2);
    else if (stepOf(call) !== 'watch') paged(call);
  };

  test('by list', async () => {
    const { cluster, calls } = scriptedCluster(server);
    expect(await cluster.list(Thing)).toEqual([thing('b'), thing('c')]);
    expect(calls.map(stepOf)).toEqual(['list', 'page', 'whole']);
  });

  test('by a watch, quietly', () => {
    const { events, logger } = watching({ onError: 'terminate' }, server);
    expect([events.values, logger.lines]).toEqual([['SYNC b c'], []]);
  });
});

test('empty pages between others are followed', async () => {
  const { cluster, calls } = scriptedCluster((call) => {
    const page = numberOf(call);
    call.page(page % 25 === 24 ? [thing(`t${page}`)] : [], 1, page < 99 ? String(page + 1) : '');
  });
  expect([(await cluster.list(Thing)).length, calls.length]).toEqual([4, 100]);
});

test('a watch goes back to pages when the whole list fails', async () => {
  const { last, steps } = watching();
  last().page([thing('a')], 1, 'more');
  last().refuse(410);
  last().refuse(504);
  await pass(800);
  expect(steps()).toBe('list page whole list');
});

test('a watch takes in a whole list over several turns of the event loop, and emits one SYNC', async () => {
  let taken = 0;
  const { last, events } = watching({ transform: (object) => (taken++, object) });
  last().page(Array.from({ length: 5000 }, (_, index) => thing(`t${index}`)));
  expect([taken, events.values]).toEqual([2000, []]);
  await pass(10);
  expect([taken, events.values.length]).toEqual([5000, 1]);
});
