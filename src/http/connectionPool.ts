import { Agent as HttpAgent, request as httpRequest, type ClientRequest } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest, type RequestOptions } from 'node:https';
import type { ServerSettings } from '../kubeconfig/serverSettings.js';
import type { Lane } from '../model/request.js';
import type { TlsMaterial } from './auth/credentials.js';
import { dialOptionsOf } from './dialOptions.js';
import { tunnelThrough, type TunnelOptions } from './proxy/tunnel.js';
import { tlsOptionsOf } from './tlsOptions.js';

const KEEP_ALIVE_DELAY = 30_000;
/**
 * How long an idle connection is kept. The API server closes one after 90 s and many load balancers after 60 s, and a
 * write that is sent at that moment fails.
 */
const IDLE_LIMIT = 50_000;
/** The bytes of a reply's headers. Admission warnings can exceed Node's default of 16 KB. */
const HEADER_LIMIT = 2 ** 20;

/** The keep-alive connections to one server that were made with the same certificates. Idle ones let the process exit. */
export interface ConnectionPool {
  /** Starts a request, on an idle connection of its lane if there is one. */
  open(lane: Lane, options: Pick<RequestOptions, 'method' | 'path' | 'headers'> & TunnelOptions): ClientRequest;
  /** Closes the connections of a lane that are idle now. */
  dropIdle(lane: Lane): void;
  /** Closes the idle connections, and each busy one when its request ends. */
  retire(): void;
}

/** Makes a pool. It connects on the first request. */
export function connectionPool(server: ServerSettings, material: TlsMaterial): ConnectionPool {
  const { url, proxy } = server;
  const secure = url.protocol === 'https:';
  const target = {
    ...dialOptionsOf(url),
    maxHeaderSize: HEADER_LIMIT,
    ...(secure && tlsOptionsOf(server, material)),
  };
  const lanes = { requests: newLane(), watches: newLane(), elections: newLane() };

  function newLane() {
    const agent = new (secure ? HttpsAgent : HttpAgent)({
      keepAlive: true,
      keepAliveMsecs: KEEP_ALIVE_DELAY,
      timeout: IDLE_LIMIT,
    });
    return { agent, address: proxy && tunnelThrough(agent, proxy, url) };
  }

  return {
    open(lane, options) {
      const { agent, address } = lanes[lane];
      const request = (secure ? httpsRequest : httpRequest)({ ...target, agent, ...options });
      return request.on('socket', (socket) => {
        address?.(request, socket);
        // The agent turns TCP keep-alive on only for idle connections, and a watch is never idle.
        socket.setKeepAlive(true, KEEP_ALIVE_DELAY).setNoDelay();
      });
    },
    dropIdle: (lane) => dropIdle(lanes[lane].agent),
    retire() {
      for (const { agent } of Object.values(lanes)) {
        agent.maxFreeSockets = 0;
        dropIdle(agent);
      }
    },
  };
}

function dropIdle({ freeSockets }: HttpAgent): void {
  for (const socket of Object.values(freeSockets).flat()) socket?.destroy();
}
