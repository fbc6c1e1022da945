import { describe, expect, jest, test } from '@jest/globals';
import {
  concat,
  concatMap,
  defer,
  delay,
  EMPTY,
  finalize,
  firstValueFrom,
  ignoreElements,
  last,
  map,
  merge,
  NEVER,
  of,
  retry,
  take,
  tap,
  throwError,
  timer,
} from 'rxjs';
import { ApiError, connect, ConnectionError, isForbidden, request, TerminalError, type Middleware } from 'rxkube';
import { Secret } from 'rxkube/kinds';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { record } from '../../support/observables.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { scriptedCluster, Thing, thing, Zone, type Call } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0, jitter: false });

const ref = { namespace: 'ns', name: 'a' };
const PATH = '/apis/example.com/v1/namespaces/ns/things/a';
const found = (call: Call) => call.reply(thing('a'));
const silent = () => undefined;
const through = (answer: (call: Call) => void, ...middleware: Middleware[]) => scriptedCluster(answer, { middleware });
const changing =
  (change: object): Middleware =>
  (sent, next) =>
    next({ ...sent, ...change });

const failingTeardown = finalize<any>(() => {
  throw new Error('oops');
});

function auditor() {
  const lines: string[] = [];
  const audit: Middleware = (sent, next) =>
    next(sent).pipe(
      tap({
        next: ({ code }) => lines.push(`${sent.verb} ${code}`),
        error: (error) => lines.push(`${sent.verb} ${error.name}`),
        complete: () => lines.push('complete'),
      }),
    );
  return { audit, lines };
}

describe('a middleware', () => {
  test('sees the address, query, headers and body, and learns the code alone', async () => {
    const seen: unknown[] = [];
    const { cluster } = through(found, (sent, next) => next(sent).pipe(tap((head) => seen.push(sent, head))));
    await cluster.patchStatus(Thing, thing('a'), { ready: true }, { fieldManager: 'me' });
    expect(seen).toStrictEqual([
      {
        verb: 'patch',
        path: `${PATH}/status`,
        query: { fieldManager: 'me' },
        headers: { 'user-agent': 'rxkube', accept: 'application/json', 'content-type': 'application/merge-patch+json' },
        body: { metadata: { resourceVersion: '1' }, status: { ready: true } },
        kind: Thing,
        ...ref,
        subresource: 'status',
        cluster: 'test',
      },
      { code: 200 },
    ]);
  });

  test('that is first in the list sees the request first and the reply last', async () => {
    const order: string[] = [];
    const named = (name: string) => (sent, next) => {
      order.push(`${name} asks`);
      return next(sent).pipe(tap(() => order.push(`${name} hears`)));
    };
    await through(found, named('a'), named('b')).cluster.get(Thing, ref);
    expect(order).toEqual(['a asks', 'b asks', 'b hears', 'a hears']);
  });

  test('sees each attempt after a 429, and each next complete', async () => {
    const { audit, lines } = auditor();
    const { cluster } = through((call) => (call.at === 0 ? call.refuse(429) : found(call)), audit, audit);
    const result = cluster.get(Thing, ref);
    await pass(1000);
    expect(await result).toEqual(thing('a'));
    const attempt = (code: number) => [`get ${code}`, `get ${code}`, 'complete', 'complete'];
    expect(lines).toEqual([...attempt(429), ...attempt(200)]);
  });

  test('gets a refusal as a head, and a broken connection as an error', async () => {
    const { audit, lines } = auditor();
    const { cluster } = through((call) => (call.request.verb === 'get' ? call.refuse(403) : call.fail()), audit);
    expect(await failureOf(cluster.get(Thing, ref))).toBeInstanceOf(ApiError);
    expect(await failureOf(cluster.delete(Thing, ref))).toBeInstanceOf(ConnectionError);
    expect(lines).toEqual(['get 403', 'complete', 'delete ConnectionError']);
  });

  test('hears that a request timed out, and cannot repeat it then', async () => {
    const { audit, lines } = auditor();
    const { cluster, calls } = through(silent, (sent, next) => next(sent).pipe(retry()), audit);
    const failure = failureOf(cluster.delete(Thing, ref, { timeout: 500 }));
    await pass(500);
    expect([(await failure).code, lines, calls.map(({ isOpen }) => isOpen)]).toEqual([
      'ETIMEDOUT',
      ['delete ConnectionError'],
      [false],
    ]);
  });

  test('may delay a request, and its reply', async () => {
    const slow: Middleware = (sent, next) =>
      timer(100).pipe(
        concatMap(() => next(sent)),
        delay(50),
      );
    const { cluster, calls } = through(found, slow);
    const answeredAt = cluster.get(Thing, ref).then(() => Date.now());
    await pass(1000);
    expect([calls[0]!.at, await answeredAt]).toEqual([100, 150]);
  });

  test('may be written with Promises, and may copy the head', async () => {
    const { cluster } = through(found, (sent, next) => defer(async () => ({ ...(await firstValueFrom(next(sent))) })));
    expect(await cluster.get(Thing, ref)).toEqual(thing('a'));
  });

  test('cannot change a request in place, where a retry would see it', async () => {
    for (const part of [(sent) => sent, (sent) => sent.query, (sent) => sent.headers, (sent) => sent.body.metadata]) {
      const { cluster } = through(found, (sent, next) => next(Object.assign(part(sent), { a: 'b' })));
      await expect(cluster.create(Thing, { metadata: ref })).rejects.toThrow('not extensible');
    }
  });

  test('is copied from its list, and what it holds back is not counted as sent', async () => {
    const middleware: Middleware[] = [() => of({ code: 403 })];
    const { cluster } = scriptedCluster(found, { middleware });
    const counted = record(telemetryOf(cluster).requests$);
    middleware.pop();
    await expect(cluster.get(Thing, ref)).rejects.toThrow('403');
    expect(counted.values).toEqual([]);
  });
});

