import { concatMap, defer, map, Observable } from 'rxjs';
import type { ApiReply, StreamFrame, WatchFrame } from '../../../model/transport.js';
import type { Endpoint, RoutedRequest } from '../../memory/routing.js';
import type { Actor } from '../time/actor.js';

/** What lies between one client and one server. */
export interface NetworkPath {
  /** How long a request is on its way. With 0 it arrives at once. */
  delayTo(request: RoutedRequest): number;
  /** How long a reply is on its way, or a frame of a watch. */
  delayFrom(request: RoutedRequest): number;
  /** Emits the request for `answer` or `stream`, when the admission hooks have answered. It may throw as they do. */
  admit(request: RoutedRequest): Observable<RoutedRequest>;
  /** Throws when the client gets no reply. */
  answer(request: RoutedRequest): ApiReply;
  open(request: RoutedRequest): Observable<WatchFrame>;
  /** Throws, as `answer` does. */
  stream(request: RoutedRequest): Observable<StreamFrame>;
}

/** A request costs about as much as this many Promises, when it comes to telling a spin. */
const REQUEST_EFFORT = 50;

/**
 * An actor's connection to a server. Each message travels as one of the actor's timers, so once it is dead nothing
 * arrives at either end, and its requests never settle.
 */
export function link(actor: Actor, route: NetworkPath): Endpoint {
  function travel(delay: number, arrive: () => void): void {
    if (delay > 0) actor.after(delay, arrive);
    else if (actor.alive) arrive();
  }

  function connection<T>(request: RoutedRequest, open: () => Observable<T>): Observable<T> {
    return new Observable((client) => {
      let lastArrival = 0;
      // Always by a timer: a frame is sent in the async context of whoever wrote. None overtakes another.
      const send = (arrive: () => void): void => {
        lastArrival = Math.max(lastArrival, actor.clock.now + route.delayFrom(request));
        actor.after(lastArrival - actor.clock.now, arrive);
      };
      travel(route.delayTo(request), () => {
        if (client.closed) return;
        const opened = defer(open).subscribe({
          next: (frame) => send(() => client.next(frame)),
          error: (error: unknown) => send(() => client.error(error)),
          complete: () => send(() => client.complete()),
        });
        client.add(opened);
        actor.lifetime.add(opened);
      });
    });
  }

  return {
    request: (request) =>
      new Observable((client) => {
        actor.guard(REQUEST_EFFORT);
        travel(route.delayTo(request), () => {
          if (client.closed) return;
          const answered = defer(() => route.admit(request))
            .pipe(map((admitted) => route.answer(admitted)))
            .subscribe({
              next: (reply) => travel(route.delayFrom(request), () => (client.next(reply), client.complete())),
              error: (error: unknown) => travel(route.delayFrom(request), () => client.error(error)),
            });
          client.add(answered);
          actor.lifetime.add(answered);
        });
      }),
    watch: (request) => connection(request, () => route.open(withoutTimeout(request))),
    stream(request) {
      actor.guard(REQUEST_EFFORT);
      return connection(request, () => route.admit(request).pipe(concatMap((admitted) => route.stream(admitted))));
    },
  };
}

/**
 * A simulated watch is never renewed. Renewals would be most of the work in a long `sleep`. And one that fell into a
 * spell of lateness would end in a new list, so an operator that is only meant to be late would lose events.
 */
function withoutTimeout({ query: { timeoutSeconds, ...query } = {}, ...request }: RoutedRequest): RoutedRequest {
  return { ...request, query };
}
