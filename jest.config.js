import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';

/** What every suite shares. The others are in `spec/jest.slow.config.js` and `spec/package/jest.config.js`. */
export const common = {
  rootDir: fileURLToPath(new URL('.', import.meta.url)),
  roots: ['<rootDir>/src', '<rootDir>/spec', '<rootDir>/demos'],
  testEnvironment: '<rootDir>/spec/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '<rootDir>/spec/support/transform.js' },
  moduleNameMapper: {
    '^rxkube$': '<rootDir>/src/index.ts',
    '^rxkube/(\\w+)$': '<rootDir>/src/$1/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};

// The quick specs, which need nothing but Node.
export default {
  ...common,
  testMatch: ['<rootDir>/spec/**/*.spec.ts'],
  testPathIgnorePatterns: ['<rootDir>/spec/(integration|package)/', '\\.(slow|integration)\\.spec\\.ts$'],
  testTimeout: 120_000,
  // Jest's default leaves one core idle. A container may show more cores than it can use.
  maxWorkers: Math.min(availableParallelism(), 4),
};
