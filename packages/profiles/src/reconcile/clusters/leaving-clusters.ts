import { CapiCluster, ClusterSummary, defineIndex, matchesSelector, sameJson, SveltosCluster } from '@beachhead/core';
import {
  clusterKeyOf,
  clusterNameOf,
  clusterOfSummary,
  kindOfCluster,
  profileKeyOf,
  SUMMARIES_BY_CLUSTER,
  SUMMARIES_BY_PROFILE,
} from '../../clusters/object-keys.ts';
import { isGone, type Cluster } from '../../clusters/target-cluster.ts';
import { enabledChartsOf } from '../../plan/ownership.ts';
import { planCluster } from '../../plan/plan-cluster.ts';
import { selectorOf, targetsCluster } from '../../profile/cluster-targets.ts';
import { releaseKeyOf } from '../../profile/profile-annotations.ts';
import type { AnyProfile } from '../../profile/profile-spec.ts';
import { chartOnRecord, chartsLeaving } from '../../removals/pending-removals.ts';
import { profileOwning, recordedReleasesOf } from '../../summary/release-report.ts';
import type { ReadingHub } from '../writing-pass.ts';
import { candidatesFor, findProfile } from './candidates.ts';

/** Whether an edit of a profile's selector has dropped all its clusters, of which there were several. */
export function hasLostItsFleet(hub: ReadingHub, profile: AnyProfile, { spec }: ClusterSummary): boolean {
  // A summary keeps the spec by which its cluster was last selected.
  const selector = selectorOf({ ...profile, spec: spec.clusterProfileSpec ?? {} });
  if (!selector || sameJson(selector, profile.spec?.clusterSelector) || profile.metadata.deletionTimestamp)
    return false;
  const former = hub.find(SUMMARIES_BY_PROFILE, profileKeyOf(profile), { wakeOn: () => false }).flatMap((summary) => {
    const name = clusterOfSummary(summary);
    const cluster = hub.get(kindOfCluster(name), name, { wakeOn: () => false });
    return cluster && !isGone(cluster) && matchesSelector(selector, cluster.metadata.labels) ? cluster : [];
  });
  return former.length > 1 && !former.some((cluster) => targetsCluster(profile, cluster));
}

const SUMMARIES_BY_CHART = defineIndex(ClusterSummary, (summary) => [
  ...new Set(recordedReleasesOf(summary).map((release) => chartOnRecord(summary, release) ?? release.releaseName)),
]);

/**
 * Up to `enough` clusters that a chart is about to be removed from, even if they have not been reconciled yet.
 * `uninstaller` is a profile with an Uninstall entry for the chart, which also removes releases that no summary
 * records.
 */
export function clustersLosing(hub: ReadingHub, chart: string, enough: number, uninstaller?: AnyProfile): string[] {
  const suspects = new Set([
    ...hub.find(SUMMARIES_BY_CHART, chart).flatMap((summary) => {
      const name = clusterOfSummary(summary);
      const cluster = hub.get(kindOfCluster(name), name);
      return cluster && !staysAsItIs(hub, summary, cluster) ? cluster : [];
    }),
    ...(uninstaller
      ? [...hub.list(SveltosCluster), ...hub.list(CapiCluster)].filter((one) => targetsCluster(uninstaller, one))
      : []),
  ]);
  const losing: string[] = [];
  for (const cluster of suspects) {
    if (losing.length >= enough) break;
    if (isGone(cluster)) continue;
    const key = clusterKeyOf(clusterNameOf(cluster));
    const candidates = candidatesFor(hub, cluster, hub.find(SUMMARIES_BY_CLUSTER, key));
    const { profiles } = planCluster({ candidates });
    const charts = profiles.flatMap((plan) => chartsLeaving(plan, plan.summary));
    if (charts.includes(chart)) losing.push(key);
  }
  return losing;
}

/**
 * Whether the profile still lists all that a summary records. This saves planning every cluster that runs the chart.
 */
function staysAsItIs(hub: ReadingHub, summary: ClusterSummary, cluster: Cluster): boolean {
  const profile = findProfile(hub, profileOwning(summary));
  if (!profile || profile.metadata.deletionTimestamp || !targetsCluster(profile, cluster)) return false;
  const listed = enabledChartsOf({ profile, labels: cluster.metadata.labels, cluster: cluster.metadata }).flatMap(
    (entry) => (entry.request ? releaseKeyOf(entry) : []),
  );
  return recordedReleasesOf(summary).every((release) => listed.includes(releaseKeyOf(release)));
}
