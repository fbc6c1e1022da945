import { Subscription, type Observable, type Subscriber } from 'rxjs';
import type { Sequencer } from '../../rx/sequencer.js';
import { askPolicy } from './callbacks.js';
import { areChanging, type ChangingNamespaces, type WatchedNamespaces } from './namespaces.js';
import type { Follower, NamespaceWatch } from './namespaceWatch.js';
import { WatchFeed } from './watchFeed.js';
import type { ErrorPolicy } from './watchOptions.js';

/** What a {@link SharedWatch} is made from. */
export interface SharedWatchSettings {
  readonly namespaces: WatchedNamespaces;
  /** The checked values of an Observable of namespaces. It never completes. */
  namespacesFrom(source: ChangingNamespaces): Observable<ReadonlySet<string>>;
  /** A subscriber can cause an event while it is told of another. Queueing the second gives all the same order. */
  readonly queue: Sequencer;
  /** The part for a namespace, which other watches may be following already. */
  partFor(namespace: string): NamespaceWatch;
  /** Parts were opened or closed. */
  onConnections(): void;
  /** The watch has stopped, so it must be given no new members. */
  onStop(): void;
}

/** One watch, from its first subscriber (a member) to its last. It is made of a part for each of its namespaces. */
export class SharedWatch implements Follower {
  /** What the members read. It never ends: the watch ends each of `members` directly. */
  readonly feed: WatchFeed;
  readonly parts = new Map<string, NamespaceWatch>();
  /** The users' subscribers. Each has its own error policy, whether it reads `events$` or a store made from it. */
  private readonly members = new Map<Subscriber<never>, ErrorPolicy>();
  private readonly lifetime = new Subscription();
  private hasStarted = false;

  constructor(private readonly settings: SharedWatchSettings) {
    this.feed = new WatchFeed(settings.queue, areChanging(settings.namespaces) ? settings.namespaces : undefined);
  }

  /** Subscribes `member` to `view$`, and keeps the watch open until it leaves. */
  join<V>(member: Subscriber<V>, policy: ErrorPolicy, view$: Observable<V>): void {
    this.members.set(member, policy);
    member.add(() => this.members.delete(member) && this.members.size === 0 && this.stop());
    // The member subscribes before the watch starts, because a transport may answer synchronously.
    view$.subscribe(member);
    if (this.hasStarted || this.lifetime.closed) return;
    this.hasStarted = true;
    const { namespaces, namespacesFrom, queue } = this.settings;
    if (!areChanging(namespaces)) return this.moveTo(new Set(namespaces));
    queue.observe(namespacesFrom(namespaces), this.lifetime, {
      next: (wanted) => this.moveTo(wanted),
      error: (error: unknown) => this.onFailure(error),
      complete: () => undefined,
    });
  }

  /** Stops at once, and lets `finish` end each member when the event that is under way has reached them all. */
  end(finish: (member: Subscriber<never>) => void): void {
    // Stopping comes first, so that a member that subscribes again from its handler gets a new watch.
    this.stop();
    this.settings.queue.run(() => [...this.members.keys()].forEach(finish));
  }

  onFailure(error: unknown): void {
    this.end((member) => member.error(error));
  }

  onSetback(error: unknown, attempt: number): void {
    const leaving = [...this.members].flatMap(([member, policy]) => {
      const verdict = askPolicy(policy, error, attempt);
      return verdict ? [{ member, ...verdict }] : [];
    });
    if (leaving.length === this.members.size) this.stop();
    for (const { member, error: reason } of leaving) member.error(reason);
  }

  /** Opens and closes only the difference. */
  private moveTo(namespaces: ReadonlySet<string>): void {
    const { parts, feed, settings } = this;
    const leaving = [...parts.values()].filter(({ namespace }) => !namespaces.has(namespace));
    const joining = [...namespaces].filter((namespace) => !parts.has(namespace)).map(settings.partFor);
    for (const { namespace } of leaving) parts.delete(namespace);
    for (const part of joining) {
      parts.set(part.namespace, part);
      part.followers.add(this);
    }
    const tell = feed.noteMove(joining, leaving);
    for (const part of leaving) part.release(this);
    if (joining.length + leaving.length > 0) settings.onConnections();
    tell();
    for (const part of joining) part.start();
    feed.settleLater();
  }

  private stop(): void {
    if (this.lifetime.closed) return;
    this.lifetime.unsubscribe();
    this.settings.onStop();
    for (const part of this.parts.values()) part.release(this);
    this.settings.onConnections();
  }
}
