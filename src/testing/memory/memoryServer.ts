import { asyncScheduler, Observable, type SchedulerLike } from 'rxjs';
import { cloneJson } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import { consoleLogger, type Logger } from '../../model/logger.js';
import type { KubeObject } from '../../model/object.js';
import type { ResourceAddress } from '../../model/paths.js';
import { timestampOf } from '../../model/timestamps.js';
import type { ApiReply, WatchFrame } from '../../model/transport.js';
import { RuleChecker } from './cel/ruleChecker.js';
import type { Client, Controller } from './controllers/controller.js';
import { definitionController } from './controllers/definitions.js';
import { GarbageCollector } from './controllers/garbageCollector.js';
import { namespaceController } from './controllers/namespaces.js';
import type { ServerObject } from './document.js';
import { Identifiers } from './identifiers.js';
import { Registry } from './kinds/registry.js';
import { Refusal } from './refusal.js';
import type { RoutedRequest } from './routing.js';
import { callOf, type Call, type ServerState } from './server/call.js';
import { remove, removeAll } from './server/delete.js';
import { discover, isDiscovery } from './server/discovery.js';
import { evict } from './server/eviction.js';
import { answerPath } from './server/otherPaths.js';
import { get, list, present } from './server/read.js';
import { getScale, writeScale } from './server/scale.js';
import { seed } from './server/seed.js';
import { Storage, type Commit } from './server/storage.js';
import { Watches } from './server/watches.js';
import { create, patch, update } from './server/write.js';

/** What a {@link MemoryServer} starts from. */
export interface MemoryServerOptions {
  /** Decides every uid and generated name. */
  readonly seed?: string | number;
  /** Manifests and fixtures that exist from the start. */
  readonly objects?: readonly object[];
  /** Kinds that are not served until a definition is created for them. */
  readonly absent?: readonly Kind[];
  /** The server's clock, and the timers of its watches. */
  readonly scheduler?: SchedulerLike;
  /** Default: true. */
  readonly garbageCollection?: boolean;
  /** Hears of the CEL rules that are not checked. Default: the console. */
  readonly logger?: Logger;
}

/**
 * An API server and its own controllers, in memory. It does all that a request calls for before it answers, garbage
 * collection and watch events included, so it needs no timer but those of its watches.
 */
export class MemoryServer {
  readonly scheduler: SchedulerLike;
  private readonly state: ServerState;
  private readonly watches: Watches;
  private readonly collector: GarbageCollector | undefined;
  private readonly controllers: Controller[];
  /** The changes that the controllers have yet to hear of. */
  private readonly unheard: Commit[] = [];

  constructor({
    seed: text = '',
    objects = [],
    absent = [],
    scheduler = asyncScheduler,
    garbageCollection = true,
    logger = consoleLogger,
  }: MemoryServerOptions = {}) {
    this.scheduler = scheduler;
    this.watches = new Watches(scheduler);
    this.state = {
      storage: new Storage((commit) => {
        this.collector?.track(commit);
        this.watches.publish(commit);
        this.unheard.push(commit);
      }),
      registry: new Registry(absent),
      identifiers: new Identifiers(String(text)),
      rules: new RuleChecker(logger),
      deletedNamespaces: new Set(),
      stopping: new Set(),
      now: () => timestampOf(scheduler.now()),
    };
    const client: Client = {
      ...this.state,
      send: (object, request) => {
        const { namespace, name } = object.metadata;
        const query = request.verb === 'patch' ? { fieldManager: 'kube-controller-manager' } : {};
        this.answer({ ...request, kind: this.state.registry.resourceOf(object), namespace, name, query });
      },
    };
    this.collector = garbageCollection ? new GarbageCollector(client) : undefined;
    this.controllers = [
      definitionController(client, (collection) => this.watches.endAll(collection)),
      (commit) => this.collector?.react(commit),
      namespaceController(client),
    ];
    seed(this.state, objects);
    for (const after of this.objects()) this.collector?.track({ after: after as ServerObject });
  }

  /** Answers any request but a watch. The reply is the caller's own copy. */
  handle(request: RoutedRequest): ApiReply {
    const reply = cloneJson(this.answer(request));
    try {
      // The list grows as the controllers write.
      for (const commit of this.unheard) for (const controller of this.controllers) controller(commit);
    } finally {
      this.unheard.length = 0;
    }
    this.watches.flush();
    return reply;
  }

  /** Opens a watch for each subscriber. */
  watch(request: RoutedRequest): Observable<WatchFrame> {
    return new Observable((subscriber) => {
      try {
        subscriber.add(this.watches.open(callOf(this.state, request), subscriber));
      } catch (error) {
        subscriber.next({ type: 'REFUSED', reply: replyTo(error) });
        subscriber.complete();
      }
      this.watches.flush();
    });
  }

  /** The kind whose objects are at this place in the API, if the server knows one. */
  kindAt(resource: ResourceAddress['kind']): Kind | undefined {
    return this.state.registry.kindAt(resource);
  }

  /** Every stored object, frozen and with its `managedFields`, ordered by kind, namespace and name. */
  objects(): KubeObject[] {
    const { storage } = this.state;
    return storage.names().flatMap((collection) => storage.list(collection));
  }

  /** Makes every resource version and page token given out so far too old. Open watches go on. */
  expireHistory(): void {
    this.state.storage.expire();
  }

  private answer(request: RoutedRequest): ApiReply {
    try {
      if (isDiscovery(request)) return discover(request, this.state.registry.served());
      if (request.unrouted !== undefined) return answerPath(request.verb, request.unrouted);
      return dispatch(callOf(this.state, { ...request, body: cloneJson(request.body) }));
    } catch (error) {
      return replyTo(error);
    }
  }
}

function dispatch(call: Call): ApiReply {
  if (call.subresource === 'eviction') return { code: 201, body: evict(call) };
  if (call.subresource === 'scale') return { code: 200, body: call.verb === 'get' ? getScale(call) : writeScale(call) };
  switch (call.verb) {
    case 'get':
      return { code: 200, body: present(call, get(call)) };
    case 'list':
      return { code: 200, body: list(call) };
    case 'create':
    case 'update':
    case 'patch': {
      const { code, object } = { create, update, patch }[call.verb](call);
      return { code, body: present(call, object) };
    }
    case 'delete': {
      if (!call.name) return { code: 200, body: removeAll(call) };
      const body = remove(call);
      return { code: 200, body: body.kind === 'Status' ? body : present(call, body as ServerObject) };
    }
    case 'watch':
      throw new TypeError('A watch is opened with watch(), not sent as a request');
  }
}

function replyTo(error: unknown): ApiReply {
  if (error instanceof Refusal) return error.reply;
  throw error;
}
