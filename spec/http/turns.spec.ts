import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { lastValueFrom, type Observable } from 'rxjs';
import { readReply } from '../../src/http/decode/readReply.js';
import { readWatch } from '../../src/http/decode/readWatch.js';
import { BYTES_PER_TURN, inTurn } from '../../src/http/turns.js';

// Using up a turn's share makes the next start with a whole one.
beforeEach(async () => {
  await new Promise<void>((resolve) => inTurn(BYTES_PER_TURN, resolve));
  await nextTurn();
});

describe('inTurn', () => {
  it('works at once until the turn has had its share, and then in order, a share in each turn', async () => {
    const done: number[] = [];
    for (const n of [1, 2, 3, 4, 5]) inTurn(BYTES_PER_TURN / 2, () => done.push(n));
    expect(done).toEqual([1, 2]);
    await nextTurn();
    expect(done).toEqual([1, 2, 3, 4]);
    await nextTurn();
    expect(done).toEqual([1, 2, 3, 4, 5]);
  });

  it('spreads thousands of small pieces too', async () => {
    let done = 0;
    for (let i = 0; i < 1000; i++) inTurn(1, () => done++);
    expect(done).toBeLessThan(500);
    await new Promise<void>((resolve) => inTurn(0, resolve));
    expect(done).toBe(1000);
  });

  it('gives work that is larger than a share a turn of its own', async () => {
    const done: number[] = [];
    for (const n of [1, 2]) inTurn(10 * BYTES_PER_TURN, () => done.push(n));
    expect(done).toEqual([1]);
    await nextTurn();
    expect(done).toEqual([1, 2]);
  });

  it('reads no further in a source while a chunk of it waits, and loses none', async () => {
    const source = Readable.from([1, 2, 3, 4]);
    const log: string[] = [];
    source.on('data', (n) => {
      log.push(`read ${n}`);
      inTurn(BYTES_PER_TURN, () => log.push(`took ${n}`), source);
    });
    await once(source, 'end');
    await new Promise<void>((resolve) => inTurn(0, resolve));
    expect(log).toEqual([1, 2, 3, 4].flatMap((n) => [`read ${n}`, `took ${n}`]));
  });

  it("keeps each caller's async context", async () => {
    const storage = new AsyncLocalStorage<string>();
    const seenBy = (name: string) =>
      new Promise((resolve) => storage.run(name, () => inTurn(BYTES_PER_TURN, () => resolve(storage.getStore()))));
    expect(await Promise.all([seenBy('a'), seenBy('b')])).toEqual(['a', 'b']);
  });
});

describe('replies that are ready together', () => {
  const object = { metadata: { name: 'a', resourceVersion: '1' }, data: { text: 'x'.repeat(BYTES_PER_TURN) } };
  const responseOf = (body: object): any =>
    Object.assign(Readable.from([Buffer.from(`${JSON.stringify(body)}\n`)]), { statusCode: 200, headers: {} });
  const reply = (verb, body) => readReply(responseOf(body), undefined, { verb } as any, {});
  const list = () => reply('list', { metadata: {}, items: [object] });
  const watch = () => readWatch(responseOf({ type: 'ADDED', object }), undefined, { verb: 'watch' } as any, {});

  it.each<[string, () => Observable<unknown>]>([
    ['lists', list],
    ['watches', watch],
  ])('are parsed in different turns when they are large %s, and hold up no other reply', async (_, read) => {
    let parsed = 0;
    const all = [1, 2, 3, 4].map(() => lastValueFrom(read()).then(() => parsed++));
    await lastValueFrom(reply('update', { metadata: { name: 'lease' } }));
    await nextTurn();
    expect(parsed).toBeLessThan(4);
    await Promise.all(all);
  });
});
