import { applyResources, defineResources, deleteResources, manifest, matches, requeueAfter } from 'rxkube';
import type { Cluster, Requeue } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { FINALIZER, MANAGER, SharedConfig, type Placement } from './kinds.js';
import { placementOf, updatePlacements } from './placements.js';

/** Every copy has these labels, so that a spoke's watch can leave out all other ConfigMaps. */
export const COPY_LABELS = { 'app.kubernetes.io/managed-by': MANAGER };

const resources = defineResources(SharedConfig, { copies: ConfigMap });

/** One run: one SharedConfig, on one spoke. */
export interface Sync {
  readonly hub: Cluster;
  readonly spoke: Cluster;
  readonly config: SharedConfig;
  /** Whether the spoke's watch shows a copy. */
  readonly hasCopy: boolean;
  readonly signal: AbortSignal;
}

/**
 * Makes the spoke hold a copy or none, and tells the result in the spoke's placement.
 *
 * | selected, and not being deleted | has a placement or a copy | step |
 * |---|---|---|
 * | yes | either | place |
 * | no | yes | withdraw |
 * | no | no | nothing, so a spoke that is down holds up no config that it never had |
 */
export async function syncCopy(sync: Sync): Promise<Requeue | void> {
  const { spoke, config, hasCopy, signal } = sync;
  try {
    if (!config.metadata.deletionTimestamp && matches(config.spec.clusters, spoke.labels)) return await place(sync);
    if (placementOf(config, spoke) || hasCopy) return await withdraw(sync);
  } catch (error) {
    // A timeout is the spoke's failure, and is reported without the spent signal. Any other abort is a shutdown.
    const timedOut = signal.reason?.name === 'TimeoutError';
    const message = error instanceof Error ? error.message : String(error);
    await report(sync, { state: 'Failed', message }, timedOut ? undefined : signal);
    throw error;
  }
}

async function place(sync: Sync): Promise<void> {
  const { hub, spoke, config, signal } = sync;
  // The finalizer and the placement come before the copy. So wherever a crash strikes, no copy is forgotten.
  if (!config.metadata.finalizers?.includes(FINALIZER)) return;
  // The store may still show a placement that the run before has removed, so this asks the server.
  const live = await hub.get(SharedConfig, config, { signal });
  if (live?.metadata.uid !== config.metadata.uid) return;
  const placed = placementOf(live, spoke) ? live : await report(sync, { state: 'Pending' }, signal, live);
  if (!placed) return;

  const copy = manifest(ConfigMap, {
    metadata: { name: config.metadata.name, labels: COPY_LABELS },
    data: config.spec.data,
  });
  await applyResources(hub, resources.prepare(config, { copies: [copy] }), targetOf(sync));
  await report(sync, { state: 'Synced' }, signal, placed);
}

async function withdraw(sync: Sync): Promise<Requeue | void> {
  const { gone } = await deleteResources(sync.hub, resources, sync.config, targetOf(sync));
  await report(sync, gone ? undefined : { state: 'Removing' }, sync.signal);
  if (!gone) return requeueAfter(5_000);
}

function targetOf({ spoke, signal }: Sync) {
  // A copy is in its config's namespace, so no others need searching.
  return { fieldManager: MANAGER, target: spoke, namespaces: [], signal };
}

/** Sets this spoke's placement, or removes it. `latest` is the newest version of the config that the run knows. */
function report(
  { hub, spoke, config }: Sync,
  result: Pick<Placement, 'state' | 'message'> | undefined,
  signal: AbortSignal | undefined,
  latest = config,
): Promise<SharedConfig | undefined> {
  const own = result ? [{ spoke: spoke.name, ...result, observedGeneration: config.metadata.generation }] : [];
  return updatePlacements(hub, latest, (all) => [...all.filter((one) => one.spoke !== spoke.name), ...own], signal);
}
