import { ClusterSummary, defineIndex } from '@beachhead/core';
import { clusterKeyOf, clusterNameOf, clusterOfSummary, kindOfCluster } from '../../clusters/object-keys.ts';
import { isGone, type Cluster } from '../../clusters/target-cluster.ts';
import type { TwinClaim } from '../../holds/twin-gate.ts';
import { enabledChartsOf, isUnnamed } from '../../plan/ownership.ts';
import { targetsCluster } from '../../profile/cluster-targets.ts';
import { releaseKeyOf } from '../../profile/profile-annotations.ts';
import { clusterUidIn, detailsIn, profileOwning, recordedReleasesOf } from '../../summary/release-report.ts';
import type { ReadingHub } from '../writing-pass.ts';
import { findProfile } from './candidates.ts';

const SUMMARIES_BY_RELEASE = defineIndex(ClusterSummary, (summary) => {
  const uid = clusterUidIn(summary);
  return uid ? recordedReleasesOf(summary).map((release) => `${uid} ${releaseKeyOf(release)}`) : [];
});

/**
 * The profiles that want a release through another registration of the same cluster. Summaries serve only as an index:
 * each claim is checked against its profile.
 */
export function twinClaimsOn(hub: ReadingHub, cluster: Cluster, clusterUid: string, key: string): TwinClaim[] {
  const own = clusterKeyOf(clusterNameOf(cluster));
  return hub.find(SUMMARIES_BY_RELEASE, `${clusterUid} ${key}`).flatMap((summary) => {
    const name = clusterOfSummary(summary);
    if (clusterKeyOf(name) === own) return [];
    const [twin, profile] = [hub.get(kindOfCluster(name), name), findProfile(hub, profileOwning(summary))];
    if (!twin || !profile || isGone(twin) || profile.metadata.deletionTimestamp) return [];
    const reaches = targetsCluster(profile, twin) || detailsIn(summary).prerequisite;
    const lists = enabledChartsOf({ profile, labels: twin.metadata.labels, cluster: name }).some(
      (chart) => (releaseKeyOf(chart) === key || isUnnamed(chart)) && chart.entry.helmChartAction !== 'Uninstall',
    );
    return reaches && lists && profile.spec?.syncMode !== 'DryRun' ? { cluster: twin, profile } : [];
  });
}
