import { LinkedList, type ListNode } from './linkedList.js';

/** For how long a {@link RecentMap} keeps an entry that is not used. */
export interface Retention {
  /** In milliseconds. */
  readonly maxIdle: number;
  readonly clock: { now(): number };
}

interface Entry<V> {
  readonly key: string;
  readonly value: V;
  readonly usedAt: number;
}

/**
 * A map whose size follows its use. It keeps each entry that was read or set within `maxIdle`, and in any case the
 * `floor` entries that were used last. A fixed size will not do: a queue goes round its keys in order, so with one key
 * too many, each is forgotten just before it is needed. It has no timer, and forgets when it is used. With no
 * `retention` it does have that fixed size, for a cache whose misses do no harm.
 */
export class RecentMap<V> {
  readonly #places = new Map<string, ListNode<Entry<V>>>();
  readonly #byLastUse = new LinkedList<Entry<V>>();

  constructor(
    private readonly floor: number,
    private readonly retention: Retention = { maxIdle: -1, clock: { now: () => 0 } },
  ) {}

  get size(): number {
    return this.#places.size;
  }

  get(key: string): V | undefined {
    this.#forgetIdle();
    const value = this.#places.get(key)?.value.value;
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: string, value: V): void {
    const place = this.#places.get(key);
    if (place) this.#byLastUse.remove(place);
    this.#places.set(key, this.#byLastUse.push({ key, value, usedAt: this.retention.clock.now() }));
    this.#forgetIdle();
  }

  #forgetIdle(): void {
    const { maxIdle, clock } = this.retention;
    const now = clock.now();
    while (this.size > this.floor) {
      const { key, usedAt } = this.#byLastUse.first!;
      if (now - usedAt <= maxIdle) return;
      this.#byLastUse.remove(this.#places.get(key)!);
      this.#places.delete(key);
    }
  }
}
