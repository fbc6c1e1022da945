import type { Cluster } from '../cluster/cluster.js';
import { warnOnceOf } from '../cluster/warnOnce.js';
import { onBehalfOf, withScope } from '../cluster/writeScope.js';
import { groupKindOf, type Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import { coverageOf } from '../store/coverage.js';
import type { ChildCaches, ChildSnapshot } from './children/childCache.js';
import { deleteChildren, isDeletable, type FoundChild } from './children/deleteChildren.js';
import { gapWarnings, leftBehindWarnings, unsearchedWarnings, unwatchedWarning } from './children/leftovers.js';
import { listChildren } from './children/listChildren.js';
import { checkNotCollected, checkOwnerCurrent, isOwnerCurrent, ownerChecksOf } from './children/liveOwner.js';
import { noteClaimant } from './children/otherClaimants.js';
import { inTiers } from './children/tiers.js';
import { applyChild, createChildOnce } from './children/writeChild.js';
import { isCreateOnce, type CreateOnce } from './createOnce.js';
import { childKindsOf } from './defineResources.js';
import { withoutManagedFields } from './objectRequests.js';
import { ObjectWriter } from './objectWriter.js';
import { identityOf } from './prepare.js';
import {
  asApplied,
  checkStage,
  type Applied,
  type ChildBody,
  type Prepared,
  type Resources,
  type ResourceSet,
  type Slots,
} from './resources.js';
import { applierOf, type Applier, type ResourcesOptions } from './applier.js';

interface WantedChild {
  readonly slot: string;
  readonly kind: Kind;
  readonly body: ChildBody;
  readonly generate?: CreateOnce<KubeObject>['generate'];
}

/**
 * Makes the children of an owner what was prepared, and deletes those that are no longer wanted.
 *
 * ```ts
 * const applied = await applyResources(cluster, resources.prepare(app, children), { fieldManager: 'web-app' });
 * ```
 *
 * `cluster` is the owner's. Each declared kind is listed, and each child that is missing, was edited or should change
 * is written with a forced server-side apply, tier by tier. Then the children that this owner, field manager and set
 * wrote earlier and no longer want are deleted, unless a live read shows that the owner has changed since. What it may
 * have left behind is logged as a warning, once.
 *
 * It rejects with an `ApiError` that names the child when the server refuses one, and with an `OwnershipError` when one
 * belongs to someone else. Then no later tier is written and nothing is pruned. Calling it again is always safe.
 *
 * With `dryRun` it gives the children as they would be, and stores nothing. Nor does `updateStatus` with that result.
 */
export function applyResources<O extends KubeObject, S extends Slots>(
  cluster: Cluster,
  prepared: Resources<O, S, Prepared>,
  options: ResourcesOptions,
): Promise<Resources<O, S, Applied>> {
  return onBehalfOf(prepared?.owner, options?.signal, () => apply(cluster, prepared, options));
}

/** Options of {@link applyWithCaches}. */
export interface CachedApplyOptions extends ResourcesOptions {
  /** The caches of the children in the owner's cluster. They are not used when `target` is another cluster. */
  readonly cached?: ChildCaches;
  /** Hears of a wanted child in a namespace that its cache has not listed, and may list later. */
  readonly onUnlisted?: (kind: Kind, namespace: string) => void;
  /** The writer that the owner already has. Default: a new one. */
  readonly ownerWriter?: ObjectWriter;
}

/**
 * {@link applyResources} with caches in place of lists, so that a call that changes nothing sends no request.
 *
 * A stale cache never causes a wrong write, but can put off a right one: the caller must call again when the cache
 * changes. A child outside the namespaces of its kind's cache is read in each call, and not pruned.
 */
export function applyWithCaches<O extends KubeObject, S extends Slots>(
  cluster: Cluster,
  prepared: Resources<O, S, Prepared>,
  { cached, onUnlisted, ownerWriter, ...options }: CachedApplyOptions,
): Promise<Resources<O, S, Applied>> {
  return apply(cluster, prepared, options, { cached, onUnlisted, ownerWriter });
}

async function apply<O extends KubeObject, S extends Slots>(
  cluster: Cluster,
  prepared: Resources<O, S, Prepared>,
  options: ResourcesOptions,
  { cached, onUnlisted, ownerWriter }: Omit<CachedApplyOptions, keyof ResourcesOptions> = {},
): Promise<Resources<O, S, Applied>> {
  checkStage('applyResources', prepared, 'prepared');
  const { set, owner } = prepared;
  const applier = applierOf('applyResources', cluster, set, owner, options);
  applier.signal?.throwIfAborted();
  checkNotCollected(applier);
  noteClaimant(applier);

  const wanted = wantedChildrenOf(prepared);
  const cacheOf: ChildCaches = (kind) => (applier.target === applier.cluster ? cached?.(kind) : undefined);
  const lists = childKindsOf(set).map((kind) => findChildren(applier, kind, wanted, cacheOf(kind)));
  const found = new Map((await Promise.all(lists)).flat().map((child) => [identityOf(child.object), child]));

  const ownerChecks = ownerChecksOf(applier);
  const results = new Map<WantedChild, KubeObject>();
  await inTiers(
    wanted,
    ({ slot }) => set.tiers[slot]!,
    async (child) => {
      const { kind, body, generate } = child;
      const { namespace } = body.metadata;
      const coverage = coverageOf(cacheOf(kind));
      const uncached = !!namespace && coverage.stateOf(namespace) !== 'listed';
      if (uncached && coverage.source) onUnlisted?.(kind, namespace);
      const write = { applier, ownerChecks, kind, body, uncached, known: found.get(identityOf(body))?.object };
      results.set(child, await (generate ? createChildOnce(write, generate) : applyChild(write)));
    },
  );

  for (const { body } of wanted) found.delete(identityOf(body));
  await prune(applier, set, [...found.values()]);

  const childrenIn = (slot: string) =>
    wanted.filter((child) => child.slot === slot).map((child) => withoutManagedFields(results.get(child)!));
  const children = Object.fromEntries(Object.keys(set.slots).map((slot) => [slot, childrenIn(slot)]));
  return asApplied(prepared, children, { writer: ownerWriter ?? new ObjectWriter(owner), dryRun: applier.dryRun });
}

async function prune<O extends KubeObject, S extends Slots>(
  applier: Applier,
  set: ResourceSet<O, S>,
  unwanted: readonly FoundChild[],
): Promise<void> {
  for (const warning of leftBehindWarnings(applier, unwanted)) warnOnce(applier, warning);
  const deletable = unwanted.filter(({ object }) => isDeletable(applier, object));
  // If the owner has changed since it was prepared, another replica may have written these children for the new spec.
  if (deletable.length === 0 || !(await isOwnerCurrent(applier))) return;
  await withScope({ recheck: () => checkOwnerCurrent(applier) }, () => deleteChildren(applier, set, deletable));
}

function warnOnce({ cluster, target }: Applier, message: string): void {
  warnOnceOf(cluster)({ cluster: target.name }, message);
}

function wantedChildrenOf<O extends KubeObject, S extends Slots>({
  set,
  children,
}: Resources<O, S, Prepared>): WantedChild[] {
  return Object.entries(set.slots).flatMap(([slot, kind]) =>
    (children[slot] as readonly unknown[]).map((item) =>
      isCreateOnce(item)
        ? { slot, kind, body: item.manifest as ChildBody, generate: item.generate }
        : { slot, kind, body: item as ChildBody },
    ),
  );
}

async function findChildren(
  applier: Applier,
  kind: Kind,
  wanted: readonly WantedChild[],
  cache: ChildSnapshot | undefined,
): Promise<readonly FoundChild[]> {
  const ofKind = wanted.filter((child) => groupKindOf(child.kind) === groupKindOf(kind));
  const namespaces = ofKind.map(({ body }) => body.metadata.namespace);
  if (cache) {
    for (const namespace of kind.namespaced ? new Set([...namespaces, ...(applier.namespaces ?? [])]) : []) {
      if (!namespace || coverageOf(cache).stateOf(namespace) !== 'unwatched') continue;
      warnOnce(applier, unwatchedWarning(applier, kind, namespace));
    }
    return cache.byIndex('ownerUid', applier.owner.metadata.uid).map((object) => ({ kind, object }));
  }
  const list = await listChildren(applier, kind, namespaces);
  const warnings = [...gapWarnings(applier, list), ...unsearchedWarnings(applier, kind, namespaces)];
  for (const warning of warnings) warnOnce(applier, warning);
  return list.children;
}
