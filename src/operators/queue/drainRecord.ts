import { Observable, type MonoTypeOperatorFunction } from 'rxjs';

// Leader election may release its Lease only when no run of its pipeline is at work. A queue cannot tell the election
// so through the stream, because the user's operators between the two can drop or replace any value or Observable.
// Instead a queue finds the records to report to when it is subscribed:
//
// | the queue is subscribed                                   | it reports to                          |
// |-----------------------------------------------------------|----------------------------------------|
// | inside the `subscribe` call of a recorded pipeline        | that pipeline, and those around it     |
// | at any other time, as by a `switchMap` or after a `timer` | every pipeline that is being recorded  |
//
// In the second case the queue's pipeline is unknown. Counting its runs in every record may leave a Lease to expire
// that could have been released, but never releases a Lease early.

/** What the queues of one pipeline are doing. */
export class DrainRecord {
  /** Queues whose `until` has emitted, and that have not ended. */
  draining = 0;
  /** Runs that may still be doing something. That includes an aborted run, until its Promise settles. */
  working = 0;
  /** Runs that a grace period has cut short, so far. */
  cutShort = 0;
}

/** The records that a queue reports to. */
export type DrainScope = readonly DrainRecord[];

interface Recordings {
  readonly open: Set<DrainRecord>;
  /** Set during the `subscribe` call of a pipeline whose scope is known. */
  subscribing: DrainScope | undefined;
}

// A registered symbol, so that an election of the ES module build sees the queues of the CommonJS build.
const RECORDINGS = Symbol.for('rxkube.drain');

function recordings(): Recordings {
  return ((globalThis as { [RECORDINGS]?: Recordings })[RECORDINGS] ??= { open: new Set(), subscribing: undefined });
}

/** The scope of whatever is being subscribed now. */
export function currentDrainScope(): DrainScope {
  const { subscribing, open } = recordings();
  return subscribing ?? [...open];
}

/** Adds `change` to one count of each record. */
export function countIn(scope: DrainScope, count: keyof DrainRecord, change: number): void {
  for (const record of scope) record[count] += change;
}

/**
 * Subscribes to its source in `scope`. An operator that subscribes to a source late, as `whileLeader` does, saves
 * `currentDrainScope()` when it is itself subscribed, and passes that here.
 */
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

/** Keeps `record` for the queues of its source, for as long as that is subscribed. */
export function recordDrain<T>(record: DrainRecord): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const scope = [...currentDrainScope(), record];
      const { open } = recordings();
      open.add(record);
      subscriber.add(() => open.delete(record));
      source.pipe(inDrainScope(scope)).subscribe(subscriber);
    });
}
