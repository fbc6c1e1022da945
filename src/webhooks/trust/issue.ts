import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isIP } from 'node:net';
import { readCertificates, type Certificate, type Leaf, type Pair } from './certificates.js';
import * as der from './der.js';

/** A certificate starts this long before it is made. The API server refuses one that starts a minute ahead of its clock. */
const BACKDATING = 3_600_000;

const ECDSA_WITH_SHA256 = der.sequence(der.objectId('1.2.840.10045.4.3.2'));
const VERSION_3 = der.tagged(0xa0, der.integer(Buffer.of(2)));
const COMMON_NAME = '2.5.4.3';
const KEY_USAGE = '2.5.29.15';
const SUBJECT_ALT_NAME = '2.5.29.17';
const BASIC_CONSTRAINTS = '2.5.29.19';
const EXTENDED_KEY_USAGE = '2.5.29.37';
const SERVER_AUTH = '1.3.6.1.5.5.7.3.1';

/** Makes a self-signed CA with a new P-256 key. */
export function issueAuthority(now: number, lifetime: number): Pair {
  return issue(undefined, now, now + lifetime, [
    extension(BASIC_CONSTRAINTS, der.sequence(der.TRUE, der.integer(Buffer.of(0))), { critical: true }),
    // keyCertSign
    extension(KEY_USAGE, der.bitString(Buffer.of(0x04), 2), { critical: true }),
  ]);
}

/** Makes a server's certificate with a new P-256 key. It expires with `signer`, which must be from {@link issueAuthority}. */
export function issueLeaf(signer: Pair, hosts: readonly string[], now: number): Leaf {
  const names = hosts.map((host) =>
    isIP(host) ? der.tagged(0x87, bytesOfIp(host)) : der.tagged(0x82, Buffer.from(host)),
  );
  const pair = issue(signer, now, signer.certificate.notAfter, [
    extension(BASIC_CONSTRAINTS, der.sequence(), { critical: true }),
    // digitalSignature
    extension(KEY_USAGE, der.bitString(Buffer.of(0x80), 7), { critical: true }),
    extension(EXTENDED_KEY_USAGE, der.sequence(der.objectId(SERVER_AUTH))),
    extension(SUBJECT_ALT_NAME, der.sequence(...names)),
  ]);
  return { ...pair, authorities: [signer.certificate] };
}

/** Whether {@link issueLeaf} can sign with this CA: it writes the issuer's name afresh, from the CA's public key. */
export function isOwnAuthority({ x509 }: Certificate): boolean {
  return x509.ca && x509.subject === `CN=${commonNameOf(x509.publicKey.export(SPKI))}`;
}

/** When a third of a CA's life is left. It depends on the CA alone, so replicas with other options agree on it. */
export function renewalOf({ notBefore, notAfter }: Certificate): number {
  return notAfter - Math.floor((notAfter - notBefore - BACKDATING) / 3);
}

const SPKI = { type: 'spki', format: 'der' } as const;

function issue(signer: Pair | undefined, now: number, notAfter: number, extensions: readonly Buffer[]): Pair {
  const { publicKey, privateKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: SPKI,
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const body = der.sequence(
    VERSION_3,
    // The first byte keeps the serial number positive, and its encoding shortest.
    der.integer(Buffer.concat([Buffer.of(1), randomBytes(16)])),
    ECDSA_WITH_SHA256,
    nameOf(signer?.certificate.x509.publicKey.export(SPKI) ?? publicKey),
    der.sequence(der.time(now - BACKDATING), der.time(notAfter)),
    nameOf(publicKey),
    publicKey,
    der.tagged(0xa3, der.sequence(...extensions)),
  );
  const signed = der.sequence(body, ECDSA_WITH_SHA256, der.bitString(sign('sha256', body, signer?.key ?? privateKey)));
  const pem = `-----BEGIN CERTIFICATE-----\n${signed.toString('base64')}\n-----END CERTIFICATE-----`;
  return { certificate: readCertificates(pem)[0]!, key: privateKey };
}

// No two CAs share a name. OpenSSL tries only the first CA of a bundle that has the issuer's.
function commonNameOf(publicKey: Buffer): string {
  return `rxkube ${createHash('sha256').update(publicKey).digest('hex').slice(0, 16)}`;
}

function nameOf(publicKey: Buffer): Buffer {
  return der.sequence(der.setOfOne(der.sequence(der.objectId(COMMON_NAME), der.utf8String(commonNameOf(publicKey)))));
}

function extension(id: string, value: Buffer, { critical = false } = {}): Buffer {
  return der.sequence(der.objectId(id), ...(critical ? [der.TRUE] : []), der.octetString(value));
}

/** An IPv6 address must be spelled as in a URL, which has no dotted part. */
function bytesOfIp(address: string): Buffer {
  if (isIP(address) === 4) return Buffer.from(address.split('.').map(Number));
  const [head = '', tail = ''] = address
    .split('::')
    .map((part) => part.replace(/(\w+):?/g, (_, group: string) => group.padStart(4, '0')));
  return Buffer.from(head + tail.padStart(32 - head.length, '0'), 'hex');
}
