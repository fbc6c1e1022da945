import { DEFAULT_BACKOFF } from '../../../model/backoff.js';
import { describeObject } from '../../../model/object.js';
import type { Report } from '../finding.js';
import type { Clock } from '../time/clock.js';
import type { StoredChange } from './world.js';

/** An object that changes this often on the way to one rest will never stop. */
const CHANGES_OF_ONE = 100;
const CHANGES_OF_ALL = 2_000;
/** The way to a rest may take this long, or ten quiet periods if that is longer. It is six times the longest backoff. */
const PATIENCE = 30 * 60_000;

const ENDLESS_WRITES =
  'Each write causes another. Look for a value that differs in each run, such as the time. If that is meant, use "ignore".';
const ENDLESS_FAILURES = 'An error that no retry can mend should be a TerminalError.';

/** The way to one rest. */
interface Wait {
  readonly deadline: number;
  /** How often each object has changed. */
  readonly changes: Map<string, number>;
  total: number;
  firstFailure?: number;
}

/** Knows when the operator is at rest: once nothing has changed or failed for a quiet period, and no retry is due. */
export class Activity {
  private busyUntil = 0;
  private last = { what: '', hint: '' };
  private wait: Wait | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly quietPeriod: number,
    private readonly report: Report,
  ) {}

  /** When there will be rest, if nothing more happens. */
  get restsAt(): number {
    return this.busyUntil + this.quietPeriod;
  }

  /** How long to wait for a rest, or for the workload. */
  get patience(): number {
    return Math.max(PATIENCE, 10 * this.quietPeriod);
  }

  beginWait(): void {
    this.wait = { deadline: this.clock.now + this.patience, changes: new Map(), total: 0 };
    this.expect(0);
  }

  endWait(): void {
    this.wait = undefined;
  }

  /** Something is due after `delay`, such as the end of a fault. */
  expect(delay: number): void {
    this.busyUntil = Math.max(this.busyUntil, this.clock.now + delay);
  }

  /** Something failed, and is tried again after `delay`. Where that is not known, it is judged from the failures so far. */
  failed(what: string, delay?: number): void {
    const { now } = this.clock;
    const failingFor = this.wait ? now - (this.wait.firstFailure ??= now) : 0;
    this.last = { what: `it still fails: ${what}`, hint: ENDLESS_FAILURES };
    this.disturb(delay ?? Math.min(DEFAULT_BACKOFF.max, DEFAULT_BACKOFF.factor * failingFor));
  }

  changed({ before, after }: StoredChange): void {
    const object = (after ?? before)!;
    const title = describeObject(object);
    this.last = { what: `it still changes ${title}`, hint: ENDLESS_WRITES };
    this.disturb(0);
    if (!this.wait) return;
    const count = (this.wait.changes.get(title) ?? 0) + 1;
    this.wait.changes.set(title, count);
    if (count >= CHANGES_OF_ONE) this.giveUp(`it has changed ${title} ${count} times`);
    if (++this.wait.total >= CHANGES_OF_ALL) this.giveUp(`it has made ${CHANGES_OF_ALL} changes, the last to ${title}`);
  }

  private disturb(delay: number): void {
    this.expect(delay);
    if (!this.wait || this.clock.now <= this.wait.deadline) return;
    this.giveUp(`after ${Math.round(this.patience / 60_000)} minutes ${this.last.what}`);
  }

  private giveUp(why: string): void {
    this.report({ reason: 'restless', summary: `The operator never comes to rest: ${why}.`, hint: this.last.hint });
  }
}
