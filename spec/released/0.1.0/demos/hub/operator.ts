import { isDeepStrictEqual } from 'node:util';
import {
  concatMap,
  distinctUntilChanged,
  filter,
  interval,
  map,
  merge,
  pipe,
  startWith,
  tap,
  withLatestFrom,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import {
  changes,
  controller,
  generationChanged,
  keyOf,
  mapOldAndNew,
  perCluster,
  reconcile,
  requeueAfter,
  toOwner,
  toSelf,
  type Change,
  type Cluster,
  type ClusterValue,
  type Outcome,
  type Ref,
  type Snapshot,
} from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { FINALIZER, MANAGER, SharedConfig } from './kinds.js';
import { placementOf, updatePlacements } from './placements.js';
import { COPY_LABELS, syncCopy } from './syncCopy.js';

/** The options of {@link hubOperator}. */
export interface HubOperatorOptions {
  /** The one namespace to work in. Default: all. */
  readonly namespace?: string;
  /** Starts a graceful stop. */
  readonly until?: Observable<unknown>;
}

interface Setting extends HubOperatorOptions {
  readonly hub: Cluster;
  readonly spokes$: Observable<readonly Cluster[]>;
  readonly configs$: Observable<Snapshot<SharedConfig>>;
}

/**
 * Copies each SharedConfig of the hub to the spokes that it selects, and removes the copies that it no longer wants.
 *
 * Each spoke has a queue of its own, and the hub's queue never talks to a spoke, so a spoke that is dead or hangs delays
 * no other. They meet in `status.placements`: a spoke's queue keeps its own entry, and the finalizer stays until none
 * is left. So deleting a config waits for a dead spoke that may hold a copy. To give up on that spoke, take it out of
 * the fleet: its placements are dropped, and its copies stay where they are. A spoke whose kubeconfig is unreadable
 * when the operator starts is out of the fleet too.
 *
 * A config's namespace must exist on the spokes. A ConfigMap of its name that has no owner is adopted. `spokes$` is
 * subscribed to several times, so it must be shared and replay its latest list, as `clustersFromSecrets` does.
 */
export function hubOperator(
  hub: Cluster,
  spokes$: Observable<readonly Cluster[]>,
  options: HubOperatorOptions = {},
): Observable<ClusterValue<Outcome>> {
  const { namespace, until } = options;
  const setting = { hub, spokes$, namespace, until, configs$: hub.reflect(SharedConfig, { namespace }) };
  return merge(
    hubQueue(setting).pipe(map((value) => ({ cluster: hub, value }))),
    spokes$.pipe(perCluster((spoke) => spokeQueue(spoke, setting), { until })),
  );
}

/** Keeps the finalizer, and drops the placements of spokes that have left. */
function hubQueue({ hub, spokes$, configs$, namespace, until }: Setting): Observable<Outcome> {
  const keepOnly = (spokes: readonly Cluster[], config: SharedConfig, signal: AbortSignal) =>
    updatePlacements(
      hub,
      config,
      (all) => all.filter(({ spoke }) => spokes.some(({ name }) => name === spoke)),
      signal,
    );

  return controller(hub, SharedConfig, {
    name: MANAGER,
    watch: { namespace },
    stores: { spokes: spokes$ },
    triggers: spokes$.pipe(toEvery(configs$)),
    async reconcile(config, { stores, signal }) {
      await keepOnly(stores.spokes, config, signal);
    },
    finalizer: {
      name: FINALIZER,
      async cleanUp(config, { stores, signal }) {
        const latest = await keepOnly(stores.spokes, config, signal);
        // This means "not yet". Each placement that goes runs the config again, well before the delay is over.
        return latest?.status?.placements?.length ? requeueAfter(60_000) : undefined;
      },
    },
    until,
  });
}

/** Keeps one spoke's copies and placements. All the queues share the hub's one watch. */
function spokeQueue(spoke: Cluster, { hub, spokes$, configs$, namespace, until }: Setting): Observable<Outcome> {
  const copies$ = spoke.reflect(ConfigMap, { namespace, labelSelector: COPY_LABELS, metadataOnly: true });
  const labels$ = spokes$.pipe(
    map(() => spoke.labels),
    distinctUntilChanged(),
  );
  // Other spokes' placements are left out, or each one's report would run all the rest.
  const concernsSpoke = (change: Change<SharedConfig>): boolean =>
    generationChanged(change) ||
    !isDeepStrictEqual(change.before?.metadata.finalizers, change.after?.metadata.finalizers) ||
    !isDeepStrictEqual(placementOf(change.before, spoke), placementOf(change.after, spoke));

  return merge(
    configs$.pipe(changes(), filter(concernsSpoke), mapOldAndNew(toSelf)),
    copies$.pipe(changes(), mapOldAndNew(toOwner(SharedConfig))),
    // The interval is for a copy that came and went while the spoke's watch was down.
    merge(labels$, interval(600_000)).pipe(toEvery(configs$)),
  ).pipe(
    reconcile(
      (ref, { stores: { configs, copies }, signal }) => {
        const config = configs.get(ref);
        return config && syncCopy({ hub, spoke, config, hasCopy: copies?.has(ref) ?? false, signal });
      },
      {
        // Runs do not wait for the spoke's first list, so that one that is down from the start shows as failed.
        stores: { configs: configs$, copies: copies$.pipe(startWith(undefined)) },
        timeout: 10_000,
        backoff: { initial: 500, max: 30_000 },
        until,
      },
    ),
    tap((outcome) => {
      if (outcome.type !== 'retrying' && outcome.type !== 'failed') return;
      spoke.logger.warn({ cluster: spoke.name, key: keyOf(outcome.trigger), err: outcome.error }, 'copy failed');
    }),
  );
}

/** Turns each value into a trigger for every config. Before the first snapshot there is no need: it runs them all. */
function toEvery(configs$: Observable<Snapshot<SharedConfig>>): OperatorFunction<unknown, Ref> {
  return pipe(
    withLatestFrom(configs$),
    concatMap(([, configs]) => configs.list().map(toSelf)),
  );
}
