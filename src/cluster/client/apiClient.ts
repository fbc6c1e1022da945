import {
  catchError,
  defer,
  map,
  ReplaySubject,
  Subject,
  takeUntil,
  tap,
  type MonoTypeOperatorFunction,
  type Observable,
  type SchedulerLike,
} from 'rxjs';
import { ApiError } from '../../model/errors/apiError.js';
import { ConnectionError, timedOut } from '../../model/errors/connectionError.js';
import { KubeConfigError, TerminalError } from '../../model/errors/errors.js';
import { pathOf, type ResourceRequest, type Transport, type WatchFrame } from '../../model/transport.js';
import { after } from '../../rx/scheduling.js';
import type { SentRequest } from '../telemetry.js';
import { refusalOf } from './refusal.js';
import { checkedBody, checkedFrame, type Frame, type ReplyBody } from './replies.js';
import type { WarningListener } from './serverWarnings.js';

/** How long a request may take, in milliseconds. The API server's own limit is the same. */
export const DEFAULT_TIMEOUT = 60_000;

/** A `Transport` with meaning given to its replies: refusals and breaks become errors that say where they happened. */
export class ApiClient {
  private readonly sent = new Subject<SentRequest>();
  private readonly closing = new ReplaySubject<void>(1);
  private closed = false;

  readonly requests$ = this.sent.asObservable();
  /** Emits once the cluster is closed, to late subscribers too. */
  readonly closed$ = this.closing.asObservable();

  constructor(
    readonly cluster: string,
    private readonly transport: Transport,
    readonly scheduler: SchedulerLike,
    private readonly onWarning: WarningListener,
  ) {}

  /** Sends `request` once for each subscriber, and emits the body of its reply. */
  send(request: ResourceRequest): Observable<ReplyBody> {
    return defer(() => this.transport.request(request)).pipe(
      this.counted(request, (reply) => reply.code),
      map((reply) => {
        for (const text of reply.warnings ?? []) this.onWarning(request, text);
        if (reply.code < 200 || reply.code > 299) throw refusalOf(this.cluster, request, reply);
        return checkedBody(request, reply.body);
      }),
      this.located(request),
    );
  }

  /** Opens a watch for each subscriber. A refusal is an error, whether it comes first or inside the stream. */
  open(request: ResourceRequest): Observable<Frame> {
    return defer(() => this.transport.watch(request)).pipe(
      this.counted(request, (frame: WatchFrame) => (frame.type === 'REFUSED' ? frame.reply.code : 200)),
      map((frame) => {
        if (frame.type === 'REFUSED') throw refusalOf(this.cluster, request, frame.reply);
        if (frame.type !== 'ERROR') return checkedFrame(frame);
        const code = (frame.object as { code?: unknown } | null | undefined)?.code;
        throw refusalOf(this.cluster, request, { code: typeof code === 'number' ? code : 500, body: frame.object });
      }),
      this.located(request),
    );
  }

  /** Fails the work on `request` when it has not ended `limit` ms after it began. */
  within<T>(limit: number, request: ResourceRequest): MonoTypeOperatorFunction<T> {
    return failWhen(after(limit, this.scheduler), () => this.failure(request, timedOut(limit)));
  }

  /** The error for `request` when `cause` kept it from getting a usable reply. */
  failure(request: ResourceRequest, cause: unknown): ConnectionError {
    return new ConnectionError({ cluster: this.cluster, verb: request.verb, path: pathOf(request), cause });
  }

  /** The error for work that is asked of a closed cluster. It is terminal, or a queue would retry it for ever. */
  closedError(): TerminalError {
    return new TerminalError(`Cluster "${this.cluster}" is closed`);
  }

  get isClosed(): boolean {
    return this.closed;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    // Its users leave first, so that they do not take the closing of their sockets for a fault.
    this.closing.next();
    this.closing.complete();
    this.transport.close();
  }

  private counted<T>({ verb }: ResourceRequest, codeOf: (first: T) => number): MonoTypeOperatorFunction<T> {
    return (source) =>
      defer(() => {
        let counted = false;
        const count = (sent?: SentRequest): void => {
          if (!counted && sent) this.sent.next(sent);
          counted = true;
        };
        return source.pipe(
          tap({
            next: (value) => counted || count({ verb, code: codeOf(value) }),
            // With no kubeconfig, nothing was sent.
            error: (error) => count(error instanceof KubeConfigError ? undefined : { verb }),
            finalize: () => count({ verb }),
          }),
        );
      });
  }

  private located<T>(request: ResourceRequest): MonoTypeOperatorFunction<T> {
    return catchError((error: unknown) => {
      throw error instanceof ApiError || error instanceof KubeConfigError ? error : this.failure(request, error);
    });
  }
}

/** Errors with `errorOf()` as soon as `notifier` emits. When it emits at once, the source is never subscribed. */
export function failWhen<T>(notifier: Observable<unknown>, errorOf: () => unknown): MonoTypeOperatorFunction<T> {
  return takeUntil(
    notifier.pipe(
      tap(() => {
        throw errorOf();
      }),
    ),
  );
}
