import { Agent as HttpAgent, request as httpRequest, type ClientRequest } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest, type RequestOptions } from 'node:https';
import { hostOf, portOf, type ServerSettings } from '../kubeconfig/serverSettings.js';
import type { TlsMaterial } from './auth/credentials.js';
import { tunnelThrough, type TunnelOptions } from './proxy/tunnel.js';
import { tlsOptionsOf } from './tlsOptions.js';

const KEEP_ALIVE_DELAY = 30_000;
/**
 * How long an idle connection is kept. The API server closes one after 90 s and many load balancers after 60 s, and a
 * write that is sent at that moment fails.
 */
const IDLE_LIMIT = 50_000;

/** The keep-alive connections to one server that were made with the same certificates. Idle ones let the process exit. */
export interface ConnectionPool {
  /** Starts a request, on an idle connection if there is one. */
  open(options: Pick<RequestOptions, 'method' | 'path' | 'headers'> & TunnelOptions): ClientRequest;
  /** Closes the connections that are idle now. */
  dropIdle(): void;
  /** Closes the idle connections, and each busy one when its request ends. */
  retire(): void;
}

/** Makes a pool. It connects on the first request. */
export function connectionPool(server: ServerSettings, material: TlsMaterial): ConnectionPool {
  const { url, proxy } = server;
  const secure = url.protocol === 'https:';
  const agent = new (secure ? HttpsAgent : HttpAgent)({
    keepAlive: true,
    keepAliveMsecs: KEEP_ALIVE_DELAY,
    timeout: IDLE_LIMIT,
  });
  if (proxy) tunnelThrough(agent, proxy, url);
  const target = { agent, host: hostOf(url), port: portOf(url), ...(secure && tlsOptionsOf(server, material)) };
  const dropIdle = () => {
    for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
  };
  return {
    open(options) {
      const request = (secure ? httpsRequest : httpRequest)({ ...target, ...options });
      // The agent turns TCP keep-alive on only for idle connections, and a watch is never idle.
      return request.on('socket', (socket) => socket.setKeepAlive(true, KEEP_ALIVE_DELAY).setNoDelay());
    },
    dropIdle,
    retire() {
      agent.maxFreeSockets = 0;
      dropIdle();
    },
  };
}
