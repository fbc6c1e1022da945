import { privateKeyIn } from '../../kubeconfig/privateKey.js';
import {
  hasKey,
  isInDate,
  isIssuedBy,
  pemOf,
  readCertificates,
  type Certificate,
  type Leaf,
  type Pair,
} from './certificates.js';
import { isOwnAuthority } from './issue.js';

/** What the Secret holds that can be used. Whatever is damaged or out of date is left out. */
export interface Keyring {
  /** Every CA whose leaf some replica may serve, or soon will. */
  readonly authorities: readonly Certificate[];
  /** The newest CA, which alone has its key kept. */
  readonly signer: Pair | undefined;
  readonly leaf: Leaf | undefined;
}

/** A keyring with nothing missing. */
export interface WholeKeyring extends Keyring {
  readonly signer: Pair;
  readonly leaf: Leaf;
}

/** Reads the `data` of a Secret. It never throws, so nothing of a key can reach an error. */
export function keyringIn(data: Readonly<Record<string, string>> | undefined, now: number): Keyring {
  const textOf = (name: string): string => Buffer.from(data?.[name] ?? '', 'base64').toString();
  const inDate = (name: string) => readCertificates(textOf(name)).filter((each) => isInDate(each, now));
  const pairOf = (certificates: readonly Certificate[], keyName: string): Pair | undefined => {
    const key = privateKeyIn(textOf(keyName));
    const certificate = key && certificates.find((each) => hasKey(each, key));
    return certificate ? { certificate, key } : undefined;
  };
  // A CA whose bytes have changed may still be read, but its own signature is then wrong.
  const authorities = inDate('ca.crt').filter((each) => isIssuedBy(each, each));
  const pair = pairOf(inDate('tls.crt'), 'tls.key');
  const issuer = pair && authorities.find((each) => isIssuedBy(pair.certificate, each));
  return {
    authorities,
    signer: pairOf(authorities.filter(isOwnAuthority), 'ca.key'),
    leaf: issuer && { ...pair, authorities: [issuer] },
  };
}

/** The `data` of a Secret. These keys are stored in users' clusters, so they never change. */
export function dataOf({ authorities, signer, leaf }: WholeKeyring): Record<string, string> {
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  return {
    'ca.crt': base64(pemOf(authorities)),
    'ca.key': base64(signer.key),
    'tls.crt': base64(leaf.certificate.pem),
    'tls.key': base64(leaf.key),
  };
}
