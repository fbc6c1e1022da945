import { firstValueFrom, type Subscription } from 'rxjs';
import { Namespace } from '../../src/kinds/index.js';
import type { ResourceRequest } from '../../src/model/request.js';
import type { Transport } from '../../src/model/transport.js';
import { eventually } from '../support/eventually.js';
import { takingResourceRequests, type ResourceTransport } from '../support/resourceRequests.js';

export interface Reply {
  code: number;
  body: any;
}

/** A watch and all that came over it. `frames` leaves out `OPENED`. */
export interface OpenWatch {
  frames: any[];
  state: 'opening' | 'open' | 'ended' | 'broken';
  /** Waits for this many frames, and gives them as `TYPE name`. */
  next(count: number): Promise<string[]>;
}

/** Raw requests in one namespace. It stands right on the `Transport`, so the replies are the server's own. */
export class Client {
  private readonly transport: ResourceTransport;
  private readonly subscriptions: Subscription[] = [];

  constructor(
    transport: Transport,
    readonly namespace: string,
  ) {
    this.transport = takingResourceRequests(transport);
  }

  /** Creates the namespace. */
  async open(): Promise<this> {
    await this.created(Namespace, this.namespace);
    return this;
  }

  close(): void {
    for (const subscription of this.subscriptions) subscription.unsubscribe();
  }

  send(request: ResourceRequest): Promise<Reply> {
    return firstValueFrom(this.transport.request(this.placed(request)));
  }

  create(kind, name: string | undefined, content: any = {}, more = {}) {
    return this.send({ verb: 'create', kind, body: bodyOf(kind, name, content), ...more });
  }

  /** Creates an object and gives it, or throws. */
  async created(kind, name: string | undefined, content: any = {}) {
    const { code, body } = await this.create(kind, name, content);
    if (code !== 201) throw new Error(`The create failed: ${JSON.stringify(body)}`);
    return body;
  }

  get(kind, name: string) {
    return this.send({ verb: 'get', kind, name });
  }

  list(kind, query = {}, more = {}) {
    return this.send({ verb: 'list', kind, query, ...more });
  }

  update(kind, body, more = {}) {
    return this.send({ verb: 'update', kind, name: body.metadata.name, body, ...more });
  }

  /** A merge patch, or a JSON patch when `body` is a list. */
  patch(kind, name: string, body, more = {}) {
    return this.send({ verb: 'patch', patchType: Array.isArray(body) ? 'json' : 'merge', kind, name, body, ...more });
  }

  apply(kind, name: string, content, fieldManager = 'one', { force = undefined, ...more }: any = {}) {
    const query = { fieldManager, force: force && 'true' };
    return this.patch(kind, name, bodyOf(kind, name, content), { patchType: 'apply', query, ...more });
  }

  delete(kind, name: string, options?: object) {
    return this.send({ verb: 'delete', kind, name, body: options });
  }

  /** Waits until the object is gone. */
  async gone(kind, name: string): Promise<void> {
    await eventually(async () => (await this.get(kind, name)).code === 404);
  }

  /** Opens a watch, from now on unless the query has a `resourceVersion`. */
  async watch(kind, query: Record<string, string | undefined> = {}, more = {}): Promise<OpenWatch> {
    const now =
      'resourceVersion' in query ? {} : { resourceVersion: (await this.list(kind)).body.metadata.resourceVersion };
    let taken = 0;
    const watch: OpenWatch = {
      frames: [],
      state: 'opening',
      async next(count) {
        await eventually(() => watch.frames.length >= taken + count);
        const frames = watch.frames.slice(taken, (taken += count));
        return frames.map(({ type, object }) => `${type} ${object.metadata.name ?? object.code}`);
      },
    };
    const frames$ = this.transport.watch(this.placed({ verb: 'watch', kind, query: { ...now, ...query }, ...more }));
    this.subscriptions.push(
      frames$.subscribe({
        next: (frame) => (frame.type === 'OPENED' ? (watch.state = 'open') : watch.frames.push(frame)),
        complete: () => (watch.state = 'ended'),
        error: () => (watch.state = 'broken'),
      }),
    );
    await eventually(() => watch.state !== 'opening');
    return watch;
  }

  private placed(request: ResourceRequest): ResourceRequest {
    return request.kind.namespaced ? { namespace: this.namespace, ...request } : request;
  }
}

export function bodyOf({ apiVersion, kind }, name: string | undefined, content: any = {}) {
  return { apiVersion, kind, ...content, metadata: { name, ...content.metadata } };
}
