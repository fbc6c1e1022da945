import { Observable, type SchedulerLike, type Subscription } from 'rxjs';
import { readRequired } from '../../kubeconfig/localFile.js';
import type { FileRef } from '../../kubeconfig/mapping.js';
import { messageOf } from '../../model/errors/errors.js';
import { scheduleAfter } from '../../rx/scheduling.js';

/** A file's bytes, or why it could not be read. */
export type Reading = { readonly bytes: Buffer } | { readonly bytes?: undefined; readonly error: unknown };

/**
 * Reads a file at once and then every `interval`. It emits the first reading, and each later one that differs, once two
 * in a row agree: a file that is half written may still parse, and would look like clusters that left.
 *
 * It polls because `fs.watch` loses a file that is replaced, as those of a mounted Secret are.
 */
export function followFile(file: FileRef, interval: number, scheduler: SchedulerLike): Observable<Reading> {
  return new Observable((subscriber) => {
    let emitted: Reading | undefined;
    let previous: Reading | undefined;
    let timer: Subscription | undefined;

    function consider(reading: Reading): void {
      if (subscriber.closed) return;
      const isNews = !emitted || (agree(reading, previous) && !agree(reading, emitted));
      previous = reading;
      timer = scheduleAfter(scheduler, interval, poll);
      if (isNews) subscriber.next((emitted = reading));
    }

    function poll(): void {
      void readRequired(file).then(
        (bytes) => consider({ bytes }),
        (error: unknown) => consider({ error }),
      );
    }

    poll();
    return () => timer?.unsubscribe();
  });
}

function agree(a: Reading, b: Reading | undefined): boolean {
  if (a.bytes) return b?.bytes !== undefined && a.bytes.equals(b.bytes);
  return b !== undefined && !b.bytes && messageOf(a.error) === messageOf(b.error);
}
