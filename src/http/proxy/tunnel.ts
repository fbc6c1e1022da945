import type { Agent } from 'node:http';
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { hostAndPortOf } from '../../kubeconfig/serverSettings.js';
import { socketError } from '../socketError.js';
import { connectTunnel } from './connectTunnel.js';
import { socksTunnel } from './socksTunnel.js';

/**
 * Aborts a tunnel that is still being opened. It is a separate option because Node does not pass `signal` to the agent.
 */
export interface TunnelOptions {
  readonly tunnelSignal: AbortSignal;
}

type Connect = (options: TunnelOptions & { socket?: Socket }, done?: Connected) => Socket | undefined;
type Connected = (error: Error | null, socket?: Socket) => void;

/**
 * Makes `agent` reach `server` through a proxy. The agents that client-node has for this cannot give up on a proxy that
 * does not answer, which would keep the process alive after the last unsubscription.
 */
export function tunnelThrough(agent: Agent, proxy: URL, server: URL): void {
  const connector = agent as unknown as { createConnection: Connect };
  const startTls = server.protocol === 'https:' ? connector.createConnection.bind(agent) : undefined;
  const login = proxy.username ? ([unescape(proxy.username), unescape(proxy.password)] as const) : undefined;
  const open = proxy.protocol === 'socks5:' ? socksTunnel : connectTunnel;

  connector.createConnection = (options, done) => {
    open({ proxy, login, server, signal: options.tunnelSignal })
      .then((socket) => (startTls ? startTls({ ...options, socket }) : socket))
      .then(
        (socket) => done?.(null, socket),
        (error: unknown) => done?.(socketError(`the proxy ${hostAndPortOf(proxy)} gave no tunnel`, error)),
      );
    return undefined;
  };
}
