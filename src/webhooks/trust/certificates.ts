import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { certificatesIn } from '../../kubeconfig/pem.js';

/** A certificate that was read. Times are milliseconds since 1970. */
export interface Certificate {
  /** Always laid out in the same way, so equal certificates have equal texts. */
  readonly pem: string;
  readonly notBefore: number;
  readonly notAfter: number;
  readonly x509: X509Certificate;
}

/** A certificate, and its private key as PEM. */
export interface Pair {
  readonly certificate: Certificate;
  readonly key: string;
}

/** What a server presents. */
export interface Leaf extends Pair {
  /** The certificates that are sent after its own. */
  readonly intermediates?: readonly Certificate[];
  /** The CAs that a bundle needs for it, where they are known. */
  readonly authorities: readonly Certificate[];
}

/** The certificates of a PEM text. Like the API server, it skips whatever else the text holds. */
export function readCertificates(text: string): Certificate[] {
  return certificatesIn(text).flatMap((pem) => {
    try {
      const x509 = new X509Certificate(pem);
      return [{ pem, notBefore: Date.parse(x509.validFrom), notAfter: Date.parse(x509.validTo), x509 }];
    } catch {
      return [];
    }
  });
}

export function pemOf(certificates: readonly Certificate[]): string {
  return certificates.map(({ pem }) => pem).join('');
}

/** Each certificate once, where it first comes. */
export function distinct(certificates: readonly Certificate[]): Certificate[] {
  return [...new Map(certificates.map((certificate) => [certificate.pem, certificate])).values()];
}

/** The `count` certificates that were issued last, oldest first. */
export function newest(certificates: readonly Certificate[], count: number): Certificate[] {
  return [...certificates].sort((a, b) => a.notBefore - b.notBefore).slice(-count);
}

export function isInDate({ notBefore, notAfter }: Certificate, now: number): boolean {
  return notBefore <= now && now < notAfter;
}

export function isIssuedBy({ x509 }: Certificate, { x509: issuer }: Certificate): boolean {
  return issuer.ca && x509.checkIssued(issuer) && x509.verify(issuer.publicKey);
}

export function hasKey({ x509 }: Certificate, key: string): boolean {
  return x509.checkPrivateKey(createPrivateKey(key));
}

/** What a server sends of `leaf`. */
export function chainOf({ certificate, intermediates = [] }: Leaf): Certificate[] {
  return [certificate, ...intermediates];
}

/** Whether a client whose bundle has `authority` accepts `chain`. A bundle may also hold one of the chain itself. */
export function vouchesFor(authority: Certificate, chain: readonly Certificate[]): boolean {
  return chain.some((link) => link.pem === authority.pem || isIssuedBy(link, authority));
}

/** Whether a certificate is good for a DNS name or an IP address. The API server ignores the common name. */
export function covers({ x509 }: Certificate, host: string): boolean {
  return (isIP(host) ? x509.checkIP(host) : x509.checkHost(host, { subject: 'never' })) !== undefined;
}

/** The DNS names and IP addresses of a certificate, spelled as in a URL. */
export function hostsIn({ x509 }: Certificate): string[] {
  const names = (x509.subjectAltName ?? '').matchAll(/(?:^|, )(?:DNS|IP Address):([\w.:-]+)(?=,|$)/g);
  return Array.from(names, ([, host = '']) =>
    isIP(host) === 6 ? new URL(`https://[${host}]`).hostname.slice(1, -1) : host,
  );
}