describe('a changed request', () => {
  async function sentAfter(change: object) {
    const { cluster, last } = through(found, changing(change));
    await cluster.patch(Thing, ref, { spec: 1 });
    return last().request;
  }

  test('has its new query, body and headers, those in lower case', async () => {
    const body = { spec: 2 };
    const sent = await sentAfter({ query: { a: 'b', c: undefined }, headers: { 'X-Trace': '1' }, body });
    expect(sent).toMatchObject({ headers: { 'x-trace': '1', 'user-agent': 'rxkube' }, body });
    expect([Object.entries(sent.query), Object.isFrozen(body)]).toEqual([[['a', 'b']], false]);
  });

  test('follows a new namespace or name, which stays text', async () => {
    const { path } = await sentAfter({ namespace: 'other', name: 'b?c' });
    expect(path).toBe('/apis/example.com/v1/namespaces/other/things/b%3Fc');
  });

  test('takes its address from a new path', async () => {
    const { kind, namespace, name } = await sentAfter({ path: '/api/v1/nodes/b' });
    expect([kind, namespace, name]).toEqual([undefined, undefined, 'b']);
  });

  test("under a gateway's prefix keeps its address, and still hides a Secret", async () => {
    const prefixed: Middleware = (sent, next) => next({ ...sent, path: `/clusters/shop${sent.path}` });
    const refuse = (call: Call) => call.refuse(422, { message: 'bad value hunter2' });
    const { cluster, last } = through(refuse, prefixed, changing({ name: 'b' }));
    const error = await failureOf(cluster.patch(Secret, ref, { stringData: { key: 'hunter2' } }));
    expect(last().request).toMatchObject({ path: '/clusters/shop/api/v1/namespaces/ns/secrets/b', kind: Secret });
    expect(everythingIn(error)).not.toContain('hunter2');
  });

  test('for a cluster-scoped kind takes no namespace', async () => {
    const { cluster, last } = through(found, changing({ namespace: 'ns' }));
    await cluster.get(Zone, { name: 'a' });
    expect(last().request.path).toBe('/apis/example.com/v1/zones/a');
  });

  test('is what an error names, and whose Secret it hides', async () => {
    const refuse = (call: Call) => call.refuse(422, { message: 'bad value hunter2' });
    const { cluster } = through(refuse, changing({ kind: Secret, body: { stringData: { key: 'hunter2' } } }));
    const error = await failureOf(cluster.patch(Thing, ref, {}));
    expect(error.path).toBe('/api/v1/namespaces/ns/secrets/a');
    expect(everythingIn(error)).not.toContain('hunter2');
  });

  test.each([
    [{ verb: 'watch' }, '"verb" must be "get" or'],
    [{ path: 'pods' }, '"path" must start with "/"'],
    [{ name: '..' }, '"name" must not be ".."'],
    [{ name: undefined }, '"name" must not be left out'],
    [{ kind: 'Pod' }, 'expected a Kind'],
    [{ query: { limit: 1 } }, '"query.limit" must be a string'],
    [{ query: { watch: 'true' } }, 'only cluster.watch opens a watch'],
    [{ headers: { Authorization: 'hunter2' } }, '"Authorization" is set by the connection alone'],
    [{ headers: { 'a b': 'c' } }, 'has no valid name'],
    [{ headers: { a: 'hunter2\r\nb: c' } }, 'holds a line break'],
  ])('with %j is refused by name, and not sent', async (change, message) => {
    const { cluster, calls } = through(found, changing({}), changing(change));
    const error = await failureOf(cluster.delete(Thing, ref));
    expect(error.message).toContain('middleware[1] of cluster "test"');
    expect(error.message).toContain(message);
    expect([calls, error.message.includes('hunter2')]).toEqual([[], false]);
  });
});

