import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { connect, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { startProbeServer } from '../../../src/runtime/probes/probeServer.js';
import { sharedWork } from '../../../src/runtime/probes/sharedWork.js';
import { eventually } from '../../support/eventually.js';
import { recordingLogger } from '../../support/loggers.js';

const closers: (() => unknown)[] = [];
afterEach(async () => void (await Promise.all(closers.splice(0).map((close) => close()))));

async function setUp(render: () => Promise<string> = async () => 'up 1\n') {
  const metrics = jest.fn(render);
  const readiness = jest.fn(() => ({ ready: true, problems: [] }));
  const logger = recordingLogger();
  const options = { host: '127.0.0.1', port: 0, readiness, metrics: { metrics, contentType: 'text/plain' }, logger };
  const { port, close } = await startProbeServer(options);
  closers.push(close);

  /** Sends `count` requests in one write. It reads nothing until `read`. */
  function pipeline(path: string, count: number) {
    const socket: Socket = connect(port, '127.0.0.1').on('error', () => undefined);
    closers.push(() => socket.destroy());
    socket.pause().write(`GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`.repeat(count));
    let text = '';
    return {
      socket,
      read: () => void socket.on('data', (chunk) => (text += chunk)).resume(),
      codes: () => [...text.matchAll(/HTTP\/1.1 (\d+)/g)].map(([, code]) => Number(code)),
    };
  }
  const get = async (path: string) => (await fetch(`http://127.0.0.1:${port}${path}`)).text();
  return { metrics, readiness, logger, pipeline, get };
}

describe('the probe server', () => {
  it.each(['/metrics', '/readyz', '/healthz'])(
    'answers 500 pipelined requests for %s with little work',
    async (path) => {
      const { pipeline, metrics, readiness } = await setUp();
      const client = pipeline(path, 500);
      client.read();
      await eventually(() => expect(client.codes()).toEqual(Array(500).fill(200)));
      expect(metrics.mock.calls.length + readiness.mock.calls.length).toBeLessThan(10);
    },
  );

  it('logs a failed rendering once, however many waited for it', async () => {
    const { pipeline, logger, metrics } = await setUp(() => Promise.reject(new Error('no')));
    const client = pipeline('/metrics', 50);
    client.read();
    await eventually(() => expect(client.codes()).toEqual(Array(50).fill(500)));
    expect(logger.entries).toHaveLength(metrics.mock.calls.length);
  });

  it('cuts off a client that pipelines without end, and serves the others meanwhile and afterwards', async () => {
    const { pipeline, get } = await setUp(() => new Promise(() => undefined));
    const flood = pipeline('/metrics', 5000);
    flood.read();
    expect(await get('/readyz')).toBe('ok\n');
    await eventually(() => flood.socket.destroyed);
    await get('/healthz');
    const next = pipeline('/healthz', 500);
    next.read();
    await eventually(() => next.codes().length === 500);
  });

  it('holds the renderings of only sixteen clients that do not read', async () => {
    const { pipeline, metrics, get } = await setUp(async () => 'x'.repeat(2 ** 20));
    const clients: ReturnType<typeof pipeline>[] = [];
    while (clients.length < 17) {
      clients.push(pipeline('/metrics', 64));
      await eventually(() => metrics.mock.calls.length >= clients.length);
    }
    clients[0]!.read();
    await eventually(() => clients[0]!.socket.destroyed);
    expect(clients[0]!.codes().length).toBeLessThan(64);
    expect(await get('/metrics')).toHaveLength(2 ** 20);
  });
});

describe('shared work', () => {
  afterEach(() => void jest.useRealTimers());

  function setUpWork() {
    const ends: ((value: string) => void)[] = [];
    return { ends, call: sharedWork(() => new Promise<string>((resolve) => ends.push(resolve))) };
  }

  it('runs one at a time, and gives no caller a result that was begun before the call', async () => {
    const { ends, call } = setUpWork();
    const early = [call(), call()];
    await eventually(() => ends.length === 1);
    const late = [call(), call()];
    await nextTurn().then(() => nextTurn());
    expect(ends).toHaveLength(1);
    ends[0]!('first');
    await eventually(() => ends.length === 2);
    ends[1]!('second');
    expect(await Promise.all([...early, ...late])).toEqual(['first', 'first', 'second', 'second']);
  });

  it('goes on after five seconds when one never ends', async () => {
    jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'performance'] });
    const { ends, call } = setUpWork();
    void call();
    await eventually(() => ends.length === 1);
    const next = call();
    jest.advanceTimersByTime(5000);
    await eventually(() => ends.length === 2);
    ends[1]!('second');
    expect(await next).toBe('second');
  });
});
