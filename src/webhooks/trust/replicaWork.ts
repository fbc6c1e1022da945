import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { monotonicClock } from '../../rx/scheduling.js';
import { chainOf, distinct, pemOf, type Certificate, type Leaf } from './certificates.js';
import type { Leftovers } from './leftovers.js';
import { nextLeaf } from './nextLeaf.js';
import type { Settings } from './options.js';
import type { Pass } from './passes.js';
import { Sightings } from './sightings.js';
import type { Offer, Source } from './source.js';
import { lastReadOf, type Target } from './target.js';

/** What `keepTrusted` emits. */
export type TrustEvent =
  /** Serve these from now on. The first comes before any configuration is written. `expires` is a time of day. */
  | { readonly type: 'credentials'; readonly key: string; readonly cert: string; readonly expires: number }
  /** Once: the CA of what is served is in every configuration, and in each of the CRDs that exists. */
  | { readonly type: 'trusted' };

/** Everything is read again this often, in case a watch has fallen silent or the machine has slept. */
const LONGEST_REST = 600_000;

/**
 * The work of one replica's passes: read the bundles, read or renew the certificates, choose what to serve, and write the
 * bundles. Each resolves to the milliseconds until the next is due.
 */
export function replicaWork(
  cluster: Cluster,
  settings: Settings,
  source: Source,
  targets: readonly Target[],
  leftovers: Leftovers,
  emit: (event: TrustEvent) => void,
): (pass: Pass) => Promise<number> {
  const { trustDelay, certificateLifetime, certDir } = settings;
  const clock = monotonicClock(schedulerOf(cluster));
  const sightings = new Sightings({ publicRoots: certDir !== undefined });
  const isTrusted = (chain: readonly Certificate[]) => sightings.trustedSince(chain) < Infinity;
  let offer: Offer = { leaf: undefined, authorities: [] };
  let served: Leaf | undefined;
  let hasBeenTrusted = false;

  async function read(pass: Pass, target: Target) {
    const found = await pass.attempt(`Cannot read ${target.label}`, async () => ({
      target,
      stored: await target.read(pass),
    }));
    sightings.note(target.label, found ? lastReadOf(target, found.stored) : 'unknown', clock());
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
    pass.request.signal?.throwIfAborted();
    offer = latest ?? { leaf: undefined, authorities: offer.authorities };
    serve(nextLeaf(offer.leaf, { served, now: pass.now(), isTrusted, isSettled }));
    if (!served) return LONGEST_REST;

    const authorities = distinct([...offer.authorities, ...served.authorities]).filter(
      (each) => pass.now() < each.notAfter,
    );
    await Promise.all(
      found.map(({ target, stored }) =>
        pass.attempt(`Cannot write ${target.label}`, async () => {
          sightings.note(target.label, lastReadOf(target, await target.write(pass, stored, authorities)), clock());
          if (
            certDir !== undefined &&
            sightings.objectsNotTrusting(chainOf(offer.leaf ?? served!)).includes(target.label)
          ) {
            pass.warn(`Waiting for the caBundle of ${target.label} to hold the CA of the certificate in ${certDir}`);
          }
        }),
      ),
    );
    await leftovers.remove(pass);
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
