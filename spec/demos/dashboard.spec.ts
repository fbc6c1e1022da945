import { EventEmitter, once } from 'node:events';
import { get } from 'node:http';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { BehaviorSubject, firstValueFrom, NEVER, ReplaySubject, Subject, Subscription } from 'rxjs';
import { Pod } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { activity, startingObjects } from '../../demos/dashboard/activity.js';
import { run } from '../../demos/dashboard/demo.js';
import { HEARTBEAT, PATIENCE, streamChanges } from '../../demos/dashboard/eventStream.js';
import { historyOf, MOST_STORIES, READING_TIME } from '../../demos/dashboard/history.js';
import { podChecker } from '../../demos/dashboard/operator.js';
import { podsOf } from '../../demos/dashboard/pods.js';
import { serveDashboard } from '../../demos/dashboard/server.js';
import { changesBetween, viewsOf } from '../../demos/dashboard/view.js';
import { eventually } from '../support/eventually.js';
import { recordingLogger } from '../support/loggers.js';
import { applied, eventsIn, pod, stuck } from './dashboardClient.js';

const viewOf = (summary) => ({ summary, namespaces: {}, stories: {} });

let subscriptions: Subscription;
beforeEach(() => void (subscriptions = new Subscription()));
afterEach(() => {
  subscriptions.unsubscribe();
  jest.useRealTimers();
});

