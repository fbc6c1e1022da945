import type { SchedulerLike } from 'rxjs';
import { satisfying, type Rule } from '../model/options.js';
import type { Cluster } from './cluster.js';

/** Something that every `Cluster` carries for the library's own use. The public interface does not show it. */
export interface ClusterPart<T> {
  /** The property to spread into a new cluster. It is enumerable, so a wrapper made by spreading has it too. */
  readonly with: (value: T) => object;
  /** Throws a `TypeError` for anything but a cluster. */
  readonly of: (cluster: Cluster) => T;
}

/** Declares a part. Its key is a registered symbol, so the ES module and the CommonJS build read each other's clusters. */
export function clusterPart<T>(name: string): ClusterPart<T> {
  const key = keyOfPart(name);
  return {
    with: (value) => ({ [key]: value }),
    of(cluster) {
      aCluster(cluster, 'The cluster');
      return Reflect.get(cluster, key) as T;
    },
  };
}

/** The rule for an option or argument that takes a `Cluster`. */
export const aCluster: Rule = satisfying(
  (value) => keyOfPart('scheduler') in Object(value),
  'a Cluster, from connect or memoryCluster',
);

export const schedulerPart = clusterPart<SchedulerLike>('scheduler');

/** The clock of a cluster's timeouts and backoff. */
export const schedulerOf = schedulerPart.of;

function keyOfPart(name: string): symbol {
  return Symbol.for(`rxkube.cluster.${name}`);
}
