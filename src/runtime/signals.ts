import { constants } from 'node:os';
import { Observable } from 'rxjs';

const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

/** Emits the first SIGTERM or SIGINT. A second, of either kind, ends the process. Unsubscribing removes the listeners. */
export function stopSignal(): Observable<string> {
  return new Observable((subscriber) => {
    let signalled = false;
    for (const name of SIGNALS) {
      const listener = (): void => {
        // Exit directly. Raising the signal again with no handler would not do: the kernel ignores that for PID 1 of a
        // container.
        if (signalled) return process.exit(128 + constants.signals[name]);
        signalled = true;
        subscriber.next(name);
      };
      process.on(name, listener);
      subscriber.add(() => process.off(name, listener));
    }
  });
}
