import { expect, test } from '@jest/globals';
import { run, scratch, tarball } from './support/app.js';

test('the package holds the build, the licence and the README, and nothing else', () => {
  const files = run(scratch, 'tar', '-tzf', tarball).trim().split('\n');

  expect(files.filter((file) => !file.startsWith('package/dist/')).sort()).toEqual([
    'package/LICENSE',
    'package/README.md',
    'package/package.json',
  ]);
  expect(files.filter((file) => /\.(spec|bench|types)\./.test(file))).toEqual([]);
});

test('publint has no complaint', () => {
  expect(run('.', 'npx', '--no', '--', 'publint', 'run', '--strict', '--level=warning', tarball)).toContain('All good');
});

test('the types are right under every module resolution', () => {
  expect(run('.', 'npx', '--no', '--', 'attw', tarball)).toContain('No problems found');
});
