import { describe, expect, it } from '@jest/globals';
import { defineKind, groupKindOf } from '../../src/model/kind.js';
import { manifest } from '../../src/model/manifest.js';
import { pathOf } from '../../src/model/paths.js';

const definition = { apiVersion: 'example.com/v1', kind: 'Thing', plural: 'things', namespaced: true };
const Thing = defineKind(definition);
const Node = defineKind({ apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false });

describe('defineKind', () => {
  it('gives a frozen copy of the definition', () => {
    expect(Thing).toEqual(definition);
    expect([Object.isFrozen(Thing), Object.isFrozen(definition)]).toEqual([true, false]);
  });

  it.each([
    ['apiVersion', 'example.com'],
    ['apiVersion', '../v1'],
    ['kind', ''],
    ['plural', 'Things'],
    ['plural', 'things/status'],
    ['namespaced', undefined],
  ])('refuses %s: %j', (name, value) => {
    expect(() => defineKind({ ...definition, [name]: value })).toThrow(`defineKind: option "${name}"`);
  });
});

it('groupKindOf leaves out the version, and the core group', () => {
  expect([Thing, Node].map(groupKindOf)).toEqual(['Thing.example.com', 'Node']);
});

describe('manifest', () => {
  it('adds apiVersion and kind to a copy of the body', () => {
    const body = Object.freeze({ metadata: { generateName: 'a-' } });
    expect(manifest(Thing, body)).toEqual({ apiVersion: 'example.com/v1', kind: 'Thing', ...body });
  });

  it('refuses no name, another kind, and what is no Kind', () => {
    expect(() => manifest(Thing, { metadata: { name: '' } })).toThrow('needs metadata.name or metadata.generateName');
    expect(() => manifest(Thing, { kind: 'Node', metadata: { name: 'a' } })).toThrow("the object's kind is Node");
    expect(() => manifest('Thing' as any, { metadata: { name: 'a' } })).toThrow('manifest: expected a Kind');
  });
});

it.each<[any, string]>([
  [{ kind: Node }, '/api/v1/nodes'],
  [{ kind: Thing, namespace: 'shop' }, '/apis/example.com/v1/namespaces/shop/things'],
  [{ kind: Node, name: 'a', subresource: 'status' }, '/api/v1/nodes/a/status'],
  [{ kind: Node, name: 'a?b#c/d' }, '/api/v1/nodes/a%3Fb%23c%2Fd'],
])('pathOf follows the API layout and escapes names (%#)', (request, path) =>
  expect(pathOf({ verb: 'get', ...request })).toBe(path),
);
