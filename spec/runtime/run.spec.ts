import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect, createServer } from 'node:net';
import { Registry } from 'prom-client';
import {
  BehaviorSubject,
  concat,
  defer,
  EMPTY,
  merge,
  NEVER,
  of,
  Subject,
  switchMap,
  takeUntil,
  throwError,
  timer,
} from 'rxjs';
import { controller } from '../../src/controller/index.js';
import { perCluster } from '../../src/fleet/index.js';
import { ConfigMap, Deployment, Lease } from '../../src/kinds/index.js';
import { TerminalError } from '../../src/model/errors/errors.js';
import { reconcile } from '../../src/operators/reconcile.js';
import { prometheusMetrics } from '../../src/prometheus/index.js';
import { inShard, LeadershipLostError, run } from '../../src/runtime/index.js';
import { memoryCluster } from '../../src/testing/memory/index.js';
import { recordingLogger } from '../support/loggers.js';
import { pass } from '../support/virtualTime.js';
import { LEASE, recordIn, useCandidates, writeRecord } from './support/election.js';

useCandidates();

let cluster;
let logger;
let running;
beforeEach(() => {
  logger = recordingLogger();
  cluster = memoryCluster({ name: 'hub', logger });
  running = [];
});
afterEach(() => Promise.allSettled(running.map((stop) => stop())));

const idle = (until) => NEVER.pipe(takeUntil(until));
const watching =
  (...watches) =>
  (until) =>
    merge(...watches).pipe(takeUntil(until));
const listeners = () => process.listenerCount('SIGTERM') + process.listenerCount('SIGINT');

function fetchFrom(port, path, method = 'GET'): Promise<{ code: number; body: string; type: string }> {
  return new Promise((resolve, reject) => {
    get({ host: '127.0.0.1', port, path, method, agent: false }, (response) => {
      let body = '';
      response.on('data', (chunk) => (body += chunk));
      response.on('end', () => resolve({ code: response.statusCode, body, type: response.headers['content-type'] }));
    }).on('error', reject);
  });
}

describe('stopping', () => {
  it('resolves after the drain, and starts no new run meanwhile', async () => {
    const [stop$, triggers$, done] = [new Subject(), new Subject<string>(), []];
    const work = (key) => new Promise((resolve) => setTimeout(resolve, 5_000)).then(() => done.push(key));
    void run((until) => triggers$.pipe(reconcile(work, { until })), { until: stop$ }).then(() => done.push('resolved'));
    triggers$.next('a');
    await pass(1_000);
    stop$.next(0);
    triggers$.next('b');
    await pass(3_000);
    expect(done).toEqual([]);
    await pass(10_000);
    expect(done).toEqual(['a', 'resolved']);
  });

  it('replays `until` to a late subscriber', async () => {
    await expect(run((until) => concat(idle(until), idle(until)), { until: of(0) })).resolves.toBeUndefined();
  });

  it('stops when its signal is aborted, or already was', async () => {
    const abort = new AbortController();
    const done = run(idle, { signal: abort.signal });
    abort.abort();
    await expect(done).resolves.toBeUndefined();
    await expect(run(idle, { signal: abort.signal })).resolves.toBeUndefined();
  });

  it('reports runs that outlast the grace period, and resolves', async () => {
    const stop$ = new Subject();
    const done = run((until) => of('a', 'b').pipe(reconcile(() => NEVER, { until })), { until: stop$, logger });
    await pass(10);
    stop$.next(0);
    await pass(30_000);
    await done;
    expect(logger.complaints()).toEqual(['error: The drain timed out: 2 runs outlasted the grace period']);
  });

  it('says once what to do when the queues have drained and the pipeline goes on', async () => {
    const [stop$, fleet$] = [new Subject(), new BehaviorSubject([cluster])];
    await cluster.create(ConfigMap, { metadata: { namespace: 'default', name: 'web' } });
    const slow = () => new Promise((resolve) => setTimeout(resolve, 12_000));
    const pipeline = (until) =>
      fleet$.pipe(perCluster((member) => controller(member, ConfigMap, { name: 'settings', reconcile: slow, until })));
    const done = run(pipeline, { until: stop$, leaderElection: { cluster, ...LEASE } });
    await pass(100);
    stop$.next(0);
    await pass(11_000);
    expect(logger.complaints()).toEqual([]);
    await pass(60_000);
    expect(logger.complaints()).toEqual([expect.stringMatching(/^warn: .*has not completed.*perCluster/)]);
    fleet$.complete();
    await done;
  });

  it('reports a run that is still at work when the pipeline completes', async () => {
    const stop$ = new Subject();
    const stuck = () => new Promise(() => undefined);
    const pipeline = (until) => of('a').pipe(reconcile(stuck, { until }), takeUntil(until));
    const done = run(pipeline, { until: stop$, logger });
    await pass(10);
    stop$.next(0);
    await done;
    expect(logger.complaints()).toEqual(['error: The pipeline completed with 1 run still at work']);
    expect(jest.getTimerCount()).toBe(0);
  });

  const error = new Error('fatal');
  it.each([
    ['the pipeline errors', () => throwError(() => error), {}],
    [
      'the pipeline function throws',
      () => {
        throw error;
      },
      {},
    ],
    ['option `until` errors', idle, { until: throwError(() => error) }],
  ])('rejects when %s, leaving no listener', async (_, pipeline, options) => {
    const before = listeners();
    await expect(run(pipeline, options)).rejects.toBe(error);
    expect(listeners()).toBe(before);
  });

  it('listens for signals while it runs, unless told not to', async () => {
    const [before, stop$] = [listeners(), new Subject()];
    const quiet = run(idle, { until: stop$, handleSignals: false });
    expect(listeners()).toBe(before);
    const usual = run(idle, { until: stop$ });
    expect(listeners()).toBe(before + 2);
    stop$.next(0);
    await Promise.all([quiet, usual]);
    expect(listeners()).toBe(before);
  });
});

