import { Subscription } from 'rxjs';
import { clusterPart } from './parts.js';

/** Says what is amiss, if anything. `isWatching` tells whether the cluster has open watches. */
export type HealthCheck = (isWatching: boolean) => string | undefined;

/**
 * Readiness checks for problems that a cluster's watches cannot show, such as a fleet's pipeline that failed and so
 * closed its watches.
 */
export class Health {
  private readonly checks = new Set<HealthCheck>();

  /** Counts `check` until the result is unsubscribed. */
  add(check: HealthCheck): Subscription {
    this.checks.add(check);
    return new Subscription(() => this.checks.delete(check));
  }

  problems(isWatching: boolean): string[] {
    return [...this.checks].flatMap((check) => check(isWatching) ?? []);
  }
}

export const healthPart = clusterPart<Health>('health');
export const healthOf = healthPart.of;
