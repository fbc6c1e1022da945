import type { KubeConfig } from '@kubernetes/client-node';
import type { WebSocketHandler } from '@kubernetes/client-node/dist/web-socket-handler.js';
import type { EventEmitter } from 'node:events';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { defer, map, Observable, repeat, switchMap, type SchedulerLike, type Subscriber } from 'rxjs';
import type { ApiReply, StreamFrame } from '../model/transport.js';
import { after } from '../rx/scheduling.js';
import { webSocketHandlerClass } from './clientNode.js';
import { parseJson } from './decode/parseJson.js';
import type { Route } from './send.js';
import { socketError } from './socketError.js';
import type { WireRequest } from './wireRequest.js';

/** Only v5 can end a command's input and keep its output open. The protocols before v4 give no exit code. */
const [V5, V4] = ['v5.channel.k8s.io', 'v4.channel.k8s.io'];
/** The server holds each message whole, and refuses one over 32 MiB. */
const STDIN_MESSAGE = 2 ** 15;
/** As in kubectl. A gateway closes a WebSocket that is silent, often after 60 s, and the exit code would be lost. */
const PING_PERIOD = 5000;

/** What is used of the `WebSocket` that client-node makes. */
interface Socket extends EventEmitter {
  readonly protocol: string;
  onmessage: ((message: { data: Buffer | string }) => void) | null;
  ping(): void;
  terminate(): void;
}

/**
 * Runs a command over a WebSocket, on a new connection: an idle one may turn out to be closed, and a command cannot be
 * sent twice. Unsubscribing destroys the socket at any stage.
 *
 * With `stdin` it offers v5 alone, so that an older server refuses before it starts a command that would wait for ever.
 */
export function execSocket(
  server: URL,
  { path, headers }: WireRequest,
  route: Route,
  stdin: Uint8Array | undefined,
  readRefusal: (response: IncomingMessage) => Observable<ApiReply>,
  scheduler: SchedulerLike,
): Observable<StreamFrame> {
  const run = (Handler: typeof WebSocketHandler) =>
    new Observable<StreamFrame>((subscriber) => {
      const { single } = route.pool;
      const tunnel = new AbortController();

      // `ws` calls this in place of `request.end()`. Nothing else gives the socket before it is open.
      function finishRequest(request: ClientRequest, socket: Socket): void {
        request.setHeader('sec-websocket-protocol', stdin ? V5 : `${V5},${V4}`);
        request.once('socket', (connection) => {
          single.prepare(request, connection);
          request.end();
        });
        socket.on('error', (cause) => subscriber.error(socketError(`No result from ${route.address}`, cause)));
        socket.on('unexpected-response', (_, response: IncomingMessage) =>
          readRefusal(response)
            .pipe(map((reply) => ({ type: 'REFUSED', reply }) as const))
            .subscribe(subscriber),
        );
        socket.on('open', () => {
          const pings$ = after(PING_PERIOD, scheduler).pipe(repeat());
          subscriber.add(pings$.subscribe(() => socket.ping()));
          converse(Handler, socket, stdin, subscriber);
        });
        subscriber.add(() => {
          if (!request.socket) tunnel.abort();
          socket.terminate();
        });
      }

      const options = {
        ...single.options,
        headers: { ...headers, ...route.headers },
        tunnelSignal: tunnel.signal,
        perMessageDeflate: false,
        finishRequest,
      };
      const config = {
        getCurrentCluster: () => ({ server: server.origin }),
        applyToHTTPSOptions: (given: object) => Object.assign(given, options),
      };
      // Without streams of its own, the handler would take hold of the process's.
      new Handler(config as unknown as KubeConfig, undefined, {} as never)
        .connect(path, null, null)
        .catch((error: unknown) => subscriber.error(error));
    });
  return defer(() => webSocketHandlerClass('exec')).pipe(switchMap(run));
}

function converse(
  Handler: typeof WebSocketHandler,
  socket: Socket,
  stdin: Uint8Array | undefined,
  subscriber: Subscriber<StreamFrame>,
): void {
  // This replaces the handler's listener, which throws for an empty message, and so would end the process.
  socket.onmessage = ({ data }) => {
    if (typeof data === 'string' || data.length < 2) return;
    const [channel, bytes] = [data[0], data.subarray(1)];
    if (channel === Handler.StdoutStream) subscriber.next({ type: 'STDOUT', bytes });
    if (channel === Handler.StderrStream) subscriber.next({ type: 'STDERR', bytes });
    if (channel !== Handler.StatusStream) return;
    subscriber.next({ type: 'STATUS', status: parseJson(bytes.toString()) });
    subscriber.complete();
  };
  socket.on('close', () => {
    const problem = 'the connection closed with no exit code, so the command may have run, or still be running';
    subscriber.error(Object.assign(new Error(problem), { code: 'ECONNRESET' }));
  });
  subscriber.next({ type: 'OPENED', code: 101 });
  if (!stdin) return;
  if (!Handler.supportsClose(socket.protocol)) {
    const problem = `option "stdin" needs ${V5}, but the server started the command with ${socket.protocol}`;
    return subscriber.error(new Error(problem));
  }
  Handler.handleStandardInput(socket as never, Readable.from(messagesOf(stdin)));
}

function* messagesOf(input: Uint8Array): Generator<Buffer> {
  for (let start = 0; start < input.length; start += STDIN_MESSAGE) {
    yield Buffer.from(input.subarray(start, start + STDIN_MESSAGE));
  }
}
