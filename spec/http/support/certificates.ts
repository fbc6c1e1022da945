import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';

// Node reads certificates but cannot make them. This much of X.509 spares the specs openssl and committed keys.

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface Authority {
  readonly cert: string;
  /** A certificate for the user `name`, or for a server at `hosts` (DNS names and IPv4 addresses). */
  issue(name: string, hosts?: readonly string[], traits?: Traits): KeyPair;
  /** An authority below this one. */
  intermediate(name: string, traits?: Traits): Authority;
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const hex = (text: string) => Buffer.from(text, 'hex');
const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (id: string) => der(0x06, hex(id));
const commonName = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(name)))));
const time = (text: string) => der(0x17, Buffer.from(text));
const address = (host: string) =>
  isIPv4(host) ? der(0x87, Buffer.from(host.split('.').map(Number))) : der(0x82, Buffer.from(host));

const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const IS_AUTHORITY = sequence(oid('551d13'), der(0x04, sequence(der(0x01, hex('ff')))));
const FOR_CLIENTS = sequence(oid('551d25'), der(0x04, sequence(oid('2b06010505070302'))));
const alternativeNames = (hosts: readonly string[]) =>
  sequence(oid('551d11'), der(0x04, sequence(...hosts.map(address))));

/** How a certificate differs from the usual. */
export interface Traits {
  readonly expired?: boolean;
  /** Its extended key usage allows client authentication alone. */
  readonly forClients?: boolean;
}

type Issuer = { readonly name: string; readonly key: string };

function certify(name: string, extensions: Buffer[], issuer?: Issuer, { expired, forClients }: Traits = {}): KeyPair {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
  const all = forClients ? [...extensions, FOR_CLIENTS] : extensions;
  const signed = sequence(
    der(0xa0, der(0x02, hex('02'))),
    der(0x02, hex('01'), randomBytes(8)),
    ECDSA_WITH_SHA256,
    commonName(issuer?.name ?? name),
    sequence(time('200101000000Z'), time(expired ? '210101000000Z' : '491231000000Z')),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    ...(all.length > 0 ? [der(0xa3, sequence(...all))] : []),
  );
  const signature = der(0x03, hex('00'), sign('sha256', signed, issuer?.key ?? key));
  return { key, cert: new X509Certificate(sequence(signed, ECDSA_WITH_SHA256, signature)).toString() };
}

/** Signs with `pair`, the certificate of `name`, whether or not that may sign. */
export function signingAs(name: string, { cert, key }: KeyPair): Authority {
  return {
    cert,
    issue: (subject, hosts, traits) => certify(subject, hosts ? [alternativeNames(hosts)] : [], { name, key }, traits),
    intermediate: (subject, traits) => signingAs(subject, certify(subject, [IS_AUTHORITY], { name, key }, traits)),
  };
}

/** A new certificate authority. */
export function authority(name = 'test-ca'): Authority {
  return signingAs(name, certify(name, [IS_AUTHORITY]));
}
