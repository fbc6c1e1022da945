import type { RawPage } from '../../../cluster/client/replies.js';
import { normalized } from '../../../cluster/objects/wireObject.js';
import { addressed } from '../../../cluster/requests/address.js';
import type { Status } from '../../../model/errors/apiError.js';
import { messageOf } from '../../../model/errors/errors.js';
import { deepFreeze } from '../../../model/json.js';
import { checkKind, type Kind } from '../../../model/kind.js';
import type { KubeObject } from '../../../model/object.js';
import { refOf } from '../../../model/ref.js';
import type { ApiReply } from '../../../model/transport.js';
import type { Snapshot } from '../../../store/snapshot.js';
import { snapshotOf } from '../../../store/snapshotOf.js';
import type { ContainerHandlers } from '../../memory/containerHandlers.js';
import { answerStream } from '../../memory/containers.js';
import { MemoryServer } from '../../memory/memoryServer.js';
import type { RoutedRequest } from '../../memory/routing.js';
import type { ClusterState, SimulatedCluster, SimulationContext } from '../simulationOptions.js';
import type { Actor } from '../time/actor.js';
import type { Clock } from '../time/clock.js';

export type Author = 'operator' | 'workload';

/** What became of one object. `before` is absent for a create, `after` for a delete. */
export interface StoredChange {
  readonly cluster: string;
  readonly before?: KubeObject;
  readonly after?: KubeObject;
}

/** All that outlives a crash of the operator: the servers of one run, and the user's fakes. */
export class World {
  readonly clock: Clock;
  readonly names: readonly string[];
  /** Every object that has existed, by uid. */
  readonly everyObject = new Map<string, KubeObject>();
  private readonly servers = new Map<string, MemoryServer>();
  private readonly objects = new Map<string, KubeObject[]>();
  /** Of the kinds that checks have read, until they change: `always` reads after every write. */
  private readonly snapshots = new Map<string, { apiVersion: string; snapshot: Snapshot<KubeObject> }>();

  /** The timers of the servers and their handlers are `host`'s. */
  constructor(
    private readonly host: Actor,
    private readonly clusters: Readonly<Record<string, SimulatedCluster>>,
    private readonly fakes: unknown,
    seed: number,
  ) {
    this.clock = host.clock;
    this.names = Object.keys(clusters);
    for (const [name, { objects, absent, webhooks, garbageCollection }] of Object.entries(clusters)) {
      const { scheduler } = host;
      const within = host.run.bind(host);
      try {
        this.servers.set(
          name,
          new MemoryServer({
            seed: `${seed} ${name}`,
            objects,
            absent,
            webhooks,
            garbageCollection,
            scheduler,
            within,
          }),
        );
      } catch (cause) {
        throw new TypeError(`simulate: ${this.prefixOf(name)}${messageOf(cause).replace(/^memoryCluster: /, '')}`, {
          cause,
        });
      }
      this.changesIn(name);
    }
  }

  serverOf(cluster: string): MemoryServer {
    return this.servers.get(cluster)!;
  }

  objectsOf(cluster: string): readonly KubeObject[] {
    return this.objects.get(cluster) ?? [];
  }

  /** What stands before an object's name in a message. */
  prefixOf(cluster: string): string {
    return this.names.length > 1 ? `[${cluster}] ` : '';
  }

  /** Answers any request but a watch. */
  answer(cluster: string, request: RoutedRequest): ApiReply {
    const server = this.serverOf(cluster);
    return request.stream ? answerStream(server, this.handlersOf(cluster), request) : server.handle(request);
  }

  /** Carries out a write. The changes include those of the server's own controllers. */
  write(cluster: string, request: RoutedRequest): { reply: ApiReply; changes: StoredChange[] } {
    const reply = this.answer(cluster, request);
    return { reply, changes: this.changesIn(cluster) };
  }

  /** The argument of a user's callback, which sees each cluster as `see` makes it. */
  contextOf<C>(see: (name: string, options: SimulatedCluster) => C): SimulationContext<C> {
    const entries = Object.entries(this.clusters).map(([name, options]) => [name, see(name, options)] as const);
    return { cluster: entries[0]![1], clusters: Object.fromEntries(entries), fakes: this.fakes };
  }

  stateOf(cluster: string): ClusterState {
    return {
      get: (kind, ref) => {
        const snapshot = this.snapshotOf(cluster, kind);
        const { name, namespace } = refOf(ref);
        return snapshot.get({ name, namespace: addressed({ verb: 'get', kind, name, namespace }).namespace });
      },
      list: (kind, options) => this.snapshotOf(cluster, kind).list(options),
    };
  }

  /** A command goes on when the operator that sent it dies. */
  private handlersOf(cluster: string): ContainerHandlers {
    const { host, fakes } = this;
    const { logs, exec } = this.clusters[cluster]!;
    return {
      logs: logs && ((pod, asked) => host.run(() => logs(pod, { ...asked, fakes }))),
      exec: exec && ((pod, command, asked) => host.run(() => exec(pod, command, { ...asked, fakes }))),
    };
  }

  private snapshotOf<T extends KubeObject>(cluster: string, kind: Kind<T>): Snapshot<T> {
    checkKind('A simulated cluster', kind);
    const key = `${cluster} ${kind.kind}`;
    const known = this.snapshots.get(key);
    if (known?.apiVersion === kind.apiVersion) return known.snapshot as Snapshot<T>;
    const request: RoutedRequest = { verb: 'list', kind, dropManagedFields: true };
    const { code, body } = this.serverOf(cluster).handle(request);
    if (code >= 500) throw new Error(`${kind.plural} cannot be read: ${(body as Status).message}`);
    // A kind that is not served has no objects.
    const { items = [] } = body as Partial<RawPage>;
    const snapshot = snapshotOf(items.map((item) => deepFreeze(normalized(item, request)) as T));
    this.snapshots.set(key, { apiVersion: kind.apiVersion, snapshot });
    return snapshot;
  }

  /** What has changed since it was last asked. */
  changesIn(cluster: string): StoredChange[] {
    const old = new Map(this.objectsOf(cluster).map((object) => [object.metadata.uid, object]));
    const objects = this.serverOf(cluster).objects();
    this.objects.set(cluster, objects);
    const changes: StoredChange[] = [];
    for (const after of objects) {
      const { uid } = after.metadata;
      if (old.get(uid) !== after) changes.push({ cluster, before: old.get(uid), after });
      old.delete(uid);
      this.everyObject.set(uid, after);
    }
    for (const before of old.values()) changes.push({ cluster, before });
    for (const { before, after = before! } of changes) this.snapshots.delete(`${cluster} ${after.kind}`);
    return changes;
  }
}
