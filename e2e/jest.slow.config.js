import all from './jest.config.js';

export default { ...all, testMatch: ['**/*.slow.test.ts'] };
