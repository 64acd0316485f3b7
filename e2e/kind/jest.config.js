import suites from '../jest.config.js';

export default { ...suites, rootDir: '..', roots: ['<rootDir>/kind'], testTimeout: 1_200_000, verbose: true };
