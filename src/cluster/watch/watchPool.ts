import { isDeepStrictEqual } from 'node:util';
import { BehaviorSubject, map, merge, Observable, Subject, Subscription } from 'rxjs';
import type { Kind } from '../../model/kind.js';
import type { Logger } from '../../model/logger.js';
import { checkOptions } from '../../model/options.js';
import type { ResourceRequest } from '../../model/request.js';
import { shareLatest } from '../../rx/shareLatest.js';
import { storeRules } from '../../store/indexer.js';
import type { ApiClient } from '../client/apiClient.js';
import type { Cluster, Connection } from '../cluster.js';
import type { Discovery } from '../discovery/discovery.js';
import type { Restart } from '../telemetry.js';
import type { Write } from '../writeLog.js';
import { MultiMap } from './multiMap.js';
import { Pauses } from './pauses.js';
import { SharedStores } from './sharedStores.js';
import { SharedWatch } from './sharedWatch.js';
import { watchRules, type ErrorPolicy, type ReflectOptions, type WatchOptions } from './watchOptions.js';
import { watchPlanOf, type WatchPlan } from './watchPlan.js';

type Scope = Pick<Write, 'kind' | 'namespace'>;

/** A cluster's open watches. Subscribers whose options are equal get the same one. */
export class WatchPool {
  private readonly open = new Set<SharedWatch>();
  /** Narrows the search for a watch with an equal plan. */
  private readonly bySelection = new MultiMap<SharedWatch>();
  /** The watches that may see a write. */
  private readonly byScope = new MultiMap<SharedWatch>();
  private readonly pauses: Pauses;
  private readonly stores: SharedStores;
  /** By the list that each one watches. */
  private readonly connections = new Map<ResourceRequest, Connection>();
  /** The list of connections is made only for a subscriber, since each change costs as much as the list is long. */
  private readonly changes = new BehaviorSubject<void>(undefined);
  private readonly restarts = new Subject<Restart>();

  readonly restarts$ = this.restarts.asObservable();
  readonly connections$ = this.changes.pipe(
    map((): readonly Connection[] => Object.freeze([...this.connections.values()])),
    shareLatest(),
  );

  constructor(
    private readonly client: ApiClient,
    private readonly discovery: Discovery,
    private readonly logger: Logger,
  ) {
    this.pauses = new Pauses(client.scheduler);
    this.stores = new SharedStores(logger);
    client.closed$.subscribe(() => {
      for (const watch of [...this.open]) watch.end((member) => member.complete());
      this.changes.complete();
    });
  }

  readonly watch = ((kind: Kind, options: WatchOptions = {}) => {
    checkOptions('watch', options, watchRules);
    return this.viewOf(watchPlanOf('watch', kind, options), options.onError, (watch) => watch.feed.events$);
  }) as Cluster['watch'];

  readonly reflect = ((kind: Kind, options: ReflectOptions = {}) => {
    checkOptions('reflect', options, { ...watchRules, ...storeRules });
    const store = { indexes: { ...options.indexes }, onObjectError: options.onObjectError };
    return this.viewOf(watchPlanOf('reflect', kind, options), options.onError, (watch) => this.stores.of(watch, store));
  }) as Cluster['reflect'];

  cacheSizes(): { readonly kind: Kind; readonly size: number }[] {
    return [...this.open].map(({ plan, size }) => ({ kind: plan.kind, size }));
  }

  whenWatched(write: Write): Observable<void> {
    return merge(...this.covering(write).map((watch) => watch.whenShown(write)));
  }

  isOutOfTouch(scope: Scope): boolean {
    return this.covering(scope).some((watch) => !watch.isLiveIn(scope.namespace));
  }

  private covering({ kind, namespace }: Scope): SharedWatch[] {
    return [...new Set([scopeOf({ kind }), scopeOf({ kind, namespace })])].flatMap((scope) => this.byScope.get(scope));
  }

  private viewOf<V>(
    plan: WatchPlan,
    policy: ErrorPolicy = 'backoff',
    view: (watch: SharedWatch) => Observable<V>,
  ): Observable<V> {
    return new Observable((subscriber) => {
      if (this.client.isClosed) throw this.client.closedError();
      const watch =
        this.bySelection.get(selectionKeyOf(plan)).find((each) => isDeepStrictEqual(each.plan, plan)) ?? this.add(plan);
      watch.join(subscriber, policy, view(watch));
    });
  }

  private add(plan: WatchPlan): SharedWatch {
    const listing = new Subscription();
    const watch: SharedWatch = new SharedWatch(plan, this.client, this.discovery, this.pauses, this.logger, {
      onStart: (connections) => {
        for (const [list, connection] of connections) this.connections.set(list, connection);
        this.changes.next();
      },
      onConnection: (list, connection) => {
        // A logger or a subscriber may have stopped the watch.
        if (!this.open.has(watch)) return;
        this.connections.set(list, connection);
        this.changes.next();
      },
      onRestart: (restart) => this.restarts.next(restart),
      onStop: () => {
        listing.unsubscribe();
        this.open.delete(watch);
        for (const list of plan.lists) this.connections.delete(list);
        this.changes.next();
      },
    });
    this.open.add(watch);
    listing.add(this.bySelection.add(selectionKeyOf(plan), watch));
    for (const list of plan.lists) listing.add(this.byScope.add(scopeOf(list), watch));
    return watch;
  }
}

function selectionKeyOf({ lists }: WatchPlan): string {
  return JSON.stringify(lists.map((list) => [scopeOf(list), list.query]));
}

function scopeOf({ kind, namespace = '' }: Scope): string {
  return `${kind.plural}/${namespace}`;
}
