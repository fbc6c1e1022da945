import { setImmediate } from 'node:timers/promises';
import type { SchedulerLike } from 'rxjs';
import type { MiddlewareOptions } from '../../cluster/client/middleware.js';
import type { Cluster } from '../../cluster/cluster.js';
import { connectRenewable, type PoolOptions, type RenewableCluster } from '../../cluster/connect.js';
import { messageOf } from '../../model/errors/errors.js';
import { deepEqual } from '../../model/json.js';
import type { Logger } from '../../model/logger.js';
import type { Labels } from '../../model/object.js';
import { reachesSameServer, type Access } from './access.js';
import type { MemberSource } from './memberSource.js';

/** What the clusters of a fleet are made with. */
export interface FleetSettings extends MiddlewareOptions, PoolOptions {
  readonly logger: Logger;
  readonly scheduler: SchedulerLike;
  readonly onSkipped?: (sources: readonly string[]) => void;
}

/** Tells `onSkipped` all that is skipped now. A throw from it must not end the fleet. */
export function tellSkipped({ onSkipped, logger }: FleetSettings, sources: readonly string[]): void {
  try {
    onSkipped?.(sources);
  } catch (err) {
    logger.error({ err }, 'The option "onSkipped" threw');
  }
}

interface OpenCluster extends RenewableCluster {
  readonly state: { id: string; labels: Labels; access: Access };
}

/** The open clusters of a fleet, by name. */
export class Roster {
  #held: ReadonlyMap<string, OpenCluster> | undefined;
  /** By `MemberSource.id`, the error that was last logged for each skipped source, so that it is logged only once. */
  #problems: ReadonlyMap<string, string> = new Map();
  #lastTurn = Promise.resolve();

  constructor(private readonly settings: FleetSettings) {}

  /** Opens, updates and closes clusters to match `sources`. Calls `emit` unless members and labels stay the same. */
  update(sources: readonly MemberSource[], emit: (clusters: readonly Cluster[]) => void): void {
    const before = this.#held;
    const held = new Map<string, OpenCluster>();
    const namedBy = new Map<string, string>();
    const problems = new Map<string, string>();
    const skipped: string[] = [];
    let relabelled = false;

    const report = ({ id, name, description }: MemberSource, err: unknown, effect: string): void => {
      problems.set(id, messageOf(err));
      skipped.push(description);
      if (this.#problems.get(id) !== messageOf(err))
        this.settings.logger.error({ err, cluster: name }, `${description} ${effect}`);
    };

    for (const source of sources) {
      const { id, name, labels, description, access } = source;
      if (namedBy.has(name)) {
        report(source, new Error(`${namedBy.get(name)} already names the cluster "${name}"`), 'is skipped');
        continue;
      }
      namedBy.set(name, description);
      const known = before?.get(name);
      // A bad edit must not look like a cluster that left, for which an operator might delete things.
      const kept = known && (access ? reachesSameServer(known.state.access, access) : known.state.id === id);
      if (!source.access)
        report(source, source.error, kept ? 'is not usable, so the last good one stays in use' : 'is skipped');
      if (kept) {
        if (access && access.version !== known.state.access.version) known.renew(access.profile);
        relabelled ||= !deepEqual(known.state.labels, labels);
        Object.assign(known.state, { id, labels, access: access ?? known.state.access });
        held.set(name, known);
      } else if (access) {
        held.set(name, this.#open(name, { id, labels, access }));
      }
    }

    [this.#held, this.#problems] = [held, problems];
    const leavers = [...(before ?? [])].filter(([name, known]) => held.get(name) !== known);
    if (relabelled || leavers.length > 0 || held.size !== before?.size) {
      emit(Object.freeze([...held.keys()].sort().map((name) => held.get(name)!.cluster)));
    }
    // Clusters close after `emit`, which unsubscribes their pipelines, so no pipeline sees its cluster close.
    for (const [, { cluster }] of leavers) cluster.close();
    tellSkipped(this.settings, skipped);
  }

  close(): void {
    for (const { cluster } of this.#held?.values() ?? []) cluster.close();
  }

  #open(name: string, state: OpenCluster['state']): OpenCluster {
    const { onSkipped, ...settings } = this.settings;
    // Setting up TLS takes milliseconds, so clusters that join or renew together each get a turn of the event loop.
    const turn = () => (this.#lastTurn = this.#lastTurn.then(() => setImmediate()));
    return {
      state,
      ...connectRenewable(state.access.profile, { ...settings, name, labels: () => state.labels }, turn),
    };
  }
}
