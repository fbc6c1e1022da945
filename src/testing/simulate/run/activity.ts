import { DEFAULT_BACKOFF } from '../../../model/backoff.js';
import { describeObject } from '../../../model/object.js';
import type { Report } from '../finding.js';
import type { Clock } from '../time/clock.js';
import type { Author, StoredChange } from './world.js';

/** An object that changes this often on the way to one rest will never stop. */
const CHANGES_OF_ONE = 100;
const CHANGES_OF_ALL = 2_000;
/** The way to a rest may take this long, or ten quiet periods if that is longer. It is six times the longest backoff. */
const PATIENCE = 30 * 60_000;
/** A change after this long without one begins a round: a timer set it off, and not the change before. */
const PAUSE = 500;
/** So many rounds on the way to one rest show a period. */
const ROUNDS = 5;
/** A pause this long is not a debounce or a first retry, but a wait for some time to come. */
const LONG_PAUSE = 5_000;
/** How long a rest is put off for requests that are under way. An operator that polls may always have one. */
const LONGEST_ERRAND = 10_000;

const ENDLESS_WRITES =
  'Each write causes another. Look for a value that differs in each run, such as the time. If that is meant, use "ignore". ' +
  'If it is a schedule, work out its times from the clock or from an object, so that a restart does not move them.';
const ENDLESS_FAILURES = 'An error that no retry can mend should be a TerminalError.';

/** The way to one rest. */
interface Wait {
  readonly deadline: number;
  /** How often each object has changed. */
  readonly changes: Map<string, number>;
  total: number;
  firstFailure?: number;
  /** The pause before each round. */
  readonly pauses: number[];
  /** Set where the operator is known to act periodically. */
  readonly isPeriodic: boolean;
}

/** Knows when the operator is at rest: once nothing has changed or failed for a quiet period, and no retry is due. */
export class Activity {
  /** Whether the operator has changed something after a long pause. */
  hasKeptTime = false;
  lastChange = 0;
  private busyUntil = 0;
  private inFlightUntil = 0;
  private last = { what: '', hint: '' };
  private wait: Wait | undefined;

  constructor(
    private readonly clock: Clock,
    readonly quietPeriod: number,
    private readonly report: Report,
  ) {}

  /** When there will be rest, if nothing more happens. The last change must be `lull` ago by then. */
  restsAt(lull = this.quietPeriod): number {
    const quietAt = Math.max(this.busyUntil + this.quietPeriod, this.lastChange + lull);
    return Math.max(quietAt, Math.min(this.inFlightUntil, quietAt + LONGEST_ERRAND));
  }

  /** The longest pause between the rounds of changes in the later half of this wait, if it has had many. */
  get period(): number | undefined {
    const pauses = this.wait?.pauses ?? [];
    return pauses.length < ROUNDS ? undefined : Math.max(...pauses.slice(-Math.max(ROUNDS, pauses.length / 2)));
  }

  /** How long to wait for a rest, or for the workload. */
  get patience(): number {
    return Math.max(PATIENCE, 10 * this.quietPeriod);
  }

  /** With `isPeriodic`, the limits on changes hold for each round, and not for the whole wait. */
  beginWait(isPeriodic: boolean): void {
    this.wait = { deadline: this.clock.now + this.patience, changes: new Map(), total: 0, pauses: [], isPeriodic };
    this.expect(0);
  }

  endWait(): void {
    this.wait = undefined;
  }

  /** Something is due after `delay`, such as the end of a fault. */
  expect(delay: number): void {
    this.busyUntil = Math.max(this.busyUntil, this.clock.now + delay);
  }

  /** A request or its reply arrives after `delay`. A rest that ended before then would cut a run in half. */
  inFlight(delay: number): void {
    this.inFlightUntil = Math.max(this.inFlightUntil, this.clock.now + delay);
  }

  /** Something failed, and is tried again after `delay`. Where that is not known, it is judged from the failures so far. */
  failed(what: string, delay?: number): void {
    const { now } = this.clock;
    const failingFor = this.wait ? now - (this.wait.firstFailure ??= now) : 0;
    this.last = { what: `it still fails: ${what}`, hint: ENDLESS_FAILURES };
    this.expect(delay ?? Math.min(DEFAULT_BACKOFF.max, DEFAULT_BACKOFF.factor * failingFor));
    this.checkDeadline();
  }

  changed(by: Author, { before, after }: StoredChange): void {
    const object = (after ?? before)!;
    const title = describeObject(object);
    this.last = { what: `it still changes ${title}`, hint: ENDLESS_WRITES };
    const pause = this.lastChange === 0 ? 0 : this.clock.now - this.lastChange;
    this.lastChange = this.clock.now;
    this.hasKeptTime ||= by === 'operator' && pause >= LONG_PAUSE;
    this.checkDeadline();
    if (!this.wait) return;
    if (pause >= PAUSE) this.beginRound(this.wait, pause);
    const count = (this.wait.changes.get(title) ?? 0) + 1;
    this.wait.changes.set(title, count);
    if (count >= CHANGES_OF_ONE) this.giveUp(`it has changed ${title} ${count} times`);
    if (++this.wait.total >= CHANGES_OF_ALL) this.giveUp(`it has made ${CHANGES_OF_ALL} changes, the last to ${title}`);
  }

  private beginRound(wait: Wait, pause: number): void {
    wait.pauses.push(pause);
    if (!wait.isPeriodic) return;
    wait.changes.clear();
    wait.total = 0;
  }

  private checkDeadline(): void {
    if (!this.wait || this.clock.now <= this.wait.deadline) return;
    this.giveUp(`after ${Math.round(this.patience / 60_000)} minutes ${this.last.what}`);
  }

  private giveUp(why: string): void {
    this.report({ reason: 'restless', summary: `The operator never comes to rest: ${why}.`, hint: this.last.hint });
  }
}
