import { describe, expect, it } from '@jest/globals';
import { ConfigMap, Deployment } from '../../src/kinds/index.js';
import { isManifestOf, parseManifests } from '../../src/manifests/index.js';
import { memoryCluster } from '../../src/testing/index.js';
import { everythingIn, failureOf } from '../support/failures.js';
import { ACCEPTED, json, list, object, REFUSED, yaml } from './cases.js';

const [a, b] = [object('a'), object('b')];
const parsing = (text: string) => () => parseManifests(text);

describe('as kubectl does, it', () => {
  it.each(ACCEPTED)('reads %s', (_, text, objects) => {
    expect(parseManifests(text)).toEqual(objects);
  });

  it.each(REFUSED)('refuses %s', (_, text, message) => {
    expect(parsing(text)).toThrow(message);
    expect(parsing(text.replaceAll('\n', '\r\n'))).toThrow(message);
  });
});

describe('where some or all versions of kubectl fail, it', () => {
  it.each([
    ['an empty text', '', []],
    ['comments alone', '# note\n\n', []],
    [
      'Lists in a List',
      list('List', list('ConfigMapList', '{"metadata":{"name":"a"}}'), list('List', json('b'))),
      [a, b],
    ],
    ['JSON and then YAML', `${json('a')}\n---\n${yaml('b')}`, [a, b]],
    ['JSON with a trailing comma', json('a', ','), [a]],
    ['lines that end in CR', `${yaml('a')}---\n${yaml('b')}`.replaceAll('\n', '\r'), [a, b]],
    [
      'an object with items of its own',
      yaml('a', 'items: [{kind: pear}]'),
      [object('a', { items: [{ kind: 'pear' }] })],
    ],
    ['an object with empty items', yaml('a', 'items: []'), [object('a', { items: [] })]],
    [
      'a custom resource whose kind ends in List',
      yaml('a', 'items: [{cidr: 10.0.0.0/8}]').replace('ConfigMap', 'AllowList'),
      [object('a', { kind: 'AllowList', items: [{ cidr: '10.0.0.0/8' }] })],
    ],
  ])('reads %s', (_, text, objects) => {
    expect(parseManifests(text)).toEqual(objects);
  });

  it.each([
    ['an item with no kind', `kind: List\nitems:\n- ${json('a')}\n- apiVersion: v1`, 'line 4: the object has no kind'],
    ['an empty item', `kind: List\nitems:\n- ${json('a')}\n-\n`, 'line 3: item 2 of the List is empty'],
    ['no apiVersion', '# top\n---\nkind: Pod', 'document 1, line 3: the object has no apiVersion'],
    ['a List with no items', 'apiVersion: v1\nkind: List', 'line 1: the List has no items'],
  ])('names the line of %s', (_, text, message) => {
    expect(parsing(text)).toThrow(message);
  });
});

describe('nothing is lost:', () => {
  const yamlList = `kind: List\nitems:\n- ${json('b')}\n`;

  it.each([
    ['an object after "..."', `${yaml('a')}...\n${yaml('b')}`, 'line 6: kubectl would ignore this'],
    ['files that were joined with no "---"', yaml('a') + yaml('b'), 'line 6: this kind is a second object'],
    ['a List joined to a List', yamlList + yamlList, 'line 4: this kind is a second object'],
    ['a List joined to an object', yaml('a') + yamlList, 'line 5: this kind is a second object'],
    ['an object joined to a List', yamlList + yaml('a'), 'line 5: this kind is a second object'],
    ['a kind with no metadata joined to an object', yaml('a', 'kind: Kustomization'), 'line 5: this kind is a second'],
    ['a second JSON object in a YAML document', `---\n${json('a')}\n${json('b')}`, 'line 3: not valid'],
    ['a YAML integer that would be rounded', yaml('a', 'v: 9007199254740993'), 'line 5: an integer is too large'],
    [
      'a JSON integer that would be rounded',
      json('a', ',\n"v":-9223372036854775807'),
      'line 2: an integer is too large',
    ],
    ['an integer that would be sent with other digits', yaml('a', 'v: 0x4000000000000000'), 'an integer is too large'],
    ['a maximum outside a schema', yaml('a', 'spec: {maximum: 9223372036854775807}'), 'an integer is too large'],
    ['the tag of a key after an empty anchor', yaml('a', 'v: &v\n!!str 1: b'), 'line 5: an empty value has an anchor'],
    ['bytes that are not text', yaml('a', 'v: !!binary /w=='), 'line 5: a value with the tag !!binary'],
    ['a line separator beside a blank', yaml('a', 'v: "b \u2028c"'), 'line 5: there is a Unicode line separator'],
  ])('%s is refused', (_, text, message) => {
    expect(parsing(text)).toThrow(message);
  });

  it("the bound of a CRD's schema is a float, as on the server", () => {
    const [crd] = parseManifests(
      yaml('a', 'spec: {versions: [schema: {openAPIV3Schema: {maximum: 9223372036854775807}}]}'),
    );
    expect(crd).toHaveProperty('spec.versions.0.schema.openAPIV3Schema.maximum', 2 ** 63);
  });
});

