import { CapiCluster, ClusterSummary, groupBy, readinessOf, SveltosCluster } from '@beachhead/core';
import type { CachedObjects, Sample, StateGauge } from '@beachhead/core';
import {
  AGENT_NOT_JOINED,
  clusterKeyOf,
  clusterNameOf,
  isClusterReason,
  isGone,
  isSveltosCluster,
  pauseOf,
} from '@beachhead/profiles';
import type { Cluster } from '@beachhead/profiles';
import { exampleOf, summaryFactsOf, type ProblemLabel, type SummaryFacts } from './summary-facts.ts';

/** Caps the series of a gauge. Templates can name a release differently on each cluster, so names are unbounded. */
const limit = 250;

const CLUSTER: StateGauge = {
  name: 'beachhead_cluster_info',
  help: 'The state and health of a cluster',
  labels: ['kind', 'object_namespace', 'name', 'mode', 'state', 'reason', 'health'],
};
const TROUBLED: StateGauge = {
  name: 'beachhead_cluster_troubled_releases',
  help: 'Releases of a cluster that have a problem',
  labels: ['kind', 'object_namespace', 'name', 'problem'],
};
const RELEASES: StateGauge = {
  name: 'beachhead_releases',
  help: 'Releases on all clusters, by state and health',
  labels: ['state', 'health'],
};
const HELD: StateGauge = {
  name: 'beachhead_held_removals',
  help: 'Removals of a chart that await approval',
  labels: ['chart', 'example_cluster'],
  limit,
};
const ADD_ONS: [ProblemLabel, StateGauge][] = [
  [
    'Failed',
    {
      name: 'beachhead_addon_failed_clusters',
      help: 'Clusters on which an add-on has failed',
      labels: ['addon', 'reason', 'example_cluster'],
      limit,
    },
  ],
  [
    'Degraded',
    {
      name: 'beachhead_addon_degraded_clusters',
      help: 'Clusters on which an add-on is degraded',
      labels: ['addon', 'reason', 'example_cluster'],
      limit,
    },
  ],
  [
    'Drifted',
    {
      name: 'beachhead_addon_drifted_clusters',
      help: 'Clusters on which the drift of an add-on is not repaired',
      labels: ['addon', 'reason', 'example_cluster'],
      limit,
    },
  ],
];

/** At most four series for each cluster, and four for each add-on. There is none per add-on and cluster. */
export function clusterSamples(cache: CachedObjects): Sample[] {
  const byCluster = groupBy(cache.list(ClusterSummary).map(summaryFactsOf), ({ clusterKey }) => clusterKey);
  // In order, so that the cluster that serves as an example stays the same from scrape to scrape.
  const clusters = [...cache.list(SveltosCluster), ...cache.list(CapiCluster)]
    .filter((cluster) => cache.selects(cluster) && !isGone(cluster))
    .map((cluster) => ({ cluster, key: clusterKeyOf(clusterNameOf(cluster)) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const summaries = clusters.flatMap(({ key }) => byCluster.get(key) ?? []);
  return [
    ...clusters.flatMap(({ cluster, key }) => ofCluster(cluster, byCluster.get(key) ?? [])),
    ...ofReleases(summaries),
    ...ADD_ONS.flatMap(([problem, gauge]) => ofAddOns(problem, gauge, summaries)),
    ...ofHeldRemovals(summaries),
  ];
}

function ofCluster(cluster: Cluster, summaries: readonly SummaryFacts[]): Sample[] {
  const { kind, namespace, name } = clusterNameOf(cluster);
  const labels = { kind, object_namespace: namespace, name };
  const releases = summaries.flatMap((summary) => summary.releases);
  const health = (['Degraded', 'Unknown', 'Healthy'] as const).find((worst) =>
    releases.some((release) => release.health === worst),
  );
  const mode = isSveltosCluster(cluster) && cluster.spec?.pullMode ? 'Pull' : 'Push';
  const info = { ...labels, mode, ...stateOfCluster(cluster, summaries), health: health ?? 'Unknown' };
  return [
    { gauge: CLUSTER, labels: info, value: 1 },
    ...ADD_ONS.flatMap(([problem]) => {
      const value = releases.filter(({ problems }) => problems?.[problem]).length;
      return value > 0 ? { gauge: TROUBLED, labels: { ...labels, problem }, value } : [];
    }),
  ];
}

function stateOfCluster(cluster: Cluster, summaries: readonly SummaryFacts[]): { state: string; reason?: string } {
  if (pauseOf(cluster)) return { state: 'Waiting', reason: 'Paused' };
  // The deployer does not write Cluster API Clusters, so their state comes from their summaries alone.
  const own = isSveltosCluster(cluster) ? [readinessOf(SveltosCluster, cluster)] : [];
  const outage = own[0] ? own[0].reason : summaries.find((summary) => summary.outage)?.outage;
  if (isClusterReason(outage))
    return { state: outage === AGENT_NOT_JOINED ? 'Waiting' : 'Unreachable', reason: outage };
  for (const worst of ['Stalled', 'Failed', 'Waiting', 'Progressing']) {
    const { state, reason } = [...own, ...summaries].find((one) => one.state === worst) ?? {};
    if (state) return { state: reason === 'RemovalHeld' ? 'Held' : state, reason };
  }
  return { state: 'Ready' };
}

function ofReleases(summaries: readonly SummaryFacts[]): Sample[] {
  const releases = summaries.flatMap((summary) => summary.releases);
  return [...groupBy(releases, ({ state, health }) => `${state} ${health}`).values()].map((alike) => ({
    gauge: RELEASES,
    labels: { state: alike[0]?.state, health: alike[0]?.health ?? 'Unknown' },
    value: alike.length,
  }));
}

function ofAddOns(problem: ProblemLabel, gauge: StateGauge, summaries: readonly SummaryFacts[]): Sample[] {
  const cases = summaries.flatMap((summary) =>
    summary.releases.flatMap(({ releaseName, problems }) => {
      const reason = problems?.[problem];
      return reason ? { summary, releaseName, reason } : [];
    }),
  );
  return [...groupBy(cases, ({ releaseName }) => releaseName)].map(([addon, alike]) => ({
    gauge,
    labels: { addon, reason: alike[0]?.reason, example_cluster: exampleOf(alike[0]?.summary) },
    value: new Set(alike.map(({ summary }) => summary.clusterKey)).size,
  }));
}

function ofHeldRemovals(summaries: readonly SummaryFacts[]): Sample[] {
  const cases = summaries.flatMap((summary) => summary.heldCharts.map((chart) => ({ summary, chart })));
  return [...groupBy(cases, ({ chart }) => chart)].map(([chart, alike]) => ({
    gauge: HELD,
    labels: { chart, example_cluster: exampleOf(alike[0]?.summary) },
    value: alike.length,
  }));
}
