import { common } from '../../jest.config.js';

// A project of its own, outside `npm test`: it installs from the npm registry and takes minutes.
export default {
  ...common,
  displayName: 'package',
  testMatch: ['<rootDir>/spec/package/*.spec.ts'],
  testTimeout: 900_000,
  maxWorkers: 2,
  globalSetup: '<rootDir>/spec/package/support/pack.js',
};
