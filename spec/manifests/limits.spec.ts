import { expect, it } from '@jest/globals';
import { parseManifests } from '../../src/manifests/index.js';
import { json, yaml } from './cases.js';

const MIB = 2 ** 20;
const times = (count: number, item: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => item(i)).join();
const parsing = (text: string) => () => parseManifests(text);
const aliases = (count: number, value: string) => yaml('a', `v: &v ${value}\nw:\n${'- *v\n'.repeat(count)}`);

it.each([
  ['a long text', () => '#'.repeat(32 * MIB + 1), 'larger than the limit of 32 MiB'],
  [
    'aliases of a long text',
    () => aliases(32, 'x'.repeat(MIB)),
    'line 37: the text is larger than the limit of 32 MiB',
  ],
  [
    'aliases in several documents',
    () => `${aliases(10, 'x'.repeat(MIB))}---\n`.repeat(3),
    'document 3, line 49: the text is larger',
  ],
  [
    'aliases of aliases',
    () => yaml('a', `v: [&n0 [], ${times(40, (i) => `&n${i + 1} [*n${i}, *n${i}]`)}]`),
    '2,000,000 keys and values',
  ],
  [
    'merges of merges',
    () => yaml('a', `v: [&n0 {}, ${times(40, (i) => `&n${i + 1} {<<: [*n${i}, *n${i}]}`)}]`),
    '2,000,000 keys and values',
  ],
  ['aliases of empty values', () => aliases(3000, `\n${'-\n'.repeat(1000)}`), '2,000,000 keys and values'],
  ['many values', () => yaml('a', `v: [${'1,'.repeat(2_000_000)}]`), '2,000,000 keys and values'],
  ['many dashes in brackets', () => yaml('a', `v: [${'-,'.repeat(15 * MIB)}]`), 'line 5: the document has more than'],
  ['many escaped quotes', () => yaml('a', `v: "${"\\'".repeat(15 * MIB)}"`), 'the limit of 100,000 odd forms'],
  ['many aliases', () => aliases(10_001, '1'), 'line 10007: the text has more than the limit of 10,000 aliases'],
  ['many documents', () => '---\n'.repeat(100_001), 'more than the limit of 100,000 documents'],
  ['many lines', () => '\r\n'.repeat(2_000_001), 'more than the limit of 2,000,000 lines'],
  ['a huge tag', () => yaml('a', `v: !${'t'.repeat(20 * MIB)} x`), 'a YAML tag that is too long'],
])('%s: refused', (_, text, message) => {
  expect(parsing(text())).toThrow(message);
});

it('lines up to the limit are read', () => {
  expect(parseManifests(yaml('a', '\n'.repeat(2_000_000 - 4)))).toHaveLength(1);
});

it('a long line of dashes between Unicode line separators is read', () => {
  const v = `${'-\u2028'.repeat(MIB / 2)}a`;
  expect(parseManifests(yaml('a', `v: "${v}"`))[0]!.v === v).toBe(true);
});

it('aliases up to the limits are expanded', () => {
  expect(parseManifests(aliases(10_000, '1'))[0]!.w).toEqual(Array(10_000).fill(1));
  expect(parseManifests(aliases(30, 'x'.repeat(MIB)))[0]!.w).toHaveLength(30);
});

it.each<[string, (levels: number) => string]>([
  ['brackets', (levels) => yaml('a', `v: ${'['.repeat(levels)}1${']'.repeat(levels)}`)],
  ['dashes', (levels) => yaml('a', `v:\n${'- '.repeat(levels)}1`)],
  ['JSON', (levels) => json('a', `,"v":${'{"v":'.repeat(levels)}1${'}'.repeat(levels)}`)],
  [
    'aliases',
    (levels) => yaml('a', `v: &n0 1\n${times(levels, (i) => `v: &n${i + 1} [*n${i}]\n`).replaceAll(',', '')}`),
  ],
])('an object may be 500 levels deep, through %s', (_, nested) => {
  expect(parseManifests(nested(499))).toHaveLength(1);
  for (const levels of [500, 50_000]) expect(parsing(nested(levels))).toThrow('deeper than the limit of 500 levels');
});

it('a release of 10 MB is read', () => {
  const field = (index: number) =>
    `  field${index}:\n    description: ${'Some words. '.repeat(12)}\n    type: string\n`;
  const text = `${yaml('a', `properties:\n${Array.from({ length: 1000 }, (_, i) => field(i)).join('')}`)}---\n`.repeat(
    53,
  );
  expect(text.length).toBeGreaterThan(10e6);
  const manifests = parseManifests(text);
  expect(manifests).toHaveLength(53);
  expect(manifests[52]).toHaveProperty('properties.field999.type', 'string');
}, 120_000);
