/**
 * What happens in the queue of a `reconcile`. Times are milliseconds. No event names a key.
 *
 * Each `queued` key is later `started` or `dropped`, and each `started` run `finished`. So counting these gives the
 * right sums for any number of queues that share a monitor.
 */
export type QueueEvent =
  /** A key began to wait for a slot. `depth` is how many now wait. */
  | { readonly type: 'queued'; readonly depth: number }
  /** A run began, after its key had waited for a slot for `waited`. `active` is how many now run. */
  | { readonly type: 'started'; readonly depth: number; readonly active: number; readonly waited: number }
  /** A run gave up its slot. */
  | {
      readonly type: 'finished';
      readonly active: number;
      readonly duration: number;
      readonly outcome: 'done' | 'retrying' | 'failed' | 'aborted';
      /** Whether the run returned `requeueAfter`. */
      readonly requeued: boolean;
    }
  /** `count` keys that waited for a slot will not run, because the queue drains or ends. None waits any more. */
  | { readonly type: 'dropped'; readonly count: number }
  /** The queue ended: nothing waits or runs any more. */
  | { readonly type: 'stopped' };

/** Hears the events of a queue, for metrics. `controller` adds its name as `name`. */
export type QueueMonitor = (event: QueueEvent, name?: string) => void;
