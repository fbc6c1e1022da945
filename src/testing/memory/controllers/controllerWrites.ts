import { Subject, Subscription, type Observable, type SchedulerLike } from 'rxjs';
import type { ApiReply } from '../../../model/transport.js';
import { scheduleAfter } from '../../../rx/scheduling.js';
import type { RoutedRequest } from '../routing.js';

/** What {@link ControllerWrites} needs of its server. */
export interface WritingServer {
  readonly scheduler: SchedulerLike;
  /** Emits the request when the hooks have answered, and at once when none matches. */
  admit(request: RoutedRequest): Observable<RoutedRequest>;
  /** Carries out a request in the midst of another, after which the controllers hear of both. */
  answer(request: RoutedRequest): ApiReply;
  /** Carries out a request, and has the controllers and the watches hear of it. */
  handle(request: RoutedRequest): ApiReply;
}

/** A controller's write that was not part of any client's request, because it waited for a hook. */
export interface LateWrite {
  readonly request: RoutedRequest;
  readonly reply: ApiReply;
}

/** Gives the request that is called for now, if any. */
type Plan = () => RoutedRequest | undefined;

/** The backoff of a real controller's work queue, in milliseconds. */
const [FIRST_DELAY, LONGEST_DELAY] = [5, 1_000_000];

/**
 * Sends the writes of a server's own controllers. One that no hook hears of is done at once, and a refusal is dropped.
 * Any other is done when the hooks have answered, and is tried again with backoff for as long as it is refused.
 */
export class ControllerWrites {
  readonly late$ = new Subject<LateWrite>();
  /** The writes that wait for a hook, or for their next attempt. */
  private readonly waiting = new Set<string>();
  private readonly lifetime = new Subscription();
  private started: Promise<unknown>[] | undefined;

  constructor(private readonly server: WritingServer) {}

  /** A write that `isLate` is in the midst of no request. `failures` counts its refusals so far. */
  send(plan: Plan, isLate = false, failures = 0): void {
    const request = plan();
    if (!request || (this.waiting.size > 0 && this.waiting.has(keyOf(request)))) return;
    let finish: ((followUps?: unknown) => void) | undefined;
    const asked = this.server.admit(request).subscribe((admitted) => {
      if (!finish && !isLate) return void this.server.answer(admitted);
      const { followUps } = this.following(() => this.conclude(plan, admitted, failures));
      finish?.(followUps);
    });
    if (asked.closed) return;
    this.waiting.add(keyOf(request));
    const tried = new Promise((resolve) => (finish = resolve));
    this.started?.push(tried);
    asked.add(() => finish!());
    this.lifetime.add(asked);
  }

  /** Does `work`. `followUps` resolves when the writes that it left waiting, and theirs, have been tried once. */
  following<T>(work: () => T): { result: T; followUps?: Promise<unknown> } {
    const outer = this.started;
    const started = (this.started = []);
    try {
      const result = work();
      return { result, followUps: started.length > 0 ? Promise.all(started) : undefined };
    } finally {
      this.started = outer;
    }
  }

  /** Drops the writes that wait, now and later. */
  close(): void {
    this.lifetime.unsubscribe();
  }

  private conclude(plan: Plan, request: RoutedRequest, failures: number): void {
    const { server, waiting } = this;
    const key = keyOf(request);
    waiting.delete(key);
    // While the hooks ran, a dependent may have found another owner, or an object another finalizer.
    const wanted = plan();
    if (!wanted || keyOf(wanted) !== key) return this.send(plan, true);
    const reply = server.handle(request);
    this.late$.next({ request, reply });
    if (reply.code < 400) return;
    waiting.add(key);
    const again = (): void => {
      waiting.delete(key);
      this.send(plan, true, failures + 1);
    };
    this.lifetime.add(scheduleAfter(server.scheduler, Math.min(FIRST_DELAY * 2 ** failures, LONGEST_DELAY), again));
  }
}

function keyOf({ kind, namespace, name, verb, body }: RoutedRequest): string {
  return JSON.stringify([kind.apiVersion, kind.kind, namespace, name, verb, body]);
}
