import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { connect as connectTcp, createServer } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { afterEach, describe, expect, it } from '@jest/globals';
import { Registry } from 'prom-client';
import { firstValueFrom, lastValueFrom, ReplaySubject, Subject } from 'rxjs';
import { Pod, ValidatingWebhookConfiguration } from 'rxkube/kinds';
import { prometheusMetrics } from 'rxkube/prometheus';
import { memoryCluster } from 'rxkube/testing';
import { validating, webhookServer } from 'rxkube/webhooks';
import { BODY_BUDGET, LARGEST_BODY, MOST_PARTS } from '../../../src/webhooks/server/bodies.js';
import { MOST_CONNECTIONS } from '../../../src/webhooks/server/connections.js';
import { eventually } from '../../support/eventually.js';
import { everythingIn } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { pod, reviewOf } from '../admission/reviews.js';

const cleanUps: (() => unknown)[] = [];
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

const options = { name: 'op', namespace: 'default', port: 0, host: '127.0.0.1', service: 'hooks' };

/** Serves one validator of pods at `/check`, and calls it as the API server would. */
async function serve(check = (..._: any[]): unknown => undefined, more = {}) {
  const logger = recordingLogger();
  const cluster = memoryCluster({ logger });
  const [events$, events] = [new ReplaySubject<any>(), [] as any[]];
  events$.subscribe((event) => events.push(event));
  const hooks = [validating(Pod, check, { name: 'check' })];
  const subscription = webhookServer(cluster, hooks, { ...options, ...more }).subscribe(events$);
  const agent = new Agent({ keepAlive: true });
  cleanUps.push(() => (subscription.unsubscribe(), agent.destroy()));
  const { port } = await firstValueFrom(events$);
  const { caBundle } = (await cluster.get(ValidatingWebhookConfiguration, { name: 'op' }))!.webhooks![0]!.clientConfig;
  const tls = { host: '127.0.0.1', port, ca: atob(caBundle!), servername: 'hooks.default.svc' };

  const open = (given = {}) => request({ ...tls, agent, method: 'POST', path: '/check', ...given });
  async function replyTo(sent) {
    const [response] = await once(sent, 'response');
    sent.on('error', () => undefined);
    return {
      code: response.statusCode,
      headers: response.headers,
      text: Buffer.concat(await response.toArray()).toString(),
    };
  }
  const post = (body = reviewOf(pod()), given = {}) => replyTo(open(given).end(body));
  return { cluster, logger, events, events$, subscription, tls, open, replyTo, post };
}

function gate() {
  let open!: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

it('answers under the name of its Service, with a certificate that the configuration trusts, and emits the outcome', async () => {
  const { post, events, tls } = await serve((_, { deny }) => deny('no'));
  expect(JSON.parse((await post()).text)).toMatchObject({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: 'u1', allowed: false },
  });
  const told = { kind: 'Pod', operation: 'CREATE', namespace: 'shop', name: 'web', duration: expect.any(Number) };
  expect(events).toEqual([
    expect.objectContaining({ type: 'ready', port: tls.port }),
    { type: 'denied', path: '/check', code: 200, ...told },
  ]);
});

describe('refuses, quotes nothing of, and outlives', () => {
  it.each([
    ['no JSON', '{"data": hunter2', {}, 400, 'the body is no AdmissionReview'],
    ['an empty body', '', {}, 400, 'the body is no AdmissionReview'],
    ['other JSON', '["hunter2"]', {}, 400, 'the body is no AdmissionReview'],
    ['a review with no object', reviewOf(null), {}, 400, 'the body is no AdmissionReview'],
    [
      'a review with an odd operation',
      reviewOf(pod(), { operation: 'hunter2' }),
      {},
      400,
      'the body is no AdmissionReview',
    ],
    [
      'a review of another kind',
      reviewOf(pod(), { resource: { group: '', version: 'v1', resource: 'secrets' } }),
      {},
      400,
      'this hook reviews only pods of v1',
    ],
    [
      'a review of another version',
      reviewOf(pod(), { resource: { group: '', version: 'v2', resource: 'pods' } }),
      {},
      400,
      'this hook reviews only pods of v1',
    ],
    ['another path', reviewOf(pod()), { path: '/hunter2' }, 404, 'there is no hook at this path'],
    ['another method', '', { method: 'GET' }, 405, 'a review is a POST'],
  ])('%s', async (_, body, given, code, text) => {
    const { post, events, logger } = await serve();
    expect(await post(body, given)).toMatchObject({ code, text: `${text}\n` });
    expect((await post()).code).toBe(200);
    expect(everythingIn([events, logger.entries])).not.toContain('hunter2');
  });

  it('a body that is announced as too large, before any of it is sent', async () => {
    const { open, replyTo, post } = await serve();
    const sent = open({ headers: { 'content-length': LARGEST_BODY + 1 } });
    sent.flushHeaders();
    expect(await replyTo(sent)).toMatchObject({ code: 413, text: `the body is larger than ${LARGEST_BODY} bytes\n` });
    expect((await post()).code).toBe(200);
  });

  it('a body of more parts than two objects can have, though not the same text in a string', async () => {
    const { post } = await serve();
    const list = `[${'{},'.repeat(MOST_PARTS / 2)}{}]`;
    expect(await post(reviewOf(pod({ list: 0 })).replace('"list":0', `"list":${list}`))).toMatchObject({ code: 413 });
    expect((await post(reviewOf(pod({ list: `\\"${list}` })))).code).toBe(200);
  });

  it('a body that grows too large, before its end', async () => {
    const { open, replyTo, post } = await serve();
    const sent = open();
    sent.write(Buffer.alloc(LARGEST_BODY + 1, ' '));
    expect((await replyTo(sent)).code).toBe(413);
    expect((await post()).code).toBe(200);
  });
});

