import { EMPTY, ReplaySubject, takeUntil, type Observable } from 'rxjs';
import { KubeConfigError } from '../../model/errors/errors.js';
import { withLogFields, type Logger } from '../../model/logger.js';
import { NAMESPACE_NAME } from '../../model/paths.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Sequencer } from '../../rx/sequencer.js';
import type { ApiClient } from '../client/apiClient.js';
import type { Connection, ConnectionState } from '../cluster.js';
import type { Discovery } from '../discovery/discovery.js';
import type { Restart } from '../telemetry.js';
import type { Write } from '../writeLog.js';
import { objectErrorReporter } from './callbacks.js';
import { listWatch } from './listWatch.js';
import type { Notice } from './notice.js';
import { ObjectCache } from './objectCache.js';
import type { Pauses } from './pauses.js';
import { Progress } from './progress.js';
import type { Telling, WatchFeed } from './watchFeed.js';
import type { WatchPlan } from './watchPlan.js';

/** What all the watches of a cluster work with, and report to. */
export interface WatchSurroundings {
  readonly client: ApiClient;
  readonly discovery: Discovery;
  readonly pauses: Pauses;
  readonly logger: Logger;
  /** A connection has a new state, or some were opened or closed. */
  onConnections(): void;
  onRestart(restart: Restart): void;
}

/** A watch of which a {@link NamespaceWatch} is a part. */
export interface Follower {
  readonly feed: WatchFeed;
  /** The connection has failed `attempt` times in a row, and will be tried again. */
  onSetback(error: unknown, attempt: number): void;
  /** The connection has given up. */
  onFailure(error: unknown): void;
}

/** A routine setback is worth a warning when it has come this many times in a row. */
const WARN_AFTER = 3;

/** The connection and the objects of one namespace, or of all at once. Each watch that includes it follows it. */
export class NamespaceWatch {
  readonly followers = new Set<Follower>();
  readonly list: ResourceRequest;
  readonly cache: ObjectCache;
  connection: Connection;
  /** Whether a new follower may take `cache` for a list. It may not after a 404 has emptied it. */
  isListed = false;

  private readonly progress: Progress;
  private readonly logger: Logger;
  private readonly stopped$ = new ReplaySubject<void>(1);
  private phase: 'new' | 'running' | 'stopped' = 'new';

  /** What `cache` holds changes only in tasks of `queue`. */
  constructor(
    private readonly plan: WatchPlan,
    readonly namespace: string,
    private readonly queue: Sequencer,
    private readonly surroundings: WatchSurroundings,
    private readonly onStop: () => void,
  ) {
    const { kind, dropManagedFields, transform } = plan;
    const onObjectError = objectErrorReporter(plan.onObjectError, surroundings.logger, 'transform');
    this.list = { ...plan.list, namespace: namespace || undefined };
    this.cache = new ObjectCache({ ...this.list, dropManagedFields }, transform, onObjectError);
    this.progress = new Progress(this.list, this.cache);
    this.logger = withLogFields(surroundings.logger, { kind: kind.kind, ...(namespace && { namespace }) });
    this.connection = this.connectionIn({ state: 'syncing' });
  }

  /** Connects, unless it has before. */
  start(): void {
    if (this.phase !== 'new') return;
    this.phase = 'running';
    const { plan, list, cache } = this;
    // The server answers for any name, with an empty list.
    if (list.namespace && !NAMESPACE_NAME.test(list.namespace)) {
      this.logger.warn({}, 'no namespace can have this name, so the watch stays empty');
    }
    const { client, discovery, pauses } = this.surroundings;
    const { decoding } = cache;
    const settings = { ...plan, client, discovery, pauses, list, decoding, holdsObjects: () => cache.size > 0 };
    listWatch(settings, (notice) => this.queue.run(() => this.handle(notice)))
      .pipe(takeUntil(this.stopped$))
      .subscribe({ error: (error: unknown) => this.fail(error) });
  }

  /** Completes when the followers have been told of `write`, or never will be. */
  whenShown(write: Write): Observable<void> {
    // Runs wait for a store's first list, so a write seldom meets one. But a namespace can leave and join again during a
    // run, and its list may then be older than that run's write.
    const isJoining = () =>
      this.connection.state === 'syncing' && [...this.followers].some(({ feed }) => feed.isChanging);
    return this.cache.synced || isJoining() ? this.progress.whenShown(write) : EMPTY;
  }

