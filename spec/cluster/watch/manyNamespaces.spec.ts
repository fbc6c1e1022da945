import { expect, test } from '@jest/globals';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';
import { Thing, thing } from '../support/scriptedCluster.js';
import { watching } from '../support/scriptedWatch.js';

useVirtualTime({ now: 0, jitter: false });

const inFirst = (name: string, version = 1, uid = name) => thing(name, version, { metadata: { namespace: 'n0', uid } });

/** A watch of `count` namespaces, the first of which lists `items` after a 410. */
function relisted(count: number, items: unknown[]) {
  const server = watching({ namespace: Array.from({ length: count }, (_, index) => `n${index}`) });
  const stores = record(
    server.cluster.reflect(Thing, { namespace: server.calls.map(({ request }) => request.namespace) }),
  );
  const [first, ...others] = server.calls;
  for (const list of others) list.page([]);
  first!.page(['gone', 'kept', 'changed', 'replaced'].map((name) => inFirst(name)));
  server.last().refuse(410);
  server.last().page(items, 2);
  return { events: server.events.values.slice(1), size: stores.values.at(-1)!.size };
}

const next = () => [inFirst('kept'), inFirst('changed', 2), inFirst('replaced', 2, 'other'), inFirst('new', 2)];

test('with up to ten namespaces, a new list of one is a SYNC', () => {
  expect(relisted(10, next())).toEqual({ events: ['SYNC kept changed replaced new'], size: 4 });
});

test('with more, it comes as events', () => {
  const events = ['DELETED gone', 'DELETED replaced', 'MODIFIED changed', 'ADDED replaced', 'ADDED new'];
  expect(relisted(11, next())).toEqual({ events, size: 4 });
});

test('unless there would be over 1,000', () => {
  const items = Array.from({ length: 1000 }, (_, index) => inFirst(`t${index}`));
  expect(relisted(11, items)).toEqual({ events: [expect.stringMatching(/^SYNC t0 /)], size: 1000 });
});
