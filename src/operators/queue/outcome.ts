import type { Observable } from 'rxjs';
import type { Trigger } from '../../model/ref.js';
import type { Requeue } from '../requeueAfter.js';

/** How one run ended. */
export type Outcome<K = Trigger, V = unknown> = {
  readonly trigger: K;
  /** Counts from 1, and starts again after `done` or `failed`. */
  readonly attempt: number;
} & (
  | { readonly type: 'done'; readonly value?: V; readonly requeueAfter?: number }
  /** The key runs again in `delay` ms, or sooner after a new trigger. */
  | { readonly type: 'retrying'; readonly error: unknown; readonly delay: number }
  /** No retry follows: a `TerminalError`, the last of `maxAttempts`, or a failure after `until`. */
  | { readonly type: 'failed'; readonly error: unknown }
  /** The run was superseded, or outlasted the grace period. */
  | { readonly type: 'aborted' }
);

/** The `value` of a run that returns `R`: what its Promise resolves to, or its Observable's last value. */
export type RunValue<R> = Exclude<
  Awaited<R> extends infer A ? (A extends Observable<infer V> ? V : A) : never,
  Requeue
>;
