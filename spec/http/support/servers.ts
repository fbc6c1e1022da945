import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { afterEach } from '@jest/globals';
import { base64 } from '../../support/objects.js';
import { authority, type KeyPair } from './certificates.js';

/** The authority of the stub servers. */
export const ca = authority();

const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** Calls `close` when the test has ended. */
export function afterTest(close: () => void): void {
  closers.push(close);
}

/** Listens on loopback until the test has ended. */
export async function listen(server: Server, host = '127.0.0.1') {
  const open = new Set<Socket>();
  const all: Socket[] = [];
  server.on('connection', (socket: Socket) => {
    all.push(socket);
    open.add(socket.on('close', () => open.delete(socket)).on('error', () => undefined));
  });
  await once(server.listen(0, host), 'listening');
  afterTest(() => {
    server.close();
    open.forEach((socket) => socket.destroy());
  });
  return { port: (server.address() as AddressInfo).port, open, all };
}

export interface Seen {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
  /** The name in the client's certificate. */
  readonly client?: string;
  readonly socket: Socket;
}

export type Handler = (request: Seen, response: ServerResponse) => unknown;

/** An HTTPS server that records its requests and answers with `handle`. `cluster` is its entry for a kubeconfig. */
export async function stubServer(handle: Handler = (_, response) => response.end('{}'), hosts = ['127.0.0.1']) {
  const requests: Seen[] = [];
  const options = { ...ca.issue('server', hosts), ca: ca.cert, requestCert: true, rejectUnauthorized: false };
  const server = createHttpsServer(options, async (request, response) => {
    const { method = '', url = '', headers, socket } = request;
    const client = (socket as TLSSocket).getPeerCertificate().subject?.CN as string | undefined;
    const seen = { method, url, headers, socket, client, body: String(await buffer(request)) };
    requests.push(seen);
    handle(seen, response);
  });
  server.keepAliveTimeout = 0;
  const listener = await listen(server);
  const cluster = { server: `https://127.0.0.1:${listener.port}`, 'certificate-authority-data': base64(ca.cert) };
  return { ...listener, requests, cluster };
}

function splice(socket: Socket, port: number): void {
  const upstream = connect(port, '127.0.0.1');
  socket.pipe(upstream).pipe(socket);
  upstream.on('error', () => socket.destroy());
  socket.on('error', () => undefined).on('close', () => upstream.destroy());
}

/** Passes each connection to `host` on to the loopback port `to`. */
export function forwarder(host: string, to: number) {
  return listen(
    createServer((socket) => splice(socket, to)),
    host,
  );
}

/** A `CONNECT` proxy that records what was asked for, and always connects to the loopback port `to`. */
export async function connectProxy(to: number, { tls, login }: { tls?: KeyPair; login?: string } = {}) {
  const targets: string[] = [];
  const server = (tls ? createHttpsServer(tls) : createHttpServer()).on('connect', (request, socket: Socket) => {
    targets.push(request.url!);
    if (login && request.headers['proxy-authorization'] !== `Basic ${base64(login)}`) {
      return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, to);
  });
  return { ...(await listen(server)), targets };
}

/** The same for SOCKS5. It records a name as text and an address in hex. */
export async function socksProxy(to: number, { login }: { login?: string } = {}) {
  const targets: string[] = [];
  async function serve(socket: Socket) {
    const next = async (): Promise<Buffer> => (await once(socket, 'data'))[0];
    await next();
    socket.write(Buffer.from([5, login ? 2 : 0]));
    if (login) {
      const given = await next();
      const nameEnd = 2 + given[1]!;
      if (`${given.subarray(2, nameEnd)}:${given.subarray(nameEnd + 1)}` !== login)
        return socket.end(Buffer.from([1, 1]));
      socket.write(Buffer.from([1, 0]));
    }
    const request = await next();
    const host = request[3] === 3 ? request.subarray(5, -2) : request.subarray(4, -2).toString('hex');
    targets.push(`${host}:${request.readUInt16BE(request.length - 2)}`);
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    return splice(socket, to);
  }
  return { ...(await listen(createServer((socket) => void serve(socket).catch(() => socket.destroy())))), targets };
}
