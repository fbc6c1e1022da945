import { isDeepStrictEqual } from 'node:util';
import { BehaviorSubject, merge, Observable, Subject } from 'rxjs';
import type { Kind } from '../../model/kind.js';
import type { Logger } from '../../model/logger.js';
import { checkOptions } from '../../model/options.js';
import { shareLatest } from '../../rx/shareLatest.js';
import { storeRules } from '../../store/indexer.js';
import type { ApiClient } from '../client/apiClient.js';
import type { Cluster, Connection } from '../cluster.js';
import type { Restart } from '../telemetry.js';
import type { Write } from '../writeLog.js';
import { SharedStores } from './sharedStores.js';
import { SharedWatch } from './sharedWatch.js';
import { watchRules, type ErrorPolicy, type ReflectOptions, type WatchOptions } from './watchOptions.js';
import { watchPlanOf, type WatchPlan } from './watchPlan.js';

/** A cluster's open watches. Subscribers whose options are equal get the same one. */
export class WatchPool {
  private readonly open = new Set<SharedWatch>();
  private readonly stores: SharedStores;
  private readonly connections = new BehaviorSubject<readonly Connection[]>(Object.freeze([]));
  private readonly restarts = new Subject<Restart>();

  readonly restarts$ = this.restarts.asObservable();
  readonly connections$ = this.connections.pipe(shareLatest());

  constructor(
    private readonly client: ApiClient,
    private readonly logger: Logger,
  ) {
    this.stores = new SharedStores(logger);
    client.closed$.subscribe(() => {
      for (const watch of [...this.open]) watch.end((member) => member.complete());
      this.connections.complete();
    });
  }

  readonly watch = ((kind: Kind, options: WatchOptions = {}) => {
    checkOptions('watch', options, watchRules);
    return this.viewOf(watchPlanOf('watch', kind, options), options.onError, (watch) => watch.events$);
  }) as Cluster['watch'];

  readonly reflect = ((kind: Kind, options: ReflectOptions = {}) => {
    checkOptions('reflect', options, { ...watchRules, ...storeRules });
    const store = { indexes: { ...options.indexes }, onObjectError: options.onObjectError };
    return this.viewOf(watchPlanOf('reflect', kind, options), options.onError, (watch) => this.stores.of(watch, store));
  }) as Cluster['reflect'];

  cacheSizes(): { readonly kind: Kind; readonly size: number }[] {
    return [...this.open].map(({ plan, size }) => ({ kind: plan.kind, size }));
  }

  whenWatched(write: Write): Observable<never> {
    const ofKind = [...this.open].filter(({ plan }) => plan.kind.plural === write.kind.plural);
    return merge(...ofKind.map((watch) => watch.whenShown(write)));
  }

  private viewOf<V>(
    plan: WatchPlan,
    policy: ErrorPolicy = 'backoff',
    view: (watch: SharedWatch) => Observable<V>,
  ): Observable<V> {
    return new Observable((subscriber) => {
      if (this.client.isClosed) throw this.client.closedError();
      const watch = [...this.open].find((each) => isDeepStrictEqual(each.plan, plan)) ?? this.add(plan);
      watch.join(subscriber, policy, view(watch));
    });
  }

  private add(plan: WatchPlan): SharedWatch {
    const watch = new SharedWatch(plan, this.client, this.logger, {
      onConnections: () => this.publishConnections(),
      onRestart: (restart) => this.restarts.next(restart),
      onStop: () => {
        this.open.delete(watch);
        this.publishConnections();
      },
    });
    this.open.add(watch);
    return watch;
  }

  private publishConnections(): void {
    this.connections.next(Object.freeze([...this.open].flatMap((watch) => watch.connections)));
  }
}
