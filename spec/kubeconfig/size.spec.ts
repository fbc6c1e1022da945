import { describe, expect, it } from '@jest/globals';
import { parseKubeConfig } from '../../src/kubeconfig/kubeConfigDocument.js';
import { MIB, parseYaml } from '../../src/kubeconfig/parseYaml.js';
import { profileOf } from '../../src/kubeconfig/profile.js';
import { authority } from '../http/support/certificates.js';
import { configOf } from '../http/support/files.js';
import { failureOf } from '../support/failures.js';
import { base64 } from '../support/objects.js';

const times = (count: number, item: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => item(i)).join();
const server = 'https://127.0.0.1:6443';
const parse = (config: object) => parseKubeConfig(JSON.stringify(config), { label: 'config' });
const trusted = { allowExec: true, allowFiles: true };

describe('YAML', () => {
  const list = `a: &a [${times(1000, () => 'x')}]\n`;
  const doubling = times(40, (i) => `&n${i + 1} [*n${i}, *n${i}]`);

  it.each([
    ['a long text', `# ${'x'.repeat(MIB)}`],
    ['aliases of a list', `${list}b: [${times(1000, () => '*a')}]`],
    ['aliases in block style', `${list}b:\n${'- *a\n'.repeat(1000)}`],
    ['aliases of a text', `a: &a ${'x'.repeat(2000)}\nb: [${times(1000, () => '*a')}]`],
    ['aliases as keys', `${list}b: {${times(1000, () => '*a : 1')}}`],
    ['aliases of empty lists', `a: &a [${times(1000, () => '[[]]')}]\nb: [${times(1000, () => '*a')}]`],
    ['aliases of aliases', `[&n0 [], ${doubling}]`],
    ['an alias inside its own anchor', 'a: &a { b: [*a] }'],
    ['merge keys', `a: &a {${times(1000, (i) => `k${i}: 1`)}}\nb: [${times(1000, () => '{<<: *a}')}]`],
    ['a second document', `a: 1\n---\n${list}b: [${times(1000, () => '*a')}]`],
  ])('is refused when it passes the limit through %s', (_, text) => {
    expect(() => parseYaml(text, MIB)).toThrow('is larger than 1 MiB, counted with its YAML aliases expanded');
  });

  it('is refused when a %TAG line makes its tags long', () => {
    const text = (prefix: string) => `%TAG !e! tag:yaml.org,2002:${prefix}\n---\n[!e!str a, !e!str b]`;
    expect(parseYaml(text(''), MIB)).toEqual(['a', 'b']);
    expect(() => parseYaml(text('x'.repeat(256)), MIB)).toThrow('has a YAML tag longer than 256 characters');
  });

  it('counts each use of an alias once', () => {
    const text = (uses: number) => `a: &a\n  b:\n  - ${'x'.repeat(10_000)}\nc:\n${'- *a\n'.repeat(uses)}`;
    expect(parseYaml(text(103), MIB)).toHaveProperty('c.length', 103);
    expect(() => parseYaml(text(104), MIB)).toThrow('is larger');
  });

  it('may merge as often as fits', () => {
    expect(parseYaml(`a: &a {b: 1}\nc: [${times(6000, () => '{<<: *a}')}]`, MIB)).toHaveProperty('c.5999', { b: 1 });
  });
});

describe('a kubeconfig', () => {
  it('may have 16 MiB', () => {
    const padded = (size: number) => () => parse({ padding: 'x'.repeat(size) });
    expect(padded(2 * MIB)).not.toThrow();
    expect(padded(16 * MIB)).toThrow('config is larger than 16 MiB');
  });

  it.each([
    [
      'as-user-extra makes more than 256 KiB of headers',
      {},
      { as: 'ann', 'as-user-extra': { ['k'.repeat(1000)]: Array(300).fill('a') } },
    ],
    ['server is longer than 4096 characters', { server: `https://${'語'.repeat(4096)}` }, {}],
    ['proxy-url is longer than 4096 characters', { 'proxy-url': `http://${'語'.repeat(4096)}` }, {}],
    ['tls-server-name is too long', { 'tls-server-name': 'a'.repeat(256) }, {}],
    ['holds more than 500 certificates', { 'certificate-authority-data': base64(authority().cert.repeat(501)) }, {}],
  ])('is refused when its %s', (message, cluster, user) => {
    expect(() => profileOf(parse(configOf({ server, ...cluster }, user)), trusted)).toThrow(message);
  });

  it('has an entry checked once, however many contexts use it', async () => {
    const profiles = (user: object) => {
      const contexts = ['a', 'b'].map((name) => ({ name, context: { cluster: 'main', user: 'main' } }));
      const document = parse({ ...configOf({ server }, user), contexts });
      return ['a', 'b'].map((context) => () => profileOf(document, { ...trusted, context }));
    };
    const [a, b] = profiles({ token: 'abc', as: 'ann' }).map((read) => read());
    for (const part of ['server', 'user', 'headers'] as const) expect(a![part]).toBe(b![part]);
    const [first, second] = await Promise.all(profiles({ token: 7 }).map((read) => failureOf(read)));
    expect(first).toBe(second);
  });
});