describe.each([yaml('a', 'v: café'), json('a', ',"v":"café"')])('the wrong encoding is named: %j', (text) => {
  const utf16 = (given: string) => Buffer.from(given, 'utf16le');
  it.each([
    ['UTF-16 as UTF-8', utf16(`\uFEFF${text}`).toString(), 'looks like UTF-16'],
    ['UTF-16 as Latin-1', utf16(`\uFEFF${text}`).toString('latin1'), 'looks like UTF-16'],
    ['UTF-16 with no mark', utf16(text).toString(), 'looks like UTF-16'],
    ['big-endian UTF-16', utf16(text).swap16().toString(), 'looks like UTF-16'],
    ['UTF-8 as Latin-1', Buffer.from(`\uFEFF${text}`).toString('latin1'), 'looks like UTF-8'],
    ['Latin-1 as UTF-8', Buffer.from(text, 'latin1').toString(), 'read in the wrong encoding'],
  ])('%s', (_, misread, message) => {
    expect(parsing(misread)).toThrow(message);
  });
});

it.each([
  '*hunter2',
  '!hunter2!x y',
  '!hunter2^ y',
  '!%hunter2 y',
  '!<?> [hunter2]',
  '!!int hunter2',
  '"hunter2',
  'hunter2: x',
  '@hunter2',
])('an error does not quote the password %s', async (password) => {
  const error = await failureOf(parsing(`apiVersion: v1\nkind: Secret\nstringData:\n  password: ${password}\n  <<: 1`));
  expect(error).toBeInstanceOf(SyntaxError);
  expect(error.message).toMatch(/^parseManifests: document 1, line [45]: /);
  expect(everythingIn(error)).not.toContain('hunter2');
});

it('bytes are refused with advice', () => {
  expect(parsing(Buffer.from(yaml('a')) as never)).toThrow("text must be a string, as from readFile(path, 'utf8')");
});

it('each alias gives a copy of its own', () => {
  const [{ first, second }] = parseManifests(yaml('a', 'first: &x {b: [1]}\nsecond: *x')) as any;
  first.b.push(2);
  expect(second).toEqual({ b: [1] });
});

it('the manifests fill an in-memory cluster', async () => {
  const cluster = memoryCluster({ objects: parseManifests(yaml('a', '  namespace: default\ndata: {b: c}')) });
  expect(await cluster.get(ConfigMap, { namespace: 'default', name: 'a' })).toMatchObject({ data: { b: 'c' } });
  cluster.close();
});

describe('isManifestOf', () => {
  it('needs the same kind, group and version', () => {
    const types = ['apps/v1 Deployment', 'apps/v2 Deployment', 'example.com/v1 Deployment', 'apps/v1 DaemonSet'];
    const text = types.map((type) => `apiVersion: ${type.replace(' ', '\nkind: ')}`).join('\n---\n');
    expect(parseManifests(text).map(isManifestOf(Deployment))).toEqual([true, false, false, false]);
  });

  it('refuses what is no Kind', () => {
    expect(() => isManifestOf('Deployment' as never)).toThrow('isManifestOf: expected a Kind');
  });
});
