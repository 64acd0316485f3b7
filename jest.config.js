/** How jest reads TypeScript; the e2e configuration shares it. */
export const typescript = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }] },
};

export default {
  ...typescript,
  roots: ['<rootDir>/apps', '<rootDir>/packages', '<rootDir>/scripts'],
  testMatch: ['**/*.test.ts'],
  testTimeout: 60_000,
  // By default jest leaves one core free, which on two is half of them.
  maxWorkers: '100%',
};
