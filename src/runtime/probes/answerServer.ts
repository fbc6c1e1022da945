import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';

/** A reply. Any number of responses can share one, and its body is not copied for them. */
export interface Answer {
  readonly code: number;
  readonly body: Buffer;
  readonly headers?: Readonly<Record<string, string>>;
}

/** With this many requests unanswered, a client that sends another before it has its last answer is cut off. */
const MAX_OPEN_REQUESTS = 4096;
/** With more answers than this still to be read, the clients that have the oldest are cut off. */
const MAX_UNREAD_ANSWERS = 16;
/** A connection on which nothing moves for this long is closed. */
const IDLE_LIMIT = 60_000;

/** An HTTP server whose memory is bounded, though clients pipeline requests or never read. `answer` must not reject. */
export function answerServer(answer: (request: IncomingMessage) => Answer | Promise<Answer>): Server {
  const open = new Set<IncomingMessage>();
  /** Oldest first, each with the requests to which it is still being sent. */
  const unread = new Map<Answer, Set<IncomingMessage>>();

  function send(reply: Answer, request: IncomingMessage, response: ServerResponse): void {
    if (!open.has(request)) return;
    const { code, body, headers } = reply;
    const readers = unread.get(reply) ?? new Set();
    unread.set(reply, readers.add(request));
    request.once('close', () => readers.delete(request) && readers.size === 0 && unread.delete(reply));
    response.writeHead(code, {
      'content-type': 'text/plain; charset=utf-8',
      'content-length': body.length,
      ...headers,
    });
    response.end(body);
    if (unread.size <= MAX_UNREAD_ANSWERS) return;
    const [oldest] = unread.values();
    for (const { socket } of oldest!) socket.destroy();
  }

  return createServer((request, response) => {
    // Node gives a response its socket once those before it on the connection have been sent.
    if (!response.socket && open.size >= MAX_OPEN_REQUESTS) request.socket.destroy();
    if (request.socket.destroyed) return;
    // A request closes when its response has been sent, or its connection has ended.
    open.add(request.once('close', () => open.delete(request)));
    void Promise.resolve(answer(request)).then((reply) => send(reply, request, response));
  }).setTimeout(IDLE_LIMIT);
}
