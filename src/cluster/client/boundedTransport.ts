import { AsyncResource } from 'node:async_hooks';
import { Observable } from 'rxjs';
import { LinkedList, type ListNode } from '../../model/linkedList.js';
import { isFollowed, laneOf, type ClusterRequest } from '../../model/request.js';
import type { Transport } from '../../model/transport.js';

/**
 * Lets `limit` requests be under way at once, and so take that many connections. The others wait their turn, first come,
 * first served. A watch and an election neither wait nor count: each has one request under way at most.
 * Nor do a followed log and a command, which may stay open for hours.
 *
 * An agent's `maxSockets` will not do. Its queue keeps a request that was aborted, sends one with credentials that
 * expired while it waited, and starts again from zero with each new certificate.
 */
export function boundedTransport(transport: Transport, limit: number): Transport {
  const waiters = new LinkedList<() => void>();
  const delayed = new WeakMap<ClusterRequest, 'waiting' | 'sent'>();
  let underWay = 0;
  let handOver: NodeJS.Immediate | undefined;

  function release(): void {
    underWay--;
    if (!waiters.first) return;
    // Requests that began together time out together. If each handed its turn on at once, every one of them would open
    // a connection just to be aborted.
    handOver ??= setImmediate(() => {
      handOver = undefined;
      while (waiters.first && underWay < limit) waiters.first();
    });
  }

  const inTurn = <T>(request: ClusterRequest, reply$: Observable<T>) =>
    new Observable<T>((subscriber) => {
      const send = (): void => {
        underWay++;
        reply$.subscribe(subscriber).add(release);
      };
      if (underWay < limit && !waiters.first) return send();

      let place: ListNode<() => void> | undefined;
      const leave = (): void => {
        if (place) waiters.remove(place);
        place = undefined;
      };
      delayed.set(request, 'waiting');
      place = waiters.push(
        // The turn comes from another request, whose trace this one must not join.
        AsyncResource.bind(() => {
          leave();
          delayed.set(request, 'sent');
          send();
        }),
      );
      return leave;
    });

  return {
    ...transport,
    request(request, decoding) {
      const reply$ = transport.request(request, decoding);
      return laneOf(request) === 'requests' ? inTurn(request, reply$) : reply$;
    },
    stream(request, stdin) {
      const frames$ = transport.stream(request, stdin);
      return request.command || isFollowed(request) ? frames$ : inTurn(request, frames$);
    },
    delayOf(request) {
      const inner = transport.delayOf?.(request);
      if (inner || !delayed.has(request)) return inner;
      const waiting = `waiting for a connection, with all ${limit} in use (option "maxConnections")`;
      return delayed.get(request) === 'waiting' ? `${waiting}, so it was not sent` : `partly spent ${waiting}`;
    },
  };
}
