import { Observable, type OperatorFunction } from 'rxjs';
import { Sequencer } from './sequencer.js';

/**
 * Emits the values that a function gives for each source value. `start` makes that function once per subscription, so
 * it can keep state. A throw from it is the stream's error.
 *
 * A notification that the source raises meanwhile waits its turn. `concatMap` does that too, but it recurses once per
 * waiting value, and lets an error overtake them.
 */
export function mapToMany<T, R>(start: () => (value: T) => Iterable<R>): OperatorFunction<T, R> {
  return (source) =>
    new Observable((subscriber) => {
      const project = start();
      new Sequencer().observe(source, subscriber, {
        next(value) {
          try {
            for (const result of project(value)) {
              subscriber.next(result);
              if (subscriber.closed) return;
            }
          } catch (error) {
            subscriber.error(error);
          }
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
