import { expect, test } from '@jest/globals';
import { addressIn, aPath, pathOf } from '../../src/model/paths.js';

const core = (plural: string) => ({ apiVersion: 'v1', plural });

test.each([
  ['/api/v1/pods', { kind: core('pods') }],
  ['/api/v1/namespaces/shop', { kind: core('namespaces'), name: 'shop' }],
  ['/api/v1/namespaces/shop/finalize', { kind: core('namespaces'), name: 'shop', subresource: 'finalize' }],
  ['/api/v1/namespaces/shop/pods', { kind: core('pods'), namespace: 'shop' }],
  ['/api/v1/nodes/a%3Ab/status', { kind: core('nodes'), name: 'a:b', subresource: 'status' }],
  [
    '/apis/apps/v1/namespaces/shop/deployments/web/scale',
    { kind: { apiVersion: 'apps/v1', plural: 'deployments' }, namespace: 'shop', name: 'web', subresource: 'scale' },
  ],
])('%s and its address give each other', (path, address) => {
  expect([addressIn(path), pathOf(address)]).toStrictEqual([address, path]);
});

test('a path is decoded before it is split, as by the server', () => {
  expect(addressIn('/api/v1/namespaces/a/%73ecrets%2Fb/')).toEqual({
    kind: core('secrets'),
    namespace: 'a',
    name: 'b',
  });
});

test.each(['/', '/version', '/api', '/api/v1', '/apis/apps/v1/', '/openapi/v3/api/v1'])(
  '%s names no resource',
  (path) => expect(addressIn(path)).toBeUndefined(),
);

test.each([
  ['version', 'must start with "/"'],
  ['https://other.test/', 'must start with "/"'],
  ['//other.test/', 'must not have an empty'],
  ['/api/v1/pods?limit=1', 'put the parameters in "query"'],
  ['/a#b', 'must not hold "#"'],
  ['/a b', 'must not hold " "'],
  ['/a\r\nb', 'must not hold "\\r"'],
  ['/é', 'encode each part'],
  ['/a/../b', '".." part'],
  ['/a/%2e%2e', '".." part'],
  ['/100%', 'does not encode a character'],
])('the path %j is refused', (path, message) => expect(() => aPath(path, 'The path')).toThrow(message));
