import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Plural = 'apps' | 'pods';

/** Object number `i` of a kind, but for its name, namespace, uid and resource version. */
export type Shape = (i: number, resourceVersion: string) => { readonly metadata?: object; readonly spec?: object };

/** What a {@link BurstServer} holds. The objects of each kind are spread evenly over the namespaces, in order. */
export interface World {
  readonly counts: Readonly<Record<Plural, number>>;
  readonly shapes: Readonly<Record<Plural, Shape>>;
  readonly namespaces: number;
}

const TYPES = { apps: { apiVersion: 'bench.example.com/v1', kind: 'App' }, pods: { apiVersion: 'v1', kind: 'Pod' } };
const EXPIRED = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'Expired', code: 410 };

export const nameOf = (plural: Plural, i: number): string => `${plural}-7d9f8b6c5d-${String(i).padStart(6, '0')}`;
export const namespaceName = (n: number): string => `team-${String(n).padStart(4, '0')}`;

/** An API server on loopback that makes its objects as it lists them, and sends events only when it is told to. */
export class BurstServer {
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  readonly #watches = { apps: new Set<ServerResponse>(), pods: new Set<ServerResponse>() };
  /** The resource version of each object. */
  readonly #versions: Record<Plural, Uint32Array>;
  #version = 1;
  /** The events for the statuses that were written, which no watch has been sent. */
  readonly unsent: object[] = [];

  constructor(private readonly world: World) {
    const { apps, pods } = world.counts;
    this.#versions = { apps: new Uint32Array(apps).fill(1), pods: new Uint32Array(pods).fill(1) };
    this.#server.keepAliveTimeout = 600_000;
  }

  /** Resolves to its URL. */
  async start(): Promise<string> {
    await once(this.#server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  /** Resolves when each kind has `count` open watches. */
  async watched(count: number): Promise<void> {
    while (Object.values(this.#watches).some(({ size }) => size < count)) await once(this.#server, 'watch');
  }

  /** Gives an object a new version, and returns that. */
  change(plural: Plural, i: number): object {
    this.#versions[plural][i] = ++this.#version;
    return this.#objectAt(plural, i);
  }

  changeAll(plural: Plural): void {
    this.#versions[plural].fill(++this.#version);
  }

  /** Sends all the objects as `MODIFIED` in one write, as to a watch that catches up. */
  send(plural: Plural, objects: readonly object[]): void {
    const text = objects.map((object) => `${JSON.stringify({ type: 'MODIFIED', object })}\n`).join('');
    for (const watch of this.#watches[plural]) watch.write(text);
  }

  /** Ends the kind's watches with a 410, after which a client lists again. */
  expire(plural: Plural): void {
    for (const watch of this.#watches[plural]) watch.end(`${JSON.stringify({ type: 'ERROR', object: EXPIRED })}\n`);
    this.#watches[plural].clear();
  }

  #objectAt(plural: Plural, i: number) {
    const { counts, shapes, namespaces } = this.world;
    const [name, resourceVersion] = [nameOf(plural, i), `${this.#versions[plural][i]}`];
    const { metadata, spec } = shapes[plural](i, resourceVersion);
    const namespace = namespaceName(Math.floor((i * namespaces) / counts[plural]));
    return {
      ...TYPES[plural],
      metadata: { name, namespace, uid: `uid-${name}`, resourceVersion, generation: 1, ...metadata },
      spec,
      status: { message: `at version ${resourceVersion}` },
    };
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://127.0.0.1');
    const [, namespace, kind, name] = /(?:team-(\d+))?\/(apps|pods)(?:\/[^/]*-(\d+)\/status)?$/.exec(pathname)!;
    const plural = kind as Plural;
    response.setHeader('content-type', 'application/json');
    if (query.has('watch')) {
      response.flushHeaders();
      this.#watches[plural].add(response.on('close', () => this.#watches[plural].delete(response)));
      this.#server.emit('watch');
    } else if (name) {
      const patch: { value: unknown }[] = JSON.parse(Buffer.concat(await request.toArray()).toString());
      const written = { ...this.change(plural, Number(name)), status: patch.at(-1)!.value };
      this.unsent.push(written);
      response.end(JSON.stringify(written));
    } else {
      const size = this.world.counts[plural] / (namespace ? this.world.namespaces : 1);
      const first = Number(namespace ?? 0) * size;
      const from = Number(query.get('continue'));
      const to = Math.min(size, from + Number(query.get('limit') ?? size));
      const items = Array.from({ length: to - from }, (_, i) => this.#objectAt(plural, first + from + i));
      const metadata = { resourceVersion: `${this.#version}`, ...(to < size && { continue: `${to}` }) };
      response.end(JSON.stringify({ metadata, items }));
    }
  }
}
