import type { IncomingMessage } from 'node:http';
import { concat, defer, EMPTY, switchMap, type Observable, type SchedulerLike } from 'rxjs';
import type { Machine } from '../kubeconfig/findProfile.js';
import type { Profile } from '../kubeconfig/profile.js';
import { addressOf } from '../kubeconfig/serverSettings.js';
import type { ResourceRequest } from '../model/transport.js';
import { grantsOf, type TlsMaterial } from './auth/credentials.js';
import { connectionPool, type ConnectionPool } from './connectionPool.js';
import { environmentProxy } from './proxy/environmentProxy.js';
import { send } from './send.js';
import { wireRequestOf, type WireRequest } from './wireRequest.js';

/** Turns a response into values. `authorization` is the header that the request was sent with. */
export type Reader<T> = (
  response: IncomingMessage,
  authorization: string | undefined,
  request: ResourceRequest,
) => Observable<T>;

/** Sends requests to the server of one profile, as its user. */
export interface ServerClient {
  readonly address: string;
  readonly namespace: string;
  /** After a 401, which the server gives before it acts, the request is sent once more with fresh credentials. */
  exchange<T>(request: ResourceRequest, read: Reader<T>): Observable<T>;
  /** Closes the idle connections, and each busy one when its request ends. */
  retire(): void;
}

/** Makes a client. It reads, runs and opens nothing before the first request. */
export function serverClient(profile: Profile, env: Machine['env'], scheduler: SchedulerLike): ServerClient {
  // The profile stays as it is: a plugin is told only of the kubeconfig's own proxy.
  const server = { ...profile.server, proxy: profile.server.proxy ?? environmentProxy(profile.server.url, env) };
  const address = addressOf(server.url);
  const grants$ = grantsOf(profile, scheduler);
  let current: (TlsMaterial & { readonly pool: ConnectionPool }) | undefined;
  const retire = () => current?.pool.retire();

  // A connection keeps the certificate that it was made with, so new certificates need new connections.
  function poolFor({ ca, cert, key }: TlsMaterial): ConnectionPool {
    if (!current || current.ca !== ca || current.cert !== cert || current.key !== key) {
      retire();
      current = { ca, cert, key, pool: connectionPool(server, { ca, cert, key }) };
    }
    return current.pool;
  }

  function attempt<T>(request: ResourceRequest, wire: WireRequest, read: Reader<T>, isLast: boolean): Observable<T> {
    return grants$.pipe(
      switchMap(({ credentials, refuse }) => {
        const { authorization } = credentials;
        const headers = { ...profile.headers, ...credentials.headers, ...(authorization && { authorization }) };
        let refused = false;
        const readUnlessRefused = (response: IncomingMessage) => {
          refused = response.statusCode === 401 && !isLast;
          return refused ? EMPTY : read(response, authorization, request);
        };
        return concat(
          send(wire, { pool: poolFor(credentials), address, headers }, readUnlessRefused),
          defer(() => {
            if (!refused) return EMPTY;
            refuse();
            return attempt(request, wire, read, true);
          }),
        );
      }),
    );
  }

  return {
    address,
    namespace: profile.namespace,
    exchange: (request, read) => defer(() => attempt(request, wireRequestOf(request, server), read, false)),
    retire,
  };
}
