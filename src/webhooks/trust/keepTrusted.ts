import { endWith, ignoreElements, merge, Observable, retry, takeUntil } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { hostsOf } from '../../model/webhookAddress.js';
import { after } from '../../rx/scheduling.js';
import { configurationTarget } from './configurationTarget.js';
import { folderSource } from './folderSource.js';
import { leftoversOf } from './leftovers.js';
import { settingsOf, type TrustOptions } from './options.js';
import { runPasses } from './passes.js';
import { replicaWork, type TrustEvent } from './replicaWork.js';
import { secretSource } from './secretSource.js';
import { definitionTarget, type Target } from './target.js';

const REWATCH_DELAY = 10_000;

/**
 * Gives a webhook server its certificates, and keeps the API server trusting them. Every replica runs it.
 *
 * A watch only starts a pass. Each pass reads the objects afresh and guards each write by resource version, so a stale
 * watch can delay a step but not cause a wrong one. Failures are logged and retried. It completes when the cluster closes.
 */
export function keepTrusted(cluster: Cluster, options: TrustOptions): Observable<TrustEvent> {
  const scheduler = schedulerOf(cluster);
  const settings = settingsOf(options);
  const { certDir, address, configurations, definitions, logger } = settings;
  return new Observable<TrustEvent>((subscriber) => {
    const source =
      certDir === undefined ? secretSource(cluster, settings) : folderSource(certDir, hostsOf(address)[0]!, scheduler);
    const targets: Target[] = [
      ...configurations.map((wanted) => configurationTarget(cluster, wanted, settings)),
      ...definitions.map((name) => definitionTarget(cluster, name, settings)),
    ];
    const leftovers = leftoversOf(cluster, settings);
    // A watch retries by itself, but ends when the kubeconfig cannot be read. The passes log that.
    const changes$ = merge(
      ...[source, ...targets, leftovers].map((each) =>
        each.changes$.pipe(retry({ delay: () => after(REWATCH_DELAY, scheduler) })),
      ),
    );
    const work = replicaWork(cluster, settings, source, targets, leftovers, (event) => subscriber.next(event));
    return runPasses(work, changes$, { scheduler, logger }).subscribe(subscriber);
  }).pipe(takeUntil(cluster.connections$.pipe(ignoreElements(), endWith(0))));
}
