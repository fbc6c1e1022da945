import { asyncScheduler, type SchedulerLike } from 'rxjs';
import { consoleLogger, withLogFields, type Logger } from '../model/logger.js';
import type { Labels } from '../model/object.js';
import type { Transport } from '../model/transport.js';
import { ApiClient } from './client/apiClient.js';
import { warningLogger } from './client/serverWarnings.js';
import type { Cluster } from './cluster.js';
import { withInternals } from './internals.js';
import { editMethods } from './requests/edits.js';
import { readMethods } from './requests/reads.js';
import { Requester } from './requests/requester.js';
import { writeMethods } from './requests/writes.js';
import { WatchPool } from './watch/watchPool.js';

/** What {@link createCluster} takes. Its callers have checked their users' options. */
export interface CreateClusterOptions {
  readonly name: string;
  /** A function is asked at each read, for labels that change. */
  readonly labels?: Labels | (() => Labels);
  readonly transport: Transport;
  readonly logger?: Logger;
  readonly scheduler?: SchedulerLike;
}

/** Makes a `Cluster` over a `Transport`, which it closes when it is closed. Its methods need no `this`. */
export function createCluster(options: CreateClusterOptions): Cluster {
  const { name, labels = {}, transport, logger = consoleLogger, scheduler = asyncScheduler } = options;
  const fixedLabels = Object.freeze({ ...labels });
  const log = withLogFields(logger, { cluster: name });
  const client = new ApiClient(name, transport, scheduler, warningLogger(log));
  const requester = new Requester(client);
  const watches = new WatchPool(client, log);

  const cluster: Cluster = {
    name,
    get labels() {
      return typeof labels === 'function' ? labels() : fixedLabels;
    },
    logger,
    connections$: watches.connections$,
    watch: watches.watch,
    reflect: watches.reflect,
    ...readMethods(requester.request),
    ...writeMethods(requester.request),
    ...editMethods(requester.request),
    defaultNamespace: () => transport.defaultNamespace(),
    close: () => client.close(),
  };
  return withInternals(cluster, {
    scheduler,
    request: requester.request,
    writes$: requester.writes$,
    requests$: client.requests$,
    restarts$: watches.restarts$,
    host: () => transport.host?.(),
    whenWatched: (write) => watches.whenWatched(write),
    pipelines: new Set(),
    cacheSizes: () => watches.cacheSizes(),
  });
}
