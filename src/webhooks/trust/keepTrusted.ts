import { endWith, ignoreElements, merge, Observable, retry, takeUntil } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { hostsOf } from '../../model/webhookAddress.js';
import { after, monotonicClock } from '../../rx/scheduling.js';
import { chainOf, distinct, pemOf, type Certificate, type Leaf } from './certificates.js';
import { configurationTarget, leftoverRemoval } from './configurationTarget.js';
import { folderSource } from './folderSource.js';
import { nextLeaf } from './nextLeaf.js';
import { settingsOf, type Settings, type TrustOptions } from './options.js';
import { runPasses, type Pass } from './passes.js';
import { secretSource } from './secretSource.js';
import { Sightings } from './sightings.js';
import type { Offer, Source } from './source.js';
import { definitionTarget, sightOf, type Target } from './target.js';

export { certificateRules, type CertificateOptions, type TrustOptions } from './options.js';

/** What {@link keepTrusted} emits. */
export type TrustEvent =
  /** Serve these from now on. The first comes before any configuration is written. `expires` is a time of day. */
  | { readonly type: 'credentials'; readonly key: string; readonly cert: string; readonly expires: number }
  /** Once: the CA of what is served is in every configuration, and in each of the CRDs that exists. */
  | { readonly type: 'trusted' };

/** Everything is read again this often, in case a watch has fallen silent or the machine has slept. */
const LONGEST_REST = 600_000;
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
    // A watch retries by itself, but ends when the kubeconfig cannot be read. The passes log that.
    const changes$ = merge(
      ...[source, ...targets].map((each) =>
        each.changes$.pipe(retry({ delay: () => after(REWATCH_DELAY, scheduler) })),
      ),
    );
    const work = replicaOf(cluster, settings, source, targets, (event) => subscriber.next(event));
    return runPasses(work, changes$, { scheduler, logger }).subscribe(subscriber);
  }).pipe(takeUntil(cluster.connections$.pipe(ignoreElements(), endWith(0))));
}

/** The work of one replica's passes. Each resolves to the milliseconds until the next is due. */
function replicaOf(
  cluster: Cluster,
  settings: Settings,
  source: Source,
  targets: readonly Target[],
  emit: (event: TrustEvent) => void,
): (pass: Pass) => Promise<number> {
  const { trustDelay, certificateLifetime, certDir } = settings;
  const clock = monotonicClock(schedulerOf(cluster));
  const sightings = new Sightings({ publicRoots: certDir !== undefined });
  const removeLeftovers = leftoverRemoval(cluster, settings);
  const isTrusted = (chain: readonly Certificate[]) => sightings.trustedSince(chain) < Infinity;
  let offer: Offer = { leaf: undefined, authorities: [] };
  let served: Leaf | undefined;
  let hasBeenTrusted = false;

  async function read(pass: Pass, target: Target) {
    const found = await pass.attempt(`Cannot read ${target.label}`, async () => ({
      target,
      stored: await target.read(pass),
    }));
    sightings.note(target.label, found ? sightOf(target, found.stored) : 'unknown', clock());
    return found ? [found] : [];
  }

  function serve(leaf: Leaf | undefined): void {
    const before = served && pemOf(chainOf(served));
    served = leaf;
    const cert = leaf && pemOf(chainOf(leaf));
    if (cert && cert !== before) emit({ type: 'credentials', key: leaf.key, cert, expires: leaf.certificate.notAfter });
  }

  return async (pass) => {
    const started = clock();
    const isSettled = (chain: readonly Certificate[]) => sightings.trustedSince(chain) + trustDelay <= started;
    const found = (await Promise.all(targets.map((target) => read(pass, target)))).flat();
    // While the source fails, its last CAs still restore a bundle that is wiped.
    const latest = await pass.attempt(source.failure, () => source.read(pass, { served, isSettled }));
    offer = latest ?? { leaf: undefined, authorities: offer.authorities };
    serve(nextLeaf(offer.leaf, { served, now: pass.now(), isTrusted, isSettled }));
    if (!served) return LONGEST_REST;

    const authorities = distinct([...offer.authorities, ...served.authorities]).filter(
      (each) => pass.now() < each.notAfter,
    );
    await Promise.all(
      found.map(({ target, stored }) =>
        pass.attempt(`Cannot write ${target.label}`, async () => {
          sightings.note(target.label, sightOf(target, await target.write(pass, stored, authorities)), clock());
          if (certDir !== undefined && sightings.doubters(chainOf(offer.leaf ?? served!)).includes(target.label)) {
            pass.warn(`Waiting for the caBundle of ${target.label} to hold the CA of the certificate in ${certDir}`);
          }
        }),
      ),
    );
    await removeLeftovers(pass);
    if (!hasBeenTrusted && isTrusted(chainOf(served)) && pass.now() < served.certificate.notAfter) {
      hasBeenTrusted = true;
      emit({ type: 'trusted' });
    }

    const awaited = [...authorities.map((each) => [each]), ...(offer.leaf ? [chainOf(offer.leaf)] : [])];
    const settling = awaited
      .filter((chain) => !isSettled(chain))
      .map((chain) => sightings.trustedSince(chain) + trustDelay - clock());
    const untilExpiry = served.certificate.notAfter - pass.now();
    const untilDue = (offer.due ?? Infinity) - pass.now();
    const rests = [
      ...settling,
      untilDue,
      untilExpiry > 0 ? untilExpiry : Infinity,
      certificateLifetime / 12,
      LONGEST_REST,
    ];
    return Math.max(0, Math.ceil(Math.min(...rests)));
  };
}
