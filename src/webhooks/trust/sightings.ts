import { rootCertificates } from 'node:tls';
import { authoritiesIn, clientConfigsIn, type Holder } from './bundles.js';
import { readCertificates, vouchesFor, type Certificate } from './certificates.js';

/** What was last learned of an object. It is `undefined` when there is none, and none is needed. */
export type LastRead = Holder | undefined | 'unknown';

interface Sighting {
  readonly authority: Certificate;
  readonly since: number;
}

/**
 * Since when one replica has seen each CA in each bundle, without a gap. The times are on its own clock and are not
 * stored, so neither a crash nor another machine's clock can shorten the trust delay.
 */
export class Sightings {
  /** By object, and then by bundle. */
  readonly #objects = new Map<string, readonly (readonly Sighting[])[]>();
  readonly #emptyBundle: () => readonly Certificate[];

  /** With `publicRoots`, an empty bundle stands for the public CAs, as it does for the API server. */
  constructor({ publicRoots }: { readonly publicRoots: boolean }) {
    let roots: Certificate[] | undefined;
    this.#emptyBundle = () => (roots ??= publicRoots ? readCertificates(rootCertificates.join('\n')) : []);
  }

  note(label: string, lastRead: LastRead, time: number): void {
    if (lastRead === 'unknown') return void this.#objects.set(label, [[]]);
    const before = this.#objects.get(label);
    const bundles = (lastRead ? clientConfigsIn(lastRead) : []).map(({ caBundle }, index) =>
      (caBundle ? authoritiesIn(caBundle) : this.#emptyBundle()).map(
        (authority) =>
          before?.[index]?.find((each) => each.authority.pem === authority.pem) ?? { authority, since: time },
      ),
    );
    this.#objects.set(label, bundles);
  }

  /** Since when every bundle has vouched for `chain`. It is `Infinity` while one does not. */
  trustedSince(chain: readonly Certificate[]): number {
    return Math.max(...[...this.#objects.values()].flat().map((bundle) => sinceIn(bundle, chain)));
  }

  /** The objects with a bundle that does not vouch for `chain`. */
  objectsNotTrusting(chain: readonly Certificate[]): string[] {
    const lacksAuthority = (bundle: readonly Sighting[]) => sinceIn(bundle, chain) === Infinity;
    return [...this.#objects].filter(([, bundles]) => bundles.some(lacksAuthority)).map(([label]) => label);
  }
}

function sinceIn(bundle: readonly Sighting[], chain: readonly Certificate[]): number {
  return Math.min(...bundle.filter(({ authority }) => vouchesFor(authority, chain)).map(({ since }) => since));
}
