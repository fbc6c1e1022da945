import { isConflict, isNotFound, type Cluster } from 'rxkube';
import { MANAGER, SharedConfig, type Placement } from './kinds.js';

export function placementOf(config: SharedConfig | undefined, spoke: Cluster): Placement | undefined {
  return config?.status?.placements?.find((placement) => placement.spoke === spoke.name);
}

/**
 * Gives the status the placements that `update` makes of its present ones, and sends nothing when they are the same.
 * It resolves to the latest version of `config`, or to `undefined` when that is gone or was created again.
 *
 * Every spoke writes to this one list, so conflicts are routine. Each means that another writer got through, and is
 * settled here by reading again: to fail the run would repeat its work on the spoke, and after a backoff.
 */
export async function updatePlacements(
  hub: Cluster,
  config: SharedConfig,
  update: (placements: readonly Placement[]) => readonly Placement[],
  signal?: AbortSignal,
): Promise<SharedConfig | undefined> {
  let latest: SharedConfig | undefined = config;
  while (latest?.metadata.uid === config.metadata.uid) {
    const placements = update(latest.status?.placements ?? []).toSorted((a, b) => (a.spoke < b.spoke ? -1 : 1));
    try {
      return await hub.patchStatus(SharedConfig, latest, { placements }, { fieldManager: MANAGER, signal });
    } catch (error) {
      if (!isConflict(error) && !isNotFound(error)) throw error;
      const { resourceVersion }: SharedConfig['metadata'] = latest.metadata;
      latest = await hub.get(SharedConfig, config, { signal });
      // Nobody else wrote, so the next try would fail in the same way.
      if (latest?.metadata.resourceVersion === resourceVersion) throw error;
    }
  }
  return undefined;
}
