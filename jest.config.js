export const common = {
  roots: ['<rootDir>/src', '<rootDir>/spec', '<rootDir>/demos'],
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '<rootDir>/spec/support/transform.js' },
  moduleNameMapper: {
    '^rxkube$': '<rootDir>/src/index.ts',
    '^rxkube/(\\w+)$': '<rootDir>/src/$1/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};

export default {
  testTimeout: 120_000,
  projects: [
    {
      ...common,
      displayName: 'unit',
      testMatch: ['<rootDir>/spec/**/*.spec.ts'],
      testPathIgnorePatterns: ['<rootDir>/spec/(integration|package)/'],
    },
    {
      ...common,
      displayName: 'integration',
      testMatch: ['<rootDir>/spec/integration/**/*.spec.ts'],
      globalSetup: '<rootDir>/spec/integration/support/globalSetup.js',
      testEnvironment: '<rootDir>/spec/integration/support/environment.js',
    },
  ],
};
