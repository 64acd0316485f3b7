import { stall, STATE_ANNOTATION } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { firstRecordOf } from '../../rollout/rollout-record.ts';
import { summaryDetails } from '../../summary/release-report.ts';
import { currentUsesOf } from '../../templates/template-use.ts';
import { clusterProfileFor } from '../cluster-profile-for.ts';
import { declaredInHmc } from '../hmc-declaration.ts';
import { fleetFailureOf, rollUpClusters, tallyOf } from './fleet-roll-up.ts';

const dns = { releaseName: 'dns', releaseNamespace: 'apps' };
const source = {
  kind: 'MultiClusterService',
  metadata: { name: 'all' },
  spec: { clusterSelector: { matchLabels: { env: 'prod' } } },
};
const profile = clusterProfileFor(declaredInHmc(source), {
  targets: source.spec,
  releases: [{ entry: dns, use: { template: 'v2', deployed: 'v1' } }],
});
const REPORTS = {
  deployed: { state: 'Deployed' },
  pending: { state: 'Progressing', reason: 'Progressing', message: 'installing' },
  held: { state: 'Progressing', reason: 'DryRun', message: 'would upgrade' },
  failed: { state: 'Failed', reason: 'RenderFailed', message: 'bad chart' },
  uninstallable: { state: 'Failed', chartVersion: undefined },
  lost: { state: 'Conflict' },
  down: { state: 'Unreachable', reason: 'ClusterUnreachable', message: 'no answer' },
  guarded: { state: 'Removing', reason: 'RemovalHeld', message: 'approve it' },
};

function summaryOf(name) {
  const report = { ...dns, chartVersion: '1.0.0', ...REPORTS[name] };
  const ready = {
    type: 'Ready',
    status: report.reason ? 'False' : 'True',
    reason: report.reason,
    message: report.message,
  };
  const state = { conditions: [ready], details: summaryDetails(profile, [report]) };
  const metadata = { namespace: 'team', annotations: { [STATE_ANNOTATION]: JSON.stringify(state) } };
  return { metadata, spec: { clusterName: name, clusterType: 'Sveltos' } };
}

function rollUp(selected, { left = [], deleted = [], services = [dns] } = {}) {
  const cluster = (env) => (name) => ({
    kind: 'SveltosCluster',
    metadata: { namespace: 'team', name, labels: { env } },
  });
  const clusters = [...selected.map(cluster('prod')), ...left.map(cluster('dev'))];
  const summaries = [...selected, ...left, ...deleted].map(summaryOf);
  const statuses = rollUpClusters({ services, profile, clusters, summaries });
  return { statuses, tally: tallyOf(statuses), failure: fleetFailureOf({ services, profile }, statuses) };
}

test('counts clusters by state, and puts the failing first', () => {
  const { statuses, tally, failure } = rollUp(['deployed', 'pending', 'held', 'down', 'lost', 'failed']);
  expect(statuses.map(({ cluster }) => cluster.name)).toEqual([
    'failed',
    'lost',
    'down',
    'held',
    'pending',
    'deployed',
  ]);
  expect(tally).toBe('deployed on 1 of 6 clusters, 1 failed, 1 conflict, 1 unreachable, 1 held, 1 pending');
  expect(failure).toMatchObject({
    reason: 'RenderFailed',
    message: `${tally}; cluster team/failed: service "dns": bad chart`,
  });
});

test.each([
  ['a change', ['held'], [], 'DryRun', 'would upgrade'],
  ['a removal from a cluster that is no longer selected', [], ['guarded'], 'RemovalHeld', 'approve it'],
])('gives the reason and message that hold %s', (_, selected, left, reason, message) => {
  const { statuses, failure } = rollUp(selected, { left });
  expect(statuses[0].state).toBe('Held');
  expect(failure).toMatchObject({ reason, message: expect.stringContaining(message) });
});

test('is ready despite a dead cluster that it is leaving, and forgets a deleted one', () => {
  expect(rollUp(['deployed'], { left: ['down'], deleted: ['failed'] })).toMatchObject({
    tally: 'deployed on 1 of 1 clusters, 1 removing',
    failure: undefined,
  });
});

test.each([
  ['Progressing', { reason: 'Progressing', message: 'deployed on 1 of 1 clusters; it is so' }],
  ['Soaking', { reason: 'Progressing' }],
  ['Halted', { reason: 'RolloutHalted' }],
  ['Complete', undefined],
])('with every cluster deployed and a rollout that is %s, fails with %j', (phase, expected) => {
  const bare = clusterProfileFor(declaredInHmc(source), { targets: source.spec, releases: [] });
  const state = { conditions: [], details: { rollout: { ...firstRecordOf(bare, 0), phase, message: 'it is so' } } };
  const annotations = { ...bare.metadata.annotations, [STATE_ANNOTATION]: JSON.stringify(state) };
  const rolling = { ...bare, metadata: { ...bare.metadata, annotations } };
  const failure = fleetFailureOf({ services: [dns], profile: rolling }, rollUp(['deployed']).statuses);
  expect(failure).toEqual(expected && expect.objectContaining(expected));
});

test('says a fault of its own once, even with no cluster', () => {
  const services = [{ ...dns, failure: stall('Bad', 'Fix it.') }];
  for (const clusters of [[], ['deployed', 'pending']]) {
    expect(rollUp(clusters, { services }).failure.message).toBe('service "dns": Fix it.');
  }
  expect(rollUp(['deployed', 'failed'], { services }).tally).toBe('deployed on 0 of 2 clusters, 1 failed, 1 held');
});

test.each([
  [['deployed', 'down', 'lost'], 'v2'],
  [['deployed', 'held'], 'v1'],
  [['deployed', 'failed'], 'v1'],
  [['down'], 'v1'],
  [[], 'v1'],
  [['uninstallable'], undefined],
])('with clusters that are %j, the deployed template is %s', (clusters, deployed) => {
  expect(currentUsesOf(profile, clusters.map(summaryOf)).get('apps/dns')).toEqual({ template: 'v2', deployed });
});

test('fails a cluster whose variant Sveltos cannot know of', () => {
  const variants = [{ clusters: ['team/dev'], releases: { 'apps/dns': { chart: { chartVersion: '2' } } } }];
  const entry = { ...dns, repositoryURL: 'oci://charts', chartName: 'dns', chartVersion: '1' };
  const varied = clusterProfileFor(declaredInHmc(source), { targets: source.spec, releases: [{ entry }], variants });
  const metadata = { namespace: 'team', name: 'dev', labels: { env: 'prod' } };
  const summary = {
    metadata,
    spec: { clusterName: 'dev', clusterType: 'Sveltos', clusterProfileSpec: varied.spec },
    status: {
      featureSummaries: [{ featureID: 'Helm', status: 'Provisioned' }],
      helmReleaseSummaries: [{ ...dns, status: 'Managing' }],
    },
  };
  const services = [{ ...dns, template: 'v2' }];
  const [{ state, failure }] = rollUpClusters({
    ...{ services, servicesByCluster: new Map([['team/dev', services]]), profile: varied },
    ...{ clusters: [{ kind: 'SveltosCluster', metadata }], summaries: [summary] },
  });
  expect([state, failure.reason]).toEqual(['Failed', 'VariantUnheeded']);
});
