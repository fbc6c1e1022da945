import { afterEach, beforeEach } from '@jest/globals';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type Cluster, type ConnectOptions } from '../../../src/cluster/index.js';
import type { ResourceRequest } from '../../../src/model/request.js';

/** A request that reached the proxy. */
export interface ProxiedRequest {
  readonly verb: ResourceRequest['verb'];
  /** Without the query. */
  readonly path: string;
  readonly query: Record<string, string>;
  readonly body: any;
  /** When it arrived, by `performance.now()`. */
  readonly at: number;
  /** The code that the real server gave it, once it has. */
  code?: number;
}

/** Which requests a fault hits: those of a verb, or those that pass a test. */
export type Match = ResourceRequest['verb'] | ((request: ProxiedRequest) => unknown);

/** What happens to a request. */
export type Fault =
  /** The connection is reset, and the server never sees the request. */
  | 'reset'
  /** No reply comes, and the server never sees the request. */
  | 'hang'
  /** The server does the work, and then the connection is reset. */
  | 'dropReply'
  /** The connection is reset after half of the reply or, for a watch, half of its first event. */
  | 'cut'
  /** The proxy answers by itself. A body that is no string is sent as JSON, on one line. */
  | { readonly reply: { code: number; body?: unknown; headers?: Record<string, string> } }
  /** The server sees these query parameters instead. */
  | { readonly query: Record<string, string> }
  /** The request waits for this before it goes on to the server. */
  | { readonly before: (request: ProxiedRequest) => unknown }
  /** The reply, or each event of a watch, is replaced by these chunks, which are written one at a time. */
  | { readonly rewrite: (bytes: Buffer) => readonly (Buffer | string)[] };

/** A watch that is open between a client and the server. */
export interface ProxiedWatch {
  readonly request: ProxiedRequest;
  /** Ends it cleanly. */
  end(): void;
  /** Breaks its connection. */
  reset(): void;
  /** Keeps it open, and passes on nothing more. */
  mute(): void;
}

/** A plain HTTP server on loopback that passes requests to a real API server, and gets in their way when told to. */
export interface FaultProxy {
  readonly url: string;
  /** The path of a kubeconfig that leads to the proxy. */
  readonly kubeConfig: string;
  /** Every request so far, oldest first. */
  readonly requests: ProxiedRequest[];
  /** The watches that are open now. */
  readonly watches: ProxiedWatch[];
  /** A cluster that talks through the proxy, and is closed with it. */
  connect(options?: ConnectOptions): Cluster;
  /** Applies `fault` to matching requests, `times` times or until the result is called. The earliest that matches wins. */
  fault(match: Match, fault: Fault, options?: { times?: number }): () => void;
  /** Makes every watch event from now on arrive `delay` ms late, in order. */
  delayEvents(delay: number): void;
  /** Holds back every watch event until the result is called. */
  holdEvents(): () => void;
  /** Sends requests on with this bearer token from now on, rather than the administrator's. */
  useToken(token: string): void;
  /** The most requests that arrived within any `span` ms. */
  busiest(span: number): number;
  stop(): Promise<void>;
}

interface Upstream {
  readonly url: string;
  readonly ca: string;
  readonly token: string;
}

/** A fault that answers with a `Status`, as the API server does. */
export function refusal(code: number, reason: string, headers?: Record<string, string>): Fault {
  const body = { kind: 'Status', apiVersion: 'v1', status: 'Failure', message: 'refused by the proxy', reason, code };
  return { reply: { code, body, headers } };
}

/** Starts a proxy in front of `plane` for each test of the file or `describe` block. */
export function useFaultProxy(plane: Upstream): FaultProxy {
  const proxy = {} as FaultProxy;
  beforeEach(async () => void Object.assign(proxy, await startFaultProxy(plane)));
  afterEach(() => proxy.stop?.());
  return proxy;
}

