import { identity, map, Observable, type MonoTypeOperatorFunction } from 'rxjs';

// Leader election may release its Lease only when its pipeline has left no run at work. The user's operators stand
// between the election and the queues, and can hide or replace any value or Observable, so neither can carry that news.
// Instead, a queue that ends reports what it leaves behind. To whom depends on how it began:
//
// | the queue was subscribed                                  | it reports to                                  |
// |-----------------------------------------------------------|------------------------------------------------|
// | inside the `subscribe` call of a recorded pipeline        | that pipeline, and those around it             |
// | at any other time, as by a `switchMap` or after a `timer` | every pipeline that is recorded when it ends   |
//
// In the second case its owner is unknown. Reporting to all can only leave a Lease to expire, which is the safe error.

/** What the queues of one pipeline have left undone. */
export class DrainRecord {
  /** Queues whose `until` has emitted, and that have not ended. */
  draining = 0;
  /** Runs whose queues have ended, and whose Promises have not settled. */
  abandoned = 0;
  /** Runs that a grace period has cut short, so far. */
  cutShort = 0;
}

/** The records that a queue reports to; `undefined` when its owner is unknown. */
export type DrainScope = readonly DrainRecord[] | undefined;

interface Recordings {
  readonly open: Set<DrainRecord>;
  /** The scope of the pipeline whose `subscribe` call is under way. */
  subscribing: DrainScope;
}

// A registered symbol, so that an election of the ES module build sees the queues of the CommonJS build.
const RECORDINGS = Symbol.for('rxkube.drain');

function recordings(): Recordings {
  return ((globalThis as { [RECORDINGS]?: Recordings })[RECORDINGS] ??= { open: new Set(), subscribing: undefined });
}

/** The scope of whatever is being subscribed now. */
export function currentDrainScope(): DrainScope {
  return recordings().subscribing;
}

/** The records of `scope`. For an unknown owner, those are all that are open now. */
export function recordsIn(scope: DrainScope): readonly DrainRecord[] {
  return scope ?? [...recordings().open];
}

/** Subscribes to its source in `scope`. An operator that subscribes later uses it to keep the scope that it began in. */
export function inDrainScope<T>(scope: DrainScope): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const all = recordings();
      const outer = all.subscribing;
      all.subscribing = scope;
      try {
        source.subscribe(subscriber);
      } finally {
        all.subscribing = outer;
      }
    });
}

/** Keeps `record` for the queues of its source, for as long as that is subscribed and while it is torn down. */
export function recordDrain<T>(record: DrainRecord): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const scope = [...recordsIn(currentDrainScope()), record];
      const { open } = recordings();
      open.add(record);
      // `map` gives the source a subscriber of its own, so all of it is torn down before the record closes. Without
      // that, a `switchMap` would add its inner subscription to `subscriber`, after the teardown below.
      source.pipe(inDrainScope(scope), map(identity)).subscribe(subscriber);
      return () => open.delete(record);
    });
}

/** One queue's reports. Make it when the queue is subscribed. */
export class DrainReporter {
  private readonly scope = currentDrainScope();
  private busyRuns = 0;
  private drainingIn: readonly DrainRecord[] = [];
  /** Empty until the queue ends. While it is subscribed, its runs are its subscriber's concern. */
  private endedIn: readonly DrainRecord[] = [];

  /** A run began, or has really stopped. */
  countRun(change: 1 | -1): void {
    this.busyRuns += change;
    for (const record of this.endedIn) record.abandoned += change;
  }

  beginDrain(): void {
    this.drainingIn = recordsIn(this.scope);
    for (const record of this.drainingIn) record.draining++;
  }

  cutShort(runs: number): void {
    for (const record of recordsIn(this.scope)) record.cutShort += runs;
  }

  end(): void {
    for (const record of this.drainingIn) record.draining--;
    this.endedIn = recordsIn(this.scope);
    for (const record of this.endedIn) record.abandoned += this.busyRuns;
  }
}
