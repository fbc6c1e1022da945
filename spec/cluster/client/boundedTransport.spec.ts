import { describe, expect, test } from '@jest/globals';
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Observable, VirtualTimeScheduler, type Subscriber } from 'rxjs';
import { boundedTransport } from '../../../src/cluster/client/boundedTransport.js';
import { createCluster } from '../../../src/cluster/createCluster.js';
import { failureOf } from '../../support/failures.js';
import { Thing, thing } from '../support/scriptedCluster.js';

function setUp(limit: number, middleware = []) {
  const context = new AsyncLocalStorage<string>();
  const sent: { name: string; context?: string; server: Subscriber<any> }[] = [];
  const send = ({ name }) =>
    new Observable<any>((server) => void sent.push({ name, context: context.getStore(), server }));
  const transport = boundedTransport({ request: send, watch: send, close() {} } as any, limit);
  const scheduler = new VirtualTimeScheduler();
  const cluster = createCluster({ name: 'test', transport, scheduler, middleware });
  return {
    cluster,
    sent,
    names: () => sent.map(({ name }) => name).join(''),
    get: (name: string, options = {}) =>
      context.run(name, () => cluster.get(Thing, { namespace: 'ns', name }, options)),
    async answer(index: number) {
      sent[index]!.server.next({ code: 200, body: thing('a') });
      await nextTurn();
    },
    pass(time: number) {
      scheduler.maxFrames = time;
      scheduler.flush();
    },
  };
}

describe('requests beyond the limit', () => {
  test('are sent in order, each in its own async context, and no newcomer jumps the queue', async () => {
    const { get, names, answer, sent } = setUp(2);
    for (const name of 'abcd') void get(name);
    expect(names()).toBe('ab');
    const answered = answer(1);
    void get('e');
    await answered;
    expect(names()).toBe('abc');
    await Promise.all([answer(0), answer(2)]);
    expect([names(), sent.map(({ context }) => context).join('')]).toEqual(['abcde', 'abcde']);
  });

  test('get the turn of one that failed or was aborted, and give up their place when aborted', async () => {
    const { get, names, sent } = setUp(2);
    const abort = new AbortController();
    const { signal } = abort;
    const failures = [get('a'), get('b', { signal }), get('c', { signal })].map((each) => failureOf(each));
    for (const name of 'def') void get(name);
    sent[0]!.server.error(new Error('refused'));
    abort.abort();
    await Promise.all([...failures, nextTurn()]);
    expect(names()).toBe('abde');
  });

  test('that time out together are not sent, say why, and leave every turn free', async () => {
    const { get, names, pass } = setUp(1, [(request, next) => next(request)]);
    const failures = [...'abc'].map((name) => failureOf(get(name, { timeout: 10 })));
    pass(10);
    const [first, , last] = await Promise.all(failures);
    expect(first.message).toMatch(/timed out after 10 ms$/);
    expect(last.code).toBe('ETIMEDOUT');
    expect(last.message).toContain(
      'timed out after 10 ms, waiting for a connection, with all 1 in use (option "maxConnections"), so it was not sent',
    );
    await nextTurn();
    void get('d');
    expect(names()).toBe('ad');
  });

  test('that time out once they were sent say that they had waited', async () => {
    const { get, answer, pass } = setUp(1);
    void get('a');
    const failure = failureOf(get('b', { timeout: 10 }));
    await answer(0);
    pass(10);
    expect((await failure).message).toContain('timed out after 10 ms, partly spent waiting for a connection');
  });

  test('fail unsent when the cluster is closed', async () => {
    const { cluster, get, names } = setUp(1);
    const failures = [...'ab'].map((name) => failureOf(get(name)));
    cluster.close();
    expect((await failures[1]).message).toBe('Cluster "test" is closed');
    await nextTurn();
    expect(names()).toBe('a');
  });
});
