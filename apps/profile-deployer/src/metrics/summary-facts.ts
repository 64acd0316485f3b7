import { ClusterSummary, keyOf, readinessOf } from '@beachhead/core';
import {
  clusterKeyOf,
  clusterOfSummary,
  detailsIn,
  heldRemovalsIn,
  isClusterReason,
  outageIn,
  profileKeyOf,
  profileOwning,
} from '@beachhead/profiles';
import type { ClusterName, ReleaseReport } from '@beachhead/profiles';

export type ProblemLabel = 'Failed' | 'Degraded' | 'Drifted';

export interface ReleaseFacts extends Pick<ReleaseReport, 'releaseName' | 'state' | 'health'> {
  /** The reason of each problem that it has. */
  problems?: Partial<Record<ProblemLabel, string>>;
}

/** The little of a ClusterSummary that metrics need. */
export interface SummaryFacts extends ReturnType<typeof readinessOf> {
  cluster: ClusterName;
  clusterKey: string;
  profileKey?: string;
  /** The input digest of the profile that the summary's status is for. */
  answers?: string;
  /** The reason for which its cluster cannot be used. */
  outage?: string;
  releases: ReleaseFacts[];
  /** The chart of each removal that waits for approval. */
  heldCharts: string[];
}

// Parsing the annotations of every summary at every scrape would hold up the event loop in a large fleet.
const known = new WeakMap<ClusterSummary, SummaryFacts>();

export function summaryFactsOf(summary: ClusterSummary): SummaryFacts {
  const facts = known.get(summary) ?? readFacts(summary);
  known.set(summary, facts);
  return facts;
}

/** The name of a summary's cluster as `beachhead why` takes it. */
export function exampleOf(facts: SummaryFacts | undefined): string | undefined {
  return facts && keyOf(facts.cluster);
}

function readFacts(summary: ClusterSummary): SummaryFacts {
  const [cluster, owner] = [clusterOfSummary(summary), profileOwning(summary)];
  const { state, reason } = readinessOf(ClusterSummary, summary);
  const { profile: answers, releases } = detailsIn(summary);
  return {
    ...{ state, reason, cluster, answers },
    clusterKey: clusterKeyOf(cluster),
    profileKey: owner && profileKeyOf(owner),
    outage: outageIn(summary)?.reason ?? (isClusterReason(reason) ? reason : undefined),
    // Anyone who can edit the summary can edit its annotation.
    releases: Array.isArray(releases) ? releases.filter((report) => report?.releaseName).map(releaseFactsOf) : [],
    heldCharts: heldRemovalsIn(summary).map(({ chart }) => chart),
  };
}

function releaseFactsOf({ releaseName, state, reason, health, gravely, drift }: ReleaseReport): ReleaseFacts {
  const problems = {
    ...(state === 'Failed' && !isClusterReason(reason) && { Failed: reason ?? 'Failed' }),
    ...(health === 'Degraded' && { Degraded: gravely ? 'DownOrFailed' : 'ShortOfPods' }),
    ...(drift && { Drifted: drift }),
  };
  return { releaseName, state, health, problems: Object.keys(problems).length > 0 ? problems : undefined };
}
