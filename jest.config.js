// Every suite loads these anew, and they have 600 files between them. As one file each, they take half as long.
const BUNDLED = '(typebox/build/index.mjs|winston/lib/winston.js|yaml/dist/index.js|prom-client/index.js)$';

/** How jest reads TypeScript; the e2e configuration shares it. */
export const typescript = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }],
    [`/node_modules/${BUNDLED}`]: `${import.meta.dirname}/scripts/bundle-for-jest.js`,
  },
  transformIgnorePatterns: [`/node_modules/(?!${BUNDLED})`],
};

export default {
  ...typescript,
  roots: ['<rootDir>/apps', '<rootDir>/packages', '<rootDir>/scripts'],
  testMatch: ['**/*.test.ts'],
  testTimeout: 60_000,
  // By default jest leaves one core free, which on two is half of them.
  maxWorkers: '100%',
};