describe('the views', () => {
  const pass = (ms = 600) => jest.advanceTimersByTimeAsync(ms);
  const clusterOf = (...objects) => memoryCluster({ objects, logger: recordingLogger() });

  function viewsFrom(cluster) {
    const views: any[] = [];
    const pods$ = podsOf(cluster);
    subscriptions.add(viewsOf(cluster, pods$, podChecker(pods$)).subscribe((view) => views.push(view)));
    return views;
  }

  beforeEach(() => void jest.useFakeTimers());

  const none = { stuck: 0, Running: 0, Pending: 0, Succeeded: 0, Failed: 0, Unknown: 0 };
  const setStatus = async (cluster, namespace, name, status) =>
    cluster.direct.patchStatus(Pod, await cluster.direct.get(Pod, { namespace, name }), status);

  it('count each phase in each namespace, from the one watch that the reconciler also uses', async () => {
    const cluster = clusterOf(
      ...['Running', 'Pending', 'Succeeded', 'Failed', 'Odd'].map((phase, i) => pod('shop', `p${i}`, { phase })),
      pod('mail', 'c', { ...stuck('crashed'), phase: 'Running' }),
    );
    const views = viewsFrom(cluster);
    await pass();
    const shop = { pods: 5, stuck: 0, Running: 1, Pending: 1, Succeeded: 1, Failed: 1, Unknown: 1 };
    expect(views.at(-1).namespaces).toEqual({ mail: { ...none, pods: 1, Running: 1, stuck: 1 }, shop });
    expect(views.at(-1).summary).toMatchObject({ ...shop, pods: 6, Running: 2, stuck: 1 });
    await cluster.direct.delete(Pod, { namespace: 'mail', name: 'c' });
    await pass();
    expect(views.at(-1).namespaces).toEqual({ shop });
    expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list', 'watch']);
  });

  it("differ after one pod's change in its namespace and the totals alone", async () => {
    const cluster = clusterOf(...startingObjects(700));
    const views = viewsFrom(cluster);
    await pass();
    const before = views.at(-1);
    expect(before.summary).toMatchObject({ pods: 700, done: 700 });
    await setStatus(cluster, 'checkout', 'cart-7', { phase: 'Succeeded' });
    await pass();
    expect(changesBetween(before, views.at(-1))).toEqual({
      summary: { Running: 699, Succeeded: 1, done: 701 },
      namespaces: { checkout: { ...none, pods: 12, Running: 11, Succeeded: 1 } },
    });
  });

  it('keep the row of a namespace whose counts a change leaves alone', async () => {
    const cluster = clusterOf(pod('shop', 'a'));
    const views = viewsFrom(cluster);
    await pass();
    const before = views.at(-1);
    await setStatus(cluster, 'shop', 'a', { podIP: '10.0.0.1' });
    await pass();
    expect(changesBetween(before, views.at(-1))).toEqual({ summary: { done: 2 } });
  });

  it('are sampled and bounded, and still count every outcome', async () => {
    const failed = Array.from({ length: 200 }, (_, index) => pod('shop', `pod-${index}`, { phase: 'Failed' }));
    const views = viewsFrom(clusterOf(...failed));
    await pass(300);
    expect(views).toHaveLength(1);
    expect(views[0].summary.failed).toBe(200);
    expect(Object.keys(views[0].stories)).toHaveLength(MOST_STORIES);
  });

  it('show a stuck pod as retried and then failed, and a failed pod as failed at once', async () => {
    const views = viewsFrom(
      clusterOf(
        pod('shop', 'a', { initContainerStatuses: stuck('no image').containerStatuses }),
        pod('shop', 'b', { phase: 'Failed', message: 'x'.repeat(999) }),
      ),
    );
    await pass(20_000);
    expect(views.at(-1).stories).toMatchObject({
      'shop/a': [1, 2, 3, 4].map((n) => ({ type: n < 4 ? 'retrying' : 'failed', text: `Attempt ${n}: no image` })),
      'shop/b': [{ type: 'failed', text: `Attempt 1: ${'x'.repeat(300)}…` }],
    });
    expect(views.at(-1).summary).toMatchObject({ done: 0, retrying: 3, failed: 2 });
  });

  it('show a cluster that never answered as unknown, not as empty, and soon see that it is back', async () => {
    const cluster = clusterOf();
    const mend = cluster.faults.outage();
    const views = viewsFrom(cluster);
    await pass(100_000);
    expect(views.at(-1).summary).toMatchObject({ watch: 'retrying', error: expect.stringContaining('refused') });
    expect(views.at(-1).summary).not.toHaveProperty('pods');
    mend();
    await pass(6_000);
    expect(views.at(-1).summary).toMatchObject({ watch: 'live', pods: 0 });
  });

  it('show a new recovery in every half minute of the generated activity, which is bounded and leaves no timer', async () => {
    const cluster = clusterOf(...startingObjects());
    const views = viewsFrom(cluster);
    subscriptions.add(activity(cluster).subscribe());
    for (let round = 0; round < 12; round++) {
      const start = Date.now();
      await pass(30_000);
      const fresh = Object.values<any>(views.at(-1).stories).filter(([first]) => first.time >= start);
      expect(fresh.map((story) => story.map(({ type }) => type).join())).toContain('retrying,retrying,retrying,done');
    }
    for (const phase of ['Pending', 'Succeeded', 'Failed'])
      expect(views.some(({ summary }) => summary[phase])).toBe(true);
    expect(Math.max(...views.map(({ summary }) => summary.pods))).toBeLessThanOrEqual(78);
    subscriptions.unsubscribe();
    await pass(0);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('the stories', () => {
  function history() {
    jest.useFakeTimers();
    const outcomes$ = new Subject<any>();
    let latest;
    subscriptions.add(historyOf(outcomes$).subscribe(({ stories }) => (latest = stories)));
    return (name, type, attempt = 1) => {
      const result = type === 'done' ? { value: 'Running' } : { error: new Error('no') };
      outcomes$.next({ trigger: { namespace: 'n', name }, type, attempt, ...result });
      return latest;
    };
  }

  it('begin with a failure, and end with the first success', () => {
    const tell = history();
    expect(tell('a', 'done')).toEqual({});
    tell('a', 'retrying');
    tell('a', 'done');
    expect(tell('a', 'done')['n/a'].map(({ text }) => text)).toEqual(['Attempt 1: no', 'Running']);
  });

  it('keep the last six steps', () => {
    const tell = history();
    for (let attempt = 1; attempt < 9; attempt++) tell('a', 'retrying', attempt);
    expect(tell('a', 'done')['n/a'].map(({ text }) => text)).toEqual([
      ...[4, 5, 6, 7, 8].map((attempt) => `Attempt ${attempt}: no`),
      'Running',
    ]);
  });

  it('stay for the reading time after their last step, however many other pods fail', () => {
    const tell = history();
    const keys = Array.from({ length: MOST_STORIES }, (_, index) => `n/${index}`);
    for (const index of keys.keys()) tell(String(index), 'failed');
    jest.advanceTimersByTime(READING_TIME - 1);
    tell('0', 'done');
    expect(Object.keys(tell('early', 'failed'))).toEqual(keys);
    jest.advanceTimersByTime(1);
    expect(Object.keys(tell('late', 'failed'))).toEqual([...keys.filter((key) => key !== 'n/1'), 'n/late']);
  });
});

it('the changes between any two views lead from the one to the other', () => {
  const table = fc.dictionary(fc.constantFrom('a', 'b', '7', 'constructor'), fc.nat(2), { noNullPrototype: true });
  const view = fc.record({ summary: table, namespaces: table, stories: table }, { noNullPrototype: true });
  fc.assert(
    fc.property(view, view, (before, after) => {
      expect(applied(before, JSON.parse(JSON.stringify(changesBetween(before, after))))).toEqual(after);
      expect(changesBetween(after, after)).toEqual({});
    }),
    { seed: 1 },
  );
});

describe("a client's event stream", () => {
  function client() {
    const views$ = new Subject<any>();
    const response = Object.assign(new EventEmitter(), {
      written: [] as unknown[],
      writableNeedDrain: false,
      writeHead: () => ({ flushHeaders() {} }),
      write: (event) => response.written.push(JSON.parse(event.slice('data: '.length))),
      destroy: jest.fn(),
    });
    streamChanges(views$, response as any);
    return { views$, response };
  }

  beforeEach(() => void jest.useFakeTimers());

  it('begins with the whole view, and then has changes, and an empty one after each silence', () => {
    const { views$, response } = client();
    views$.next(viewOf({ a: 1, b: 1, c: 1 }));
    views$.next(viewOf({ a: 1, b: 2 }));
    jest.advanceTimersByTime(HEARTBEAT - 1);
    expect(response.written).toEqual([
      { whole: true, ...viewOf({ a: 1, b: 1, c: 1 }) },
      { summary: { b: 2, c: null } },
    ]);
    jest.advanceTimersByTime(HEARTBEAT + 1);
    expect(response.written.slice(2)).toEqual([{}, {}]);
  });

  it('has nothing for a slow client, and then the sum of what it missed', () => {
    const { views$, response } = client();
    response.writableNeedDrain = true;
    for (const summary of [{ a: 1 }, { a: 2, b: 1 }, { a: 2, c: 1 }]) views$.next(viewOf(summary));
    jest.advanceTimersByTime(3 * HEARTBEAT);
    expect(response.written).toHaveLength(1);
    response.writableNeedDrain = false;
    response.emit('drain');
    expect(response.written.slice(1)).toEqual([{ summary: { a: 2, c: 1 } }]);
    expect(jest.getTimerCount()).toBe(1);
  });

  it('drops a client that has stopped reading', () => {
    const { views$, response } = client();
    response.writableNeedDrain = true;
    views$.next(viewOf({ a: 1 }));
    jest.advanceTimersByTime(PATIENCE - 1);
    expect(response.destroy).not.toHaveBeenCalled();
    jest.advanceTimersByTime(1);
    expect(response.destroy).toHaveBeenCalled();
    expect(views$.observed).toBe(false);
  });

  it('holds nothing for a client that has left', () => {
    const { views$, response } = client();
    response.writableNeedDrain = true;
    views$.next(viewOf({ a: 1 }));
    response.emit('close');
    expect([views$.observed, response.eventNames(), jest.getTimerCount()]).toEqual([false, [], 0]);
  });
});

describe('the server', () => {
  function serve(views$, port?): Promise<string> {
    const url$ = new ReplaySubject<string>();
    subscriptions.add(serveDashboard(views$, port).subscribe(url$));
    return firstValueFrom(url$);
  }
  const request = async (url, options = {}) => (await once(get(url, { agent: false, ...options }), 'response'))[0];

  it('gives a late client the latest view, and keeps line breaks inside their event', async () => {
    const views$ = new BehaviorSubject(viewOf({ cluster: 'old' }));
    const url = await serve(views$);
    const cluster = 'a\n\ndata: {}\r\nevent: b';
    views$.next(viewOf({ cluster }));
    const response = await request(`${url}events`);
    expect((await eventsIn(response).next()).value).toEqual({ whole: true, ...viewOf({ cluster }) });
    response.destroy();
  });

  it('queues nothing for a client that does not read, and does not delay the others', async () => {
    const views$ = new Subject();
    const url = await serve(views$);
    const [slow, quick] = [await request(`${url}events`), await request(`${url}events`)];
    const quickEvents = eventsIn(quick);
    // Together far more than the kernel's buffers take.
    const padding = 'x'.repeat(2 ** 19);
    for (let number = 1; number <= 100; number++) {
      views$.next(viewOf({ number, padding: padding + number }));
      expect((await quickEvents.next()).value.summary.number).toBe(number);
    }
    let received = 0;
    for await (const { summary } of eventsIn(slow)) {
      received++;
      if (summary.number === 100) break;
    }
    expect(received).toBeLessThan(50);
    for (const response of [slow, quick]) response.destroy();
  });

  it.each([
    [200, '/?from=readme', {}],
    [200, '/', { headers: { host: 'localhost:8080' } }],
    [404, '/server.ts', {}],
    [404, '/../server.ts', {}],
    [405, '/events', { method: 'POST' }],
    [403, '/events', { headers: { host: 'localhost.example.com' } }],
  ])('answers %i to %s %j', async (code, path, options) => {
    const response = await request(await serve(NEVER), { path, ...options });
    expect(response.resume().statusCode).toBe(code);
    expect(response.headers['content-security-policy']).toContain("default-src 'none'");
  });

  it('fails when its port is taken', async () => {
    const { port } = new URL(await serve(NEVER));
    await expect(serve(NEVER, Number(port))).rejects.toMatchObject({ code: 'EADDRINUSE' });
  });

  it('closes its clients and lets go of the views when it is unsubscribed', async () => {
    const views$ = new Subject();
    const response = await request(`${await serve(views$)}events`);
    response.resume().on('error', () => undefined);
    subscriptions.unsubscribe();
    expect(views$.observed).toBe(false);
    await eventually(() => response.destroyed);
  });
});

it('the demo returns when it is interrupted before it listens', async () => {
  const interrupt = new AbortController();
  const lines: string[] = [];
  const finished = run({ say: (line) => lines.push(line), signal: interrupt.signal });
  interrupt.abort();
  await finished;
  expect(lines).toEqual(['Stopped.']);
});