export async function startFaultProxy(upstream: Upstream): Promise<FaultProxy> {
  const agent = new Agent({ ca: upstream.ca, keepAlive: true });
  const requests: ProxiedRequest[] = [];
  const watches: ProxiedWatch[] = [];
  const clusters: Cluster[] = [];
  const rules: { match: Match; fault: Fault; times: number }[] = [];
  let token = upstream.token;
  let eventDelay = 0;
  let eventGate: Promise<void> | undefined;

  function faultFor(request: ProxiedRequest): Fault | undefined {
    const rule = rules.find(
      ({ match, times }) => times > 0 && (typeof match === 'string' ? match === request.verb : match(request)),
    );
    if (rule) rule.times--;
    return rule?.fault;
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.on('close', () => response.writableFinished || gone.abort());
    const body = await buffer(incoming);
    const request = recordOf(incoming, body);
    requests.push(request);
    const fault = faultFor(request);
    const has = <K extends string>(key: K) =>
      typeof fault === 'object' && key in fault ? (fault as Extract<Fault, Record<K, unknown>>) : undefined;

    if (fault === 'reset') return reset(response);
    if (fault === 'hang') return;
    const own = has('reply')?.reply;
    if (own) {
      const isText = typeof own.body === 'string';
      response.writeHead(own.code, { 'content-type': isText ? 'text/html' : 'application/json', ...own.headers });
      return void response.end(isText || own.body === undefined ? own.body : `${JSON.stringify(own.body)}\n`);
    }
    await has('before')?.before(request);

    const { host: _host, 'accept-encoding': _encoding, ...headers } = incoming.headers;
    const query = new URLSearchParams({ ...request.query, ...has('query')?.query });
    const forwarded = httpsRequest(`${upstream.url}${request.path}?${query}`, {
      agent,
      method: incoming.method,
      headers: { ...headers, authorization: `Bearer ${token}` },
      signal: gone.signal,
    });
    forwarded.on('error', () => response.writableEnded || reset(response)).end(body);
    const [reply] = (await once(forwarded, 'response')) as [IncomingMessage];
    request.code = reply.statusCode;
    const { 'content-length': _length, 'transfer-encoding': _chunked, ...replyHeaders } = reply.headers;
    response.writeHead(reply.statusCode!, replyHeaders);

    const pass = async (bytes: Buffer): Promise<void> => {
      if (fault === 'dropReply') return reset(response);
      const chunks = fault === 'cut' ? [bytes.subarray(0, bytes.length >> 1)] : has('rewrite')?.rewrite(bytes);
      if (!chunks) return void response.write(bytes);
      for (const chunk of chunks) {
        response.write(chunk);
        // Without a pause, TCP would join the chunks again.
        await sleep(20);
      }
      if (fault === 'cut') reset(response);
    };
    if (request.verb === 'watch' && reply.statusCode === 200) {
      response.on('close', () => gone.abort());
      return passEvents(request, reply, response, pass);
    }
    await pass(await buffer(reply));
    response.end();
  }

  function passEvents(
    request: ProxiedRequest,
    reply: IncomingMessage,
    response: ServerResponse,
    pass: (bytes: Buffer) => Promise<void>,
  ): void {
    let passing = true;
    let queue: Promise<unknown> = Promise.resolve();
    const stopWith = (last: () => void) => () => {
      passing = false;
      last();
    };
    const watch: ProxiedWatch = {
      request,
      end: stopWith(() => response.end()),
      reset: stopWith(() => reset(response)),
      mute: stopWith(() => undefined),
    };
    const inTurn = (work: () => unknown): void => {
      const due = Promise.all([eventGate, eventDelay > 0 && sleep(eventDelay, undefined, { ref: false })]);
      queue = queue.then(() => due).then(() => passing && work());
    };
    watches.push(watch);
    response.on('close', () => {
      passing = false;
      watches.splice(watches.indexOf(watch), 1);
    });
    response.flushHeaders();
    createInterface({ input: reply })
      .on('line', (line) => inTurn(() => pass(Buffer.from(`${line}\n`))))
      .on('close', () => inTurn(watch.end))
      .on('error', () => inTurn(watch.reset));
  }

  const server = createServer({ keepAliveTimeout: 0, noDelay: true }, (incoming, response) => {
    handle(incoming, response).catch(() => reset(response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const folder = await mkdtemp(join(tmpdir(), 'rxkube-proxy-'));
  const kubeConfig = join(folder, 'kubeconfig');
  await writeFile(kubeConfig, JSON.stringify(kubeConfigFor(url)));

  return {
    url,
    kubeConfig,
    requests,
    watches,
    connect(options) {
      clusters.push(connect({ name: 'proxied', kubeConfig, ...options }));
      return clusters.at(-1)!;
    },
    fault(match, fault, { times = Infinity } = {}) {
      const rule = { match, fault, times };
      rules.push(rule);
      return () => void (rule.times = 0);
    },
    delayEvents: (delay) => void (eventDelay = delay),
    holdEvents() {
      let release!: () => void;
      eventGate = new Promise((resolve) => (release = resolve));
      return release;
    },
    useToken: (given) => void (token = given),
    busiest: (span) =>
      Math.max(
        0,
        ...requests.map((first) => requests.filter(({ at }) => at >= first.at && at < first.at + span).length),
      ),
    async stop() {
      for (const cluster of clusters) cluster.close();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      agent.destroy();
      await Promise.all([closed, rm(folder, { recursive: true, force: true })]);
    },
  };
}

function reset(response: ServerResponse): void {
  if (response.socket && !response.socket.destroyed) response.socket.resetAndDestroy();
}

const WRITE_VERBS = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' } as const;
const COLLECTION = /^\/(api|apis\/[^/]+)\/[^/]+(\/namespaces\/[^/]+)?\/[^/]+$/;

function recordOf({ method, url }: IncomingMessage, body: Buffer): ProxiedRequest {
  const { pathname: path, searchParams } = new URL(url!, 'http://127.0.0.1');
  const query = Object.fromEntries(searchParams);
  const readVerb = query.watch ? 'watch' : COLLECTION.test(path) ? 'list' : 'get';
  const verb = WRITE_VERBS[method as keyof typeof WRITE_VERBS] ?? readVerb;
  return { verb, path, query, body: body.length > 0 ? JSON.parse(body.toString()) : undefined, at: performance.now() };
}

function kubeConfigFor(server: string): object {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'proxy', cluster: { server } }],
    users: [{ name: 'proxy', user: {} }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy', user: 'proxy' } }],
    'current-context': 'proxy',
  };
}
