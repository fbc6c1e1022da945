import { EMPTY, merge, ReplaySubject, takeUntil, type Observable, type Subscriber } from 'rxjs';
import { KubeConfigError } from '../../model/errors/errors.js';
import { withLogFields, type Logger } from '../../model/logger.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Decoding } from '../../model/transport.js';
import { Sequencer } from '../../rx/sequencer.js';
import type { ApiClient } from '../client/apiClient.js';
import type { Connection, ConnectionState } from '../cluster.js';
import type { Discovery } from '../discovery/discovery.js';
import type { Restart } from '../telemetry.js';
import type { Write } from '../writeLog.js';
import { askPolicy, objectErrorReporter } from './callbacks.js';
import { listWatch } from './listWatch.js';
import type { Notice } from './notice.js';
import { ObjectCache } from './objectCache.js';
import type { Pauses } from './pauses.js';
import { Progress } from './progress.js';
import { WatchFeed } from './watchFeed.js';
import type { ErrorPolicy } from './watchOptions.js';
import type { WatchPlan } from './watchPlan.js';

/** What a shared watch tells the pool that holds it. */
export interface WatchListener {
  /** The connection for one of the plan's lists has a new state. */
  onConnection(list: ResourceRequest, connection: Connection): void;
  onStart(connections: readonly (readonly [ResourceRequest, Connection])[]): void;
  onRestart(restart: Restart): void;
  /** The watch has stopped, so the pool must not give it new subscribers. */
  onStop(): void;
}

/** One namespace of a watch. */
interface NamespaceWatch {
  readonly list: ResourceRequest;
  readonly decoding: Decoding;
  readonly cache: ObjectCache;
  readonly progress: Progress;
  readonly logger: Logger;
  connection: Connection;
}

/** A routine setback is worth a warning when it has come this many times in a row. */
const WARN_AFTER = 3;

/**
 * One watch, from its first subscriber (a member) to its last: its connections, its objects, and the order of its
 * events.
 */
export class SharedWatch {
  /** The users' subscribers. Each has its own error policy, whether it reads `events$` or a store made from it. */
  private readonly members = new Map<Subscriber<never>, ErrorPolicy>();
  private readonly namespaceWatches: readonly NamespaceWatch[];
  private readonly byNamespace: ReadonlyMap<string | undefined, NamespaceWatch>;
  /** A subscriber can cause an event while it is told of another. Queueing the second gives all the same order. */
  private readonly queue = new Sequencer();
  private readonly stopped$ = new ReplaySubject<void>(1);
  private phase: 'new' | 'running' | 'stopped' = 'new';

  /** What the members read. It never ends: the watch ends each of `members` directly. */
  readonly feed: WatchFeed;

  constructor(
    readonly plan: WatchPlan,
    private readonly client: ApiClient,
    private readonly discovery: Discovery,
    private readonly pauses: Pauses,
    logger: Logger,
    private readonly listener: WatchListener,
  ) {
    const onObjectError = objectErrorReporter(plan.onObjectError, logger, 'transform');
    const { dropManagedFields } = plan;
    this.namespaceWatches = plan.lists.map((list) => {
      const cache = new ObjectCache({ ...list, dropManagedFields }, plan.transform, onObjectError);
      return {
        list,
        decoding: { dropManagedFields, readSpec: cache.readSpec },
        cache,
        progress: new Progress(list, cache),
        logger: withLogFields(logger, { kind: plan.kind.kind, ...(list.namespace && { namespace: list.namespace }) }),
        connection: connectionOf(list, { state: 'syncing' }),
      };
    });
    this.byNamespace = new Map(this.namespaceWatches.map((each) => [each.list.namespace, each]));
    this.feed = new WatchFeed(
      this.namespaceWatches.map(({ cache }) => cache),
      this.queue,
    );
  }

  get size(): number {
    return this.namespaceWatches.reduce((sum, namespaceWatch) => sum + namespaceWatch.cache.size, 0);
  }

  /** Completes when subscribers have been told of `write`, or the watch stops. */
  whenShown(write: Write): Observable<void> {
    return this.covering(write.namespace)?.progress.whenShown(write) ?? EMPTY;
  }

  isLiveIn(namespace: string | undefined): boolean {
    return this.covering(namespace)?.connection.state === 'live';
  }

  /** Subscribes `member` to `view$`, and keeps the watch open until it leaves. */
  join<V>(member: Subscriber<V>, policy: ErrorPolicy, view$: Observable<V>): void {
    this.members.set(member, policy);
    member.add(() => this.members.delete(member) && this.members.size === 0 && this.stop());
    // The member subscribes before the watch starts, because a transport may answer synchronously.
    view$.subscribe(member);
    if (this.phase !== 'new') return;
    this.phase = 'running';
    this.listener.onStart(this.namespaceWatches.map(({ list, connection }) => [list, connection]));
    const { client, discovery, pauses, plan } = this;
    const connections = this.namespaceWatches.map((namespaceWatch) => {
      const { list, decoding, cache } = namespaceWatch;
      const settings = { ...plan, client, discovery, pauses, list, decoding, holdsObjects: () => cache.size > 0 };
      return listWatch(settings, (notice) => this.queue.run(() => this.handle(namespaceWatch, notice)));
    });
    merge(...connections)
      .pipe(takeUntil(this.stopped$))
      .subscribe({ error: (error: unknown) => this.end((each) => each.error(error)) });
  }