describe('with leader election', () => {
  it('works once it leads, and has released the Lease when it resolves', async () => {
    const [stop$, work$] = [new Subject(), new Subject()];
    await writeRecord(cluster, { holderIdentity: 'other', leaseDurationSeconds: 5 });
    const done = run(watching(work$), { until: stop$, leaderElection: { cluster, ...LEASE } });
    await pass(4_999);
    expect(work$.observed).toBe(false);
    await pass(1);
    expect(work$.observed).toBe(true);
    stop$.next(0);
    await done;
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: '' });
    expect(jest.getTimerCount()).toBe(0);
  });

  it('runs a sharded controller for each cluster from warm watches, and sees its drain time out', async () => {
    const [stop$, metrics, seen] = [new Subject(), prometheusMetrics(new Registry()), []];
    for (const name of ['web', 'web-1']) await cluster.create(ConfigMap, { metadata: { namespace: 'default', name } });
    await writeRecord(cluster, { holderIdentity: 'other', leaseDurationSeconds: 5 });
    const stuck = ({ metadata }) => new Promise(() => seen.push(metadata.name));
    const options = { name: 'settings', reconcile: stuck, filter: inShard({ index: 3, count: 16 }) };
    const pipeline = (until) =>
      concat(of([cluster]), NEVER).pipe(
        perCluster((member) => controller(member, ConfigMap, { ...options, until, monitor: metrics.monitor() }), {
          until,
        }),
      );
    const leaderElection = { cluster, ...LEASE, identity: 'a', warm: [cluster.watch(ConfigMap)] };
    const done = run(pipeline, { until: stop$, leaderElection });
    await pass(6_000);
    expect(seen).toEqual(['web']);
    expect(cluster.requests.filter(({ verb }) => verb === 'list')).toHaveLength(1);
    expect(await metrics.metrics()).toContain('controller_runtime_active_workers{controller="settings"} 1');
    stop$.next(0);
    await pass(30_000);
    await done;
    expect(logger.complaints().at(-1)).toMatch('1 run outlasted the grace period, so the Lease is left to expire');
    expect(await recordIn(cluster)).toMatchObject({ holderIdentity: 'a' });
  });

  it('rejects when leadership is lost', async () => {
    const failure = run(idle, { leaderElection: { cluster, ...LEASE } }).catch((error) => error);
    await pass(0);
    cluster.faults.outage();
    await pass(10_000);
    expect(await failure).toBeInstanceOf(LeadershipLostError);
  });
});

