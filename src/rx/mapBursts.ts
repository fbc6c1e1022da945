import { Observable, type OperatorFunction, type SchedulerLike, type Subscription } from 'rxjs';
import { feed } from './feed.js';
import { scheduleAfter } from './scheduling.js';

/** How many steps are taken before the event loop gets a turn. */
export const SLICE_STEPS = 2_000;
/** Each value pays for this many, so ordinary traffic never waits, and a flood cannot outrun its own processing. */
const STEPS_PER_VALUE = 16;

/**
 * Emits what a generator yields for the source's values, and pauses it for the event loop when that takes many steps.
 * Yielding `undefined` is a step that emits nothing. `start` makes the generator function once per subscription.
 *
 * A value is normally handled at once and alone. Those that come during a pause are given to the function together, as
 * one burst. Completion waits for the last step; an error, of the source or the function, does not.
 */
export function mapBursts<T, R>(
  start: () => (burst: readonly T[]) => Iterator<R | undefined>,
  scheduler: SchedulerLike,
): OperatorFunction<T, R> {
  return (source) =>
    new Observable((subscriber) => {
      const project = start();
      const waiting: T[] = [];
      let steps: Iterator<R | undefined> | undefined;
      let stepsLeft = SLICE_STEPS;
      let pause: Subscription | undefined;
      let isWorking = false;
      let isComplete = false;

      function work(moreSteps: number): void {
        stepsLeft = Math.min(SLICE_STEPS, stepsLeft + moreSteps);
        if (isWorking) return;
        isWorking = true;
        try {
          while ((steps || waiting.length > 0) && stepsLeft > 0 && !subscriber.closed) step();
        } catch (error) {
          subscriber.error(error);
        }
        isWorking = false;
        if (subscriber.closed) return;
        if (steps || waiting.length > 0) pause ??= scheduleAfter(scheduler, 0, resume);
        else if (isComplete) subscriber.complete();
      }

      function step(): void {
        stepsLeft--;
        const { done, value } = (steps ??= project(waiting.splice(0))).next() as IteratorYieldResult<R | undefined>;
        if (done) steps = undefined;
        else if (value !== undefined) subscriber.next(value);
      }

      function resume(): void {
        pause = undefined;
        work(SLICE_STEPS);
      }

      subscriber.add(() => pause?.unsubscribe());
      feed(source, subscriber, {
        next(value) {
          waiting.push(value);
          work(STEPS_PER_VALUE);
        },
        complete() {
          isComplete = true;
          work(0);
        },
      });
    });
}
