import { Observable, type Subscriber } from 'rxjs';
import type { KubeObject, WatchEvent } from '../../model/object.js';
import type { Sequencer } from '../../rx/sequencer.js';
import { Coverage } from '../../store/coverage.js';
import type { ListStep, StoreInput } from '../../store/store.js';
import type { ObjectCache } from './objectCache.js';

type Reader =
  | { readonly isStore: true; readonly subscriber: Subscriber<StoreInput<KubeObject>> }
  | { readonly isStore: false; readonly subscriber: Subscriber<WatchEvent<KubeObject>> };

/** One namespace of a watch. */
interface Part {
  readonly namespace: string;
  readonly cache: ObjectCache;
  readonly isListed: boolean;
}

type Differences = () => WatchEvent<KubeObject>[];

/**
 * Tells a change to the readers that a feed had when it took note of it. One cache can be behind several feeds, and all
 * take note before any tells. So a reader that subscribes from a handler has the change in its `SYNC`, and not again.
 */
export type Telling = () => void;

const NOTHING: Telling = () => undefined;
const none = (): never[] => [];

/**
 * After an outage every namespace lists again, and a `SYNC` of them all for each would be quadratic. So with more
 * namespaces than this, or changing ones, a list comes as events, unless those are more than {@link MOST_EVENTS}
 * and over a tenth of all the objects.
 */
const FEW_NAMESPACES = 10;
const MOST_EVENTS = 1000;

/**
 * Tells the readers of one watch what happens to its caches, of which each namespace has one. Once it has synced, a new
 * reader first gets a `SYNC`. Its Observables never error or complete. Once it has synced, call its methods only in tasks
 * of `queue`.
 */
export class WatchFeed {
  private readonly readers = new Set<Reader>();
  /** A copy of `readers`, which is made again only when they change. */
  private audience: readonly Reader[] | undefined;
  /** Each namespace, with its cache once that has listed. */
  private readonly caches = new Map<string, ObjectCache | undefined>();
  private coverage: Coverage;
  /** What the readers were last told; `undefined` until the feed has synced. */
  private toldCoverage: Coverage | undefined;

  /** The events as users see them. */
  readonly events$ = new Observable<WatchEvent<KubeObject>>((subscriber) => this.add({ isStore: false, subscriber }));
  /** The events, with the steps of each list in place of its `SYNC`, so that a store can work page by page. */
  readonly inputs$ = new Observable<StoreInput<KubeObject>>((subscriber) => this.add({ isStore: true, subscriber }));

  /** `source` is the Observable whose namespaces the watch follows, if they can change. */
  constructor(
    private readonly queue: Sequencer,
    private readonly source: object | undefined,
  ) {
    this.coverage = new Coverage(source);
  }

  get isChanging(): boolean {
    return this.source !== undefined;
  }

  private get isSynced(): boolean {
    return this.toldCoverage !== undefined;
  }

  noteEvent(event: WatchEvent<KubeObject>): Telling {
    if (!this.isSynced) return NOTHING;
    const readers = this.currentReaders();
    Object.freeze(event);
    return () => readers.forEach(({ subscriber }) => subscriber.next(event));
  }

  notePage(namespace: string, objects: readonly KubeObject[]): Telling {
    const step = { type: 'PAGE', namespace: this.isSynced ? this.scopeOfList(namespace) : undefined, objects } as const;
    const readers = this.currentReaders();
    return () => readers.forEach((reader) => reader.isStore && reader.subscriber.next(step));
  }

  /** `cache` has new contents, and `differences` gives the events that would have led to them. */
  noteList(namespace: string, cache: ObjectCache, differences: Differences): Telling {
    if (!this.caches.get(namespace)) this.cover([[namespace, cache]]);
    if (!this.isSynced) {
      // Changing namespaces do not wait for each other, but those whose lists are in `queue` already sync together.
      return this.isChanging ? () => this.settleLater() : this.noteSettled();
    }
    const asEvents = this.isChanging || this.caches.size > FEW_NAMESPACES;
    return this.telling(
      () => [listStep(this.scopeOfList(namespace), cache.objects())],
      asEvents ? differences : undefined,
    );
  }

  /** As {@link noteList}, for a cache that was emptied after a 404. That is no namespace's first list. */
  noteEmptied(namespace: string, cache: ObjectCache, differences: Differences): Telling {
    if (!this.caches.get(namespace)) return NOTHING;
    if (this.isSynced) return this.noteList(namespace, cache, differences);
    this.cover([[namespace, undefined]]);
    return NOTHING;
  }

