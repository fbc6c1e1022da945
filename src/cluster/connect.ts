import type { SchedulerLike } from 'rxjs';
import { httpTransport } from '../http/httpTransport.js';
import { aKubeConfigSource, type KubeConfigSource } from '../kubeconfig/kubeConfigSource.js';
import type { Logger } from '../model/logger.js';
import type { Labels } from '../model/object.js';
import { aLogger, aName, aScheduler, aString, checkOptions, recordOf } from '../model/options.js';
import type { Cluster } from './cluster.js';
import { createCluster } from './createCluster.js';

export type { KubeConfigLike, KubeConfigSource } from '../kubeconfig/kubeConfigSource.js';

/** The options of {@link connect}. */
export interface ConnectOptions {
  /** Names the cluster in errors, logs and metrics. Default: `context`, else `default`. */
  readonly name?: string;
  /** Your own labels for the cluster, such as its region. */
  readonly labels?: Labels;
  /** A path, or a `KubeConfig` of `@kubernetes/client-node`. Default: where kubectl and in-cluster clients look. */
  readonly kubeConfig?: KubeConfigSource;
  /** The kubeconfig's context to use. Default: its current one. */
  readonly context?: string;
  /** Default: warnings and errors go to the console. */
  readonly logger?: Logger;
  /** Runs timeouts and backoff. Default: `asyncScheduler`. */
  readonly scheduler?: SchedulerLike;
}

/**
 * Makes a {@link Cluster}. Nothing is read or opened before the first request or watch, which fails with a
 * `KubeConfigError` when there is no usable kubeconfig.
 *
 * ```ts
 * const cluster = connect({ context: 'staging' });
 * ```
 */
export function connect(options: ConnectOptions = {}): Cluster {
  checkOptions('connect', options, {
    name: aName,
    labels: recordOf(aString),
    kubeConfig: aKubeConfigSource,
    context: aName,
    logger: aLogger,
    scheduler: aScheduler,
  });
  const { kubeConfig, context, name = context ?? 'default', labels, logger, scheduler } = options;
  return createCluster({
    name,
    labels,
    logger,
    scheduler,
    transport: httpTransport({ kubeConfig, context, scheduler }),
  });
}
