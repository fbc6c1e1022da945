// Values that users write by hand, mostly in their tests. Each has the required members of its type.
import { NEVER, of } from 'rxjs';
import { keyOf } from 'rxkube';
import type {
  ApiErrorInit,
  Cluster,
  Condition,
  ConnectionErrorInit,
  ControllerContext,
  Deletion,
  Finalizer,
  Kind,
  KubeConfigLike,
  KubeObject,
  Logger,
  MetricsSource,
  Outcome,
  RunContext,
  Snapshot,
  WatchEvent,
} from 'rxkube';
import type { ClusterState, Faults, MemoryCluster, RecordedRequest } from 'rxkube/testing';

const unused = (): never => {
  throw new Error('The test did not expect this call');
};

export function loggerLiteral(lines: string[] = []): Logger {
  const log = (_fields: object, message: string) => void lines.push(message);
  return { debug: log, info: log, warn: log, error: log };
}

/** A cluster that holds `objects`, and notes each status that it is given. */
export function clusterLiteral(objects: readonly KubeObject[], statuses: unknown[] = []): Cluster {
  // `never`, because a fake cannot prove what kind of objects it holds.
  const all = (kind: Kind) => objects.filter((object) => object.kind === kind.kind) as never[];
  return {
    name: 'fake',
    labels: { env: 'test' },
    logger: loggerLiteral(),
    connections$: of([]),
    defaultNamespace: async () => 'default',
    get: async (kind, ref) => all(kind).find((object) => keyOf(object) === keyOf(ref)),
    list: async (kind) => all(kind),
    watch: (kind) => of<WatchEvent<never>>({ type: 'SYNC', objects: all(kind) }),
    reflect: () => NEVER,
    create: unused,
    apply: unused,
    patch: unused,
    edit: unused,
    delete: async () => false,
    async patchStatus(_kind, object, status) {
      statuses.push(status);
      return object;
    },
    close: () => undefined,
  };
}

/** A context that notes each Event and condition that it is given. */
export function contextLiteral<T extends KubeObject>(calls: unknown[] = []): ControllerContext<T> {
  const note = async (value: unknown) => void calls.push(value);
  return {
    attempt: 1,
    signal: new AbortController().signal,
    stores: {},
    related: {},
    log: loggerLiteral(),
    apply: unused,
    setStatus: note,
    setConditions: note,
    record: note,
  };
}

export function snapshotLiteral<T extends KubeObject>(objects: readonly T[]): Snapshot<T> {
  return {
    size: objects.length,
    get: (ref) => objects.find((object) => keyOf(object) === keyOf(ref)),
    has: (ref) => objects.some((object) => keyOf(object) === keyOf(ref)),
    list: () => objects,
    byIndex: () => [],
    countByIndex: () => new Map(),
    [Symbol.iterator]: () => objects[Symbol.iterator](),
  };
}

export const kindLiteral: Kind = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };

export const metricsLiteral: MetricsSource = { contentType: 'text/plain', metrics: async () => 'shops 1\n' };

export const apiErrorInit: ApiErrorInit = { cluster: 'fake', code: 404, verb: 'get', path: '/api/v1/nodes/a' };

export const connectionErrorInit: ConnectionErrorInit = {
  cluster: 'fake',
  verb: 'get',
  path: '/api/v1/nodes/a',
  cause: new Error('refused'),
};

// The rest only has to compile.

export const runContext: RunContext = {
  attempt: 1,
  signal: new AbortController().signal,
  stores: {},
};

export const finalizer: Finalizer<KubeObject, ControllerContext<KubeObject>> = {
  name: 'example.com/clean-up',
  cleanUp: (_object, { record }) => record({ reason: 'Gone', message: 'Cleaned up' }),
};

export const kubeConfig: KubeConfigLike = {
  getClusters: () => [],
  getContexts: () => [],
  getUsers: () => [],
  getCurrentContext: () => 'test',
  loadFromOptions: unused,
  applyToHTTPSOptions: unused,
};

export const condition: Condition = {
  type: 'Ready',
  status: 'True',
  reason: 'Done',
  message: '',
  lastTransitionTime: '2030-01-02T03:04:05Z',
};

export const outcome: Outcome = { type: 'done', trigger: { name: 'a' }, attempt: 1 };
export const deletion: Deletion = { gone: true, remaining: [] };
export const request: RecordedRequest = { verb: 'patch', kind: 'Pod', subresource: 'status', query: {} };
export const clusterState: ClusterState = { get: () => undefined, list: () => [] };

const faults: Faults = {
  clear: unused,
  delayEvents: unused,
  dropWatches: unused,
  expireHistory: unused,
  fail: unused,
  hang: unused,
  loseReply: unused,
  outage: unused,
};

export const memory: MemoryCluster = {
  ...clusterLiteral([]),
  faults,
  direct: clusterLiteral([]),
  requests: [],
  clearRequests: unused,
};
