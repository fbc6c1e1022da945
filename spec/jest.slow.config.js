import { common } from '../jest.config.js';

export default {
  rootDir: common.rootDir,
  testTimeout: 120_000,
  // Integration specs wait for much of their time, so three keep two cores busy. More would starve the servers.
  maxWorkers: 3,
  maxConcurrency: 10,
  testSequencer: '<rootDir>/spec/support/sequencer.js',
  projects: [
    { ...common, displayName: 'slow', testMatch: ['<rootDir>/spec/**/*.slow.spec.ts'] },
    {
      ...common,
      displayName: 'integration',
      testMatch: ['<rootDir>/spec/integration/**/*.spec.ts', '<rootDir>/spec/**/*.integration.spec.ts'],
      globalSetup: '<rootDir>/spec/integration/support/globalSetup.js',
      testEnvironment: '<rootDir>/spec/integration/support/environment.js',
    },
  ],
};
