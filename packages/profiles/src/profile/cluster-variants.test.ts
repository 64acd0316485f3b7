import { expect, test } from '@jest/globals';
import { intentOf } from '../intent/profile-intent.ts';
import { enabledChartsOf, keptReleasesOf } from '../plan/ownership.ts';
import { variantAnnotations } from './cluster-variants.ts';

const entry = {
  repositoryURL: 'oci://r',
  chartName: 'app',
  chartVersion: '1.0.0',
  releaseName: 'web',
  releaseNamespace: 'apps',
};
const profileWith = (text) => ({
  kind: 'ClusterProfile',
  metadata: { name: 'fleet', annotations: { 'beachhead.dev/variants': text } },
  spec: { helmCharts: [entry] },
});
const varying = (patch) => profileWith(JSON.stringify([{ clusters: ['team/b'], releases: { 'apps/web': patch } }]));
const on = (profile, name) => ({ profile, cluster: { namespace: 'team', name } });

test('changes an entry only on the clusters of its variant', () => {
  const profile = varying({ chart: { chartVersion: '2.0.0' } });
  const versions = ['a', 'b'].map((name) => enabledChartsOf(on(profile, name))[0].request.chart.version);
  expect(versions).toEqual(['1.0.0', '2.0.0']);
});

test('keeps a release that a variant leaves out', () => {
  const cluster = on(varying({ settings: { disable: true, keep: true } }), 'b');
  expect([enabledChartsOf(cluster), keptReleasesOf(cluster)]).toEqual([[], ['apps/web']]);
});

test.each([
  [profileWith('{')],
  [profileWith('[{"clusters": [1], "releases": {}}]')],
  [varying(null)],
  [varying({ chart: { chartVersion: 2 } })],
  [varying({ chart: { releaseName: 'other' } })],
  [varying({ settings: { overrides: 'all' } })],
])('stalls on damaged variants: %j', (profile) => {
  expect(intentOf(profile).failure).toMatchObject({ remedy: 'stall', message: expect.stringContaining('variants') });
});

test('installs nothing from a variant with a damaged pin', () => {
  const [chart] = enabledChartsOf(on(varying({ pin: { digest: 'x' } }), 'b'));
  expect(chart).toMatchObject({ request: undefined, failure: { remedy: 'stall' } });
});

test('says what to do when the variants outgrow their annotation', () => {
  const clusters = Array.from({ length: 20_000 }, (_, index) => `team/${index}`);
  expect(() => variantAnnotations([{ clusters, releases: {} }])).toThrow('Split it');
});
