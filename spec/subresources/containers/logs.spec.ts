import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { from, lastValueFrom, NEVER, ReplaySubject, toArray } from 'rxjs';
import { logs, request } from 'rxkube';
import { Pod } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { logLines } from '../../../src/subresources/containers/logLines.js';
import { LogPosition } from '../../../src/subresources/containers/logPosition.js';
import { eventually } from '../../support/eventually.js';
import { recordingLogger } from '../../support/loggers.js';
import { record } from '../../support/observables.js';
import { manualClock, pass, useVirtualTime } from '../../support/virtualTime.js';
import { besidePod, pod, socketServer, useConnect } from './server.js';

const { open } = useConnect();

test.each([
  [{ tailLines: -1 }, /"tailLines" must be a whole number, 0 or more/],
  [{ sinceTime: 'yesterday' }, /"sinceTime" must be a Date, or a time/],
  [{ sinceTime: new Date(NaN) }, /"sinceTime" is not a valid time/],
  [{ sinceTime: new Date(0), sinceSeconds: 1 }, /not both/],
  [{ follow: true, limitBytes: 1 }, /"limitBytes" does not go with "follow"/],
  [{ tail: 1 }, /"tail" is unknown/],
])('refuses %j at the call', (options: any, expected) => {
  expect(() => logs(memoryCluster(), pod, options)).toThrow(expected);
});

test('lines are the same however the bytes are split, and a long one is cut between characters', () => {
  const line = fc.array(fc.constantFrom('a', 'é', '€', '😀', '\ufeff'), { maxLength: 8 });
  const property = fc.property(
    fc.array(line),
    fc.integer({ min: 1, max: 9 }),
    fc.integer({ min: 1, max: 40 }),
    (lines, size, limit) => {
      const bytes = Buffer.from(lines.map((each) => `${each.join('')}\n`).join(''));
      const frames = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => ({
        type: 'STDOUT' as const,
        bytes: bytes.subarray(index * size, (index + 1) * size),
      }));
      const fitting = (each: string[]) =>
        each.filter((_, index) => Buffer.byteLength(each.slice(0, index + 1).join('')) <= limit).join('');
      expect(record(from(frames).pipe(logLines(limit))).values).toEqual(lines.map(fitting));
    },
  );
  fc.assert(property, { seed: 1 });
});

test('after a resume, lines of one stamp, of another zone and out of order each come once', () => {
  const at = (time: string, text: string) => `2030-01-01T${time} ${text}`;
  const log = [
    at('00:00:00.1Z', 'a'),
    at('01:00:00.3+01:00', 'b'),
    at('00:00:00.2Z', 'c'),
    at('00:00:00.3Z', 'b'),
    at('00:00:00.300000001Z', 'd'),
  ];
  for (let read = 0; read <= log.length; read++) {
    const position = new LogPosition();
    const first = log.slice(0, read).filter((line) => position.advance(line));
    position.rewind();
    expect([...first, ...log.filter((line) => position.advance(line))]).toEqual(log);
  }
});

test.each([
  ['a tail began among lines of one stamp', '2030-01-01T00:00:00Z ', ['b'], ['a', 'b', 'c'], ['c']],
  ['the lines have no stamps', '', ['a'], ['a', 'b'], ['b']],
  ['the lines have no stamps, and the tail has moved on', '', ['a', 'b'], ['c', 'd', 'e'], ['c', 'd', 'e']],
])('a resume neither repeats nor loses a line when %s', (_, stamp, first, second, expected) => {
  const position = new LogPosition();
  const newIn = (texts: string[]) => texts.filter((text) => position.advance(stamp + text));
  expect(newIn(first)).toEqual(first);
  position.rewind();
  expect(newIn(second)).toEqual(expected);
});

