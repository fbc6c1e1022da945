import type { Observable } from 'rxjs';

/** What the queues that share one `until` have left undone. Leader election reads it before it releases its Lease. */
export interface DrainRecord {
  /** Queues that have not ended. */
  open: number;
  /** Runs whose queues have ended, and whose Promises have not settled. */
  abandoned: number;
  /** Runs that a grace period has cut short, so far. */
  cutShort: number;
}

// The record lives on the `until` itself. No operator between a queue and its leader election can hide it, as one can
// an outcome, and a registered symbol reaches across the two module formats.
const RECORD = Symbol.for('rxkube.drain');

/** The record of `until`. Without an `until` it is a record that nobody else sees. */
export function drainRecordOf(until: Observable<unknown> | undefined): DrainRecord {
  const known = recordOn(until);
  if (known) return known;
  const record = { open: 0, abandoned: 0, cutShort: 0 };
  if (until) Reflect.defineProperty(until, RECORD, { value: record });
  return record;
}

/** The record on an `until`, or on the outcome of a run that was cut short. Any other value has none. */
export function recordOn(value: unknown): DrainRecord | undefined {
  return (value as { [RECORD]?: DrainRecord } | null | undefined)?.[RECORD];
}

/** One queue's part in the record of its `until`. */
export class DrainShare {
  private readonly record: DrainRecord;
  private unsettled = 0;
  private ended = false;

  constructor(private readonly until: Observable<unknown> | undefined) {
    this.record = drainRecordOf(until);
    this.record.open++;
  }

  /** Passes on what a run returned. A Promise counts as unsettled until just before its other handlers are called. */
  track(result: unknown): unknown {
    if (!this.until || typeof (result as PromiseLike<unknown> | null | undefined)?.then !== 'function') return result;
    const promise = Promise.resolve(result);
    this.count(1);
    promise.then(this.settle, this.settle);
    return promise;
  }

  /** Counts a run that outlasted the grace period, and marks its outcome for an election with another `until`. */
  cutShort<T extends object>(outcome: T): T {
    this.record.cutShort++;
    return Object.defineProperty(outcome, RECORD, { value: this.record });
  }

  /** Call it once, when the queue has ended. Before that its runs are its own concern, not another election's. */
  end(): void {
    this.ended = true;
    this.record.open--;
    this.record.abandoned += this.unsettled;
  }

  private readonly settle = (): void => this.count(-1);

  private count(change: number): void {
    this.unsettled += change;
    if (this.ended) this.record.abandoned += change;
  }
}
