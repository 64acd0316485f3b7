import all from './jest.config.js';

/** What `npm test` runs. It must stay under eight minutes on two cores. */
export default { ...all, testPathIgnorePatterns: ['\\.slow\\.test\\.ts$'] };
