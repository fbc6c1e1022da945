import type { Trigger } from '../model/ref.js';

/** What the option `around` is told of the run that it wraps. */
export interface RunInfo<K = Trigger> {
  readonly trigger: K;
  /** Counts from 1, and starts again after a success. */
  readonly attempt: number;
  /** The controller's name. A bare `reconcile` has none. */
  readonly name: string | undefined;
  /** The run's signal. It is made when first read, which spreading this object does too. */
  readonly signal: AbortSignal;
}

type RunFunction<K, C> = (trigger: K, context: C) => unknown;

/** `work`, wrapped in `around`. Without an `around` it is `work` itself. */
export function withAround<K, C extends Pick<RunInfo, 'attempt' | 'signal'>>(
  work: RunFunction<K, C>,
  around: ((run: RunInfo<K>, next: () => never) => unknown) | undefined,
  name?: string,
): RunFunction<K, C> {
  if (!around) return work;
  return (trigger, context) => {
    const run: RunInfo<K> = {
      trigger,
      attempt: context.attempt,
      name,
      get signal() {
        return context.signal;
      },
    };
    return around(run, () => work(trigger, context) as never);
  };
}