describe('over a connection', () => {
  test('a line without end is cut at 1 MiB, and the next one is whole', async () => {
    const server = await socketServer();
    server.onRequest = (_, response) => response.end(`${'x'.repeat(5 * 2 ** 20)}\nnext\n`);
    const lines = await lastValueFrom(logs(open(server.entry), pod).pipe(toArray()));
    expect(lines.map(({ length }) => length)).toEqual([2 ** 20, 4]);
  });

  test('a log that breaks off is an error, after its whole lines', async () => {
    const server = await socketServer();
    server.onRequest = (_, response) => response.write('one\ntw');
    const log = record(logs(open(server.entry), pod));
    await eventually(() => log.values.length === 1);
    server.all[0]!.destroy();
    await eventually(() => log.error !== undefined);
    expect(log).toMatchObject({ values: ['one'], error: { name: 'ConnectionError' } });
  });

  test.each([
    ['its unfinished last line', '2030-01-01T00:00:00Z two', ['one', 'two']],
    ['no part of a stamp', '2030-01-01T00:0', ['one']],
  ])('a followed log gives %s once the pod is gone', async (_, rest, expected) => {
    const server = await socketServer();
    const gone = { kind: 'Status', reason: 'NotFound', details: { kind: 'pods', name: 'web' } };
    server.onRequest = ({ url }, response) =>
      url.includes('/log')
        ? response.end(`2030-01-01T00:00:00Z one\n${rest}`)
        : response.writeHead(404, { 'content-type': 'application/json' }).end(JSON.stringify(gone));
    const log$ = logs(open(server.entry), pod, { follow: true });
    expect(await lastValueFrom(log$.pipe(toArray()))).toEqual(expected);
  });

  test('a followed log has no timeout and takes none of maxConnections; another has both', async () => {
    const server = await socketServer();
    server.onRequest = besidePod(({ url }, response) =>
      url === '/version' ? response.end('ok') : response.write('one\n'),
    );
    const { scheduler, advance } = manualClock();
    const cluster = open(server.entry, {}, { maxConnections: 1, scheduler });
    const followed = [1, 2].map(() => record(logs(cluster, pod, { follow: true })));
    await eventually(() => followed.every(({ values }) => values.length === 1));
    expect(await request(cluster, { path: '/version' })).toBe('ok');

    const first = record(logs(cluster, pod));
    await eventually(() => first.values.length === 1);
    const second = record(logs(cluster, pod, { timeout: 1000 }));
    advance(3_600_000);
    expect(first.error.message).toMatch(/timed out after 60000 ms$/);
    expect(second.error.message).toContain('"maxConnections"');
    expect(followed).toMatchObject([{ error: undefined }, { error: undefined }]);
  });

  describe.each(['unsubscribe', 'abort', 'close'])('%s closes the socket', (how) => {
    test.each(['opening', 'open'])('of a log that is %s', async (stage) => {
      const server = await socketServer();
      server.onRequest = besidePod((_, response) => stage === 'open' && response.write('one\n'));
      const [cluster, stop] = [open(server.entry), new AbortController()];
      const log = record(logs({ ...cluster }, pod, { follow: true, signal: stop.signal }));
      await eventually(() => (stage === 'open' ? log.values.length === 1 : server.seen.length === 2));
      ({ unsubscribe: log.stop, abort: () => stop.abort(), close: cluster.close })[how]!();
      // The connection that read the pod is kept for other requests.
      await eventually(() => server.open.size === (how === 'close' ? 0 : 1));
      expect([log.completed, log.error?.name]).toEqual([false, { abort: 'AbortError', close: 'TerminalError' }[how]]);
    });
  });
});

