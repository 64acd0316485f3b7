import { expect, test } from '@jest/globals';
import { reportLines } from './report-lines.ts';

test('shows charts, failures first', () => {
  const charts = [
    { namespace: 'team', name: 'cache', state: 'Ready', chart: 'redis', version: '1.2.3', objects: 4 },
    { namespace: 'team', name: 'web', state: 'Failed', reason: 'FetchFailed', message: 'Do this.' },
  ];
  expect(reportLines({ clusters: [], charts, warnings: [] }, { width: 80 })).toEqual([
    '1 of 2 charts ready, 1 failed',
    '',
    'HELMCHART   STATE      CHART   VERSION   OBJECTS',
    'web         ✗ Failed   -       -         -',
    'cache       ✓ Ready    redis   1.2.3     4',
    '',
    '✗ web: FetchFailed',
    '  Do this.',
  ]);
});
