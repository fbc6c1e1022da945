import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { afterAll, beforeAll } from '@jest/globals';
import { Node } from 'rxkube/kinds';
import { WebSocketServer } from 'ws';
import { authority } from '../../http/support/certificates.js';
import type { SharedPlane } from './plane.js';

/** What the API server asks a kubelet for. */
export interface Asked {
  readonly pod: string;
  readonly container: string;
  readonly query: URLSearchParams;
}

/** A command, as a container runtime would have it. No process is started. */
export interface Session extends Asked {
  readonly command: string[];
  readonly stdin: PassThrough;
  write(stream: 'stdout' | 'stderr', data: string | Buffer): void;
  /** Ends it with an exit code, or with a failure to run. */
  exit(result: number | Error): void;
}

const [V4, ERROR, STDIN, STDOUT, STDERR] = ['v4.channel.k8s.io', 3, 0, 1, 2] as const;

/** Registers a Node whose kubelet is a stand-in on 127.0.0.1. A test sets `onLog` and `onExec`; a forwarded port echoes. */
export function useKubelet(plane: SharedPlane) {
  const kubelet = {
    nodeName: '',
    onLog: (_asked: Asked, response: ServerResponse): unknown => response.end(),
    onExec: (session: Session): unknown => session.exit(0),
  };
  const askedIn = ({ url }: IncomingMessage): Asked => {
    const { pathname, searchParams } = new URL(url!, 'https://kubelet');
    const [, , , pod, container] = pathname.split('/');
    return { pod: pod!, container: container!, query: searchParams };
  };
  const server = createServer(authority().issue('kubelet'), (request, response) =>
    kubelet.onLog(askedIn(request), response),
  );
  const webSockets = new WebSocketServer({ noServer: true, handleProtocols: () => V4 });
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket));

  server.on('upgrade', (request: IncomingMessage, socket: Socket, head) => {
    socket.on('error', () => undefined);
    const asked = askedIn(request);
    const start = (stdin: PassThrough, send: (channel: number, data: Buffer) => void, end: () => void) =>
      kubelet.onExec({
        ...asked,
        command: asked.query.getAll('command'),
        stdin: asked.query.has('input') ? stdin : stdin.end(),
        write: (stream, data) => send(stream === 'stdout' ? STDOUT : STDERR, Buffer.from(data)),
        exit: (result) => (send(ERROR, Buffer.from(JSON.stringify(statusOf(result)))), end()),
      });
    // From 1.30 on, the API server ends a WebSocket of v5 itself. It passes any other through.
    if (request.headers.upgrade !== 'websocket') return speakSpdy(socket, asked.query.has('input'), start);
    if (!request.headers['sec-websocket-protocol']!.includes(V4)) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    return webSockets.handleUpgrade(request, socket, head, (webSocket) => {
      const send = (channel: number, data: Buffer) => webSocket.send(Buffer.concat([Buffer.of(channel), data]));
      if (request.url!.startsWith('/exec/')) return start(new PassThrough(), send, () => webSocket.close());
      for (const channel of [0, 1]) send(channel, Buffer.of(80, 0));
      return webSocket.on('message', (message: Buffer) => webSocket.send(message));
    });
  });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const node = await plane.cluster.create(Node, { metadata: { generateName: 'stand-in-' } });
    await plane.cluster.patchStatus(Node, node, {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
    });
    kubelet.nodeName = node.metadata.name;
  });
  afterAll(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return kubelet;
}

function statusOf(result: number | Error): object {
  if (result === 0) return { status: 'Success' };
  if (typeof result !== 'number') {
    return { status: 'Failure', code: 500, reason: 'InternalError', message: result.message };
  }
  const details = { causes: [{ reason: 'ExitCode', message: String(result) }] };
  return { status: 'Failure', reason: 'NonZeroExitCode', message: 'command terminated', details };
}

/** As much of SPDY/3.1 as a command needs. The streams come in a fixed order, so their headers need no reading. */
function speakSpdy(socket: Socket, hasStdin: boolean, start): void {
  const channels: number[] = hasStdin ? [ERROR, STDIN, STDOUT, STDERR] : [ERROR, STDOUT, STDERR];
  const ids: number[] = [];
  const stdin = new PassThrough();
  function frame(first: number, flags: number, data: Buffer): void {
    const head = Buffer.alloc(8);
    head.writeUInt32BE(first);
    head.writeUInt32BE(flags * 2 ** 24 + data.length, 4);
    socket.write(Buffer.concat([head, data]));
  }
  function accept(id: Buffer): void {
    // An empty list of headers, in a zlib stream that compresses nothing.
    const noHeaders = Buffer.from(`${ids.length === 0 ? '7801' : ''}000400fbff00000000000000ffff`, 'hex');
    frame(0x80030002, 0, Buffer.concat([id, noHeaders]));
    if (ids.push(id.readUInt32BE()) < channels.length) return;
    const send = (channel: number, data: Buffer) => frame(ids[channels.indexOf(channel)]!, 0, data);
    start(stdin, send, () => ids.forEach((each) => frame(each, 1, Buffer.alloc(0))));
  }

  let unread = Buffer.alloc(0);
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: ${V4}\r\n\r\n`,
  );
  socket.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 8 && unread.length >= 8 + unread.readUIntBE(5, 3)) {
      const [first, isLast] = [unread.readUInt32BE(), unread[4]! & 1];
      const data = unread.subarray(8, 8 + unread.readUIntBE(5, 3));
      unread = unread.subarray(8 + data.length);
      if (first === 0x80030001) accept(data.subarray(0, 4));
      if (first === 0x80030006) frame(first, 0, data);
      if (hasStdin && first === ids[1] && !stdin.writableEnded) stdin[isLast ? 'end' : 'write'](data);
    }
  });
}
