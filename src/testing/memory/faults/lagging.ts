import { Observable, type MonoTypeOperatorFunction, type SchedulerLike, type Subscription } from 'rxjs';
import type { WatchFrame } from '../../../model/transport.js';
import { scheduleAfter } from '../../../rx/scheduling.js';

/**
 * Delivers a watch's events, and its end, `delayOf()` ms after they came, and in order. With no delay it delivers them
 * at once. `changes$` says when the delay may have changed, which counts for the waiting events too. An error passes at
 * once, and they are lost.
 */
export function lagging(
  delayOf: () => number,
  changes$: Observable<unknown>,
  scheduler: SchedulerLike,
): MonoTypeOperatorFunction<WatchFrame> {
  return (source) =>
    new Observable((subscriber) => {
      const waiting: { readonly came: number; readonly frame?: WatchFrame }[] = [];
      let timer: Subscription | undefined;
      let delivering = false;

      function deliver(): void {
        if (delivering) return;
        delivering = true;
        timer?.unsubscribe();
        while (waiting.length > 0 && !subscriber.closed) {
          const { came, frame } = waiting[0]!;
          const delay = frame?.type === 'OPENED' || frame?.type === 'REFUSED' ? 0 : delayOf();
          const left = delay && came + delay - scheduler.now();
          if (left > 0) {
            subscriber.add((timer = scheduleAfter(scheduler, left, deliver)));
            break;
          }
          waiting.shift();
          if (frame) subscriber.next(frame);
          else subscriber.complete();
        }
        delivering = false;
      }

      function receive(frame?: WatchFrame): void {
        waiting.push({ came: scheduler.now(), frame });
        deliver();
      }

      subscriber.add(changes$.subscribe(deliver));
      return source.subscribe({ next: receive, complete: receive, error: (error) => subscriber.error(error) });
    });
}
