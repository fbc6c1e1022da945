import { Subscription, type Observer, type SchedulerLike } from 'rxjs';
import { cloneJson } from '../../../model/json.js';
import type { WatchFrame } from '../../../model/transport.js';
import { scheduleAfter } from '../../../rx/scheduling.js';
import { withMetadata } from '../document.js';
import { expired, Refusal } from '../refusal.js';
import type { Commit } from '../storage/storage.js';
import { Audience, type Listener } from './audience.js';
import { blankOf } from './body.js';
import type { Call } from './call.js';
import { candidatesOf, numberIn, present, versionOf } from './read.js';
import { selectionOf } from './selection.js';

/** How long after a change that a watch did not see it gets a bookmark. */
const BOOKMARK_DELAY = 60_000;

interface Watcher extends Listener {
  readonly observer: Observer<WatchFrame>;
  /** It gets the changes after this version, which may be one that the server has yet to reach. */
  readonly from: number;
  readonly subscription: Subscription;
  bookmark?: Subscription;
}

/**
 * The open watches of one server. Frames wait in one queue until {@link flush}, so an observer that writes from its
 * callback never sees a later change before an earlier one, and neither does any other.
 */
export class Watches {
  /** By collection. A watch is curious while it has no bookmark on its way. */
  private readonly audiences = new Map<string, Audience<Watcher>>();
  private readonly outbox: (() => void)[] = [];
  private flushing = false;

  constructor(private readonly scheduler: SchedulerLike) {}

  /** Opens a watch, or throws its refusal. */
  open(call: Call, observer: Observer<WatchFrame>): Subscription {
    const { storage, resource } = call;
    const [from, timeout] = [versionOf(call), numberIn(call, 'timeoutSeconds')];
    const watcher: Watcher = { call, observer, from, selection: selectionOf(call), subscription: new Subscription() };
    const audience = this.audienceOf(resource.collection);
    audience.add(watcher);
    watcher.subscription.add(() => audience.delete(watcher));
    this.send(watcher, { type: 'OPENED' });

    const oldest = storage.oldestVersion(resource.collection);
    if (from === 0) {
      const { collection } = resource;
      for (const after of candidatesOf(call, watcher.selection, storage.list(collection)))
        this.offer(watcher, { collection, version: storage.version, after });
    } else if (from < oldest) this.end(watcher, expired(`too old resource version: ${from} (${oldest})`));
    else for (const commit of storage.since(resource.collection, from)) this.offer(watcher, commit);

    if (timeout > 0) {
      this.later(watcher, timeout * 1000, () => {
        this.sendBookmark(watcher);
        this.end(watcher);
      });
    }
    return watcher.subscription;
  }

  publish(commit: Commit): void {
    for (const watcher of this.audienceOf(commit.collection).of(commit)) this.offer(watcher, commit);
  }

  /** Ends the watches of one collection, as the server does when a definition changes. */
  endAll(collection: string): void {
    for (const watcher of this.audienceOf(collection).all()) this.end(watcher);
  }

  /** Delivers the waiting frames, unless a caller further up the stack is doing so. */
  flush(): void {
    if (this.flushing) return;
    this.flushing = true;
    let next = 0;
    try {
      while (next < this.outbox.length) this.outbox[next++]!();
    } finally {
      this.outbox.splice(0, next);
      this.flushing = false;
    }
  }

  private audienceOf(collection: string): Audience<Watcher> {
    let audience = this.audiences.get(collection);
    if (!audience) this.audiences.set(collection, (audience = new Audience()));
    return audience;
  }

  private offer(watcher: Watcher, { version, before, after }: Commit): void {
    const { call, selection, from } = watcher;
    if (version <= from || watcher.subscription.closed) return;
    if (call.namespace && call.namespace !== (after ?? before)!.metadata.namespace) return this.planBookmark(watcher);
    try {
      const [old, next] = [before, after]
        .map((object) => object && call.converter.fromStored(object, call.resource))
        .map((object) => (object && selection.selects(object) ? present(call, object) : undefined));
      if (next) this.send(watcher, { type: old ? 'MODIFIED' : 'ADDED', object: next });
      else if (old)
        this.send(watcher, { type: 'DELETED', object: withMetadata(old, { resourceVersion: String(version) }) });
      else this.planBookmark(watcher);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.end(watcher, error);
    }
  }

  private planBookmark(watcher: Watcher): void {
    watcher.bookmark ??= this.later(watcher, BOOKMARK_DELAY, () => this.sendBookmark(watcher));
    this.audienceOf(watcher.call.resource.collection).curious.delete(watcher);
  }

  private sendBookmark(watcher: Watcher): void {
    const { call, from } = watcher;
    watcher.bookmark = undefined;
    this.audienceOf(call.resource.collection).curious.add(watcher);
    if (call.query.allowWatchBookmarks !== 'true' || call.storage.version < from) return;
    const bookmark = withMetadata(blankOf(call.resource), { resourceVersion: String(call.storage.version) });
    this.send(watcher, { type: 'BOOKMARK', object: present(call, bookmark) });
  }

  private send({ observer }: Watcher, frame: WatchFrame): void {
    this.outbox.push(() => observer.next(cloneJson(frame)));
  }

  private end(watcher: Watcher, refusal?: Refusal): void {
    if (refusal) this.send(watcher, { type: 'ERROR', object: refusal.reply.body });
    watcher.subscription.unsubscribe();
    this.outbox.push(() => watcher.observer.complete());
  }

  private later({ subscription }: Watcher, delay: number, work: () => void): Subscription {
    const timer = scheduleAfter(this.scheduler, delay, () => {
      work();
      this.flush();
    });
    subscription.add(timer);
    return timer;
  }
}
