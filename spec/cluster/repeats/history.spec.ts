import { describe, expect, it } from '@jest/globals';
import { Subscription } from 'rxjs';
import { History } from '../../../src/cluster/repeats/history.js';
import { identify } from '../../../src/cluster/repeats/writeIdentity.js';
import { ConfigMap } from '../../../src/kinds/index.js';
import { manualClock } from '../../support/virtualTime.js';

const identityOf = (body, verb: any = 'patch') =>
  identify({ verb, kind: ConfigMap, namespace: 'default', name: 'a', body }, {}, undefined)!;

describe('the same write', () => {
  const condition = (lastTransitionTime) => ({ status: { conditions: [{ type: 'Ready', lastTransitionTime }] } });
  const labels = { 'rxkube/owner-uid': 'one' };
  const keptChild = (text) => ({
    metadata: { labels, annotations: { 'rxkube/manifest-hash': text } },
    status: { text },
  });

  it.each<[string, (text: string) => unknown, string?]>([
    ['its resource version and uid', (text) => ({ metadata: { resourceVersion: text, uid: text }, data: {} })],
    [
      'the guards of a JSON patch',
      (value) => [
        { op: 'test', path: '/metadata/uid', value },
        { op: 'remove', path: '/a' },
      ],
    ],
    ['a transition time', condition],
    ['the status of a child that was read and put back', keptChild],
    [
      'what was generated for a child that is created once',
      (text) => ({ metadata: { labels }, data: { text } }),
      'create',
    ],
    ['the preconditions of a delete', (uid) => ({ preconditions: { uid } }), 'delete'],
  ])('may differ in %s', (...[, bodyOf, verb]) => {
    expect(identityOf(bodyOf('1'), verb).digest).toBe(identityOf(bodyOf('2'), verb).digest);
  });

  it.each<[string, (text: string) => unknown]>([
    ['a value', (text) => ({ data: { uid: text } })],
    ['a heartbeat', (text) => ({ status: { lastHeartbeatTime: text } })],
    ['a value of a child', (text) => ({ metadata: { labels }, data: { text } })],
  ])('may not differ in %s', (_, bodyOf) => {
    expect(identityOf(bodyOf('1')).digest).not.toBe(identityOf(bodyOf('2')).digest);
  });
});

describe('the history of writes', () => {
  const write = identityOf({ data: {} });

  it('forgets a write that is not repeated, and then keeps no timer', () => {
    const { scheduler, advance } = manualClock();
    const history = new History(scheduler, new Subscription());
    const series = history.seriesOf({}, write);
    expect(history.seriesOf({}, write)).toBe(series);
    advance(5_000);
    expect(scheduler.actions).toEqual([]);
    expect(history.seriesOf({}, write)).not.toBe(series);
  });

  it('keeps no timer after its queue, or without one', () => {
    const { scheduler } = manualClock();
    const queue = new Subscription();
    for (const lifetime of [queue, undefined]) new History(scheduler, lifetime).seriesOf({}, write);
    queue.unsubscribe();
    expect(scheduler.actions).toEqual([]);
  });
});
