import { AsyncResource } from 'node:async_hooks';
import { defer, exhaustMap, finalize, map, Observable, repeat, ReplaySubject, share, startWith, tap } from 'rxjs';
import { groupOf, type Kind } from '../../model/kind.js';
import { after } from '../../rx/scheduling.js';
import type { ApiClient } from '../client/apiClient.js';
import { clusterPart } from '../parts.js';
import type { Write } from '../writeLog.js';
import { presenceOf, type Presence } from './absence.js';
import type { ReadPath } from './groups.js';

/** How often discovery is read while anything follows a kind. */
const POLL_PERIOD = 10_000;

/** A read that hangs is given up in time for the next poll but one, so a change is still noticed within 30 s. */
const READ_TIMEOUT = 15_000;

/** Virtual time can pass within one turn of the event loop. A reply of this turn is then no longer fresh. */
const LONGEST_TURN = 500;

interface SharedRead {
  readonly reply$: Observable<unknown>;
  endedAt?: number;
}

/** Asks one cluster's discovery on behalf of all that follow a kind, so that their number adds no requests. */
export class Discovery {
  /** By path. */
  private readonly reads = new Map<string, SharedRead>();
  private readonly polls$: Observable<void>;

  constructor(
    readonly client: ApiClient,
    private readonly writes$: Observable<Write>,
  ) {
    this.polls$ = after(POLL_PERIOD, client.scheduler).pipe(repeat(), share());
  }

  /** Emits the presence of `kind` once. */
  ask(kind: Kind): Observable<Presence> {
    return presenceOf(this.read, kind);
  }

  /** Emits the presence of `kind` at each poll: from the next one if it has just been `proven`, and else at once too. */
  follow(kind: Kind, proven?: Presence): Observable<Presence> {
    return defer(() => {
      let last = proven;
      return (proven ? this.polls$ : this.polls$.pipe(startWith(undefined))).pipe(
        exhaustMap(() => presenceOf(this.read, kind, last)),
        tap((presence) => (last = presence)),
      );
    });
  }

  /** Emits when this cluster has stored an object of `kind`, which shows that it is served sooner than a poll does. */
  whenWritten({ apiVersion, plural }: Kind): Observable<void> {
    return new Observable((subscriber) => {
      // A watch that this starts must not live on in the writer's async context.
      const tell = AsyncResource.bind(() => subscriber.next());
      return this.writes$.subscribe(({ kind }) => {
        if (kind.plural === plural && groupOf(kind.apiVersion) === groupOf(apiVersion)) tell();
      });
    });
  }

  /** Those who read a path while its request is under way, or in the turn that brought its reply, share that request. */
  private readonly read: ReadPath = (request) =>
    defer(() => {
      const { scheduler } = this.client;
      const known = this.reads.get(request.path);
      if (known && scheduler.now() - (known.endedAt ?? Infinity) < LONGEST_TURN) return known.reply$;
      const end = (): void => {
        read.endedAt = scheduler.now();
        void Promise.resolve().then(() => this.reads.get(request.path) === read && this.reads.delete(request.path));
      };
      // As a watch reads: with no retry, and past the rate limit.
      const options = { decoding: { anyReply: true }, timeout: READ_TIMEOUT };
      const read: SharedRead = {
        reply$: this.client.send({ ...request, forWatch: true }, options).pipe(
          map(({ body }) => body),
          finalize(end),
          share({ connector: () => new ReplaySubject(1), resetOnComplete: false, resetOnError: false }),
        ),
      };
      this.reads.set(request.path, read);
      return read.reply$;
    });
}

export const discoveryPart = clusterPart<Discovery>('discovery');
export const discoveryOf = discoveryPart.of;
