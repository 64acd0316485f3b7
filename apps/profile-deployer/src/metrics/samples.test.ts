import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  inputDigestOf,
  STATE_ANNOTATION,
  SveltosCluster,
} from '@beachhead/core';
import { firstRecordOf, REMOVALS_ANNOTATION } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { clusterSamples } from './cluster-samples.ts';
import { profileSamples } from './profile-samples.ts';

/** An object whose controller has answered it with that reason, or has found it Ready. */
function reported({ apiVersion, kind }, metadata, spec, reason?, details?) {
  const digest = inputDigestOf({ apiVersion, kind, metadata, spec });
  const conditions = [{ type: 'Ready', status: reason ? 'False' : 'True', reason, message: 'free text' }];
  const annotations = { ...metadata.annotations, [STATE_ANNOTATION]: JSON.stringify({ digest, conditions, details }) };
  return { apiVersion, kind, metadata: { ...metadata, annotations }, spec };
}

const clusterOf = (name, reason?, spec = {}) => reported(SveltosCluster, { namespace: 'fleet', name }, spec, reason);

function summaryOf(profile, clusterName, reason, releases, { annotations = {}, clusterType = 'Sveltos' } = {}) {
  const ownerReferences = [{ kind: 'ClusterProfile', name: profile }];
  const metadata = { namespace: 'fleet', name: `${profile}-${clusterName}`, ownerReferences, annotations };
  return reported(ClusterSummary, metadata, { clusterName, clusterType }, reason, { releases });
}

function profileOf(name, rollout, annotations = {}) {
  const [metadata, spec] = [{ name, annotations }, { maxUpdate: 1 }];
  const record = { ...firstRecordOf({ kind: 'ClusterProfile', metadata, spec }, 0), ...rollout };
  return reported(ClusterProfile, metadata, spec, 'RolloutHalted', { rollout: record });
}

function samplesOf(objects) {
  const list = ({ kind }) => objects.filter((object) => object.kind === kind);
  const cache = {
    list,
    get: (kind, { name }) => list(kind).find((one) => one.metadata.name === name),
    selects: () => true,
  };
  return [...clusterSamples(cache), ...profileSamples(ClusterProfile, cache)];
}

const labelsOf = (objects, name) =>
  samplesOf(objects)
    .filter(({ gauge }) => gauge.name === name)
    .map(({ labels }) => labels);

test('1,000 clusters by 20 add-ons that all have every problem give series for clusters plus add-ons', () => {
  const names = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}-${index}`);
  const [clusters, addOns] = [names('edge', 1000), names('add-on', 20)];
  const summaries = addOns.flatMap((releaseName) =>
    clusters.map((cluster) => {
      const report = {
        releaseName,
        state: 'Failed',
        reason: 'UpgradeFailed',
        health: 'Degraded',
        drift: 'DriftContested',
      };
      const held = JSON.stringify({ [releaseName]: { chart: releaseName, verdict: 'held', ticket: cluster } });
      const releases = [{ ...report, message: 'free text', sickness: 'free text', warning: 'free text' }];
      return summaryOf(releaseName, cluster, 'UpgradeFailed', releases, {
        annotations: { [REMOVALS_ANNOTATION]: held },
      });
    }),
  );
  const profiles = addOns.map((name) => profileOf(name, { phase: 'Halted', message: 'free text' }));
  const samples = samplesOf([...clusters.map((name) => clusterOf(name)), ...summaries, ...profiles]);

  expect(samples).toHaveLength(4 * 1000 + 4 * 20 + 1 + 5 * 20);
  expect(JSON.stringify(samples)).not.toContain('free text');
  expect(samples.filter(({ labels }) => labels.addon === 'add-on-7').map(({ value }) => value)).toEqual([
    1000, 1000, 1000,
  ]);
});

const capi = { apiVersion: CapiCluster.apiVersion, kind: 'Cluster', metadata: { namespace: 'fleet', name: 'a' } };

test.each([
  ['Ready', undefined, [clusterOf('a')]],
  ['Unreachable', 'KubeconfigNotFound', [clusterOf('a', 'KubeconfigNotFound')]],
  ['Unreachable', 'ShardUnserved', [clusterOf('a', 'ShardUnserved')]],
  ['Waiting', 'AgentNotJoined', [clusterOf('a', 'AgentNotJoined')]],
  ['Waiting', 'Paused', [clusterOf('a', 'ClusterUnreachable', { paused: true })]],
  ['Held', 'RemovalHeld', [clusterOf('a'), summaryOf('p', 'a', 'RemovalHeld', [])]],
  [
    'Failed',
    'TestFailed',
    [clusterOf('a'), summaryOf('p', 'a', 'OutsideWindow', []), summaryOf('q', 'a', 'TestFailed', 7)],
  ],
  ['Unreachable', 'ClusterUnreachable', [capi, summaryOf('p', 'a', 'ClusterUnreachable', [], { clusterType: 'Capi' })]],
  ['Progressing', 'Progressing', [capi, summaryOf('p', 'a', 'Progressing', [null], { clusterType: 'Capi' })]],
])('a cluster is %s, for the reason %s (%#)', (state, reason, objects) => {
  expect(labelsOf(objects, 'beachhead_cluster_info').map((one) => [one.state, one.reason])).toEqual([[state, reason]]);
});

test('a rollout goes by the name of its declaration, and blames the cluster that halted it', () => {
  const source = { 'beachhead.dev/source': 'MultiClusterService.k0rdent web' };
  const objects = [
    profileOf('generated', { phase: 'Halted', stage: 'canary', culprit: 'SveltosCluster/fleet/b' }, source),
    summaryOf('generated', 'a', 'AwaitingRollout', []),
    summaryOf('generated', 'b', undefined, [{ releaseName: 'web', state: 'Deployed', health: 'Degraded' }]),
  ];
  expect(labelsOf(objects, 'beachhead_declaration_info')).toEqual([]);
  expect(labelsOf(objects, 'beachhead_rollout_info')).toEqual([
    {
      ...{ group: 'k0rdent.mirantis.com', kind: 'MultiClusterService', name: 'web' },
      ...{ phase: 'Halted', stage: 'canary', reason: 'ShortOfPods', example_cluster: 'fleet/b' },
    },
  ]);
});
