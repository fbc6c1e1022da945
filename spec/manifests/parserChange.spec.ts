import { expect, it, jest } from '@jest/globals';
import * as jsYaml from 'js-yaml';
import { yaml } from './cases.js';

// js-yaml does not promise to keep what a listener writes to its state. This one loses it.
jest.unstable_mockModule('js-yaml', () => ({
  ...jsYaml,
  loadAll: (text: string, _: null, options: object) => jsYaml.loadAll(text, null, { ...options, listener: undefined }),
}));
const { parseManifests } = await import('../../src/manifests/index.js');

it('a js-yaml that works differently gives an error, not an empty list', () => {
  expect(() => parseManifests(yaml('a'))).toThrow('does not work with the installed version of js-yaml');
});
