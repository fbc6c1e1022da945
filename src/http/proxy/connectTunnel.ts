import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { basic } from '../../kubeconfig/headerText.js';
import { hostAndPortOf } from '../../kubeconfig/serverSettings.js';
import { dialOptionsOf } from '../dialOptions.js';
import { expecting, tlsOptionsOf, type TlsOptions } from '../tlsOptions.js';

/** A tunnel to open. */
export interface TunnelRequest {
  readonly proxy: URL;
  /** The user name and password for the proxy. */
  readonly login: readonly [string, string] | undefined;
  readonly server: URL;
  /** What an `https://` server is connected to with. */
  readonly serverTls: TlsOptions | undefined;
  readonly signal: AbortSignal | undefined;
}

/** A proxy's answer to `CONNECT`, other than 200. */
export class TunnelRefusal extends Error {
  constructor(readonly status: number | undefined) {
    super(`it answered ${status}`);
  }
}

/** Connects to a server through an HTTP proxy, with `CONNECT`. */
export async function connectTunnel(tunnel: TunnelRequest): Promise<Socket> {
  const socket = await proxySocket(tunnel);
  const target = hostAndPortOf(tunnel.server);
  const request = httpRequest({
    method: 'CONNECT',
    path: target,
    headers: { host: target, ...loginHeaders(tunnel.login) },
    createConnection: () => socket,
  });
  const [{ statusCode }] = (await once(request.end(), 'connect')) as [IncomingMessage];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new TunnelRefusal(statusCode);
}

/** The headers that give a proxy its login. */
export function loginHeaders(login: TunnelRequest['login']): Record<string, string> {
  return login ? { 'proxy-authorization': basic(...login) } : {};
}

/**
 * Connects to an HTTP proxy. As in kubectl, an `https://` one is met with the server's TLS settings, so the kubeconfig's
 * authority vouches for it and it may ask for the client certificate. A proxy whose certificate fails that check is
 * met again, as any other site.
 */
export async function proxySocket({ proxy, serverTls, signal }: TunnelRequest): Promise<Socket> {
  const address = { ...dialOptionsOf(proxy), signal };
  if (proxy.protocol === 'http:') return ready(connect(address), 'connect');
  if (serverTls) {
    const { secureContext, rejectUnauthorized, nameOverride } = serverTls;
    const socket = connectTls({
      ...address,
      secureContext,
      rejectUnauthorized,
      ...expecting(nameOverride ?? address.host),
    });
    try {
      return await ready(socket, 'secureConnect');
    } catch (error) {
      // A proxy that is asked for the server's name may hang up before it shows a certificate.
      if (!socket.authorizationError && !nameOverride) throw error;
    }
  }
  return ready(connectTls({ ...address, ...tlsOptionsOf({ url: proxy }, {}) }), 'secureConnect');
}

async function ready(socket: Socket, event: string): Promise<Socket> {
  await once(socket, event);
  return socket;
}
