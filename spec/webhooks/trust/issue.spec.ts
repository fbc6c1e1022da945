import { describe, expect, it } from '@jest/globals';
import { covers, hasKey, hostsIn, isIssuedBy } from '../../../src/webhooks/trust/certificates.js';
import { objectId, octetString, time } from '../../../src/webhooks/trust/der.js';
import { isOwnAuthority, issueAuthority, issueLeaf, renewalOf } from '../../../src/webhooks/trust/issue.js';

const NOW = Date.UTC(2030, 0);
const DAY = 86_400_000;
const signer = issueAuthority(NOW, 90 * DAY);
const leafFor = (...hosts: string[]) => issueLeaf(signer, hosts, NOW);

describe('DER', () => {
  it.each([
    [127, '047f'],
    [128, '048180'],
    [255, '0481ff'],
    [256, '04820100'],
  ])('a length of %i has its shortest form', (length, head) => {
    expect(octetString(Buffer.alloc(length)).toString('hex')).toBe(head + '00'.repeat(length));
  });

  it('a large arc of an object identifier takes seven bits of each byte', () => {
    expect(objectId('1.2.840.10045.4.3.2').toString('hex')).toBe('06082a8648ce3d040302');
  });

  it('a year has two digits until 2049, and four from then on', () => {
    expect(time(Date.UTC(2050, 0) - 1).toString('latin1')).toBe('\x17\x0d491231235959Z');
    expect(time(Date.UTC(2050, 0)).toString('latin1')).toBe('\x18\x0f20500101000000Z');
  });
});

it('a CA signs itself and its leaves, and no other CA does', () => {
  const { certificate } = leafFor('a.example');
  expect(isIssuedBy(signer.certificate, signer.certificate)).toBe(true);
  expect(isIssuedBy(certificate, signer.certificate)).toBe(true);
  expect(isIssuedBy(certificate, issueAuthority(NOW, DAY).certificate)).toBe(false);
});

it('a leaf is for a server, is no CA, and has a P-256 key of its own', () => {
  const { certificate, key } = leafFor('a.example');
  expect(certificate.x509.keyUsage).toEqual(['1.3.6.1.5.5.7.3.1']);
  expect([isOwnAuthority(certificate), isOwnAuthority(signer.certificate)]).toEqual([false, true]);
  expect(certificate.x509.publicKey.asymmetricKeyDetails).toEqual({ namedCurve: 'prime256v1' });
  expect([hasKey(certificate, key), hasKey(certificate, signer.key)]).toEqual([true, false]);
});

it('a certificate starts an hour early, and a leaf ends with its CA', () => {
  const times = { notBefore: NOW - DAY / 24, notAfter: NOW + 90 * DAY };
  expect([signer.certificate, leafFor('a.example').certificate]).toMatchObject([times, times]);
});

it('a CA is due after two thirds of its life', () => {
  expect(renewalOf(signer.certificate)).toBe(NOW + 60 * DAY);
});

it.each([
  'shop.sales.svc',
  'localhost',
  '127.0.0.1',
  '::1',
  'fd00::',
  'fd00:1::a:2',
  '1:2:3:4:5:6:7:8',
  '::ffff:7f00:1',
])('a leaf for %s is good for that alone, and reads back', (host) => {
  const { certificate } = leafFor(host);
  expect([host, 'other.example', '127.0.0.2'].map((each) => covers(certificate, each))).toEqual([true, false, false]);
  expect(hostsIn(certificate)).toEqual([host]);
});
