import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { KubeConfigError, messageOf } from '../model/errors/errors.js';
import { decodeText, readRequired } from './localFile.js';
import type { FileRef, Mapping } from './mapping.js';
import { privateKeyIn, USABLE_KEYS } from './privateKey.js';

/** A certificate or key: its PEM text, or the file that holds it. */
export type Pem = string | FileRef;

/** What a PEM text is meant to hold. */
export type PemContent = 'certificate' | 'private key';

/** OpenSSL is slow to read each one. All the public authorities together are about 150. */
const MOST_BLOCKS = 500;
const CERTIFICATE = /-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----([^-]*)-----END /g;

/** Reads the pair of fields `name` (a path) and `name-data` (base64). */
export function pemOf(mapping: Mapping, name: string, content: PemContent): Pem | undefined {
  mapping.atMostOne(name, `${name}-data`);
  return inlinePem(mapping, `${name}-data`, content) ?? mapping.file(name);
}

/** Reads a field that holds PEM in base64. */
export function inlinePem(mapping: Mapping, name: string, content: PemContent): string | undefined {
  const data = mapping.text(name);
  if (data === undefined) return undefined;
  const text = decodeText(Buffer.from(data, 'base64'));
  if (!isPem(text)) throw mapping.error(name, 'must be PEM, encoded in base64');
  if (text.split('-----BEGIN ').length > MOST_BLOCKS + 1) {
    throw mapping.error(name, `holds more than ${MOST_BLOCKS} certificates or keys`);
  }
  if (!holds(text, content)) throw mapping.error(name, `holds ${nothingUsable(content)}`);
  return text;
}

/** The text of `pem` as it is now. */
export async function readPem(pem: Pem | undefined, content: PemContent): Promise<string | undefined> {
  if (typeof pem !== 'object') return pem;
  const text = decodeText(await readRequired(pem));
  if (!isPem(text)) throw new KubeConfigError(`${pem.label} names a file that is not PEM`);
  if (!holds(text, content)) throw new KubeConfigError(`${pem.label} names a file with ${nothingUsable(content)}`);
  return text;
}

/** Why TLS cannot use a client certificate with this key, or `undefined` when it can. It quotes neither. */
export function pairProblem(certText: string, keyText: string): string | undefined {
  const { cert, key } = tidyPair(certText, keyText);
  try {
    createSecureContext({ cert, key });
    // A secure context takes a key of another algorithm without complaint, and then sends no certificate.
    return new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)) ? undefined : 'key type mismatch';
  } catch (error) {
    return messageOf(error);
  }
}

/** A client certificate and its key as OpenSSL wants them. kubectl also takes blank lines, and any name for a key. */
export function tidyPair(cert: string, key: string): { cert: string; key: string } {
  return { cert: certificatesIn(cert).join('') || cert, key: privateKeyIn(key) ?? key };
}

/** Each certificate of a PEM text as a text of its own, always laid out in the same way. Some may be damaged. */
export function certificatesIn(text: string): string[] {
  return Array.from(text.matchAll(CERTIFICATE), ([, type, body = '']) => {
    const lines = body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n');
    return `-----BEGIN ${type}-----\n${lines}-----END ${type}-----\n`;
  });
}

function isPem(text: string): boolean {
  return text.includes('-----BEGIN ') && text.includes('-----END ');
}

// Node ignores a certificate authority that it cannot read, and then blames the server's certificate.
function holds(text: string, content: PemContent): boolean {
  if (content === 'private key') return privateKeyIn(text) !== undefined;
  return certificatesIn(text).some(isReadable);
}

function nothingUsable(content: PemContent): string {
  return `no ${content} that can be read${content === 'private key' ? `; it must be ${USABLE_KEYS}` : ''}`;
}

function isReadable(certificate: string): boolean {
  try {
    return Boolean(new X509Certificate(certificate));
  } catch {
    return false;
  }
}
