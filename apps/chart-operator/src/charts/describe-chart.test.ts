import { retry } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { describeChart, detailsOf, type ChartObservation } from './describe-chart.ts';

const render = { input: '', chart: { name: 'web', version: '1.0.0', digest: 'sha256:0' }, objects: [], hooks: [] };
const details = detailsOf(render);
const failure = retry('FetchFailed', 'no such chart.');

test.each<[string, ChartObservation, string | undefined, string[]]>([
  ['healthy', { details, health: 'healthy' }, undefined, ['True', 'True']],
  ['on its way', { details, health: { message: 'x', failed: false } }, 'Progressing', ['True', 'False']],
  ['broken', { details, health: { message: 'x', failed: true } }, 'Unhealthy', ['True', 'False']],
  ['healthy at an earlier spec', { details, health: 'healthy', failure }, 'FetchFailed', ['False', 'True']],
  ['never installed', { failure }, 'FetchFailed', ['False']],
])('Ready, Applied and Healthy of a chart that is %s', (_, observation, reason, statuses) => {
  const outcome = describeChart(observation);
  expect([outcome.failure?.reason, outcome.conditions?.map(({ status }) => status)]).toEqual([reason, statuses]);
});

test('the status stays small whatever a chart renders', () => {
  const long = 'x'.repeat(10_000);
  const many = Array.from({ length: 500 }, () => long);
  const hooks = many.map(() => ({ kind: long, name: long, events: many }));
  const large = detailsOf({ ...render, hooks, hiddenLookups: many });
  expect(large.skippedHookCount).toBe(500);
  expect(JSON.stringify(large).length).toBeLessThan(25_000);
});
