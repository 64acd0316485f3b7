import {
  candidatesFor,
  clusterKeyOf,
  clusterNameOf,
  releaseReportsOf,
  SUMMARIES_BY_CLUSTER,
} from '@beachhead/profiles';
import type { Candidate, Cluster, SummaryReports } from '@beachhead/profiles';
import type { HubOverlay } from './overlay/hub-overlay.ts';

export interface ReportedCandidate extends Candidate {
  /** The profile's current release reports on this cluster. */
  reports: SummaryReports;
}

/** The profiles that profile-deployer would plan for a cluster. */
export function candidatesOn(hub: HubOverlay, cluster: Cluster): ReportedCandidate[] {
  const summaries = hub.find(SUMMARIES_BY_CLUSTER, clusterKeyOf(clusterNameOf(cluster)));
  return candidatesFor(hub, cluster, summaries).map((one) => ({
    ...one,
    reports: releaseReportsOf(one.profile, one.summary),
  }));
}
