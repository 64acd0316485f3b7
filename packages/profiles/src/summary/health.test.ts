import { expect, test } from '@jest/globals';
import { healthIn, healthyFactOf, worstHealthOf } from './health.ts';

const REPORTS = {
  well: { state: 'Deployed', revision: 1, health: 'Healthy' },
  sick: { state: 'Deployed', revision: 1, health: 'Degraded', sickness: 'no Pod' },
  unwatched: { state: 'Deployed', revision: 1 },
  new: { state: 'Progressing' },
  lost: { state: 'Conflict' },
};

test.each([
  [['well', 'unwatched', 'lost'], 'True', 'Healthy', ''],
  [['well', 'new'], 'Unknown', 'Unknown', 'new: it is not deployed yet'],
  [['new', 'sick', 'sick'], 'False', 'Degraded', 'sick (and 1 more): no Pod. Nothing is removed'],
  [['unwatched'], 'Unknown', 'NotWatched', 'options.wait'],
  [[], 'Unknown', 'NotWatched', 'nothing is deployed'],
])('Healthy of %j is %s', (names, status, reason, message) => {
  const fact = healthyFactOf(worstHealthOf(names.map((name) => [name, healthIn(REPORTS[name])])));
  expect(fact).toMatchObject({ status, reason, message: expect.stringContaining(message) });
});

test('what was last seen on a cluster that is out of sight is no longer claimed', () => {
  expect(healthIn(REPORTS.well, 'it is down')).toEqual({ health: 'Unknown', healthMessage: 'it is down' });
});
