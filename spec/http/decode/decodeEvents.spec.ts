import { describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { concat, from, map, of, range, Subject, take, tap, throwError, type Observable } from 'rxjs';
import { decodeEvents } from '../../../src/http/decode/decodeEvents.js';
import { splitLines } from '../../../src/http/decode/splitLines.js';
import { everythingIn } from '../../support/failures.js';

function decode(chunks: Observable<Buffer>) {
  const result = { events: [] as unknown[], error: undefined as any, complete: false };
  chunks.pipe(decodeEvents()).subscribe({
    next: (event) => result.events.push(event),
    error: (error) => (result.error = error),
    complete: () => (result.complete = true),
  });
  return result;
}

const decodeText = (...chunks: string[]) => decode(from(chunks.map((chunk) => Buffer.from(chunk))));
const lineOf = (name: string) => `${JSON.stringify({ type: 'ADDED', object: { name } })}\n`;
const added = (name: string) => ({ type: 'ADDED', object: { name } });

const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 6 }), fc.constantFrom('é日😀', '\n', '\\n"', '__proto__'));
const streams = fc
  .array(
    fc.record({
      type: fc.constantFrom('ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR'),
      object: fc.dictionary(text, fc.oneof(text, fc.jsonValue({ maxDepth: 1 })), { maxKeys: 3 }),
    }),
    { minLength: 1, maxLength: 4 },
  )
  .map((events) => events.map((event) => `${JSON.stringify(event)}\n`));
const linesOf = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`);
const seeded = { seed: 20, numRuns: 40 };

describe('decodeEvents', () => {
  it('gives what JSON.parse gives, with a chunk boundary at any byte', () => {
    fc.assert(
      fc.property(streams, (lines) => {
        const bytes = Buffer.from(lines.join(''));
        for (let at = 0; at <= bytes.length; at++) {
          const { events, complete } = decode(of(bytes.subarray(0, at), bytes.subarray(at)));
          expect([linesOf(events), complete]).toEqual([lines, true]);
        }
      }),
      seeded,
    );
  });

  it('gives what JSON.parse gives, with chunks of any size', () => {
    fc.assert(
      fc.property(streams, fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }), (lines, sizes) => {
        const bytes = Buffer.from(lines.join(''));
        const chunks: Buffer[] = [];
        for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += sizes[at % sizes.length]!)));
        expect(linesOf(decode(from(chunks)).events)).toEqual(lines);
      }),
      { ...seeded, numRuns: 200 },
    );
  });

  it('gives only the whole events of a stream that is cut at any byte, and errors for the rest', () => {
    fc.assert(
      fc.property(streams, (lines) => {
        const bytes = Buffer.from(lines.join(''));
        for (let at = 1; at <= bytes.length; at++) {
          const whole = String(bytes.subarray(0, at)).split('\n').length - 1;
          const { events, error } = decode(of(bytes.subarray(0, at)));
          expect(linesOf(events)).toEqual(lines.slice(0, whole));
          expect(error?.message).toBe(bytes[at - 1] === 10 ? undefined : 'The watch ended in the middle of an event');
        }
      }),
      seeded,
    );
  });

  it('keeps a key called __proto__ as data', () => {
    const [event]: any[] = decodeText('{"type":"ADDED","object":{"__proto__":{"a":1}}}\n').events;
    expect([Object.keys(event.object), event.object.a]).toEqual([['__proto__'], undefined]);
  });

  it('skips blank lines and accepts CRLF', () => {
    expect(decodeText('\n\r\n', lineOf('a').replace('\n', '\r\n')).events).toEqual([added('a')]);
  });

  it('passes on an error of the source, and drops the part of an event before it', () => {
    const broken = new Error('reset');
    const source = concat(
      of(Buffer.from(lineOf('a') + lineOf('b').trim())),
      throwError(() => broken),
    );
    expect(decode(source)).toEqual({ events: [added('a')], error: broken, complete: false });
  });

  it.each([
    ['{"type":"ADDED","object":{"data":hunter2}}', /not valid JSON/],
    ['<html>hunter2</html>', /not valid JSON/],
    ['{"type":"hunter2","object":{}}', /not an event/],
    ['{"type":"ADDED","object":"hunter2"}', /not an event/],
    ['null', /not an event/],
  ])('stops at the line %s without quoting it', (line, message) => {
    const { events, error } = decodeText(`${lineOf('a')}${line}\n${lineOf('b')}`);
    expect(events).toEqual([added('a')]);
    expect(error.message).toMatch(message);
    expect(everythingIn(error)).not.toContain('hunter2');
  });

  it('refuses an event as soon as it passes 64 MiB, and reads no further', () => {
    const mebibyte = Buffer.alloc(2 ** 20, 'x');
    let read = 0;
    const endless = range(0, 1000).pipe(
      map(() => mebibyte),
      tap(() => read++),
    );
    expect(decode(endless).error.message).toBe('A watch event is larger than the limit of 64 MiB');
    expect(read).toBe(65);
  });
});

describe('splitLines', () => {
  it('applies the limit to each line, not to the stream', () => {
    const seen: string[] = [];
    of(Buffer.from('1234\n12'), Buffer.from('34\n12345\n'))
      .pipe(splitLines(4))
      .subscribe({ next: (line) => seen.push(String(line)), error: () => seen.push('refused') });
    expect(seen).toEqual(['1234\n', '1234\n', 'refused']);
  });

  it('joins the chunks of a long line once', () => {
    const join = jest.spyOn(Buffer, 'concat');
    const lengths: number[] = [];
    from([...Array<Buffer>(1000).fill(Buffer.alloc(100, 'x')), Buffer.from('\n')])
      .pipe(splitLines())
      .subscribe((line) => lengths.push(line.length));
    expect([lengths, join.mock.calls.length]).toEqual([[100_001], 1]);
    join.mockRestore();
  });

  it('leaves its source when it is unsubscribed in the middle of a chunk', () => {
    const source = new Subject<Buffer>();
    const seen: string[] = [];
    source.pipe(splitLines(), take(1)).subscribe((line) => seen.push(String(line)));
    source.next(Buffer.from('a\nb\n'));
    expect([seen, source.observed]).toEqual([['a\n'], false]);
  });
});