describe('serving', () => {
  // Sockets need the real ticks.
  beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] }));

  async function serve(pipeline, http = {}, options = {}) {
    const stop$ = new Subject();
    let done;
    const port = await new Promise<number>((onListening, reject) => {
      done = run(pipeline, {
        until: stop$,
        logger,
        http: { port: 0, host: '127.0.0.1', onListening, ...http },
        ...options,
      });
      done.catch(reject);
    });
    const stop = () => (stop$.next(0), done);
    running.push(stop);
    await pass(0);
    const ready = () => fetchFrom(port, '/readyz').then(({ code, body }) => `${code} ${body.trim()}`.split('\n'));
    return { port, stop, done, ready, fetch: (path, method?) => fetchFrom(port, path, method) };
  }

  it('answers probes, with or without a query, and refuses the rest', async () => {
    const { fetch } = await serve(idle);
    expect(await fetch('/healthz')).toMatchObject({ code: 200, body: 'ok\n' });
    expect(await fetch('/readyz?verbose', 'HEAD')).toMatchObject({ code: 200, body: '' });
    expect(await fetch('/metrics')).toMatchObject({ code: 404, body: expect.stringContaining('http.metrics') });
    expect(await fetch('//%zz')).toMatchObject({ code: 404 });
    expect(await fetch('/healthz', 'POST')).toMatchObject({ code: 405 });
  });

  it('follows the watches, and says what is amiss without quoting the server', async () => {
    const answer = cluster.faults.hang({ kind: ConfigMap });
    const pipeline = watching(cluster.watch(ConfigMap, { namespace: 'default' }), cluster.watch(Deployment));
    const { ready } = await serve(pipeline, { clusters: [cluster] });
    expect(await ready()).toEqual(['503 not ready', 'cluster "hub": watch of ConfigMap in namespace default: syncing']);
    answer();
    await pass(0);
    expect(await ready()).toEqual(['200 ok']);
    const grant = cluster.faults.fail({ kind: Deployment }, { code: 403, message: 'token s3cret is not allowed' });
    cluster.faults.dropWatches({ kind: Deployment });
    await pass(5_000);
    expect(await ready()).toEqual([
      '503 not ready',
      'cluster "hub": watch of Deployment.apps: retrying after 403 Forbidden',
    ]);
    grant();
    await pass(30_000);
    expect(await ready()).toEqual(['200 ok']);
  });

  it('is ready as a standby with no watches, once it can read its Lease', async () => {
    await writeRecord(cluster, { holderIdentity: 'other', leaseDurationSeconds: 600 });
    const answer = cluster.faults.hang({ kind: Lease });
    const options = { leaderElection: { cluster, ...LEASE } };
    const { ready } = await serve(watching(cluster.watch(ConfigMap)), { clusters: [cluster] }, options);
    expect(await ready()).toEqual(['503 not ready', 'leader election: the Lease has not been read yet']);
    answer();
    await pass(0);
    expect(await ready()).toEqual(['200 ok']);
    cluster.faults.fail({ kind: Lease }, { code: 403 });
    await pass(2_000);
    expect(await ready()).toEqual(['503 not ready', 'leader election: retrying after 403 Forbidden']);
  });

  it('is ready while a fleet is empty or has one sound member', async () => {
    const [east, west] = ['east', 'west'].map((name) => memoryCluster({ name, logger }));
    east.faults.outage();
    const fleet$ = new Subject();
    const { ready } = await serve(watching(east.watch(ConfigMap), west.watch(ConfigMap)), { clusters: fleet$ });
    const eastIsDown = 'cluster "east": watch of ConfigMap: retrying after ECONNREFUSED';
    expect(await ready()).toEqual(['503 not ready', 'fleet: its clusters are not known yet']);
    fleet$.next([east, west]);
    expect(await ready()).toEqual(['200 ok', eastIsDown]);
    fleet$.next([east]);
    expect(await ready()).toEqual(['503 not ready', eastIsDown]);
    fleet$.next([]);
    expect(await ready()).toEqual(['200 ok']);
  });

  describe('a fleet whose pipelines fail', () => {
    const backoff = { initial: 1000, factor: 1, jitter: 0 };
    const failing = (state) => ['503 not ready', `cluster "east": pipeline: ${state}`];
    let east;
    let fleet$;
    beforeEach(() => void (fleet$ = new BehaviorSubject([(east = memoryCluster({ name: 'east', logger }))])));
    const serveFleet = (pipelineOf, options = {}) =>
      serve(
        (until) => fleet$.pipe(perCluster(pipelineOf, { backoff }), takeUntil(until)),
        { clusters: fleet$ },
        options,
      );
    const audit = (spoke) => controller(spoke, ConfigMap, { name: 'audit', reconcile() {}, syncTimeout: 2000 });

    it('stays unready through the restarts of its only member, until that has synced', async () => {
      const grant = east.faults.fail({ kind: ConfigMap }, { code: 401 });
      const { ready } = await serveFleet(audit);
      await pass(2_500);
      expect(await ready()).toEqual(failing('failed, and will start again'));
      for (let step = 0; step < 20; step++) {
        await pass(400);
        expect(await ready()).toEqual(['503 not ready', expect.stringContaining('cluster "east"')]);
      }
      grant();
      await pass(5_000);
      expect(await ready()).toEqual(['200 ok']);
    });

    it.each([
      ['emits', 5_000, concat(timer(5_000), NEVER)],
      ['completes', 5_000, timer(5_000).pipe(switchMap(() => EMPTY))],
      ['has lasted a minute', 60_000, NEVER],
    ])('trusts a restarted pipeline with no watches once it %s', async (_name, time, second$) => {
      const attempts = [throwError(() => new Error('token s3cret')), second$];
      const { ready } = await serveFleet(() => attempts.shift());
      await pass(1_000 + time - 1);
      expect(await ready()).toEqual(failing('starting again'));
      await pass(1);
      expect(await ready()).toEqual(['200 ok']);
    });

    it('lists one that has stopped for good, until its cluster leaves', async () => {
      const { ready } = await serveFleet((spoke) =>
        spoke === east ? throwError(() => new TerminalError('no')) : NEVER,
      );
      const [, line] = failing('failed, and will not start again');
      expect(await ready()).toEqual(['503 not ready', line]);
      fleet$.next([east, cluster]);
      expect(await ready()).toEqual(['200 ok', line]);
      fleet$.next([cluster]);
      expect(await ready()).toEqual(['200 ok']);
    });

    it('forgets a failure when the pipeline is unsubscribed', async () => {
      const { ready } = await serve(idle, { clusters: fleet$ });
      const subscription = fleet$.pipe(perCluster(() => throwError(() => new Error('no')))).subscribe();
      expect(await ready()).toEqual(failing('failed, and will start again'));
      subscription.unsubscribe();
      expect(await ready()).toEqual(['200 ok']);
    });

    it('is ready as a standby, which runs none of them', async () => {
      await writeRecord(cluster, { holderIdentity: 'other', leaseDurationSeconds: 600 });
      east.faults.fail({ kind: ConfigMap }, { code: 401 });
      const { ready } = await serveFleet(audit, { leaderElection: { cluster, ...LEASE } });
      await pass(2_500);
      expect(await ready()).toEqual(['200 ok']);
    });
  });

  it('needs the hub, however sound the spokes are', async () => {
    cluster.faults.outage();
    const { ready } = await serve(watching(cluster.watch(ConfigMap)), { clusters: [cluster, of([memoryCluster()])] });
    expect((await ready())[0]).toBe('503 not ready');
  });

  it('rejects when a fleet errors, and stops the pipeline', async () => {
    const [fleet$, work$] = [new Subject(), new Subject()];
    const { done } = await serve(watching(work$), { clusters: fleet$ });
    fleet$.error(new Error('no fleet'));
    await expect(done).rejects.toThrow('no fleet');
    expect(work$.observed).toBe(false);
  });

  it('is alive but not ready during the drain, and then frees its port despite an open connection', async () => {
    const work$ = new Subject();
    const { port, stop, ready, fetch } = await serve(() => work$);
    const socket = connect(port, '127.0.0.1').on('error', () => undefined);
    socket.write('GET /healthz HTTP/1.1\r\n');
    const done = stop();
    expect(await ready()).toEqual(['503 not ready', 'shutting down']);
    expect(await fetch('/healthz')).toMatchObject({ code: 200 });
    work$.complete();
    await done;
    await expect(fetch('/healthz')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
    socket.destroy();
  });

  it('rejects for a port in use, having started nothing', async () => {
    const squatter = createServer().listen(0, '127.0.0.1');
    await once(squatter, 'listening');
    const { port } = squatter.address() as any;
    const [before, start] = [listeners(), jest.fn(() => EMPTY)];
    await expect(run(() => defer(start), { http: { port, host: '127.0.0.1' } })).rejects.toThrow(
      `run: cannot listen on 127.0.0.1 port ${port} (option "http"): the port is already in use`,
    );
    squatter.close();
    expect([start.mock.calls.length, listeners()]).toEqual([0, before]);
  });

  it('listens on loopback by default, and warns of that in a pod', async () => {
    jest.replaceProperty(process, 'env', { KUBERNETES_SERVICE_HOST: '127.0.0.1' });
    const { port } = await serve(idle, { host: undefined });
    expect(logger.complaints()).toEqual([expect.stringContaining('set "http.host"')]);
    await expect(run(idle, { logger, http: { port } })).rejects.toThrow('cannot listen on 127.0.0.1');
  });

  it('connects its clusters and its election to the metrics, subscribing to a fleet once', async () => {
    const spoke = memoryCluster({ name: 'spoke' });
    const subscribe = jest.fn(() => new BehaviorSubject([spoke]));
    const http = { clusters: [cluster, defer(subscribe)], metrics: prometheusMetrics(new Registry()) };
    const monitor = jest.fn();
    const { fetch } = await serve(watching(spoke.watch(ConfigMap)), http, {
      leaderElection: { cluster, ...LEASE, monitor },
    });
    const { body, type } = await fetch('/metrics');
    expect(type).toBe(Registry.PROMETHEUS_CONTENT_TYPE);
    expect(body).toContain('leader_election_master_status{name="operator"} 1');
    expect(body).toContain('rest_client_requests_total{code="201",method="POST",host="hub"} 1');
    expect(body).toContain('rxkube_store_objects{cluster="spoke",kind="ConfigMap"} 0');
    expect(subscribe).toHaveBeenCalledTimes(1);
    expect(monitor).toHaveBeenLastCalledWith({ type: 'leading' }, 'operator');
  });

  it('serves a bare registry, and answers 500 when a scrape fails', async () => {
    const registry = new Registry();
    const { fetch } = await serve(idle, { metrics: registry });
    expect(await fetch('/metrics')).toMatchObject({ code: 200 });
    jest.spyOn(registry, 'metrics').mockRejectedValue(new Error('broken collector'));
    expect(await fetch('/metrics')).toMatchObject({ code: 500, body: 'internal error: see the log\n' });
    expect(logger.complaints()).toEqual([expect.stringContaining('broken collector')]);
  });
});

describe('bad input', () => {
  it.each([
    [() => ({ http: {} }), '"http.port" is required'],
    [() => ({ http: { port: '8080' } }), '"http.port" must be a port'],
    [() => ({ http: { port: 0, clusters: cluster } }), '"http.clusters" must be an array of clusters'],
    [() => ({ http: { port: 0, clusters: ['hub'] } }), '"http.clusters"[0] must be a Cluster'],
    [() => ({ http: { port: 0, metrics: true } }), '"http.metrics"'],
    [() => ({ leaderElection: LEASE }), '"leaderElection.cluster" is required'],
    [() => ({ leaderElection: { cluster, ...LEASE, renewDeadline: 20_000 } }), '"renewDeadline" (20000)'],
    [() => ({ port: 80 }), '"port" is unknown'],
  ])('throws at the call (%#)', (options, message) => {
    expect(() => run(idle, options())).toThrow(message);
  });

  it('refuses a pipeline that is no function, or gives no Observable', async () => {
    expect(() => run(NEVER)).toThrow('run: pipeline must be a function');
    await expect(run(() => NEVER.subscribe())).rejects.toThrow('must be an Observable');
  });
});