describe('a middleware that fails a request', () => {
  const refusal = new TerminalError('read-only');

  test.each<[string, Middleware]>([
    ['errors', () => throwError(() => refusal)],
    [
      'throws',
      () => {
        throw refusal;
      },
    ],
  ])('and %s gives the caller that very error', async (_, middleware) => {
    const { cluster, calls } = through(found, middleware);
    expect(await failureOf(cluster.delete(Thing, ref))).toBe(refusal);
    expect([calls, jest.getTimerCount()]).toEqual([[], 0]);
  });

  test('with a code of its own gives an ApiError that says so', async () => {
    const error = await failureOf(through(found, () => of({ code: 403 })).cluster.get(Thing, ref));
    expect(isForbidden(error)).toBe(true);
    expect(error.message).toBe(`get ${PATH} on cluster "test": 403 Forbidden (from a middleware)`);
  });

  test('with a 404 of its own does not prove that the object is missing', async () => {
    await expect(through(found, () => of({ code: 404 })).cluster.get(Thing, ref)).rejects.toThrow('from a middleware');
  });

  test.each<[string, any, string]>([
    ['returns nothing', () => undefined, 'middleware[0] of cluster "test" must return an Observable'],
    ['is async', async (sent, next) => next(sent), 'cannot be async'],
    ['is async and throws', () => Promise.reject(new Error('denied')), 'cannot be async'],
    ['forgets the request', (_, next) => next(), 'the request for next must be an object, not undefined'],
    ['completes', () => EMPTY, `completed without answering get ${PATH}`],
    ['swallows the head', (sent, next) => next(sent).pipe(ignoreElements()), 'completed without answering'],
    ['emits no head', (sent, next) => next(sent).pipe(map(() => undefined)), 'must emit a head'],
    ['makes up a success', () => of({ code: 200 }), 'a middleware answered 200, and the server did not'],
  ])('because it %s is told what is wrong', async (_, middleware, message) => {
    await expect(through(found, middleware).cluster.get(Thing, ref)).rejects.toThrow(message);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('a middleware whose teardown throws', () => {
  const middleware: Middleware = (sent, next) =>
    sent.verb === 'list' ? next(sent) : next(sent).pipe(delay(1), failingTeardown);

  test('fails the request with that error', async () => {
    const failure = failureOf(through(found, middleware).cluster.get(Thing, ref));
    await pass(10);
    expect([(await failure).message, jest.getTimerCount()]).toEqual(['oops', 0]);
  });

  test('closes a watch that has opened', () => {
    const { cluster, sync } = through(silent, middleware);
    const watch = record(cluster.watch(Thing, { onError: 'terminate' }));
    const connection = sync();
    jest.advanceTimersByTime(10);
    expect([watch.error.message, connection.isOpen]).toEqual(['oops', false]);
  });

  test('does not keep an aborted request open', async () => {
    const [{ cluster, last }, abort] = [through(silent, middleware), new AbortController()];
    const failure = failureOf(cluster.get(Thing, ref, { signal: abort.signal }));
    abort.abort('enough');
    expect([await failure, last().isOpen, jest.getTimerCount()]).toEqual(['enough', false, 0]);
  });
});

describe('a middleware that never answers', () => {
  test('is named when the request times out, which a silent server is not taken for', async () => {
    const failures = [() => NEVER, changing({})].map((middleware) =>
      failureOf(through(silent, middleware).cluster.get(Thing, ref, { timeout: 500 })),
    );
    await pass(500);
    expect((await Promise.all(failures)).map(({ code, cause }) => [code, cause.message])).toEqual([
      ['ETIMEDOUT', 'timed out after 500 ms in a middleware, such as a rate limit'],
      ['ETIMEDOUT', 'timed out after 500 ms'],
    ]);
  });

  test.each(['abort', 'close'])('is unsubscribed by %s', async (how) => {
    const [left, abort] = [jest.fn(), new AbortController()];
    const { cluster } = through(found, () => NEVER.pipe(finalize(left)));
    const failure = failureOf(cluster.get(Thing, ref, { signal: abort.signal }));
    if (how === 'abort') abort.abort();
    else cluster.close();
    await failure;
    expect([left.mock.calls.length, jest.getTimerCount()]).toEqual([1, 0]);
  });

  test('in time sends nothing when it calls next afterwards', async () => {
    const late: Middleware = (sent, next) => {
      setTimeout(() => next(sent).subscribe(), 1000);
      return NEVER;
    };
    const { cluster, calls } = through(found, late);
    const failure = failureOf(cluster.delete(Thing, ref, { timeout: 500 }));
    await pass(2000);
    expect([(await failure).code, calls]).toEqual(['ETIMEDOUT', []]);
  });
});

describe('a middleware that calls next twice', () => {
  test('to retry gives the caller the reply that it passes on', async () => {
    const retry: Middleware = (sent, next) =>
      next(sent).pipe(concatMap((head) => (head.code < 500 ? of(head) : next(sent))));
    const { cluster, calls } = through((call) => (calls.length === 1 ? call.refuse(503) : found(call)), retry);
    expect([await cluster.get(Thing, ref), calls.length]).toEqual([thing('a'), 2]);
  });

  test('gives the body that belongs to its head, of two with one code', async () => {
    const first: Middleware = (sent, next) => next(sent).pipe(concatMap((head) => next(sent).pipe(map(() => head))));
    const latest: Middleware = (sent, next) => concat(next(sent), next(sent)).pipe(last());
    const versions = [first, latest].map(async (middleware) => {
      let version = 0;
      const { cluster } = through((call) => call.reply(thing('a', ++version)), middleware);
      return (await cluster.get(Thing, ref))!.metadata.resourceVersion;
    });
    expect(await Promise.all(versions)).toEqual(['1', '2']);
  });

  test('at once has the first reply count, and the other aborted', async () => {
    const { cluster, calls } = through(silent, (sent, next) => merge(next(sent), next(sent)), changing({}));
    const result = cluster.get(Thing, ref);
    calls[1]!.reply(thing('a', 2));
    expect([await result, calls[0]!.isOpen]).toEqual([thing('a', 2), false]);
  });

  test('in turn sends no second write once the first has answered', async () => {
    const { cluster, calls } = through(found, (sent, next) => concat(next(sent), next(sent)));
    await cluster.create(Thing, { metadata: ref });
    expect(calls).toHaveLength(1);
  });
});

describe('a watch', () => {
  const types = (watch) => watch.values.map(({ type }) => type);
  const onWatch =
    (middleware: Middleware): Middleware =>
    (sent, next) =>
      sent.verb === 'watch' ? middleware(sent, next) : next(sent);

  test('shows a middleware its list and its opening, and no event', () => {
    const { audit, lines } = auditor();
    const { cluster, sync, calls } = through(silent, audit);
    const watch = record(cluster.watch(Thing));
    sync().event('ADDED', thing('a'));
    expect(lines).toEqual(['list 200', 'complete', 'watch 200', 'complete']);
    expect([types(watch), calls.map(({ request }) => request.forWatch)]).toEqual([
      ['SYNC', 'ADDED'],
      [true, true],
    ]);
  });

  test('stays open after its middleware has left, until it is unsubscribed', () => {
    const { cluster, sync } = through(silent, (sent, next) => next(sent).pipe(take(1)));
    const watch = record(cluster.watch(Thing));
    const connection = sync();
    connection.event('ADDED', thing('a'));
    expect([types(watch), connection.isOpen]).toEqual([['SYNC', 'ADDED'], true]);
    watch.stop();
    expect(connection.isOpen).toBe(false);
  });

  test('loses no event, nor its end, while a middleware holds its head', () => {
    const { cluster, sync, verbs } = through(
      silent,
      onWatch((sent, next) => next(sent).pipe(delay(900))),
    );
    const watch = record(cluster.watch(Thing));
    const connection = sync();
    connection.event('ADDED', thing('a', 2));
    connection.event('MODIFIED', thing('a', 3));
    connection.end();
    expect(types(watch)).toEqual(['SYNC']);
    jest.advanceTimersByTime(900);
    expect([types(watch), verbs()]).toEqual([['SYNC', 'ADDED', 'MODIFIED'], 'list watch watch']);
  });

  test('that was opened twice keeps one connection', () => {
    const { cluster, calls, last } = through(
      silent,
      onWatch((sent, next) => merge(next(sent), next(sent))),
    );
    const watch = record(cluster.watch(Thing));
    last().page([]);
    calls[1]!.open().event('ADDED', thing('a'));
    expect([types(watch), calls[1]!.isOpen, calls[2]!.isOpen]).toEqual([['SYNC', 'ADDED'], true, false]);
  });

  test.each<[string, Middleware, string]>([
    ['throws', (sent, next) => next(sent).pipe(concatMap(() => throwError(() => new Error('oops')))), 'oops'],
    ['never answers', (sent, next) => next(sent).pipe(concatMap(() => NEVER)), 'in a middleware'],
  ])('whose middleware %s is closed, reported and tried again', (_, middleware, message) => {
    const { cluster, sync, logger, calls } = through(silent, onWatch(middleware));
    record(cluster.watch(Thing));
    const connection = sync();
    jest.advanceTimersByTime(61_000);
    expect([connection.isOpen, calls.length > 2]).toEqual([false, true]);
    expect(logger.lines[0]).toContain(message);
  });
});

test('userAgent goes with every request', async () => {
  const { cluster, last } = scriptedCluster(found, { userAgent: 'shop/1.2' });
  await request(cluster, { path: '/version' });
  expect(last().request.headers['user-agent']).toBe('shop/1.2');
});

test.each<any>([{ middleware: () => EMPTY }, { middleware: [undefined] }, { userAgent: '' }, { userAgent: 'a\nb' }])(
  'connect refuses %p, naming the option',
  (options) => expect(() => connect(options)).toThrow(`connect: option "${Object.keys(options)[0]}`),
);
