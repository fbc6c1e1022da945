import { AsyncLocalStorage } from 'node:async_hooks';
import { generateKeyPair, randomBytes, subtle } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { setTimeout as realSleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { firstValueFrom, fromEvent, timer } from 'rxjs';
import { simulate } from 'rxkube/testing';
import { sleep } from '../../support/virtualTime.js';
import { App, at, copying, failureOf, scene } from './support/scene.js';

afterEach(() => void jest.useRealTimers());

const globals = () => [
  setTimeout,
  clearTimeout,
  setInterval,
  setImmediate,
  Date,
  Math.random,
  performance.now,
  AbortSignal.timeout,
  queueMicrotask,
  process.nextTick,
];

/** Runs `work` once, as an operator's, and gives its result. */
async function inOperator(work) {
  let result;
  await simulate({ ...scene(async () => (result = { value: await work() })), run: 0 });
  return result.value;
}

describe.each(['real', 'fake'])("under the runner's %s timers", (timers) => {
  const prepare = () => timers === 'fake' && jest.useFakeTimers();

  it('every global clock and timer is virtual', async () => {
    prepare();
    const waits = {
      timeout: () => sleep(1000),
      zero: () => sleep(0),
      interval: () =>
        new Promise((resolve) => {
          const id = setInterval(() => resolve(clearInterval(id)), 2000);
        }),
      immediate: () => new Promise(setImmediate),
      microtask: () => new Promise(queueMicrotask),
      tick: () => new Promise(process.nextTick),
      signal: () => firstValueFrom(fromEvent(AbortSignal.timeout(3000), 'abort')),
      rxjs: () => firstValueFrom(timer(4000)),
    };
    const read = () => [Date.now(), new Date().getTime(), performance.now()];
    const took = await inOperator(async () => {
      const all = {};
      for (const [name, wait] of Object.entries(waits)) {
        const before = read();
        await wait();
        all[name] = [...new Set(read().map((now, index) => now - before[index]))].join();
      }
      return all;
    });
    expect(took).toEqual({
      timeout: '1000',
      zero: '1',
      interval: '2000',
      immediate: '0',
      microtask: '0',
      tick: '0',
      signal: '3000',
      rxjs: '4000',
    });
  });

  it('the globals are as they were afterwards, whether it passes or fails', async () => {
    prepare();
    const before = globals();
    await simulate(copying);
    await failureOf({ ...copying, invariant: () => false });
    await expect(simulate({ ...copying, fakes: () => JSON.parse('{') })).rejects.toThrow(SyntaxError);
    globals().forEach((value, index) => expect(value).toBe(before[index]));
    if (timers === 'fake') expect(jest.getTimerCount()).toBe(0);
  });
});

it('a timer can be cleared and refreshed, and carries its arguments and its async context', async () => {
  const storage = new AsyncLocalStorage();
  const heard = await inOperator(async () => {
    const [calls, start] = [[], Date.now()];
    const hear = (word) => calls.push([word, Date.now() - start, storage.getStore()]);
    clearTimeout(setTimeout(hear, 10, 'cleared'));
    const refreshed = storage.run('mine', () => setTimeout(hear, 100, 'refreshed').unref());
    await sleep(60);
    refreshed.refresh();
    await sleep(1000);
    return calls;
  });
  storage.disable();
  expect(heard).toEqual([['refreshed', 160, 'mine']]);
});

it('a Date is still a Date, and one of a given time is that time', async () => {
  const [now, given] = await inOperator(() => [new Date(), new Date(Date.parse('2001-02-03T00:00:00Z'))]);
  expect([now instanceof Date, now.getUTCFullYear(), given.getUTCFullYear()]).toEqual([true, 2030, 2001]);
});

it('code outside a simulation keeps its own time while one runs', async () => {
  jest.useFakeTimers({ now: 5000 });
  const running = simulate(copying);
  const rang = jest.fn();
  setTimeout(rang, 10);
  expect(Date.now()).toBe(5000);
  await running;
  expect(rang).not.toHaveBeenCalled();
  jest.advanceTimersByTime(10);
  expect(rang).toHaveBeenCalled();
});

it('simulations that overlap give what each gives alone', async () => {
  const wrong = scene((cluster, app) => app.status || cluster.patchStatus(App, app, { n: Math.random() }));
  const all = () => [
    () => simulate(copying),
    async () => (await failureOf(wrong)).message,
    () => simulate({ ...copying, seed: 2 }),
  ];
  const [before, alone] = [globals(), []];
  for (const run of all()) alone.push(await run());
  expect(await Promise.all(all().map((run) => run()))).toEqual(alone);
  expect(globals()).toEqual(before);
});

it('a simulation inside another is refused', async () => {
  const error = await failureOf({ ...copying, workload: () => simulate(copying) });
  expect(error.message).toContain('cannot be called from inside a simulation');
});

it('a change of the timers in the middle of a simulation is refused, and is left in place', async () => {
  const realInterval = setInterval;
  const running = simulate(copying);
  const standIn = globalThis.setInterval;
  const mine = (globalThis.setInterval = (...args) => standIn(...args));
  await expect(running).rejects.toThrow('setInterval was replaced while it ran');
  expect(globalThis.setInterval).toBe(mine);
  globalThis.setInterval = realInterval;
});

describe('real work', () => {
  it.each([
    ['a file', () => readFile('package.json')],
    ['a key pair', () => promisify(generateKeyPair)('rsa', { modulusLength: 1024 })],
    ['a digest', () => subtle.digest('SHA-256', randomBytes(8))],
    ['random bytes', () => promisify(randomBytes)(8)],
  ])('%s is waited for, and takes no virtual time', async (_what, work) => {
    const { operator, workload } = scene(async (cluster, app) => {
      const start = Date.now();
      await work();
      await cluster.patchStatus(App, app, { took: Date.now() - start });
    });
    const invariant = ({ cluster }) => expect(cluster.get(App, at('shop')).status).toEqual({ took: 0 });
    await simulate({ operator, workload, invariant, mixedRuns: 0 });
  });

  it('a timer of node:timers/promises is refused', async () => {
    const error = await failureOf(scene(() => realSleep(1)));
    expect(error).toMatchObject({ reason: 'unsupported', message: expect.stringContaining('node:timers/promises') });
  });

  it('a network connection is refused', async () => {
    const server = createServer((socket) => socket.destroy());
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    let socket;
    const error = await failureOf(scene(() => void (socket = connect(server.address().port, '127.0.0.1'))));
    socket.destroy();
    await new Promise((resolve) => server.close(resolve));
    expect(error).toMatchObject({ reason: 'unsupported', message: expect.stringContaining('network connection') });
  });
});

it.each([Number, String])('a timer is cleared by its id, as %p gives it', async (idOf) => {
  const rung = await inOperator(async () => {
    const names = [];
    const [first] = ['first', 'second'].map((name) => idOf(setTimeout(() => names.push(name), 5)));
    clearTimeout(first);
    await sleep(10);
    return names;
  });
  expect(rung).toEqual(['second']);
});
