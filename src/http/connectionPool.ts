import { once } from 'node:events';
import { Agent as HttpAgent, request as httpRequest, type ClientRequest } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest, type AgentOptions, type RequestOptions } from 'node:https';
import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import type { ServerSettings } from '../kubeconfig/serverSettings.js';
import type { Lane } from '../model/request.js';
import type { TlsMaterial } from './auth/credentials.js';
import { dialOptionsOf } from './dialOptions.js';
import { tunnelThrough, type Connect } from './proxy/tunnel.js';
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
  /** Starts a request, on an idle connection of its lane if there is one. `tunnel` gives up on a proxy. */
  open(
    lane: Lane,
    options: Pick<RequestOptions, 'method' | 'path' | 'headers'>,
    tunnel: AbortController,
  ): ClientRequest;
  /** The way to a new connection, for a request that other code makes. It is never reused. */
  readonly single: SingleUse;
  /** Closes the connections of a lane that are idle now. */
  dropIdle(lane: Lane): void;
  /** Closes the idle connections, and each busy one when its request ends. */
  retire(): void;
}

/** How a request gets a connection of its own. */
export interface SingleUse {
  /** Node's options for the request. */
  readonly options: RequestOptions & { readonly agent: HttpAgent };
  /** Call it on the request's event `socket`, before the request is written. */
  prepare(request: ClientRequest, socket: Socket): void;
  /** Opens the connection alone, for an HTTP client that takes no agent. */
  connect(): Promise<Socket>;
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
  let single: SingleUse | undefined;

  function newLane(options: AgentOptions = { keepAlive: true, keepAliveMsecs: KEEP_ALIVE_DELAY, timeout: IDLE_LIMIT }) {
    const agent = new (secure ? HttpsAgent : HttpAgent)(options);
    const address = proxy && tunnelThrough(agent, proxy, url);
    function prepare(request: ClientRequest, socket: Socket): void {
      address?.(request, socket);
      // The agent turns TCP keep-alive on only for idle connections, and a watch is never idle.
      socket.setKeepAlive(true, KEEP_ALIVE_DELAY).setNoDelay();
    }
    return { agent, prepare };
  }

  function singleUse(): SingleUse {
    // An agent's own options win over a request's, so whoever is given this agent reaches this server and no other.
    const { agent, prepare } = newLane(target);
    const dial = (agent as unknown as { createConnection: Connect }).createConnection.bind(agent);
    async function connect(): Promise<Socket> {
      const socket = (proxy ? await promisify(dial)(target) : dial(target))!;
      if (secure || !proxy) await once(socket, secure ? 'secureConnect' : 'connect');
      return socket.setKeepAlive(true, KEEP_ALIVE_DELAY).setNoDelay();
    }
    return { options: { agent, maxHeaderSize: HEADER_LIMIT }, prepare, connect };
  }

  return {
    open(lane, { method, path, headers }, tunnel) {
      const { agent, prepare } = lanes[lane];
      // Node makes a controller's signal when it is first read, and that is slow.
      const options = { method, path, headers, agent, tunnelSignal: proxy && tunnel.signal, ...target };
      const request = (secure ? httpsRequest : httpRequest)(options);
      return request.on('socket', (socket) => prepare(request, socket));
    },
    get single() {
      return (single ??= singleUse());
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
