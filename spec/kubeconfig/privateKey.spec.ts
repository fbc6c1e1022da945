import { describe, expect, it } from '@jest/globals';
import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { privateKeyIn } from '../../src/kubeconfig/privateKey.js';

const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey;
const ec = (namedCurve: string) => generateKeyPairSync('ec', { namedCurve }).privateKey;
const dsa = generateKeyPairSync('dsa', { modulusLength: 1024, divisorLength: 160 }).privateKey;
const pem = (key: KeyObject, type: 'pkcs1' | 'pkcs8' | 'sec1' = 'pkcs8') =>
  key.export({ format: 'pem', type }) as string;
const rsaWith = (name: string, bytes: number) => {
  const key = {
    ...createPrivateKey(pem(rsa)).export({ format: 'jwk' }),
    [name]: Buffer.alloc(bytes, 255).toString('base64url'),
  };
  return pem(createPrivateKey({ key, format: 'jwk' }));
};

describe('a private key', () => {
  it.each([
    ['RSA', 'pkcs1', rsa],
    ['RSA', 'pkcs8', rsa],
    ['P-256', 'sec1', ec('P-256')],
    ['P-384', 'pkcs8', ec('P-384')],
    ['P-521', 'sec1', ec('P-521')],
    ['Ed25519', 'pkcs8', generateKeyPairSync('ed25519').privateKey],
  ] as const)('of %s in %s is read, whatever its BEGIN line says', (_, type, key) => {
    for (const name of ['', 'RSA ', 'EC ', 'ECDSA ']) {
      expect(privateKeyIn(pem(key, type).replace(/(RSA |EC )?PRIVATE/g, `${name}PRIVATE`))).toBe(pem(key));
    }
  });

  it('may follow other text and blocks', () => {
    const key = ec('P-256');
    const parameters = '-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n';
    expect(privateKeyIn(`Bag Attributes\n${parameters}${pem(key, 'sec1')}`)).toBe(pem(key));
  });

  it('may have 8192 bits', () => {
    expect(privateKeyIn(rsaWith('n', 1024))).toBe(rsaWith('n', 1024));
  });

  it.each([
    ['is DSA', pem(dsa)],
    ['is DSA, though a good one follows', pem(dsa) + pem(rsa)],
    ['has a larger modulus', rsaWith('n', 1025)],
    ['has a larger prime', rsaWith('p', 1025)],
    ['is encrypted', rsa.export({ format: 'pem', type: 'pkcs8', cipher: 'aes-128-cbc', passphrase: 'a' }) as string],
    ['is cut short', pem(rsa).replace(/.*\n.*\n(?=-----END)/, '')],
  ])('is refused when it %s', (_, text) => {
    expect(privateKeyIn(text)).toBeUndefined();
  });
});
