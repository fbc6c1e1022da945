import { merge, Subject, tap, type Observable, type SchedulerLike } from 'rxjs';
import { isSameValue } from '../../model/sameValue.js';
import { mapBursts } from '../../rx/mapBursts.js';
import { ReadIndex, type Step } from '../../store/reads/readIndex.js';
import { recording, type Read, type World } from '../../store/reads/recording.js';
import { isSnapshot } from '../../store/snapshot.js';
import type { Stores } from './latestStores.js';

type Key = string | number;

/** The key of `trigger` must run again, because what its last run read from `store` has changed. */
export interface StaleRun<K> {
  readonly trigger: K;
  readonly store: string;
}

interface OpenRun<K> {
  readonly trigger: K;
  readonly world: World;
  readonly reads: Read[];
}

export const NOTHING_TRACKED: World = Object.freeze({});

/** What the last run of each key read from the option `tracked`, for one subscription. */
export class TrackedReads<K> {
  readonly #names: readonly string[];
  readonly #latest = new Map<string, unknown>();
  readonly #open = new Map<Key, OpenRun<K>>();
  readonly #index = new ReadIndex<Key>();
  /** The trigger of each key that is in the index. */
  readonly #triggers = new Map<Key, K>();
  readonly #steps = new Subject<Step>();
  readonly #staleAtEnd = new Subject<StaleRun<K>>();

  /** The tracked Observables, named `tracked.NAME`, for the queue to follow. It learns their values from that. */
  readonly stores: Stores;
  readonly stale$: Observable<StaleRun<K>>;

  constructor(tracked: Stores, scheduler: SchedulerLike) {
    this.#names = Object.keys(tracked);
    this.stores = Object.fromEntries(
      this.#names.map((name) => [`tracked.${name}`, tracked[name]!.pipe(tap((value) => this.#note(name, value)))]),
    );
    const touched$ = this.#steps.pipe(mapBursts(() => (steps) => this.#touchedBy(steps), scheduler));
    this.stale$ = merge(touched$, this.#staleAtEnd);
  }

  /**
   * Gives a run's `context.tracked`. `values` are those of {@link stores}, and of any others, when the attempt began.
   * `around` may have held the run back until it timed out: its outcome is then past, and the last run's reads stay.
   */
  begin(key: Key, trigger: K, values: World, run: { readonly signal: AbortSignal }): World {
    if (this.#names.length === 0) return NOTHING_TRACKED;
    const world = Object.fromEntries(this.#names.map((name) => [name, values[`tracked.${name}`]]));
    if (run.signal.aborted) return world;
    this.forget(key);
    this.#open.set(key, { trigger, world, reads: [] });
    // The run's code may keep the snapshots, and read them after it has ended.
    const onRead = (read: Read) => this.#open.get(key)?.world === world && this.#open.get(key)!.reads.push(read);
    return recording(world, onRead);
  }

  /** Call it when the run has ended, however it did. */
  end(key: Key): void {
    const run = this.#open.get(key);
    if (!run) return;
    this.#open.delete(key);
    const { trigger, world, reads } = run;
    if (reads.length === 0) return;
    this.#index.set(key, reads);
    this.#triggers.set(key, trigger);
    const stale = reads.find((read) => !holdsStill(read, world[read.store], this.#latest.get(read.store)));
    if (stale) this.#staleAtEnd.next({ trigger, store: stale.store });
  }

  /** Call it when the key will not run, as when its object is gone. */
  forget(key: Key): void {
    this.#open.delete(key);
    if (this.#triggers.delete(key)) this.#index.set(key, []);
  }

  #note(store: string, newer: unknown): void {
    const older = this.#latest.get(store);
    this.#latest.set(store, newer);
    if (this.#triggers.size > 0) this.#steps.next({ store, older, newer });
  }

  *#touchedBy(steps: readonly Step[]): Iterator<StaleRun<K> | undefined> {
    for (const touch of this.#index.touchedBy(steps)) {
      // A key may have begun another run, or gone, during a pause.
      const isStale = touch && this.#triggers.has(touch.reader);
      yield isStale ? { trigger: this.#triggers.get(touch.reader)!, store: touch.store } : undefined;
    }
  }
}

/** Whether `read` gives the same in `newer` as it did in `older`. */
function holdsStill({ result, repeat }: Read, older: unknown, newer: unknown): boolean {
  if (Object.is(older, newer)) return true;
  return repeat !== undefined && isSnapshot(newer) && isSameValue(result, repeat(newer));
}
