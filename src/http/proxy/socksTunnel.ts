import { once } from 'node:events';
import { connect, isIPv4, type Socket } from 'node:net';
import { hostOf, portOf } from '../../kubeconfig/serverSettings.js';
import type { TunnelRequest } from './tunnel.js';

// RFC 1928, and RFC 1929 for the login.
const VERSION = 5;
const [NO_LOGIN, PASSWORD] = [0, 2];
const CONNECT = 1;
const [IPV4, NAME, IPV6] = [1, 3, 4];

/** Connects to a server through a SOCKS5 proxy, which resolves the server's name. */
export async function socksTunnel({ proxy, login, server, signal }: TunnelRequest): Promise<Socket> {
  const socket = connect({ host: hostOf(proxy), port: portOf(proxy), signal });
  const ask = (bytes: readonly number[], replySize: number) => {
    socket.write(Buffer.from(bytes));
    return read(socket, replySize);
  };
  try {
    const [version, method] = await ask([VERSION, ...(login ? [2, NO_LOGIN, PASSWORD] : [1, NO_LOGIN])], 2);
    if (version !== VERSION) throw new Error('it does not speak SOCKS5');
    if (method !== NO_LOGIN) {
      if (method !== PASSWORD || !login) throw new Error('it wants a login');
      const [, refusal] = await ask([1, ...login.flatMap(counted)], 2);
      if (refusal !== 0) throw new Error('it refused the login');
    }
    const port = portOf(server);
    const request = [VERSION, CONNECT, 0, ...addressBytes(hostOf(server)), port >> 8, port & 255];
    const [, code, , type, nameSize = 0] = await ask(request, 5);
    if (code !== 0) throw new Error(`it answered with SOCKS error ${code}`);
    // The rest of the proxy's own address, and its port.
    await read(socket, (type === IPV4 ? 3 : type === IPV6 ? 15 : nameSize) + 2);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function read(socket: Socket, size: number): Promise<number[]> {
  const bytes: number[] = [];
  while (bytes.length < size) {
    const byte = socket.read(1) as Buffer | null;
    if (byte) bytes.push(...byte);
    else if (socket.destroyed) throw new Error('it closed the connection');
    else await moreFrom(socket);
  }
  return bytes;
}

async function moreFrom(socket: Socket): Promise<void> {
  const done = new AbortController();
  try {
    await Promise.race(['readable', 'close'].map((event) => once(socket, event, { signal: done.signal })));
  } finally {
    done.abort();
  }
}

function addressBytes(host: string): number[] {
  if (isIPv4(host)) return [IPV4, ...host.split('.').map(Number)];
  if (!host.includes(':')) return [NAME, ...counted(host)];
  const [head = [], tail = []] = host.split('::').map((half) => half.split(':').filter((group) => group !== ''));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return [IPV6, ...Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex')];
}

function counted(text: string): number[] {
  const bytes = Buffer.from(text);
  if (bytes.length > 255) throw new Error('a name or password is longer than 255 bytes');
  return [bytes.length, ...bytes];
}
