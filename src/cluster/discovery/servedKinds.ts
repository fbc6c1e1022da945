import { concatMap, firstValueFrom } from 'rxjs';
import { deepFreeze } from '../../model/json.js';
import { groupKindOf } from '../../model/kind.js';
import { aFunction, checkOptions } from '../../model/options.js';
import type { Cluster } from '../cluster.js';
import { aCluster } from '../parts.js';
import { requestRules, type RequestOptions } from '../requests/requestOptions.js';
import { warnOnceOf } from '../warnOnce.js';
import { requestReader, whenGroupsAreKnown } from './absence.js';
import { discoverGroups, type DiscoveredVersion, type ServedKind } from './groups.js';

/** The options of {@link servedKinds}. `timeout` is for each of its requests. */
export interface ServedKindsOptions extends RequestOptions {
  /**
   * Hears of each API that is down, such as `metrics.k8s.io/v1beta1`, and whose kinds are therefore left out. If it
   * throws, the call rejects. Default: a warning in the cluster's log.
   */
  readonly onUnknown?: (apiVersion: string) => void;
}

/**
 * Every kind that the server serves now, in each of its versions. They come in the server's order of preference, with the
 * core group first. It needs no RBAC rule, and waits for a server that is starting.
 *
 * ```ts
 * const listable = (await servedKinds(cluster)).filter(({ preferred, verbs }) => preferred && verbs.includes('list'));
 * ```
 */
export async function servedKinds(cluster: Cluster, options: ServedKindsOptions = {}): Promise<readonly ServedKind[]> {
  aCluster(cluster, 'servedKinds: cluster');
  checkOptions('servedKinds', options, { ...requestRules, onUnknown: aFunction });
  const warn = (apiVersion: string): void =>
    warnOnceOf(cluster)({ cluster: cluster.name }, `the API ${apiVersion} is down, so its kinds are unknown`);
  const { signal, timeout, onUnknown = warn } = options;
  const read = requestReader(cluster, { signal, timeout });
  const versions = await firstValueFrom(
    whenGroupsAreKnown(read).pipe(concatMap(() => discoverGroups(read, () => true))),
  );
  for (const { apiVersion, resources } of versions) if (!resources) onUnknown(apiVersion);
  return kindsIn(versions);
}

/** The kinds of `versions`, frozen. A kind's preferred version is the first that has it, which may not be its group's. */
export function kindsIn(versions: readonly DiscoveredVersion[]): readonly ServedKind[] {
  const firstVersions = new Map<string, string>();
  const kinds = versions.flatMap(({ apiVersion, resources = [] }) =>
    resources
      .filter(({ kind }) => kind)
      .map((resource) => {
        const groupKind = groupKindOf({ apiVersion, kind: resource.kind });
        if (!firstVersions.has(groupKind)) firstVersions.set(groupKind, apiVersion);
        return { apiVersion, ...resource, preferred: firstVersions.get(groupKind) === apiVersion };
      }),
  );
  return deepFreeze(kinds);
}
