import { ignoreElements, Observable, tap, type OperatorFunction } from 'rxjs';
import type { Output } from '../../cluster/client/apiClient.js';
import { BoundedText } from './boundedText.js';

const NEWLINE = 0x0a;

/**
 * Cuts a log into lines, without their `\n` or `\r\n`, and each line to `limit` bytes. When the source completes in the
 * middle of a line, that is emitted too, or else given to `onRest`.
 */
export function logLines(limit: number, onRest?: (text: string) => void): OperatorFunction<Output, string> {
  return (source) =>
    new Observable<string>((subscriber) => {
      const line = new BoundedText(limit);

      function next(frame: Output): void {
        if (frame.type !== 'STDOUT') return;
        const { bytes } = frame;
        let start = 0;
        for (let end; !subscriber.closed && (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
          line.add(bytes.subarray(start, end));
          const text = line.take();
          subscriber.next(text.endsWith('\r') ? text.slice(0, -1) : text);
        }
        line.add(bytes.subarray(start));
      }

      function complete(): void {
        if (line.isEmpty) return;
        if (onRest) onRest(line.take());
        else subscriber.next(line.take());
      }

      source.pipe(tap({ next, complete }), ignoreElements()).subscribe(subscriber);
    });
}
