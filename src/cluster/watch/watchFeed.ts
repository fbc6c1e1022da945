import { Observable, type Subscriber } from 'rxjs';
import type { KubeObject, WatchEvent } from '../../model/object.js';
import type { Sequencer } from '../../rx/sequencer.js';
import type { StoreInput } from '../../store/store.js';
import type { ObjectCache } from './objectCache.js';

type Reader =
  | { readonly isStore: true; readonly subscriber: Subscriber<StoreInput<KubeObject>> }
  | { readonly isStore: false; readonly subscriber: Subscriber<WatchEvent<KubeObject>> };

/**
 * After an outage every namespace lists again, and a `SYNC` of them all for each would be quadratic. So with more
 * namespaces than this, a new list comes as events, unless there are more than {@link MOST_EVENTS}.
 */
const FEW_NAMESPACES = 10;
const MOST_EVENTS = 1000;

/**
 * Tells the readers of one watch what happens to its caches, of which each namespace has one. Once all have listed, a
 * new reader first gets a `SYNC`. Its Observables never error or complete. Call its methods in tasks of `queue`.
 */
export class WatchFeed {
  private readonly readers = new Set<Reader>();
  /** A copy of `readers`, so that one that subscribes during an emission does not get that event. */
  private audience: readonly Reader[] | undefined;
  private readonly unlisted: Set<ObjectCache>;

  /** The events as users see them. */
  readonly events$ = new Observable<WatchEvent<KubeObject>>((subscriber) => this.add({ isStore: false, subscriber }));
  /** The events, with the steps of each list in place of its `SYNC`, so that a store can work page by page. */
  readonly inputs$ = new Observable<StoreInput<KubeObject>>((subscriber) => this.add({ isStore: true, subscriber }));

  constructor(
    private readonly caches: readonly ObjectCache[],
    private readonly queue: Sequencer,
  ) {
    this.unlisted = new Set(caches);
  }

  private get isSynced(): boolean {
    return this.unlisted.size === 0;
  }

  tellEvent(event: WatchEvent<KubeObject>): void {
    if (!this.isSynced) return;
    Object.freeze(event);
    for (const { subscriber } of this.currentReaders()) subscriber.next(event);
  }

  tellPage(namespace: string | undefined, objects: readonly KubeObject[]): void {
    const step = { type: 'PAGE', namespace: this.partOf(namespace), objects } as const;
    for (const reader of this.currentReaders()) if (reader.isStore) reader.subscriber.next(step);
  }

  /** `cache` has new contents, and `differences` gives the events that would have led to them. */
  tellList(namespace: string | undefined, cache: ObjectCache, differences: () => WatchEvent<KubeObject>[]): void {
    const part = this.partOf(namespace);
    this.unlisted.delete(cache);
    if (!this.isSynced) return;
    let objects: readonly KubeObject[] | undefined;
    let events: readonly WatchEvent<KubeObject>[] | undefined;
    for (const reader of this.currentReaders()) {
      if (reader.isStore) {
        objects ??= part === undefined ? this.allObjects() : cache.objects();
        reader.subscriber.next({ type: 'LISTED', namespace: part, objects });
      } else {
        events ??= this.eventsOfList(part, differences);
        for (const event of events) reader.subscriber.next(Object.freeze(event));
      }
    }
  }

  /** As {@link tellList}, for a cache that was emptied. A first `SYNC` is made of lists alone. */
  tellEmptied(namespace: string | undefined, cache: ObjectCache, differences: () => WatchEvent<KubeObject>[]): void {
    if (this.isSynced) this.tellList(namespace, cache, differences);
    else this.unlisted.add(cache);
  }

  private add(reader: Reader): void {
    this.readers.add(reader);
    this.audience = undefined;
    reader.subscriber.add(() => {
      this.readers.delete(reader);
      this.audience = undefined;
    });
    if (!this.isSynced) return;
    // The caches change only in tasks of `queue`, so this `SYNC` covers exactly the events that the reader has missed.
    const catchUp = (): void => reader.subscriber.next(this.wholeState());
    if (this.queue.busy) catchUp();
    else this.queue.run(catchUp);
  }

  private currentReaders(): readonly Reader[] {
    return (this.audience ??= [...this.readers]);
  }

  /** `namespace` when its list replaces only a part of what the readers have. */
  private partOf(namespace: string | undefined): string | undefined {
    return this.isSynced && this.caches.length > 1 ? namespace : undefined;
  }

  private eventsOfList(
    part: string | undefined,
    differences: () => WatchEvent<KubeObject>[],
  ): WatchEvent<KubeObject>[] {
    const events = part !== undefined && this.caches.length > FEW_NAMESPACES ? differences() : undefined;
    return events && events.length <= MOST_EVENTS ? events : [this.wholeState()];
  }

  private wholeState(): WatchEvent<KubeObject> {
    return Object.freeze({ type: 'SYNC', objects: Object.freeze(this.allObjects()) });
  }

  private allObjects(): KubeObject[] {
    return this.caches.flatMap((cache) => cache.objects());
  }
}
