import { catchError, distinctUntilChanged, EMPTY, map, merge, repeat, type Observable } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { isForbidden } from '../../model/errors/apiError.js';
import type { Kind } from '../../model/kind.js';
import { abortable } from '../../rx/cancellation.js';
import { after } from '../../rx/scheduling.js';
import { CLAIM_TIMEOUT, claimsOn } from './claims.js';
import { SERVER_MANAGER } from './marks.js';
import type { Settings } from './options.js';
import { hashOf, isOwn, KINDS, storedHashOf, takeoverMetadata, type Stored } from './ownConfiguration.js';
import type { Pass } from './passes.js';

/** rxkube's own configurations of the types of which this version has no hook. */
export interface Leftovers {
  /** Emits when one appears or changes. */
  readonly changes$: Observable<unknown>;
  /** Deletes them: at the start at once, and later when the version that wrote them has no replica left. */
  remove(pass: Pass): Promise<void>;
}

/** They are polled, because the operator may have no right to watch them. A claim is still seen in time to answer it. */
const POLL_INTERVAL = CLAIM_TIMEOUT / 3;
const NO_ENTRIES = hashOf([]);

export function leftoversOf(cluster: Cluster, { name, configurations }: Settings): Leftovers {
  const unused = KINDS.filter(({ kind }) => !configurations.some((wanted) => wanted.kind === kind));
  const leftovers = unused.map((kind) => leftoverOf(cluster, kind, name));
  return {
    changes$: merge(...leftovers.map(({ changes$ }) => changes$)),
    async remove(pass) {
      for (const leftover of leftovers) await leftover.remove(pass);
    },
  };
}

function leftoverOf(cluster: Cluster, kind: Kind<Stored>, name: string): Leftovers {
  const claims = claimsOn(cluster, kind, name);
  let isStarting = true;

  async function remove(pass: Pass): Promise<void> {
    const stored = await cluster
      .get(kind, { name }, { ...pass.request, keepManagedFields: true })
      .catch((error: unknown) => {
        // An operator need not have any verb on a kind that it does not use.
        if (!isForbidden(error)) throw error;
      });
    if (!stored || !isOwn(stored)) return claims.reset();
    if (storedHashOf(stored) !== NO_ENTRIES || stored.webhooks?.length) {
      if (!isStarting && !(await claims.isAbandoned(pass, stored))) return;
      // The replicas of other versions see it emptied first, and so know not to create it again.
      const emptied = { metadata: takeoverMetadata(stored, NO_ENTRIES), webhooks: null };
      await cluster.patch(kind, stored, emptied, { ...pass.request, fieldManager: SERVER_MANAGER });
      pass.wrote(`Removing the ${kind.kind} ${name}, for which there is no hook any more`);
    }
    claims.reset();
    await cluster.delete(kind, stored, pass.request);
  }

  return {
    changes$: abortable((signal) => cluster.get(kind, { name }, { signal, timeout: POLL_INTERVAL })).pipe(
      map((stored) => stored?.metadata.resourceVersion),
      // The passes log any other failure. After a refusal, they alone read it.
      catchError((error: unknown) => {
        if (isForbidden(error)) throw error;
        return EMPTY;
      }),
      repeat({ delay: () => after(POLL_INTERVAL, schedulerOf(cluster)) }),
      distinctUntilChanged(),
      catchError(() => EMPTY),
    ),
    remove: (pass) =>
      pass.attempt(`Cannot remove the ${kind.kind} ${name}`, async () => {
        await remove(pass);
        isStarting = false;
      }),
  };
}
