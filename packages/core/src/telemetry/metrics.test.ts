import { expect, test } from '@jest/globals';
import { HelmChart, ServiceTemplate } from '../index.ts';
import { Metrics } from './metrics.ts';
import { readinessOf, sourceSamples } from './object-samples.ts';

const gauge = { name: 'things', help: 'Things' };

async function scrape(metrics, pattern = /^things|^beachhead_(omitted|controllers)/) {
  return (await metrics.text()).split('\n').filter((line) => pattern.test(line));
}

function measuring(samples) {
  const metrics = new Metrics();
  metrics.setRunning(() => samples);
  return metrics;
}

test('has the series of the objects as they are now, and none once the controllers have stopped', async () => {
  const samples = ['a', 'a', 'b'].map((name) => ({ gauge, labels: { name, reason: undefined }, value: 1 }));
  const metrics = measuring(samples);
  expect(await scrape(metrics)).toEqual([
    'beachhead_controllers_running 1',
    'things{name="a"} 2',
    'things{name="b"} 1',
  ]);
  samples.pop();
  expect(await scrape(metrics, /^things/)).toEqual(['things{name="a"} 2']);
  metrics.setRunning(undefined);
  expect(await scrape(metrics)).toEqual(['beachhead_controllers_running 0']);
});

test.each([
  ['team/edge-1.example', '{name="team/edge-1.example"}'],
  ['a; $(b) "c"\n', '{name="a____b___c__"}'],
  ['--all', '{name="_-all"}'],
  ['x'.repeat(400), `{name="${'x'.repeat(317)}"}`],
  [{ not: 'text' }, ''],
])('keeps the label %j to one word', async (name, labels) => {
  expect(await scrape(measuring([{ gauge, labels: { name }, value: 1 }]), /^things/)).toEqual([`things${labels} 1`]);
});

function withReady(status, reason, more = [], spec = {}) {
  const conditions = [{ type: 'Ready', status, reason, observedGeneration: 2 }, ...more];
  return { metadata: { name: 'a', generation: 2 }, spec, status: { conditions } };
}

test('names only so many failed sources, and says how many it leaves out', async () => {
  const failed = Array.from({ length: 20_000 }, (_, index) => ({
    ...withReady('False', 'ChartPullError'),
    metadata: { namespace: `cluster-${index % 1000}`, name: `add-on-${Math.floor(index / 1000)}`, generation: 2 },
  }));
  const lines = await scrape(measuring(sourceSamples(HelmChart, failed)), /^beachhead_(sources|failed|omitted)/);
  expect(lines).toHaveLength(252);
  expect(lines).toContain('beachhead_sources{group="source.toolkit.fluxcd.io",kind="HelmChart",state="Failed"} 20000');
  expect(lines).toContain('beachhead_omitted_series{metric="beachhead_failed_source_info"} 19750');
});

const pruned = (status) => ({ metadata: { name: 'a', generation: 2 }, status: { observedGeneration: 2, ...status } });

test.each([
  ['Ready', undefined, withReady('True', 'Succeeded')],
  ['Progressing', 'Progressing', withReady('Unknown', 'Progressing')],
  ['Progressing', 'NotObserved', { ...withReady('False', 'Broken'), metadata: { name: 'a', generation: 3 } }],
  ['Waiting', 'OutsideWindow', withReady('False', 'OutsideWindow')],
  ['Waiting', 'ManagedByK0rdent', withReady('False', 'ManagedByK0rdent')],
  ['Waiting', 'Suspended', withReady('False', 'Broken', [], { suspend: true })],
  ['Failed', 'Broken', withReady('False', 'Broken')],
  ['Stalled', 'Broken', withReady('False', 'Broken', [{ type: 'Stalled', status: 'True' }])],
  ['Ready', undefined, pruned({ valid: true })],
  ['Failed', 'TemplateInvalid', pruned({ valid: false, validationError: 'no such chart' })],
  ['Progressing', 'NotObserved', pruned({ valid: false })],
])('an object is %s, for the reason %s (%#)', (state, reason, object) => {
  expect(readinessOf(ServiceTemplate, object)).toEqual({ state, reason });
});
