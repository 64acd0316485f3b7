import { expect, test } from '@jest/globals';
import { defaultChartSpec, isOwnChart, isSharedChart, ownChart, sharedChart } from './template-chart.ts';

const defaults = { repository: 'hmc-templates', systemNamespace: 'system' };
const shared = (chart, version) => sharedChart(defaultChartSpec(chart, version, defaults), defaults);
const template = { kind: 'ServiceTemplate', metadata: { namespace: 'team', name: 'dns', uid: '1' } };

test('gives each chart and version a shared name of its own', () => {
  const wishes = [
    ['dns', '1.0.0'],
    ['dns', '^1.0.0'],
    ['dns', '1.0.0+B'],
    ['dns-1', '0.0'],
    ['Team/DNS'],
    ['x'.repeat(99)],
    ['_'],
  ];
  const names = wishes.map(([chart, version]) => shared(chart, version).metadata.name);
  expect(new Set(names).size).toBe(wishes.length);
  for (const name of names) expect(name).toMatch(/^[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$/);
});

test('takes no version to mean the newest', () => {
  expect(shared('dns', undefined)).toEqual(shared('dns', '*'));
});

test.each([
  ["a template's own chart", ownChart(template, {}), true, false],
  ['one that was restored without its owner', { metadata: { labels: ownChart(template, {}).metadata.labels } }, true, false],
  ['a shared chart', shared('dns'), false, true],
  ['a hand-written chart', { metadata: { name: 'dns' } }, false, false],
  ['a chart that is shared by hand', { metadata: { labels: { 'beachhead.dev/shared': 'true' } } }, false, false],
])('knows %s', (_, chart, own, isShared) => {
  expect([isOwnChart(chart), isSharedChart(chart)]).toEqual([own, isShared]);
});
