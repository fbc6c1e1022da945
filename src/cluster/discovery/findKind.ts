import { firstValueFrom, merge } from 'rxjs';
import { groupOf } from '../../model/kind.js';
import { checkOptions } from '../../model/options.js';
import { whenAborted } from '../../rx/cancellation.js';
import { after } from '../../rx/scheduling.js';
import type { Cluster } from '../cluster.js';
import { aCluster, schedulerOf } from '../parts.js';
import { requestRules, type RequestOptions } from '../requests/requestOptions.js';
import { isWholeGroup, requestReader, whenGroupsAreKnown } from './absence.js';
import { discoverGroups, type DiscoveredVersion, type ReadPath, type ServedKind } from './groups.js';
import { kindQueryOf, type KindQuery } from './kindQuery.js';
import { kindsIn } from './servedKinds.js';

/**
 * While a CRD comes or goes, the paths of discovery disagree for a moment. So a miss that is in doubt is looked at again
 * this often, and this far apart.
 */
const RETRIES = 2;
const RETRY_DELAY = 500;

/**
 * Finds a kind by the `apiVersion` and `kind` of a manifest or an owner reference, or by text as kubectl does.
 *
 * ```ts
 * await findKind(cluster, { apiVersion: 'apps/v1', kind: 'Deployment' });
 * await findKind(cluster, 'deploy'); // or 'Deployment', 'deployments.apps', 'deployments.v1.apps'
 * ```
 *
 * Text gets the server's preferred group and version, unless it names them. The result is `undefined` only when the kind
 * is proven not to be served: it rejects when the kind was not found and may be in an API that is down. It needs no RBAC
 * rule, and asks the server each time. `timeout` is for each of its requests.
 */
export async function findKind(
  cluster: Cluster,
  kind: string | { readonly apiVersion: string; readonly kind: string },
  options: RequestOptions = {},
): Promise<ServedKind | undefined> {
  aCluster(cluster, 'findKind: cluster');
  const query = kindQueryOf(kind);
  checkOptions('findKind', options, requestRules);
  const read = requestReader(cluster, options);

  async function look(): Promise<{ found: ServedKind | undefined; versions: readonly DiscoveredVersion[] }> {
    const versions = query.narrow(await firstValueFrom(discoverGroups(read, query.mayBeIn)));
    return { found: query.pick(kindsIn(versions)), versions };
  }

  const first = await look();
  if (first.found) return first.found;
  // A server that is starting leaves groups out of its list, so only a list from after its start can prove a miss.
  await firstValueFrom(whenGroupsAreKnown(read));
  for (let retries = 0; ; retries++) {
    const { found, versions } = await look();
    const doubt = found ? undefined : await doubtAboutMiss(read, query, versions);
    if (!doubt) return found;
    if (retries === RETRIES) {
      throw new Error(`findKind: cannot tell whether cluster "${cluster.name}" serves ${query.text}: ${doubt}`);
    }
    // After an abort, the next request rejects.
    await firstValueFrom(merge(after(RETRY_DELAY, schedulerOf(cluster)), whenAborted(options.signal)));
  }
}

/** Why the kind may be served though `versions` lack it; `undefined` when they prove that it is not. */
async function doubtAboutMiss(
  read: ReadPath,
  query: KindQuery,
  versions: readonly DiscoveredVersion[],
): Promise<string | undefined> {
  const down = versions.filter(({ resources }) => !resources);
  if (down.length > 0) return `the API ${down.map(({ apiVersion }) => apiVersion).join(', ')} is down`;
  for (const group of query.groups) {
    const listed = versions.filter(({ apiVersion }) => groupOf(apiVersion) === group);
    const isWhole = await firstValueFrom(isWholeGroup(read, group, listed));
    if (!isWhole) return `discovery does not yet list every version of the group "${group}"`;
  }
  return undefined;
}
