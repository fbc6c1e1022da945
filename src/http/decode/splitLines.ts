import { ignoreElements, Observable, tap, type OperatorFunction } from 'rxjs';
import { NEWLINE } from './guided/cursor.js';

const LONGEST_EVENT = 64 * 2 ** 20;

/**
 * Cuts the bytes of a watch into whole lines, each with its line feed. In UTF-8 that byte is never part of another
 * character. Each byte is searched once and copied at most once. It errors as soon as a line is longer than `limit`, and
 * when the source completes in the middle of a line.
 */
export function splitLines(limit = LONGEST_EVENT): OperatorFunction<Buffer, Buffer> {
  // Not `mergeMap`: the server sends each event in a chunk of its own, and each would cost a subscription.
  return (source) =>
    new Observable<Buffer>((subscriber) => {
      let parts: Buffer[] = [];
      let size = 0;

      function next(chunk: Buffer): void {
        for (let start = 0; start < chunk.length && !subscriber.closed;) {
          const end = chunk.indexOf(NEWLINE, start) + 1;
          // Also for a whole chunk: a socket's own buffers have another hidden class, which would slow the parser down.
          const part = chunk.subarray(start, end || chunk.length);
          size += part.length;
          if (size > (end ? limit + 1 : limit)) {
            throw new Error(`A watch event is larger than the limit of ${limit / 2 ** 20} MiB`);
          }
          if (!end) return void parts.push(part);
          const line = parts.length === 0 ? part : Buffer.concat([...parts, part], size);
          parts = [];
          size = 0;
          start = end;
          subscriber.next(line);
        }
      }

      function complete(): void {
        if (size > 0) throw new Error('The watch ended in the middle of an event');
      }

      // A cut of an idle watch is routine. One inside an event may come again at that event, so the watch reports it.
      function error(cause: unknown): void {
        if (size > 0 && cause instanceof Error) Object.assign(cause, { isMidEvent: true });
      }

      source.pipe(tap({ next, error, complete }), ignoreElements()).subscribe(subscriber);
    });
}
