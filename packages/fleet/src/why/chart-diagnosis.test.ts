import { ClusterSummary, inputDigestOf, LocalChart, ManagedCluster, STATE_ANNOTATION } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { soundHub } from '../hub/fixtures/sound-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';
import { fleetReportOf, verdictOn } from '../status/fleet-report.ts';
import { diagnoseChart } from './chart-diagnosis.ts';

const INSTALLED = {
  chart: { name: 'redis', version: '1.2.3' },
  objects: 4,
  skippedHookCount: 1,
  hiddenLookups: ['secrets a/b'],
};
const READY = [{ type: 'Ready', status: 'True', reason: 'Installed' }];
const unready = (reason, ...others) => [
  { type: 'Ready', status: 'False', reason, message: 'Do this.' },
  ...others.map((type) => ({ type, status: 'True' })),
];

/** As under helm-operator's CRD, which has no status. */
function chartWith(conditions, { name = 'cache', details = INSTALLED, digest, ...metadata } = {}) {
  const chart = {
    apiVersion: LocalChart.apiVersion,
    kind: LocalChart.kind,
    metadata: { namespace: 'team', name, generation: 1, ...metadata },
    spec: { chart: { path: 'https://robot:hunter2@charts.example/redis.tgz?token=hunter2' } },
  };
  const state = JSON.stringify({ digest: digest ?? inputDigestOf(chart), conditions, details });
  return { ...chart, metadata: { ...chart.metadata, annotations: { [STATE_ANNOTATION]: state } } };
}

const NO_HUB = [ManagedCluster, ClusterSummary].map((kind) => ({ kind, objects: [], gap: 'missing' }));
const reportOn = (objects, choice, hub = NO_HUB) =>
  fleetReportOf(new Snapshot([...hub, { kind: LocalChart, objects }]), 'team', choice);

test.each([
  ['a sound chart', chartWith(READY), 'ok ok ok ok ok', undefined, 'deployed'],
  ['an edit not yet seen', chartWith(READY, { digest: 'old' }), 'waiting held held held held', 'declaration', 'open'],
  ['a failed fetch', chartWith(unready('FetchFailed')), 'ok broken held held held', 'fetch', 'open'],
  ['a failed render', chartWith(unready('RenderFailed', 'Stalled')), 'ok ok broken held held', 'render', 'hopeless'],
  ['no approval', chartWith(unready('NotAdmitted')), 'ok held held broken held held', 'admission', 'open'],
  ["another's object", chartWith(unready('ObjectOwned', 'Applied')), 'ok ok ok broken held', 'apply', 'open'],
  ['a slow fetch', chartWith(unready('Progressing')), 'ok waiting held held held', 'fetch', 'open'],
  [
    'a slow deletion',
    chartWith(unready('Progressing'), { deletionTimestamp: 'now' }),
    'ok ok ok waiting held',
    'apply',
    'open',
  ],
  ['a rollout', chartWith(unready('Progressing', 'Applied')), 'ok ok ok ok waiting', 'health', 'open'],
  ['a failed workload', chartWith(unready('Unhealthy', 'Applied')), 'ok ok ok ok broken', 'health', 'open'],
  ['a deletion', chartWith(READY, { deletionTimestamp: 'now' }), 'waiting held held held held', 'declaration', 'open'],
])('marks the links of %s, and tells wait whether to go on', (_, chart, states, link, verdict) => {
  const { links, fault } = diagnoseChart(chart);
  expect(links.map(({ state }) => state).join(' ')).toBe(states);
  expect(fault?.link).toBe(link);
  expect(verdictOn(reportOn([chart]), {})).toBe(verdict);
});

test('says what a render lacks', () => {
  expect(diagnoseChart(chartWith(READY)).links[2].detail).toBe(
    'redis 1.2.3, 1 hook left out, lookup was not shown secrets a/b',
  );
});

test('reports charts, and no warning on a cluster that is no hub', () => {
  expect(reportOn([chartWith(READY), chartWith(unready('FetchFailed'), { name: 'web', details: {} })])).toMatchObject({
    charts: [
      { name: 'cache', state: 'Ready', chart: 'redis', version: '1.2.3', objects: 4 },
      { name: 'web', state: 'Failed', reason: 'FetchFailed', message: 'Do this.' },
    ],
    warnings: [],
  });
});

test("gives neither a path's password nor what a forged annotation holds for a terminal", () => {
  const details = { chart: { name: '\u001b[2J', version: {} }, objects: 'many' };
  const chart = chartWith([{ type: 'Ready', status: 'False', reason: [], message: 7 }], { details });
  const text = JSON.stringify([reportOn([chart]), diagnoseChart(chart)]);
  expect(text).toContain('https://charts.example/redis.tgz');
  expect(text).not.toMatch(/hunter2|\[object|many|u001b/);
});

test.each([
  [{}, ['dev'], ['cache', 'dev']],
  [{ names: ['dev'] }, ['dev'], []],
  [{ names: ['dev'], chart: true }, [], ['dev']],
  [{ names: ['dev', 'team/cache'] }, ['dev'], ['cache']],
  [{ chart: true }, [], ['cache', 'dev']],
])('%j chooses the clusters %j and the charts %j', (choice, clusters, charts) => {
  const report = reportOn([chartWith(READY, { name: 'dev' }), chartWith(READY)], choice, soundHub().listings);
  expect([report.clusters, report.charts].map((list) => list.map(({ name }) => name))).toEqual([clusters, charts]);
});

test('names the charts that there are when asked for another', () => {
  expect(() => reportOn([chartWith(READY)], { names: ['cash'] })).toThrow(
    '"cash" in namespace team. There are: cache.',
  );
});
