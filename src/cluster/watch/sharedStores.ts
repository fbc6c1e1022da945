import { isDeepStrictEqual } from 'node:util';
import { Observable } from 'rxjs';
import type { Logger, ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject } from '../../model/object.js';
import { scanStore } from '../../operators/scanStore.js';
import type { IndexFunction } from '../../store/indexer.js';
import type { Snapshot } from '../../store/snapshot.js';
import { objectErrorReporter } from './callbacks.js';
import type { SharedWatch } from './sharedWatch.js';

/** What makes one store of a watch differ from another. */
export interface StorePlan {
  readonly indexes: Readonly<Record<string, IndexFunction<KubeObject>>>;
  readonly onObjectError: ObjectErrorHandler | undefined;
}

interface Store {
  readonly watch: SharedWatch;
  readonly plan: StorePlan;
  readonly snapshots$: Observable<Snapshot<KubeObject, string>>;
  subscribers: number;
}

/** The stores behind `reflect`. Subscribers with the same watch and an equal `StorePlan` share one `scanStore`. */
export class SharedStores {
  private readonly open = new Set<Store>();

  constructor(private readonly logger: Logger) {}

  of(watch: SharedWatch, plan: StorePlan): Observable<Snapshot<KubeObject, string>> {
    return new Observable((subscriber) => {
      const store =
        [...this.open].find((each) => each.watch === watch && isDeepStrictEqual(each.plan, plan)) ??
        this.add(watch, plan);
      store.subscribers++;
      subscriber.add(() => --store.subscribers === 0 && this.open.delete(store));
      store.snapshots$.subscribe(subscriber);
    });
  }

  private add(watch: SharedWatch, plan: StorePlan): Store {
    const onObjectError = objectErrorReporter(plan.onObjectError, this.logger, 'an index function');
    const snapshots$ = watch.events$.pipe(scanStore({ indexes: plan.indexes, onObjectError }));
    const store = { watch, plan, snapshots$, subscribers: 0 };
    this.open.add(store);
    return store;
  }
}
