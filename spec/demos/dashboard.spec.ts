import { EventEmitter, once } from 'node:events';
import { get } from 'node:http';
import { createInterface } from 'node:readline';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { BehaviorSubject, firstValueFrom, NEVER, ReplaySubject, Subject, Subscription } from 'rxjs';
import { Pod } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { activity } from '../../demos/dashboard/activity.js';
import { run } from '../../demos/dashboard/demo.js';
import { PATIENCE, streamEvents } from '../../demos/dashboard/eventStream.js';
import { podChecker } from '../../demos/dashboard/operator.js';
import { podsOf } from '../../demos/dashboard/pods.js';
import { serveDashboard } from '../../demos/dashboard/server.js';
import { viewsOf } from '../../demos/dashboard/view.js';
import { eventually } from '../support/eventually.js';
import { recordingLogger } from '../support/loggers.js';

let subscriptions: Subscription;
beforeEach(() => void (subscriptions = new Subscription()));
afterEach(() => {
  subscriptions.unsubscribe();
  jest.useRealTimers();
});

describe('the views', () => {
  const pass = (ms = 300) => jest.advanceTimersByTimeAsync(ms);
  const pod = (namespace, name, status: object = { phase: 'Running' }) =>
    fixture(Pod, { metadata: { namespace, name }, status });
  const clusterOf = (...objects) => memoryCluster({ objects, logger: recordingLogger() });

  function viewsFrom(cluster) {
    const views: any[] = [];
    const pods$ = podsOf(cluster);
    subscriptions.add(viewsOf(cluster, pods$, podChecker(pods$)).subscribe((view) => views.push(view)));
    return views;
  }

  beforeEach(() => void jest.useFakeTimers());

  it('count the pods of each namespace, from the one watch that the reconciler also uses', async () => {
    const cluster = clusterOf(pod('shop', 'a'), pod('shop', 'b', { phase: 'Pending' }), pod('mail', 'c'));
    const views = viewsFrom(cluster);
    await pass();
    expect(views.at(-1).namespaces).toEqual([
      { name: 'mail', pods: 1, notRunning: 0 },
      { name: 'shop', pods: 2, notRunning: 1 },
    ]);
    await cluster.direct.delete(Pod, { namespace: 'mail', name: 'c' });
    await pass();
    expect(views.at(-1).namespaces).toEqual([{ name: 'shop', pods: 2, notRunning: 1 }]);
    expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list', 'watch']);
  });

  it('are sampled and bounded, and still count every outcome', async () => {
    const views = viewsFrom(clusterOf(...Array.from({ length: 200 }, (_, index) => pod('shop', `pod-${index}`))));
    await pass();
    expect(views).toHaveLength(1);
    expect(views[0].totals.done).toBe(200);
    expect(views[0].latest).toHaveLength(6);
  });

  it('show a stuck pod as retried and then failed, and a failed pod as failed at once', async () => {
    const stuck = { containerStatuses: [{ state: { waiting: { message: 'no image' } } }] };
    const views = viewsFrom(
      clusterOf(pod('shop', 'a', stuck), pod('shop', 'b', { phase: 'Failed', message: 'x'.repeat(999) })),
    );
    await pass();
    expect(views.at(-1).latest).toEqual([
      { key: 'shop/b', type: 'failed', detail: `${'x'.repeat(300)}…` },
      { key: 'shop/a', type: 'retrying', detail: 'no image' },
    ]);
    await pass(20_000);
    expect(views.at(-1).totals).toEqual({ done: 0, retrying: 3, failed: 2, aborted: 0 });
  });

  it('show a cluster that never answered as unknown, not as empty', async () => {
    const cluster = clusterOf();
    const mend = cluster.faults.outage();
    const views = viewsFrom(cluster);
    await pass();
    expect(views.at(-1).watch).toEqual({ state: 'retrying', error: expect.stringContaining('refused') });
    expect(views.at(-1).namespaces).toBeUndefined();
    mend();
    await pass(5_000);
    expect(views.at(-1)).toMatchObject({ watch: { state: 'live' }, namespaces: [] });
  });

  it('show every kind of outcome under the generated activity, which stays bounded and leaves no timer', async () => {
    const cluster = clusterOf();
    const views = viewsFrom(cluster);
    subscriptions.add(activity(cluster).subscribe());
    await pass(600_000);
    const { namespaces, totals } = views.at(-1);
    expect(namespaces.reduce((sum, { pods }) => sum + pods, 0)).toBeLessThanOrEqual(71);
    expect(Math.min(totals.done, totals.retrying, totals.failed)).toBeGreaterThan(10);
    subscriptions.unsubscribe();
    await pass(0);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe("a client's event stream", () => {
  function client() {
    const events$ = new Subject<string>();
    const response = Object.assign(new EventEmitter(), {
      written: [] as string[],
      writableNeedDrain: false,
      writeHead: () => ({ flushHeaders() {} }),
      write: (event) => response.written.push(event),
      end: jest.fn(),
      destroy: jest.fn(),
    });
    streamEvents(events$, response as any);
    return { events$, response };
  }

  beforeEach(() => void jest.useFakeTimers());

  it('skips to the latest event while the client is slow', () => {
    const { events$, response } = client();
    events$.next('a');
    response.writableNeedDrain = true;
    for (const event of 'bcd') events$.next(event);
    expect(response.written).toEqual(['a', 'b']);
    response.writableNeedDrain = false;
    response.emit('drain');
    events$.next('e');
    expect(response.written).toEqual(['a', 'b', 'd', 'e']);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('drops a client that has stopped reading', () => {
    const { events$, response } = client();
    response.writableNeedDrain = true;
    events$.next('a');
    jest.advanceTimersByTime(PATIENCE - 1);
    expect(response.destroy).not.toHaveBeenCalled();
    jest.advanceTimersByTime(1);
    expect(response.destroy).toHaveBeenCalled();
    expect(events$.observed).toBe(false);
  });

  it('holds nothing for a client that has left', () => {
    const { events$, response } = client();
    response.writableNeedDrain = true;
    events$.next('a');
    response.emit('close');
    expect([events$.observed, response.eventNames(), jest.getTimerCount()]).toEqual([false, [], 0]);
  });
});

describe('the server', () => {
  function serve(views$, port?): Promise<string> {
    const url$ = new ReplaySubject<string>();
    subscriptions.add(serveDashboard(views$, port).subscribe(url$));
    return firstValueFrom(url$);
  }
  const request = async (url, options = {}) => (await once(get(url, { agent: false, ...options }), 'response'))[0];

  async function* viewsIn(response) {
    for await (const line of createInterface({ input: response }))
      if (line) yield JSON.parse(line.replace(/^data: /, ''));
  }

  it('gives a late client the latest view, and keeps line breaks inside their event', async () => {
    const views$ = new BehaviorSubject({ cluster: 'old' });
    const url = await serve(views$);
    const cluster = 'a\n\ndata: {}\r\nevent: b';
    views$.next({ cluster });
    const response = await request(`${url}events`);
    expect((await viewsIn(response).next()).value).toEqual({ cluster });
    response.destroy();
  });

  it('queues nothing for a client that does not read, and does not delay the others', async () => {
    const views$ = new Subject();
    const url = await serve(views$);
    const [slow, quick] = [await request(`${url}events`), await request(`${url}events`)];
    const quickViews = viewsIn(quick);
    // Together far more than the kernel's buffers take.
    const padding = 'x'.repeat(2 ** 19);
    for (let number = 1; number <= 100; number++) {
      views$.next({ number, padding });
      expect((await quickViews.next()).value.number).toBe(number);
    }
    let received = 0;
    for await (const { number } of viewsIn(slow)) {
      received++;
      if (number === 100) break;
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
