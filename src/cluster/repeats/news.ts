import type { KubeObject } from '../../model/object.js';
import type { Trigger } from '../../model/ref.js';
import type { Interruption, RunLink } from '../../operators/queue/runLink.js';
import { isSnapshot } from '../../store/snapshot.js';
import { SOON } from './series.js';

/** The triggers of one reason end this many delays at once, and after that one in each `REFILL` milliseconds. */
const BURST = 3;
const REFILL = 30_000;
/** Further reasons share one ration. */
const MOST_REASONS = 16;

/**
 * Decides what ends the delays of one key early. While a run waits, the next cannot start, and that one may have
 * something different to write. So a trigger lets this run and the next write at once. A fight makes triggers too, as
 * from the Pods of a Deployment that is scaled up and down, so each `reason` has a ration. A trigger whose run
 * does write something different costs little of it.
 */
export class News {
  /** For each reason, when its ration will be full again. */
  private readonly refilledAt = new Map<unknown, number>();
  private freeRun: symbol | undefined;
  private isNextRunFree = false;
  /** The last trigger that ended a delay, until it has led to a different write. */
  private unproven: { readonly reason: unknown } | undefined;

  get expiresAt(): number {
    return Math.max(...this.refilledAt.values());
  }

  /** Call it at each write of the key, so that the free pass goes to the very next run. */
  isFree({ id }: RunLink): boolean {
    if (this.isNextRunFree && id !== this.freeRun) [this.freeRun, this.isNextRunFree] = [id, false];
    return id === this.freeRun;
  }

  noteDifferent({ id }: RunLink): void {
    if (!this.unproven || this.isNextRunFree || id !== this.freeRun) return;
    const { reason } = this.unproven;
    this.refilledAt.set(reason, this.refilledAt.get(reason)! - REFILL + SOON);
    this.unproven = undefined;
  }

  endsDelay(interruption: Interruption, run: RunLink, owner: KubeObject | undefined, now: number): boolean {
    if (interruption.type === 'drain' || (owner && isOutdated(owner, run))) return true;
    if (this.isNextRunFree && this.freeRun === run.id) return true;
    const { reason: given } = Object(interruption.trigger) as Partial<Trigger>;
    const reason = this.refilledAt.has(given) || this.refilledAt.size < MOST_REASONS ? given : undefined;
    const refilledAt = Math.max(now, this.refilledAt.get(reason) ?? now) + REFILL;
    if (refilledAt - now > BURST * REFILL) return false;
    this.refilledAt.set(reason, refilledAt);
    this.unproven = { reason };
    [this.freeRun, this.isNextRunFree] = [run.id, true];
    return true;
  }
}

/** Whether one of the run's stores now has a later generation of `owner`, or shows that it is being deleted. */
function isOutdated(owner: KubeObject, run: RunLink): boolean {
  const { uid, generation = 0, deletionTimestamp } = owner.metadata;
  return Object.values(run.latestStores()).some((store) => {
    const latest = isSnapshot(store) ? store.get(owner)?.metadata : undefined;
    return (
      latest?.uid === uid && ((latest.generation ?? 0) > generation || latest.deletionTimestamp !== deletionTimestamp)
    );
  });
}
