import { createPrivateKey } from 'node:crypto';

const BLOCK = /-----BEGIN (?:\w+ )?PRIVATE KEY-----([^-]*)-----END /;

/** How the DER of each form of key starts, in hex, after the length of the whole and the version. */
const FORMS = [
  ['pkcs1', /^02/],
  ['sec1', /^04/],
  // The algorithm: RSA, ECDSA or Ed25519.
  ['pkcs8', /^30..06(092a864886f70d010101|072a8648ce3d0201|032b6570)/],
] as const;
const AFTER_VERSION = /^30(?:[0-7].|81..|82....)02010[01](.*)/;

/** The API server takes no larger RSA key. */
const MOST_BITS = 8192;

/** What {@link privateKeyIn} takes, for errors. */
export const USABLE_KEYS = `ECDSA, Ed25519 or RSA of at most ${MOST_BITS} bits, and not encrypted`;

/**
 * The first private key of a PEM text, written again as OpenSSL wants it, or `undefined` when it is not usable. As in
 * kubectl, the bytes tell its form, whatever its `BEGIN` line says.
 *
 * OpenSSL never sees a key of another algorithm. To read a DSA key of 10 KB it computes for seconds.
 */
export function privateKeyIn(text: string): string | undefined {
  const der = Buffer.from(BLOCK.exec(text)?.[1] ?? '', 'base64');
  const [, start = ''] = AFTER_VERSION.exec(der.toString('hex', 0, 32)) ?? [];
  const type = FORMS.find(([, form]) => form.test(start))?.[0];
  if (!type) return undefined;
  try {
    const key = createPrivateKey({ key: der, format: 'der', type });
    // Each number counts, since a handshake computes with the primes whether or not they fit the modulus.
    const numbers = Object.values(key.export({ format: 'jwk' })) as string[];
    if (numbers.some((number) => Buffer.byteLength(number, 'base64url') * 8 > MOST_BITS)) return undefined;
    return key.export({ format: 'pem', type: 'pkcs8' }) as string;
  } catch {
    return undefined;
  }
}