  /** Stops at once, and lets `finish` end each member when the event that is under way has reached them all. */
  end(finish: (member: Subscriber<never>) => void): void {
    // Stopping comes first, so that a member that subscribes again from its handler gets a new watch.
    this.stop();
    this.queue.run(() => [...this.members.keys()].forEach(finish));
  }

  private covering(namespace: string | undefined): NamespaceWatch | undefined {
    return this.byNamespace.get(undefined) ?? this.byNamespace.get(namespace);
  }

  private stop(): void {
    if (this.phase === 'stopped') return;
    this.phase = 'stopped';
    this.stopped$.next();
    this.listener.onStop();
    for (const { progress } of this.namespaceWatches) progress.close();
  }

  private handle(namespaceWatch: NamespaceWatch, notice: Notice): void {
    if (this.phase === 'stopped') return;
    const { list, cache, progress, logger } = namespaceWatch;
    switch (notice.type) {
      case 'ADDED':
      case 'MODIFIED':
      case 'DELETED': {
        const event = cache.apply(notice.type, notice.object);
        if (event) this.feed.tellEvent(event);
        return progress.reach(notice.object.metadata);
      }
      case 'listing':
        cache.dropPages();
        progress.expectList();
        if (namespaceWatch.connection.state === 'live') this.setState(namespaceWatch, { state: 'syncing' });
        return;
      case 'page':
        return this.feed.tellPage(list.namespace, cache.addPage(notice.items));
      case 'listed': {
        const differences = cache.finishList();
        this.setLive(namespaceWatch);
        this.feed.tellList(list.namespace, cache, differences);
        return progress.finishList(notice.version);
      }
      case 'absent':
        logger.warn({}, 'the server no longer has this kind, so its objects count as deleted');
        cache.dropPages();
        this.feed.tellEmptied(list.namespace, cache, cache.finishList());
        return progress.close();
      case 'unserved': {
        cache.dropPages();
        const differences = cache.finishList();
        this.setLive(namespaceWatch);
        this.feed.tellList(list.namespace, cache, differences);
        return progress.close();
      }
      case 'OPENED':
        return this.setLive(namespaceWatch);
      case 'replaced':
        return this.listener.onRestart({ kind: this.plan.kind, reason: notice.reason });
      case 'rewound':
        return logger.warn({}, "the server's history went backwards, as after restoring a backup; listing again");
      case 'setback':
        return this.handleSetback(namespaceWatch, notice);
    }
  }

  private handleSetback(
    namespaceWatch: NamespaceWatch,
    { setback, error, attempt, delay, resumes }: Notice & { type: 'setback' },
  ): void {
    const { kind, backoff } = this.plan;
    if (!resumes) namespaceWatch.progress.expectList();
    if (setback === 'error') {
      if (error instanceof KubeConfigError || attempt >= backoff.maxAttempts) {
        return this.end((member) => member.error(error));
      }
      const leaving = [...this.members].flatMap(([member, policy]) => {
        const verdict = askPolicy(policy, error, attempt);
        return verdict ? [{ member, ...verdict }] : [];
      });
      if (leaving.length === this.members.size) this.stop();
      for (const { member, error: reason } of leaving) member.error(reason);
      if (this.phase === 'stopped') return;
    }
    this.listener.onRestart({ kind, reason: setback === 'starting' ? 'error' : setback });
    if (delay === 0) return;
    const level = setback === 'error' || attempt >= WARN_AFTER ? 'warn' : 'debug';
    namespaceWatch.logger[level]({ err: error, attempt, delay }, 'watch failed, and will be tried again');
    this.setState(namespaceWatch, { state: 'retrying', error, delay, attempt });
  }

  private setLive(namespaceWatch: NamespaceWatch): void {
    if (namespaceWatch.connection.state === 'retrying') namespaceWatch.logger.info({}, 'watch is live again');
    if (namespaceWatch.connection.state !== 'live') this.setState(namespaceWatch, { state: 'live' });
  }

  private setState(namespaceWatch: NamespaceWatch, state: ConnectionState): void {
    namespaceWatch.connection = connectionOf(namespaceWatch.list, state);
    this.listener.onConnection(namespaceWatch.list, namespaceWatch.connection);
  }
}

function connectionOf({ kind, namespace }: ResourceRequest, state: ConnectionState): Connection {
  return Object.freeze({ kind, ...(namespace && { namespace }), ...state });
}
