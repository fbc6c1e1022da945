import type { IncomingMessage } from 'node:http';
import { Observable } from 'rxjs';
import type { Lane } from '../model/request.js';
import { StaleConnectionError } from '../model/transport.js';
import type { ConnectionPool } from './connectionPool.js';
import { socketError } from './socketError.js';
import type { WireRequest } from './wireRequest.js';

/** Where a request goes, and as whom. */
export interface Route {
  readonly pool: ConnectionPool;
  readonly lane: Lane;
  /** The server's host and port, for errors. */
  readonly address: string;
  /** Credentials and impersonation. */
  readonly headers: Readonly<Record<string, string | string[]>>;
}

/**
 * Sends a request, and mirrors what `read` makes of the response. A redirect is a response like any other: following it
 * would hand the credentials to another server. Unsubscribing before the response has ended destroys the socket.
 */
export function send<T>(
  { method, path, headers, body }: WireRequest,
  route: Route,
  read: (response: IncomingMessage) => Observable<T>,
): Observable<T> {
  return new Observable((subscriber) => {
    const tunnel = new AbortController();
    const request = route.pool.open(
      route.lane,
      { method, path, headers: Object.assign({}, headers, route.headers) },
      tunnel,
    );
    let response: IncomingMessage | undefined;

    request.on('response', (head) => read((response = head)).subscribe(subscriber));
    request.on('error', (cause: NodeJS.ErrnoException) => {
      // Once there is a response, the response stream reports the broken connection, after the bytes that did arrive.
      if (subscriber.closed || response) return;
      const error = socketError(`No reply from ${route.address}`, cause);
      if (!request.reusedSocket || (cause.code !== 'ECONNRESET' && cause.code !== 'EPIPE'))
        return subscriber.error(error);
      // What closed this idle connection has probably closed the others.
      route.pool.dropIdle(route.lane);
      subscriber.error(Object.assign(new StaleConnectionError(error.message), { code: cause.code }));
    });
    // Through a proxy, how the request is addressed depends on the connection that it gets. A request that was given up
    // is destroyed only now, since before that it would leave the socket that is being opened in the agent's pool.
    request.once('socket', () => (subscriber.closed ? request.destroy() : request.end(body)));

    return () => {
      if (response?.readableEnded) return;
      if (request.socket) request.destroy();
      else tunnel.abort();
    };
  });
}
