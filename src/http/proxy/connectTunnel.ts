import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { basic } from '../../kubeconfig/headerText.js';
import { hostAndPortOf, hostOf, portOf } from '../../kubeconfig/serverSettings.js';

/** A tunnel to open. */
export interface TunnelRequest {
  readonly proxy: URL;
  /** The user name and password for the proxy. */
  readonly login: readonly [string, string] | undefined;
  readonly server: URL;
  readonly signal: AbortSignal;
}

/** Connects to a server through an HTTP proxy, with `CONNECT`. */
export async function connectTunnel({ proxy, login, server, signal }: TunnelRequest): Promise<Socket> {
  const host = hostOf(proxy);
  const request = (proxy.protocol === 'https:' ? httpsRequest : httpRequest)({
    method: 'CONNECT',
    host,
    port: portOf(proxy),
    // Node would check the proxy's certificate against the Host header, which names the server.
    servername: isIP(host) ? '' : host,
    path: hostAndPortOf(server),
    headers: { host: hostAndPortOf(server), ...(login && { 'proxy-authorization': basic(...login) }) },
    agent: false,
    signal,
  });
  const [{ statusCode }, socket] = (await once(request.end(), 'connect')) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`it answered ${statusCode}`);
}
