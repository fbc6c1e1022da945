import { chainOf, isInDate, pemOf, vouchesFor, type Certificate, type Leaf } from './certificates.js';
import type { Replica } from './source.js';

/** What a replica knows when it chooses. */
interface Choice extends Replica {
  readonly now: number;
  /** Whether every bundle vouched for `chain` when it was last read. */
  readonly isTrusted: (chain: readonly Certificate[]) => boolean;
}

/** What to serve from now on. A replica never leaves a leaf that works for one that may not work yet. */
export function nextLeaf(offered: Leaf | undefined, { served, now, isTrusted, isSettled }: Choice): Leaf | undefined {
  if (!offered) return served;
  if (!served || !isInDate(served.certificate, now)) return offered;
  const [next, present] = [chainOf(offered), chainOf(served)];
  const hasSameAuthority = served.authorities.some((each) => vouchesFor(each, present) && vouchesFor(each, next));
  const isSame = pemOf(next) === pemOf(present);
  return isSame || hasSameAuthority || isSettled(next) || (isTrusted(next) && !isTrusted(present)) ? offered : served;
}
