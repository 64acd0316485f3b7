import { ClusterProfile, ClusterSummary, Profile, titleOf, type KubeObject } from '@beachhead/core';
import { profileTitleOf } from '../status/profile-releases.ts';
import { profilesReaching, recordedIn, releaseReportsOf } from '@beachhead/profiles';
import type { Candidate, SummaryReports } from '@beachhead/profiles';
import type { HubOverlay } from './overlay/hub-overlay.ts';

export interface ReportedCandidate extends Candidate {
  /** What the hub now says of the profile on this cluster. */
  reports: SummaryReports;
}

/** The profiles that would target a cluster, their prerequisites, and those with releases on record there. */
export function candidatesOn(hub: HubOverlay, cluster: KubeObject): ReportedCandidate[] {
  const profiles = new Map([...hub.list(ClusterProfile), ...hub.list(Profile)].map((one) => [titleOf(one), one]));
  const targeted = new Set(profilesReaching(cluster, profiles.values(), (name) => profiles.get(titleOf(name))));
  const own = hub
    .list(ClusterSummary)
    .filter(
      ({ metadata, spec }) =>
        metadata.namespace === cluster.metadata.namespace && spec.clusterName === cluster.metadata.name,
    )
    .filter(({ spec }) => (spec.clusterType === 'Capi') === (cluster.kind === 'Cluster'));
  const summaries = new Map(own.map((summary) => [profileTitleOf(summary), summary]));
  return [...profiles].flatMap(([title, profile]) => {
    const summary = summaries.get(title);
    if (!summary && !targeted.has(profile)) return [];
    const recorded = summary ? recordedIn(summary) : [];
    return {
      profile,
      targeted: targeted.has(profile),
      labels: cluster.metadata.labels,
      cluster: cluster.metadata,
      recorded,
      reports: releaseReportsOf(profile, summary),
    };
  });
}
