import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { hostOf, portOf } from '../../kubeconfig/serverSettings.js';
import { dialOptionsOf } from '../dialOptions.js';
import type { TunnelRequest } from './connectTunnel.js';

/** Connects to a server through a SOCKS5 proxy, which resolves the server's name. */
export async function socksTunnel({ proxy, login, server, signal }: TunnelRequest): Promise<Socket> {
  const [userId = '', password = ''] = login ?? [];
  const destination = { host: hostOf(server), port: portOf(server) };
  // SOCKS5 stores each of these lengths in one byte. Given a longer text, `socks` throws inside a socket's listener,
  // which ends the process.
  if ([userId, password, destination.host].some((text) => Buffer.byteLength(text) > 255)) {
    throw new Error('a name or password is longer than 255 bytes');
  }
  const { SocksClient } = await import('socks');
  // The socket is our own, because `socks` takes no signal.
  const socket = connect({ ...dialOptionsOf(proxy), signal });
  await once(socket, 'connect');
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { host: hostOf(proxy), port: portOf(proxy), type: 5, userId, password },
    destination,
    existing_socket: socket,
  });
  return socket;
}