describe('a followed log', () => {
  useVirtualTime({ now: Date.UTC(2030, 0), jitter: false });

  async function follow(handler, options = {}, { container = {}, target = pod as any } = {}) {
    const logger = recordingLogger();
    const status = { containerStatuses: [{ name: 'app', state: { running: {} }, ...container }] };
    // In memory, the lines are stamped from this time.
    const metadata = { ...pod, creationTimestamp: '2030-01-01T00:00:00Z' };
    const objects = [fixture(Pod, { metadata, spec: { containers: [{ name: 'app', image: 'none' }] }, status })];
    const cluster = memoryCluster({ objects, logger, logs: handler });
    const setStatus = async (container: object, phase?: string) =>
      cluster.direct.patchStatus(Pod, (await cluster.direct.get(Pod, pod))!, {
        phase,
        containerStatuses: [{ name: 'app', ...container }],
      } as never);
    const queries = () => cluster.requests.filter(({ subresource }) => subresource).map(({ query }) => query);
    const log = record(logs(cluster, target, { follow: true, ...options }));
    await pass(0);
    return { cluster, logger, objects, setStatus, queries, log };
  }

  test('that is quiet stays open and sends nothing', async () => {
    const { cluster, log } = await follow(() => NEVER);
    await pass(86_400_000);
    expect([log.completed, log.error, cluster.requests.length]).toEqual([false, undefined, 2]);
  });

  test('that keeps ending is asked for less and less often, and no more after unsubscribing', async () => {
    const { log, queries } = await follow(() => 'one');
    await pass(99);
    expect(queries()).toHaveLength(1);
    await pass(1 + 200 + 400 + 800 + 1600 + 3200 + 5000 + 5000);
    expect(queries()).toHaveLength(9);
    log.stop();
    await pass(60_000);
    expect([queries().length, log.values]).toEqual([9, ['one']]);
  });

  test("with sinceSeconds and no line yet resumes from where it began, by the node's clock", async () => {
    const { queries } = await follow(() => '', { sinceSeconds: 60 });
    await pass(100 + 200 + 400 + 800);
    expect(queries().at(-1)).toEqual({ sinceSeconds: '62', follow: 'true', timestamps: 'true' });
  });

  test('outlasts an outage, which it logs, and loses no line', async () => {
    const written$ = new ReplaySubject<string>();
    const { cluster, logger, log } = await follow(() => written$);
    written$.next('one');
    const undo = cluster.faults.outage();
    written$.next('two');
    await pass(120_000);
    expect(log.values).toEqual(['one']);
    undo();
    await pass(20_000);
    expect(log).toMatchObject({ values: ['one', 'two'], completed: false, error: undefined });
    expect(logger.lines[0]).toMatch(/^log was cut off, and will be resumed: /);
  });

  test('fails when it is no longer allowed', async () => {
    const { cluster, log } = await follow(() => 'one');
    cluster.faults.fail({ subresource: 'log' }, { code: 403 });
    await pass(100);
    expect(log.error).toMatchObject({ code: 403 });
  });

  const terminated = { terminated: { exitCode: 1 } };
  const restartedAt = (startedAt: string, restartCount = 1) => ({
    state: { running: { startedAt } },
    lastState: terminated,
    restartCount,
  });
  test.each([
    ['has ended', { state: terminated }, undefined, false],
    ['waits to restart', { state: { waiting: {} }, lastState: terminated }, undefined, false],
    ['is in a pod that has failed', { state: { running: {} } }, 'Failed', false],
    ['has restarted', restartedAt('2030-01-01T00:00:01Z'), undefined, true],
    ['has restarted in the second of its last line', restartedAt('2030-01-01T00:00:00Z'), undefined, true],
    ['has restarted, and ended again', { state: terminated, lastState: terminated, restartCount: 1 }, undefined, true],
  ])('reads the last lines and completes when the container %s', async (_, container, phase, wasPrevious) => {
    let hasEnded = false;
    const { log, setStatus } = await follow((_, { previous }) =>
      !hasEnded ? 'one' : previous === wasPrevious ? 'one\nlast' : 'wrong',
    );
    hasEnded = true;
    await setStatus(container, phase);
    await pass(100);
    expect(log).toMatchObject({ values: ['one', 'last'], completed: true });
  });

  test.each([
    ['once', 1, ['panic']],
    ['twice, so that the node no longer has the run', 2, []],
  ])('with no line yet completes when the container has restarted %s', async (_, count, expected) => {
    let current = '';
    const { log, setStatus } = await follow((_, { previous }) => (previous ? 'panic' : current));
    current = 'next run';
    await setStatus(restartedAt('2030-01-01T00:00:01Z', count));
    await pass(100);
    expect(log).toMatchObject({ values: expected, completed: true });
  });

  test('goes on in a container that had restarted before', async () => {
    const container = restartedAt('2030-01-01T00:05:00Z');
    const { log } = await follow((_, { previous }) => (previous ? 'old\nolder' : 'one'), {}, { container });
    await pass(60_000);
    expect(log).toMatchObject({ values: ['one'], completed: false });
  });

  test('goes on in a run that the status showed late', async () => {
    const { log, setStatus } = await follow((_, { previous }) => (previous ? 'old\nolder' : 'one'));
    await setStatus(restartedAt('2029-12-31T23:59:59Z'));
    await pass(60_000);
    expect(log).toMatchObject({ values: ['one'], completed: false });
  });

  test('with tailLines loses no line of a log that began empty', async () => {
    const written: string[] = [];
    const { log } = await follow(() => [...written], { tailLines: 2 });
    written.push('a', 'b', 'c');
    await pass(100);
    expect(log.values).toEqual(written);
  });

  test('with tailLines keeps to them when the first connection ends before its lines', async () => {
    let calls = 0;
    const { log } = await follow(() => (++calls === 2 ? [] : ['a', 'b', 'c']), { tailLines: 2 });
    await pass(100);
    expect(log.values).toEqual(['b', 'c']);
  });

  test('fails in the end when the last lines cannot be read', async () => {
    const { cluster, log, setStatus, queries } = await follow(() => 'one');
    cluster.faults.fail({ subresource: 'log' });
    await setStatus({ state: terminated });
    await pass(60_000);
    expect([log.error?.code, queries().length]).toEqual([500, 11]);
  });

  test('does not go on with another pod of the same name', async () => {
    const { cluster, objects, log, queries, setStatus } = await follow(() => 'one');
    await cluster.direct.delete(Pod, pod);
    await cluster.direct.create(Pod, { metadata: pod, spec: objects[0]!.spec });
    await setStatus({ state: { running: {} } });
    await pass(200);
    expect([log.completed, queries().length]).toEqual([true, 1]);
  });

  test('stays with the pod that it reached, when the one given had been replaced', async () => {
    const target = fixture(Pod, { metadata: { ...pod, uid: 'replaced' } });
    const { log } = await follow(() => 'one', {}, { target });
    await pass(60_000);
    expect(log).toMatchObject({ values: ['one'], completed: false });
  });

  test('cuts a line without counting the stamp that it asked for', async () => {
    expect((await follow(() => 'aéé', { maxLineBytes: 4 })).log.values).toEqual(['aé']);
  });
});
