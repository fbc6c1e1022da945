import type { KubeObject } from '../../model/object.js';
import type { BusyTime } from './busyTime.js';
import type { IdentifiedWrite } from './writeIdentity.js';
import { effectOf } from './writtenFields.js';

/** A write repeats the one before it when it comes less than this long after that was stored. */
export const SOON = 2_000;
/** A run that a write triggers comes less than this long after it. */
const AT_ONCE = 250;
/** A repeat may come later by this many times the {@link BusyTime} of its run. The rival is likely as busy. */
const BUSY_TIMES = 3;
/** This many repeats go at once. */
const FREE_REPEATS = 8;
/** Each delay is twice the one before. */
const FIRST_DELAY = 500;
const LONGEST_DELAY = 30_000;
const MOST_REPEATS = FREE_REPEATS + Math.ceil(Math.log2(LONGEST_DELAY / FIRST_DELAY));
/**
 * Of each 32 repeats that may or may not have changed the object, the 4th to the 11th are checked by a read. One would
 * not do: it might always fall on the run that only sees the write before it, and never on the one that repairs.
 */
const CHECKS = { every: 32, from: 3, to: 11 };
/** How long a series with repeats is remembered. */
const MEMORY = 2 * LONGEST_DELAY;

/** What was found out about one write before it was sent. */
export interface Forecast {
  readonly isRepeat: boolean;
  /** The object as a read showed it, if one was made and the last write still stood. */
  readonly standing?: KubeObject;
  /** A read showed that the last write had been undone. */
  readonly isUndone?: boolean;
}

/**
 * One write that is made again and again. Only a write that changes the object counts. The reply shows that for a
 * create, a delete and a write that is guarded by resource version. For any other, a new version in the reply may be
 * another writer's, so the proof is a read before it, which shows that the last one has been undone.
 */
export class Series {
  /** How many of its writes have been delayed. */
  delays = 0;
  /** The last read found the write standing, and yet the object changed before the write arrived. */
  wasReadTooEarly = false;
  private repeats = 0;
  private unproven = 0;
  private storedAt = -Infinity;
  private answeredAt = -Infinity;
  /** That of the last run that asked. It grows until that run ends. */
  private busy: BusyTime | undefined;
  /** How much of the time since the last write its runs were busy. */
  private lag = 0;
  /** Set from the first delay until a write is stored, so that neither a retry nor another run waits afresh. */
  private dueAt: number | undefined;
  private version: string | undefined;
  private effect: string | undefined;

  constructor(
    readonly digest: string,
    /** The last run that made this write. */
    public run: symbol | undefined,
    private askedAt: number,
  ) {}

  get expiresAt(): number {
    const memory = Math.max(this.repeats > 0 ? MEMORY : 0, SOON + BUSY_TIMES * lagOf(this.busy));
    return Math.max(this.askedAt, this.storedAt) + memory;
  }

  /** Whether a write is being held back, or has been and is not stored yet. */
  get isDelayed(): boolean {
    return this.dueAt !== undefined;
  }

  /** Whether its last write left the object at `version`. */
  hasLeft(version: string | undefined): boolean {
    return version !== undefined && version === this.version;
  }

  /** Whether its last write is so recent that it may have triggered the run that has been `busy` until `now`. */
  mayHaveTriggered(busy: BusyTime, now: number): boolean {
    const lag = Math.max(lagOf(this.busy), lagOf(busy));
    return now - Math.max(this.askedAt, this.answeredAt) < AT_ONCE + BUSY_TIMES * lag;
  }

  /** Notes that the write is wanted again, and tells whether that is a repeat. A pause forgives half of the repeats. */
  ask(now: number, isPeriodic: boolean, busy: BusyTime): boolean {
    this.askedAt = now;
    this.lag = Math.max(lagOf(this.busy), lagOf(busy));
    this.busy = busy;
    if (this.isDelayed || (!isPeriodic && now - this.storedAt < SOON + BUSY_TIMES * this.lag)) return true;
    this.repeats >>= 1;
    return false;
  }

  /** Whether only a read can tell if `write` will change the object, and it is time to find out. */
  needsRead(write: IdentifiedWrite): boolean {
    const place = this.unproven % CHECKS.every;
    return !showsItsChange(write) && (this.repeats > 0 || (place >= CHECKS.from && place < CHECKS.to));
  }

  /** Whether `live` still has what the last write left. */
  stands(write: IdentifiedWrite, live: KubeObject | undefined): boolean {
    return live !== undefined && effectOf(write, live) === this.effect;
  }

  /** How long a repeat must wait from `now`. */
  delayAt(now: number): number {
    if (this.repeats < FREE_REPEATS) return 0;
    const delay = Math.min(LONGEST_DELAY, FIRST_DELAY * 2 ** (this.repeats - FREE_REPEATS));
    this.dueAt ??= Math.min(now, this.storedAt + this.lag) + delay;
    return Math.max(0, Math.round(this.dueAt - now));
  }

  stored(write: IdentifiedWrite, reply: unknown, { isRepeat, standing, isUndone }: Forecast, now: number): void {
    const version = versionIn(write, reply);
    const isNew = version === undefined || (version !== this.version && version !== write.precondition);
    // The reply to a dry run of a create, which a middleware may have made, has no version.
    const isChange = isNew && (version !== undefined || write.request.verb === 'delete');
    const isProven = isChange && (showsItsChange(write) || isUndone === true);
    this.version = version;
    this.answeredAt = now;
    this.dueAt = undefined;
    if (standing || isUndone) this.wasReadTooEarly = !!standing && standing.metadata.resourceVersion !== version;
    if (!isRepeat) this.unproven = 0;
    else if (isChange) this.unproven++;
    if (isRepeat && isProven) this.repeats = Math.min(MOST_REPEATS, this.repeats + 1);
    if (isProven || (isChange && (!isRepeat || this.repeats === 0))) this.storedAt = now;
    if (this.needsRead(write)) this.effect = effectOf(write, reply);
  }

  /** The write was sent, and superseded before its reply came. Its own watch event does that, so it counts as stored. */
  superseded(write: IdentifiedWrite, { isRepeat, isUndone, standing }: Forecast, now: number): void {
    if (standing) return;
    const isProven = showsItsChange(write) || (isUndone === true && this.effect !== undefined);
    if (isRepeat && isProven) this.repeats = Math.min(MOST_REPEATS, this.repeats + 1);
    this.dueAt = undefined;
    this.storedAt = this.answeredAt = now;
  }
}

function lagOf(busy: BusyTime | undefined): number {
  return Math.min(MEMORY, busy?.total ?? 0);
}

function showsItsChange({ request: { verb }, precondition }: IdentifiedWrite): boolean {
  return verb === 'create' || verb === 'delete' || precondition !== undefined;
}

/** What changes in the reply when the write changes something. A second delete of one object does not. */
function versionIn({ request }: IdentifiedWrite, reply: unknown): string | undefined {
  const { resourceVersion, uid, deletionTimestamp } = (reply as Partial<KubeObject> | undefined)?.metadata ?? {};
  return request.verb === 'delete' ? deletionTimestamp && uid : resourceVersion || undefined;
}
