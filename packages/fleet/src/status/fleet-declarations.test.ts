import { ClusterProfile, HelmChartProxy, MultiClusterService, SveltosCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { soundHub, statusOf } from '../hub/fixtures/sound-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';
import { diagnose } from '../why/diagnosis.ts';
import { clustersOf } from './clusters.ts';
import { fleetReportOf, verdictOn } from './fleet-report.ts';

const labels = { env: 'dev' };
const clusterSelector = { matchLabels: labels };
const service = { metadata: { name: 'all' }, spec: { clusterSelector, services: [{ template: 'app' }] } };
const proxy = { metadata: { name: 'app', namespace: 'team' }, spec: { clusterSelector, releaseName: 'app' } };
const unresolved = { releases: [{ name: 'app', namespace: 'app', message: 'no such template' }] };
const unfetched = ['Ready', 'HelmReleaseProxySpecsUpToDate'].map((type) => {
  return { type, status: 'False', reason: 'ChartPullError', message: 'no such chart', observedGeneration: 1 };
});

function hubWith(kind, { metadata, ...members }) {
  const cluster = {
    kind: 'SveltosCluster',
    metadata: { namespace: 'team', name: 'dev', labels },
    status: { ready: true },
  };
  return new Snapshot([
    { kind: SveltosCluster, objects: [cluster] },
    { kind: ClusterProfile, objects: [] },
    { kind, objects: [{ kind: kind.kind, metadata: { ...metadata, generation: 1 }, ...members }] },
  ]);
}

test.each([
  ['a new MultiClusterService', MultiClusterService, service, 'Pending', 'declaration'],
  ['a new HelmChartProxy', HelmChartProxy, proxy, 'Pending', 'declaration'],
  [
    'a missing template',
    MultiClusterService,
    { ...service, ...statusOf('TemplateNotFound', unresolved) },
    'Failed',
    'template',
  ],
  ["a proxy's missing chart", HelmChartProxy, { ...proxy, status: { conditions: unfetched } }, 'Failed', 'chart'],
])('shows %s before any profile has the service', (_, kind, object, state, link) => {
  const snapshot = hubWith(kind, object);
  const declaredBy = expect.stringContaining(kind.kind);
  expect(fleetReportOf(snapshot, 'team').clusters).toMatchObject([{ state, services: [{ name: 'app', declaredBy }] }]);
  const [{ links, fault }] = diagnose(snapshot, clustersOf(snapshot, 'team')[0]).services;
  expect(links[0]).toMatchObject({ link: 'declaration', object: declaredBy });
  expect(fault?.link).toBe(link);
  expect(links.map((one) => one.link)).toContain(link);
});

test("leaves out a proxy that is CAAPH's", () => {
  const metadata = { ...proxy.metadata, finalizers: ['helmchartproxy.addons.cluster.x-k8s.io'] };
  expect(fleetReportOf(hubWith(HelmChartProxy, { ...proxy, metadata }), 'team').clusters[0].services).toEqual([]);
});

test.each([
  ['Removing', 'RemovalHeld', 'Held', 'hopeless'],
  ['Progressing', 'AwaitingWave', 'Held', 'open'],
  ['Progressing', 'DryRun', 'DryRun', 'deployed'],
  ['Progressing', 'Progressing', 'Pending', 'open'],
] as const)('shows a release that is %s for the reason %s as %s', (state, reason, shown, verdict) => {
  const report = fleetReportOf(soundHub({ ManagedCluster: 'absent' }, { state, reason }), 'team');
  expect(report.clusters).toMatchObject([{ state: shown, services: [{ state: shown }] }]);
  expect(verdictOn(report, {})).toBe(verdict);
});