  /** The watch has other namespaces now. One that joins may have been listed for another watch. */
  noteMove(joining: readonly Part[], leaving: readonly Part[]): Telling {
    const left = leaving.flatMap(({ namespace }) => this.caches.get(namespace) ?? []);
    const listed = joining.filter(({ isListed }) => isListed);
    this.cover(
      joining.map(({ namespace, cache, isListed }) => [namespace, isListed ? cache : undefined]),
      leaving.map(({ namespace }) => namespace),
    );
    if (!this.isSynced || leaving.length + listed.length === 0) return NOTHING;
    return this.telling(
      () => [
        ...leaving.map(({ namespace }) => listStep(namespace, [])),
        ...listed.map(({ namespace, cache }) => listStep(namespace, cache.objects())),
      ],
      () => [
        ...left.flatMap((cache) => cache.objects()).map((object) => ({ type: 'DELETED' as const, object })),
        ...listed.flatMap(({ cache }) => cache.objects()).map((object) => ({ type: 'ADDED' as const, object })),
      ],
    );
  }

  /** After the tasks that are in `queue` now: syncs if it can, or tells the stores which namespaces are pending. */
  settleLater(): void {
    this.queue.run(() => this.noteSettled()());
  }

  private noteSettled(): Telling {
    if (this.isSynced) return this.coverage === this.toldCoverage ? NOTHING : this.telling(none, none);
    const canSync = this.coverage.count('pending') === 0 || (this.isChanging && this.coverage.count('listed') > 0);
    return canSync ? this.telling(() => [listStep(undefined, this.allObjects())]) : NOTHING;
  }

  private cover(caches: readonly (readonly [string, ObjectCache | undefined])[], gone: readonly string[] = []): void {
    if (caches.length + gone.length === 0) return;
    for (const namespace of gone) this.caches.delete(namespace);
    for (const [namespace, cache] of caches) this.caches.set(namespace, cache);
    this.coverage = this.coverage.with([
      ...gone.map((namespace) => [namespace, 'unwatched'] as const),
      ...caches.map(([namespace, cache]) => [namespace, cache ? 'listed' : 'pending'] as const),
    ]);
  }

  /** Stores get `lists`. Other readers get `differences`, or else a `SYNC`. Each is made only if it has a reader. */
  private telling(lists: () => ListStep<KubeObject>[], differences?: Differences): Telling {
    const readers = this.currentReaders();
    const coverage = (this.toldCoverage = this.coverage);
    let input: StoreInput<KubeObject> | undefined;
    let events: readonly WatchEvent<KubeObject>[] | undefined;
    return () => {
      for (const reader of readers) {
        if (reader.isStore) reader.subscriber.next((input ??= { type: 'COVERED', lists: lists(), coverage }));
        else for (const event of (events ??= this.fewOrSync(differences?.()))) reader.subscriber.next(event);
      }
    };
  }

  private add(reader: Reader): void {
    this.readers.add(reader);
    this.audience = undefined;
    reader.subscriber.add(() => {
      this.readers.delete(reader);
      this.audience = undefined;
    });
    const coverage = this.toldCoverage;
    if (!coverage) return;
    // The caches change only in tasks of `queue`, so this covers exactly the events that the reader has missed.
    const catchUp = (): void =>
      reader.isStore
        ? reader.subscriber.next({ type: 'COVERED', lists: [listStep(undefined, this.allObjects())], coverage })
        : reader.subscriber.next(this.wholeState());
    if (this.queue.busy) catchUp();
    else this.queue.run(catchUp);
  }

  private currentReaders(): readonly Reader[] {
    return (this.audience ??= [...this.readers]);
  }

  /** `namespace` when its list replaces only a part of what the readers have. */
  private scopeOfList(namespace: string): string | undefined {
    return this.isChanging || this.caches.size > 1 ? namespace : undefined;
  }

  private fewOrSync(events: WatchEvent<KubeObject>[] | undefined): readonly WatchEvent<KubeObject>[] {
    const total = () => [...this.caches.values()].reduce((sum, cache) => sum + (cache?.size ?? 0), 0);
    const areFew = events && (events.length <= MOST_EVENTS || events.length <= total() / 10);
    return areFew ? events.map((event) => Object.freeze(event)) : [this.wholeState()];
  }

  private wholeState(): WatchEvent<KubeObject> {
    return Object.freeze({ type: 'SYNC', objects: Object.freeze(this.allObjects()) });
  }

  private allObjects(): KubeObject[] {
    return [...this.caches.values()].flatMap((cache) => cache?.objects() ?? []);
  }
}

function listStep(namespace: string | undefined, objects: readonly KubeObject[]): ListStep<KubeObject> {
  return { type: 'LISTED', namespace, objects };
}