  /** Stops after the last follower has left. */
  release(follower: Follower): void {
    if (this.followers.delete(follower) && this.followers.size === 0) this.stop();
  }

  private get isStopped(): boolean {
    return this.phase === 'stopped';
  }

  private stop(): void {
    if (this.isStopped) return;
    this.phase = 'stopped';
    this.stopped$.next();
    this.onStop();
    this.progress.close();
  }

  private fail(error: unknown): void {
    // Stopping comes first, so that whoever subscribes again from a handler gets a new connection.
    this.stop();
    for (const follower of [...this.followers]) follower.onFailure(error);
  }

  private handle(notice: Notice): void {
    if (this.isStopped) return;
    const { namespace, cache, progress, logger } = this;
    switch (notice.type) {
      case 'ADDED':
      case 'MODIFIED':
      case 'DELETED': {
        const event = cache.apply(notice.type, notice.object, notice.like);
        if (event) this.noteInFeeds((feed) => feed.noteEvent(event))();
        return progress.reach(notice.object.metadata);
      }
      case 'listing':
        cache.dropPages();
        progress.expectList();
        if (this.connection.state === 'live') this.setState({ state: 'syncing' });
        return;
      case 'page': {
        const objects = cache.addPage(notice.items);
        return this.noteInFeeds((feed) => feed.notePage(namespace, objects))();
      }
      case 'listed':
        this.finishList();
        return progress.finishList(notice.version);
      case 'unserved':
        cache.dropPages();
        this.finishList();
        return progress.close();
      case 'absent': {
        logger.warn({}, 'the server no longer has this kind, so its objects count as deleted');
        cache.dropPages();
        const differences = cache.finishList();
        this.isListed = false;
        this.noteInFeeds((feed) => feed.noteEmptied(namespace, cache, differences))();
        return progress.close();
      }
      case 'OPENED':
        return this.setLive();
      case 'replaced':
        return this.surroundings.onRestart({ kind: this.plan.kind, reason: notice.reason });
      case 'rewound':
        return logger.warn({}, "the server's history went backwards, as after restoring a backup; listing again");
      case 'setback':
        return this.handleSetback(notice);
    }
  }

  private finishList(): void {
    const differences = this.cache.finishList();
    this.isListed = true;
    const tell = this.noteInFeeds((feed) => feed.noteList(this.namespace, this.cache, differences));
    this.setLive();
    tell();
  }

  private noteInFeeds(note: (feed: WatchFeed) => Telling): Telling {
    const tellings: Telling[] = [];
    for (const { feed } of this.followers) tellings.push(note(feed));
    return () => tellings.forEach((tell) => tell());
  }

  private handleSetback({ setback, error, attempt, delay, resumes }: Notice & { type: 'setback' }): void {
    const { kind, backoff } = this.plan;
    if (!resumes) this.progress.expectList();
    if (setback === 'error') {
      if (error instanceof KubeConfigError || attempt >= backoff.maxAttempts) return this.fail(error);
      for (const follower of [...this.followers]) follower.onSetback(error, attempt);
      if (this.isStopped) return;
    }
    this.surroundings.onRestart({ kind, reason: setback === 'starting' ? 'error' : setback });
    if (delay === 0) return;
    const level = setback === 'error' || attempt >= WARN_AFTER ? 'warn' : 'debug';
    this.logger[level]({ err: error, attempt, delay }, 'watch failed, and will be tried again');
    this.setState({ state: 'retrying', error, delay, attempt });
  }

  private setLive(): void {
    if (this.connection.state === 'retrying') this.logger.info({}, 'watch is live again');
    if (this.connection.state !== 'live') this.setState({ state: 'live' });
  }

  private setState(state: ConnectionState): void {
    this.connection = this.connectionIn(state);
    // A logger or a subscriber may have stopped the watch.
    if (!this.isStopped) this.surroundings.onConnections();
  }

  private connectionIn(state: ConnectionState): Connection {
    const { kind, namespace } = this.list;
    return Object.freeze({ kind, ...(namespace && { namespace }), ...state });
  }
}
