import { typescript } from '../jest.config.js';

export default {
  ...typescript,
  roots: ['<rootDir>/suites'],
  testMatch: ['**/*.test.ts'],
  testTimeout: 300_000,
  // Suites share one hub, where each runs apps of its own.
  maxWorkers: 1,
  maxConcurrency: 6,
  globalSetup: '<rootDir>/harness/provider/global-setup.js',
  globalTeardown: '<rootDir>/harness/provider/global-teardown.js',
};
