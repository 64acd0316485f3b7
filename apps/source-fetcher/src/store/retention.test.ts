import { expect, test } from '@jest/globals';
import { expiredFiles } from './artifact-store.ts';

const earlier = [30, 90, 10].map((age) => ({ name: `aged-${age}`, age }));

test.each([
  ['drops files past their time', { ttl: 60, records: 9 }, ['aged-90']],
  [
    'drops the oldest above the count, which includes the current file',
    { ttl: 99, records: 2 },
    ['aged-30', 'aged-90'],
  ],
  ['keeps what is within both', { ttl: 99, records: 4 }, []],
])('%s', (_, retention, expired) => {
  expect(expiredFiles(earlier, retention)).toEqual(expired);
});
