import {
  defer,
  isObservable,
  Observable,
  Subscription,
  tap,
  UnsubscriptionError,
  type SchedulerLike,
  type Subscriber,
} from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import { ConnectionError, timedOut } from '../../model/errors/connectionError.js';
import { deepFreeze } from '../../model/json.js';
import { clusterRequestOf, type ClusterRequest, type Sender } from '../../model/request.js';
import { scheduleAfter } from '../../rx/scheduling.js';
import { Attempt } from './attempt.js';
import { checkedRevision, type Middleware, type ReplyHead } from './middleware.js';

/** A middleware in its chain. Only a user's has a `label`, which names it in errors, and only a user's is checked. */
export interface Stage {
  readonly middleware: Middleware;
  readonly label?: string;
}

/** What {@link exchange} needs. */
export interface ExchangeSettings<T> {
  readonly stages: readonly Stage[];
  readonly sender: Sender;
  /** How many milliseconds may pass before a reply is chosen. */
  readonly timeout: number;
  readonly scheduler: SchedulerLike;
  /** Makes one attempt. A refusal is an `ApiError`. */
  send(request: ClusterRequest): Observable<T>;
  /** The code of the reply whose first value this is. */
  codeOf(first: T): number;
  /** What has kept the latest attempt from being sent at once, if anything. */
  delay(): string | undefined;
}

/**
 * Takes `request` through a chain of middleware, and mirrors the attempt whose head comes out of it.
 *
 * ```text
 * request ─► middleware ─► middleware ─► attempt ─► server
 *   ┌─ head ◄─────────────────────────────┤
 *   └─► chooses the attempt ◄─ values ────┘
 * ```
 *
 * Only heads travel through the chain. So a watch's events cost the same with any middleware, and a middleware that
 * has its answer can leave without closing the watch.
 */
export function exchange<T>(request: ClusterRequest, settings: ExchangeSettings<T>): Observable<T> {
  return new Observable((caller) => new Exchange(request, settings, caller).start());
}

class Exchange<T> {
  private readonly attempts: Attempt<T>[] = [];
  /** The timer and the chain. It closes once there is an answer, or the caller has left. */
  private readonly asking = new Subscription();
  private isDecided = false;

  constructor(
    private readonly request: ClusterRequest,
    private readonly settings: ExchangeSettings<T>,
    private readonly caller: Subscriber<T>,
  ) {}

  start(): void {
    const { caller, asking, settings } = this;
    caller.add(() => this.decide());
    if (caller.closed) return;
    asking.add(scheduleAfter(settings.scheduler, settings.timeout, () => this.timeOut()));
    asking.add(
      this.stage(0, this.request).subscribe({
        next: (head) => this.answer(head),
        error: (error: unknown) => this.isDecided || caller.error(error),
      }),
    );
  }

  private stage(index: number, request: ClusterRequest): Observable<ReplyHead> {
    return new Observable((heads) => {
      // A middleware may call `next` late, from a Promise that nothing could cancel.
      if (this.isDecided) return heads.complete();
      const stage = this.settings.stages[index];
      if (!stage) return this.attempt(request, heads);
      const { middleware, label } = stage;
      const next = (passed: ClusterRequest) => this.stage(index + 1, passed);
      (label ? this.callChecked(middleware, label, request, next) : middleware(request, next)).subscribe(heads);
    });
  }

  private callChecked(
    middleware: Middleware,
    label: string,
    request: ClusterRequest,
    next: Parameters<Middleware>[1],
  ): Observable<ReplyHead> {
    const checked = (passed: ClusterRequest): ClusterRequest =>
      passed === request
        ? request
        : clusterRequestOf(checkedRevision(request, passed, `${label}: the request for next`), this.settings.sender);
    // A retry sends the same body again.
    deepFreeze(request.body);
    const heads$: unknown = middleware(request, (passed) => defer(() => next(checked(passed))));
    if (!isObservable(heads$)) throw notAnObservable(label, heads$);

    let hasAnswered = false;
    return (heads$ as Observable<ReplyHead>).pipe(
      tap({
        next: (head) => {
          hasAnswered = true;
          if (!Number.isInteger(head?.code)) throw new TypeError(`${label} must emit a head, which has a code`);
        },
        complete: () => {
          if (hasAnswered || this.isDecided) return;
          throw new TypeError(`${label} completed without answering ${request.verb} ${request.path}`);
        },
      }),
    );
  }

  private attempt(request: ClusterRequest, heads: Subscriber<ReplyHead>): void {
    const attempt = new Attempt<T>(heads);
    this.attempts.push(attempt);
    // A watch that is ended before it opens, as when its credentials are replaced, has no head to give.
    attempt.start(this.settings.send(request), this.settings.codeOf, () => this.caller.complete());
  }

  private answer(head: ReplyHead): void {
    if (this.isDecided) return;
    // A middleware may have copied the head.
    const attempt =
      this.attempts.find((each) => each.head === head) ??
      this.attempts.findLast((each) => each.head?.code === head.code);
    this.decide(attempt);
    if (attempt) attempt.deliverTo(this.caller);
    else this.caller.error(this.errorOfOwnHead(head));
  }

  private timeOut(): void {
    const error = this.timeoutError();
    this.decide(undefined, error);
    this.caller.error(error);
  }

  /** Aborts every attempt but the `chosen` one, and ends the chain. */
  private decide(chosen?: Attempt<T>, error?: Error): void {
    if (this.isDecided) return;
    this.isDecided = true;
    const attempts = this.attempts.splice(0);
    for (const attempt of attempts) if (attempt !== chosen) attempt.abort();
    // Unless the caller has left, each middleware first sees its `next` complete, or fail.
    if (this.caller.closed) this.stopAsking();
    for (const attempt of attempts) attempt.leaveChain(error);
    this.stopAsking();
  }

  /** A middleware's teardown, such as a `finalize`, can throw here. That fails the request. */
  private stopAsking(): void {
    try {
      this.asking.unsubscribe();
    } catch (error) {
      this.caller.error(error instanceof UnsubscriptionError ? error.errors[0] : error);
    }
  }

  private errorOfOwnHead({ code, retryAfter }: ReplyHead): Error {
    const { verb, path } = this.request;
    const { cluster } = this.settings.sender;
    if (code >= 400) return new ApiError({ code, retryAfter, cluster, verb, path, hint: 'from a middleware' });
    return new TypeError(
      `${verb} ${path} on cluster "${cluster}": a middleware answered ${code}, and the server did not. ` +
        'It can refuse a request, but has no body to make up a success with',
    );
  }

  private timeoutError(): ConnectionError {
    const { verb, path } = this.request;
    const { sender, stages, timeout } = this.settings;
    const cause = timedOut(timeout);
    if (this.attempts.some(({ isWaiting }) => isWaiting)) {
      const delay = this.settings.delay();
      if (delay) cause.message += `, ${delay}`;
    } else if (stages.some(({ label }) => label)) {
      cause.message += ' in a middleware, such as a rate limit';
    }
    return new ConnectionError({ cluster: sender.cluster, verb, path, cause });
  }
}

function notAnObservable(label: string, result: unknown): TypeError {
  const promise = result as Partial<Promise<unknown>> | undefined;
  if (typeof promise?.then !== 'function')
    return new TypeError(`${label} must return an Observable, such as next(request)`);
  // Its rejection would otherwise be unhandled, and end the process.
  promise.then(undefined, () => undefined);
  return new TypeError(`${label} must return an Observable, so it cannot be async: wrap the Promise in defer`);
}
