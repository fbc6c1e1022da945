import {
  catchError,
  defer,
  EMPTY,
  first,
  map,
  mergeMap,
  of,
  repeat,
  startWith,
  switchMap,
  tap,
  type Observable,
  type SchedulerLike,
} from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { isForbidden } from '../../model/errors/apiError.js';
import { timedOut } from '../../model/errors/connectionError.js';
import { KubeConfigError, messageOf, TerminalError } from '../../model/errors/errors.js';
import { withLogFields, type Logger } from '../../model/logger.js';
import { abortable, failWhen } from '../../rx/cancellation.js';
import { after, monotonicClock } from '../../rx/scheduling.js';
import type { LeaderMonitor, LeaderState, LeaseTiming } from './leaderOptions.js';
import { LeadershipLostError } from './leadershipLostError.js';
import { LeaseLock, type LeaseResult } from './leaseLock.js';

export interface CandidateOptions extends LeaseTiming {
  readonly name: string;
  readonly namespace: string;
  readonly identity: string;
  readonly monitor: LeaderMonitor | undefined;
  readonly scheduler: SchedulerLike;
}

/**
 * A standby reads the Lease up to this fraction of `retryPeriod` early, so that standbys spread out. It is never late,
 * so jitter does not slow a hand-over.
 */
const JITTER = 0.2;

/** The timing of one candidate's election: when to try for the Lease, when to renew it, and when it is lost. */
export class Candidate {
  readonly logger: Logger;
  private readonly lock: LeaseLock;
  private readonly now: () => number;
  private state: LeaderState['type'] | undefined;

  constructor(
    cluster: Cluster,
    private readonly options: CandidateOptions,
  ) {
    const { namespace, name, identity, scheduler } = options;
    this.logger = withLogFields(cluster.logger, { lease: `${namespace}/${name}`, identity });
    this.now = monotonicClock(scheduler);
    this.lock = new LeaseLock(cluster, { ...options, now: this.now });
  }

  /**
   * Tries until the Lease is ours, then emits the time at which the winning write was sent. It errors when no retry can
   * help.
   */
  acquire(): Observable<number> {
    const { retryPeriod, renewDeadline } = this.options;
    let nextAt = 0;
    let holder: string | undefined;
    return defer(() => {
      nextAt = this.now() + retryPeriod * (1 - JITTER * Math.random());
      return this.attempt((signal) => this.lock.acquire(signal));
    }).pipe(
      mergeMap((result) => {
        // A win that is older than `renewDeadline`, as after this process was paused, does not count: another candidate
        // may have taken the Lease since.
        if (result.type === 'held') return this.now() < result.sentAt + renewDeadline ? of(result.sentAt) : EMPTY;
        nextAt = Math.min(nextAt, result.freeAt);
        if (result.holder && result.holder !== holder) this.logger.info({ holder: result.holder }, 'Standing by');
        holder = result.holder;
        this.report({ type: 'standby' });
        return EMPTY;
      }),
      catchError((error: unknown) => {
        if (error instanceof KubeConfigError || error instanceof TerminalError) throw error;
        this.logFailure('acquire', error);
        this.report({ type: 'retrying', error });
        return EMPTY;
      }),
      repeat({ delay: () => this.at(nextAt) }),
      first(),
    );
  }

  /** Renews the Lease for as long as it is subscribed. It errors with `LeadershipLostError`, and never completes. */
  hold(acquiredAt: number): Observable<never> {
    const { retryPeriod, renewDeadline } = this.options;
    let triedAt = acquiredAt;
    let failure: { readonly cause: unknown } | undefined;
    const renewal$ = defer(() => this.at(triedAt + retryPeriod)).pipe(
      tap(() => (triedAt = this.now())),
      mergeMap(() => this.attempt((signal) => this.lock.renew(signal))),
      tap(() => (failure = undefined)),
      catchError((error: unknown) => {
        failure = { cause: error };
        if (error instanceof TerminalError) throw this.lost(error.message, failure);
        this.logFailure('renew', error);
        return EMPTY;
      }),
    );
    return renewal$.pipe(
      repeat(),
      map((result) => this.sentAtOf(result)),
      startWith(acquiredAt),
      // The deadline counts from when the renewal was sent, not from its reply. A standby may start counting
      // `leaseDuration` as soon as the server stores the write, however late the reply reaches us.
      switchMap((sentAt) => this.at(sentAt + renewDeadline)),
      map(() => {
        const cause = failure ? ` (${messageOf(failure.cause)})` : '';
        throw this.lost(`it was not renewed within ${renewDeadline} ms${cause}`, failure);
      }),
    );
  }

  /** Gives the Lease up, if it may be ours, and completes. A failure is logged: the Lease then expires. */
  release(): Observable<never> {
    if (!this.lock.mayHold) return EMPTY;
    return this.attempt((signal) => this.lock.release(signal)).pipe(
      mergeMap(() => {
        this.logger.info({}, 'Released the Lease');
        return EMPTY;
      }),
      catchError((error: unknown) => {
        this.logFailure('release', error);
        return EMPTY;
      }),
    );
  }

  /** Tells the monitor of a new state, or of one more failure. */
  report(state: LeaderState): void {
    if (state.type === this.state && state.type !== 'retrying') return;
    this.state = state.type;
    try {
      this.options.monitor?.(state, this.options.name);
    } catch (err) {
      this.logger.error({ err }, 'The monitor of the leader election threw');
    }
  }

  private sentAtOf(result: LeaseResult): number {
    if (result.type === 'held') return result.sentAt;
    throw this.lost(result.holder ? `it is now held by ${JSON.stringify(result.holder)}` : 'its holder was cleared');
  }

  private lost(why: string, options?: ErrorOptions): LeadershipLostError {
    return new LeadershipLostError(`Lost the Lease ${this.options.namespace}/${this.options.name}: ${why}`, options);
  }

  /** Runs `requests` with half the renew deadline as their limit, so that one that hangs leaves time for another. */
  private attempt<T>(requests: (signal: AbortSignal) => Promise<T>): Observable<T> {
    const limit = this.options.renewDeadline / 2;
    return abortable(requests).pipe(failWhen(after(limit, this.options.scheduler), () => timedOut(limit)));
  }

  private at(time: number): Observable<void> {
    return after(Math.max(0, Math.ceil(time - this.now())), this.options.scheduler);
  }

  private logFailure(action: string, err: unknown): void {
    const message = `Cannot ${action} the Lease`;
    if (!isForbidden(err)) return this.logger.warn({ err }, message);
    this.logger.error(
      { err },
      `${message}; it takes the verbs get, create and update on leases.coordination.k8s.io in namespace "${this.options.namespace}"`,
    );
  }
}
