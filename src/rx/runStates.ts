import { Observable, Subscription } from 'rxjs';
import { Sequencer } from './sequencer.js';

/**
 * Runs `step` on `initial`, then on the one state that each step emits, until unsubscribed. Synchronous steps do not grow
 * the stack, as they do with `expand` or `repeat`.
 */
export function runStates<S>(initial: S, step: (state: S) => Observable<S>): Observable<never> {
  return new Observable((subscriber) => {
    const steps = new Sequencer();
    let current = Subscription.EMPTY;
    const enter = (state: S): void =>
      steps.run(() => {
        current.unsubscribe();
        if (subscriber.closed) return;
        current = step(state).subscribe({ next: enter, error: (error: unknown) => subscriber.error(error) });
        subscriber.add(current);
      });
    enter(initial);
  });
}
