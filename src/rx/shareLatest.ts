import { Observable, Subscription, type MonoTypeOperatorFunction, type Subscriber } from 'rxjs';
import { Sequencer } from './sequencer.js';

/**
 * Shares one subscription to the source. A late subscriber gets the latest value at once. When the last subscriber
 * leaves, or the source ends, all is forgotten and the next subscriber starts afresh.
 *
 * Unlike with `shareReplay`, a value that the source raises during an emission, or during the replay to a late
 * subscriber, waits until that has ended. So every subscriber sees the same order.
 */
export function shareLatest<T>(): MonoTypeOperatorFunction<T> {
  return (source) => {
    let current: Share<T> | undefined;
    return new Observable((subscriber) => {
      if (current) return current.join(subscriber);
      const share = (current = new Share<T>(() => (current = undefined)));
      // Join first: a synchronous source emits while it is being connected.
      share.join(subscriber);
      share.connect(source);
    });
  };
}

/** One subscription to the source, and those who share it. */
class Share<T> {
  readonly #subscribers = new Set<Subscriber<T>>();
  readonly #sequencer = new Sequencer();
  readonly #lifetime: Subscription;
  #latest: { readonly value: T } | undefined;

  constructor(onEnd: () => void) {
    this.#lifetime = new Subscription(onEnd);
  }

  join(subscriber: Subscriber<T>): void {
    this.#subscribers.add(subscriber);
    subscriber.add(() => {
      this.#subscribers.delete(subscriber);
      if (this.#subscribers.size === 0) this.#lifetime.unsubscribe();
    });
    const latest = this.#latest;
    if (!latest) return;
    // The replay must be synchronous, and newer values must wait for it. A busy sequencer already holds them back, and
    // would delay the replay if it were queued.
    if (this.#sequencer.busy) subscriber.next(latest.value);
    else this.#sequencer.run(() => subscriber.next(latest.value));
  }

  connect(source: Observable<T>): void {
    this.#sequencer.observe(source, this.#lifetime, {
      next: (value) => {
        this.#latest = { value };
        // Loop over a copy: a subscriber that joins during the loop gets this value as its replay, and must not get it
        // twice.
        for (const subscriber of [...this.#subscribers]) subscriber.next(value);
      },
      error: (error: unknown) => this.#end((subscriber) => subscriber.error(error)),
      complete: () => this.#end((subscriber) => subscriber.complete()),
    });
  }

  #end(notify: (subscriber: Subscriber<T>) => void): void {
    // End first, so that a subscriber who retries at once gets a new subscription to the source.
    this.#lifetime.unsubscribe();
    for (const subscriber of [...this.#subscribers]) notify(subscriber);
  }
}
