import { isDeepStrictEqual } from 'node:util';
import { Observable } from 'rxjs';
import type { Logger, ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject } from '../../model/object.js';
import { scanInputs } from '../../operators/scanStore.js';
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
  readonly plan: StorePlan;
  readonly snapshots$: Observable<Snapshot<KubeObject, string>>;
  subscribers: number;
}

/** The stores behind `reflect`. Subscribers with the same watch and an equal `StorePlan` share one `scanStore`. */
export class SharedStores {
  private readonly open = new WeakMap<SharedWatch, Set<Store>>();

  constructor(private readonly logger: Logger) {}

  of(watch: SharedWatch, plan: StorePlan): Observable<Snapshot<KubeObject, string>> {
    return new Observable((subscriber) => {
      const stores = this.open.get(watch) ?? new Set();
      const store = [...stores].find((each) => isDeepStrictEqual(each.plan, plan)) ?? this.create(watch, plan);
      this.open.set(watch, stores.add(store));
      store.subscribers++;
      subscriber.add(() => --store.subscribers === 0 && stores.delete(store));
      store.snapshots$.subscribe(subscriber);
    });
  }

  private create(watch: SharedWatch, plan: StorePlan): Store {
    const onObjectError = objectErrorReporter(plan.onObjectError, this.logger, 'an index function');
    const snapshots$ = watch.feed.inputs$.pipe(scanInputs({ indexes: plan.indexes, onObjectError }));
    return { plan, snapshots$, subscribers: 0 };
  }
}
