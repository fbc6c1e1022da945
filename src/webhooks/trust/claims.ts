import { randomUUID } from 'node:crypto';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import type { Kind } from '../../model/kind.js';
import { monotonicClock } from '../../rx/scheduling.js';
import { CLAIM_ANNOTATION, SERVER_MANAGER, WEBHOOKS_HASH_ANNOTATION } from './marks.js';
import { hashOf, storedHashOf, type Stored } from './ownConfiguration.js';
import type { Pass } from './passes.js';

/** How long another version's configuration is left alone before each claim. */
const CLAIM_INTERVAL = 30_000;
/** How long that version has to remove a claim. */
export const CLAIM_TIMEOUT = 60_000;

/**
 * How a running replica learns that the version which wrote a configuration has no replica left.
 *
 * ```text
 * another version's ─(the interval)─► claimed ─(the timeout)─► abandoned
 *         ▲                              │
 *         └──── that version answers ────┘
 * ```
 *
 * A claim is only an annotation, so two versions that run side by side never change which hooks are called. Each replica
 * counts the times on its own clock.
 */
export interface Claims {
  /** For a configuration that another version wrote or deleted. It makes a claim when one is due. */
  isAbandoned(pass: Pass, stored: Stored | undefined): Promise<boolean>;
  /** For a configuration that this version wrote. It removes the claim, if there is one. */
  answer(pass: Pass, stored: Stored): Promise<Stored>;
  /** Ends the wait, because the configuration is not another version's any more. */
  reset(): void;
}

export function claimsOn(cluster: Cluster, kind: Kind<Stored>, name: string): Claims {
  const clock = monotonicClock(schedulerOf(cluster));
  const optionsOf = (pass: Pass) => ({ ...pass.request, fieldManager: SERVER_MANAGER, keepManagedFields: true });
  /** Since when the hash and the claim have been the same. */
  let unchanged: { readonly marks: string; readonly since: number } | undefined;

  function setClaim(pass: Pass, stored: Stored, claim: string | null): Promise<Stored> {
    const metadata = { resourceVersion: stored.metadata.resourceVersion, annotations: { [CLAIM_ANNOTATION]: claim } };
    return cluster.patch(kind, stored, { metadata }, optionsOf(pass));
  }

  /** A deleted configuration comes back with no entries to carry the claim. The answer is to delete it again. */
  function createClaimed(pass: Pass, claim: string): Promise<Stored> {
    const annotations = { [WEBHOOKS_HASH_ANNOTATION]: hashOf([]), [CLAIM_ANNOTATION]: claim };
    return cluster.create(kind, { metadata: { name, annotations } }, optionsOf(pass));
  }

  /** How much longer `stored` must stay as it is before the next step. */
  function timeLeft(stored: Stored | undefined): number {
    const claim = claimOf(stored);
    const marks = `${stored && storedHashOf(stored)} ${claim}`;
    if (unchanged?.marks !== marks) unchanged = { marks, since: clock() };
    return unchanged.since + (claim === undefined ? CLAIM_INTERVAL : CLAIM_TIMEOUT) - clock();
  }

  return {
    async isAbandoned(pass, stored) {
      let current = stored;
      if (timeLeft(stored) <= 0) {
        if (claimOf(stored) !== undefined) return true;
        // No two claims are equal, so a replica that missed an answer does not take the next claim for the same one.
        current = await (stored ? setClaim(pass, stored, randomUUID()) : createClaimed(pass, randomUUID()));
      }
      pass.repeatWithin(timeLeft(current));
      return false;
    },
    answer: async (pass, stored) => (claimOf(stored) === undefined ? stored : setClaim(pass, stored, null)),
    reset: () => (unchanged = undefined),
  };
}

function claimOf(stored: Stored | undefined): string | undefined {
  return stored?.metadata.annotations?.[CLAIM_ANNOTATION];
}