it('takes the largest review that an API server sends, and one that is as deep as it allows', async () => {
  const { post } = await serve();
  const deep = reviewOf(pod({ deep: 'here' })).replace('"here"', '['.repeat(9_990) + ']'.repeat(9_990));
  for (const body of [reviewOf(pod({ text: 'x'.repeat(18_600_000) })), deep]) expect((await post(body)).code).toBe(200);
});

describe('cannot be used up', () => {
  it('by uploads that stall: the oldest gives way to a review', async () => {
    const { open, replyTo, post } = await serve();
    const chunk = Buffer.alloc(LARGEST_BODY, ' ');
    const stalled = Array.from({ length: BODY_BUDGET / LARGEST_BODY }, () => open().on('error', () => undefined));
    const refused = Promise.race(stalled.map(replyTo));
    for (const each of stalled) await new Promise((resolve) => each.write(chunk, resolve));
    let reply;
    void refused.then((first) => (reply = first));
    await eventually(async () => {
      expect((await post()).code).toBe(200);
      expect(reply).toMatchObject({ code: 503, headers: { 'retry-after': '1' } });
    });
  });

  it('by clients that never read their long replies', async () => {
    const { tls, post, events } = await serve((object, { warn }) => warn(object.spec.text ?? ''));
    const empty = reviewOf(pod({ text: '' }));
    const body = reviewOf(pod({ text: 'x'.repeat(LARGEST_BODY - empty.length) }));
    for (let count = 1; count <= BODY_BUDGET / LARGEST_BODY; count++) {
      const socket = connectTls(tls).on('error', () => undefined);
      cleanUps.push(() => socket.destroy());
      socket.pause().write(`POST /check HTTP/1.1\r\nhost: a\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
      await eventually(() => events.length > count);
    }
    expect((await post()).code).toBe(200);
  });

  it('by idle connections: they give way to new ones, and the API server keeps its own', async () => {
    const { tls, post, open, replyTo } = await serve();
    await post();
    let closed = 0;
    for (let count = 0; count < MOST_CONNECTIONS + 9; count++) {
      const socket = connectTcp(tls.port, '127.0.0.1').resume();
      cleanUps.push(() => socket.destroy());
      await once(
        socket.on('close', () => closed++),
        'connect',
      );
    }
    await eventually(() => expect(closed).toBeGreaterThanOrEqual(9));
    const again = open().end(reviewOf(pod()));
    expect([(await replyTo(again)).code, again.reusedSocket]).toEqual([200, true]);
    expect((await post(undefined, { agent: false })).code).toBe(200);
  });

  it('by a client that pipelines', async () => {
    let calls = 0;
    const { tls } = await serve(() => new Promise(() => calls++));
    const body = reviewOf(pod());
    const socket = connectTls(tls).on('error', () => undefined);
    socket.write(`POST /check HTTP/1.1\r\nhost: a\r\ncontent-length: ${body.length}\r\n\r\n${body}`.repeat(100));
    await new Promise((resolve) => socket.resume().on('close', resolve));
    expect(calls).toBeLessThanOrEqual(1);
  });
});

describe("a hook's signal aborts", () => {
  const waiting = (_, { signal }) => once(signal, 'abort').then(() => signal.throwIfAborted());

  it('at the deadline in the query, and the call then fails instead of denying', async () => {
    const { post, events, logger } = await serve(waiting);
    expect((await post(undefined, { path: '/check?timeout=0.05s' })).code).toBe(504);
    expect([events.at(-1).type, logger.complaints()]).toEqual([
      'timedOut',
      ['warn: hook did not answer before the deadline'],
    ]);
  });

  it('when the API server closes the connection', async () => {
    let signal;
    const { open } = await serve((object, context) => ((signal = context.signal), waiting(object, context)));
    const sent = open()
      .on('error', () => undefined)
      .end(reviewOf(pod()));
    await eventually(() => signal !== undefined);
    sent.destroy();
    await eventually(() => signal.aborted);
  });
});

describe('stopping', () => {
  it('serves on after until, and has each reply close its connection', async () => {
    const until = new Subject<void>();
    const { post } = await serve(undefined, { until, drainDelay: 600_000 });
    expect((await post()).headers.connection).toBe('keep-alive');
    until.next();
    for (let count = 0; count < 2; count++)
      expect(await post()).toMatchObject({ code: 200, headers: { connection: 'close' } });
  });

  it('then takes no new connection, answers the review that is under way, and completes', async () => {
    const [until, slow] = [new Subject<void>(), gate()];
    const { post, events, events$, tls } = await serve(() => slow.opened, { until, drainDelay: 0 });
    const idle = connectTcp(tls.port, '127.0.0.1').on('error', () => undefined);
    cleanUps.push(() => idle.destroy());
    const underWay = post();
    await eventually(() => events[0].inFlight().get('/check') === 1);
    until.next();
    await eventually(() => expect(post(undefined, { method: 'GET' })).rejects.toMatchObject({ code: 'ECONNREFUSED' }));
    slow.open();
    expect([(await underWay).code, (await lastValueFrom(events$)).type]).toEqual([200, 'allowed']);
  });

  it('does not wait for a client that has sent half a header', async () => {
    const until = new Subject<void>();
    const { events$, tls } = await serve(undefined, { until, drainDelay: 0 });
    const body = reviewOf(pod());
    const socket = connectTls(tls).on('error', () => undefined);
    socket.write(`POST /check HTTP/1.1\r\nhost: a\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
    await once(socket, 'data');
    await new Promise((resolve) => socket.write('POST /check HT', resolve));
    until.next();
    expect((await lastValueFrom(events$)).type).toBe('allowed');
  });

  it.each(['unsubscribed', 'its cluster is closed'])(
    'frees its port at once when %s, and leaves the configuration',
    async (how) => {
      const { cluster, subscription, post } = await serve();
      const { direct } = cluster;
      await post();
      expect(await direct.list(ValidatingWebhookConfiguration)).toHaveLength(1);
      if (how === 'unsubscribed') subscription.unsubscribe();
      else cluster.close();
      expect(subscription.closed).toBe(true);
      await expect(post(undefined, { agent: false })).rejects.toMatchObject({ code: 'ECONNREFUSED' });
    },
  );

  it('errors, having written nothing, when its port is taken', async () => {
    const rival = createServer().listen(0, '127.0.0.1');
    cleanUps.push(() => rival.close());
    await once(rival, 'listening');
    const cluster = memoryCluster();
    const server$ = webhookServer(cluster, [], { ...options, port: (rival.address() as any).port });
    await expect(firstValueFrom(server$)).rejects.toThrow(
      /cannot listen on 127.0.0.1 at port \d+: the port is already in use/,
    );
    expect(cluster.requests).toEqual([]);
  });
});

it("has its metrics under controller-runtime's names", async () => {
  const slow = gate();
  const metrics = prometheusMetrics(new Registry());
  metrics.webhookMonitor('a value of another service');
  expect(await metrics.metrics()).not.toContain('webhook');
  const { post, events$ } = await serve(({ metadata }) => (metadata.name === 'slow' ? slow.opened : JSON.parse('{')));
  events$.subscribe(metrics.webhookMonitor);
  await Promise.all([post(), post('{'), post('', { path: '/other' })]);
  const underWay = post(reviewOf(pod({}, { name: 'slow' })));
  const lines = async () =>
    (await metrics.metrics()).split('\n').filter((line) => /^\w+webhook/.test(line) && !/_(bucket|sum)/.test(line));
  await eventually(async () =>
    expect(await lines()).toEqual([
      'controller_runtime_webhook_requests_in_flight{webhook="/check"} 1',
      expect.stringMatching(/^rxkube_webhook_certificate_expiry_timestamp_seconds\{port="\d+"\} \d{10}$/),
      'controller_runtime_webhook_requests_total{webhook="/check",code="200"} 1',
      'controller_runtime_webhook_requests_total{webhook="/check",code="500"} 0',
      'controller_runtime_webhook_requests_total{webhook="/check",code="400"} 1',
      'controller_runtime_webhook_latency_seconds_count{webhook="/check"} 2',
      'controller_runtime_webhook_panics_total 1',
    ]),
  );
  slow.open();
  await underWay;
});
