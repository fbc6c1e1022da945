import type { Agent, ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { hostAndPortOf } from '../../kubeconfig/serverSettings.js';
import { socketError } from '../socketError.js';
import type { TlsOptions } from '../tlsOptions.js';
import { connectTunnel, loginHeaders, proxySocket, TunnelRefusal, type TunnelRequest } from './connectTunnel.js';
import { socksTunnel } from './socksTunnel.js';

/**
 * Aborts a tunnel that is still being opened. It is a separate option because Node does not pass `signal` to the agent.
 */
export interface TunnelOptions {
  readonly tunnelSignal?: AbortSignal;
}

/** Addresses a request for the connection that it got. Call it on the event `socket`, before the request is written. */
export type AddressRequest = (request: ClientRequest, socket: Socket) => void;

/** An agent's `createConnection`. */
export type Connect = (options: TunnelOptions & TlsOptions, done?: Connected) => Socket | undefined;
type Connected = (error: Error | null, socket?: Socket) => void;

/**
 * Makes `agent` reach `server` through a proxy. The agents that client-node has for this cannot give up on a proxy that
 * does not answer, which would keep the process alive after the last unsubscription.
 */
export function tunnelThrough(agent: Agent, proxy: URL, server: URL): AddressRequest {
  const connector = agent as unknown as { createConnection: Connect };
  const startTls = server.protocol === 'https:' ? connector.createConnection.bind(agent) : undefined;
  const hasLogin = proxy.username !== '' || proxy.password !== '';
  const login = hasLogin ? ([unescape(proxy.username), unescape(proxy.password)] as const) : undefined;
  /** The connections that end at the proxy, which forwards each request. */
  const forwarding = new WeakSet<Socket>();

  async function open(request: TunnelRequest): Promise<Socket> {
    try {
      return await (proxy.protocol === 'socks5:' ? socksTunnel : connectTunnel)(request);
    } catch (error) {
      // Many proxies give tunnels to port 443 alone, and forward plain HTTP to any port.
      if (startTls || !(error instanceof TunnelRefusal) || error.status === 407) throw error;
      const socket = await proxySocket(request);
      forwarding.add(socket);
      return socket;
    }
  }

  connector.createConnection = (options, done) => {
    open({ proxy, login, server, serverTls: startTls && options, signal: options.tunnelSignal })
      .then((socket) => (startTls ? startTls({ ...options, socket }) : socket))
      .then(
        (socket) => done?.(null, socket),
        (error: unknown) => done?.(socketError(`the proxy ${hostAndPortOf(proxy)} gave no tunnel`, error)),
      );
    return undefined;
  };

  return (request, socket) => {
    if (!forwarding.has(socket)) return;
    request.path = server.origin + request.path;
    for (const [name, value] of Object.entries(loginHeaders(login))) request.setHeader(name, value);
  };
}
