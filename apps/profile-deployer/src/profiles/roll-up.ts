import {
  andMore,
  CapiCluster,
  clip,
  ClusterSummary,
  Failure,
  isOrdinaryWait,
  keyOf,
  LONGEST_LISTED_MESSAGE,
  progressing,
  stateOf,
  SveltosCluster,
  wait,
} from '@beachhead/core';
import type { Condition, ObjectReference, Outcome } from '@beachhead/core';
import {
  ABANDON_ANNOTATION,
  AWAITING_ROLLOUT,
  clusterKeyOf,
  clusterOfSummary,
  healthIn,
  healthyFactOf,
  heldRemovalFailureOf,
  intentOf,
  isClusterReason,
  namedClustersOf,
  OUTSIDE_WINDOW,
  releaseKeyOf,
  releaseReportsOf,
  selectorOf,
  UNREACHABLE,
  warningsOf,
  worstHealthOf,
} from '@beachhead/profiles';
import type { AnyProfile, ClusterName, Health, ReleaseReport } from '@beachhead/profiles';

export const LISTED_CLUSTERS = 100;
const LISTED_FAILURES = 20;
const UNDER_WAY = ['Progressing', OUTSIDE_WINDOW];

interface ClusterStatus {
  cluster: ClusterName;
  /** Missing until the summary reflects the profile's current spec. */
  ready?: Condition;
  health?: Health;
  releases?: ReleaseReport[];
}

/** A profile's status, from the summaries of the clusters that it targets. Lists are capped; counts are not. */
export function profileStatusOf(
  profile: AnyProfile,
  clusters: readonly ClusterName[],
  summaries: readonly ClusterSummary[],
): Outcome<AnyProfile> {
  const byCluster = new Map(summaries.map((summary) => [clusterKeyOf(clusterOfSummary(summary)), summary]));
  const statuses = clusters
    .toSorted((a, b) => (clusterKeyOf(a) < clusterKeyOf(b) ? -1 : 1))
    .map((cluster): ClusterStatus => {
      const summary = byCluster.get(clusterKeyOf(cluster));
      const { fresh, releases } = releaseReportsOf(profile, summary);
      const kept = releases.filter(({ state }) => state !== 'Removing');
      const health = worstHealthOf(kept.map((report) => [`release ${releaseKeyOf(report)}`, healthIn(report)]));
      return {
        cluster,
        health,
        releases: fresh ? releases : [],
        ready: summary && fresh ? stateOf(ClusterSummary, summary).ready : undefined,
      };
    });
  const unreachable = statuses.filter(({ ready }) => ready?.reason === UNREACHABLE);
  const broken = statuses
    .filter(({ ready }) => hasFailed(ready) && ready?.reason !== UNREACHABLE)
    .sort((a, b) => rankOf(a) - rankOf(b));
  const deployed = statuses.filter(({ ready }) => ready?.status === 'True').length;
  const targeted = new Set(clusters.map(clusterKeyOf));
  const leaving = [...byCluster].filter(
    ([key, summary]) => !targeted.has(key) && stateOf(ClusterSummary, summary).ready?.reason !== 'ClusterNotFound',
  );
  const tally = [
    `deployed on ${deployed} of ${clusters.length} clusters`,
    ...(unreachable.length > 0 ? [`${unreachable.length} unreachable`] : []),
    ...(leaving.length > 0 ? [`still leaving ${leaving.length}`] : []),
  ].join(', ');

  const own = intentOf(profile).failure;
  const paused = own?.reason === 'Paused' ? own : undefined;
  const waiting =
    firstFailureOf(unreachable) ??
    firstFailureOf(statuses.filter(({ ready }) => UNDER_WAY.includes(ready?.reason ?? '')));
  const unfinished = waiting ? wait(waiting.reason, `${tally}; ${waiting.message}`) : progressing(tally);
  return {
    failure:
      own ??
      // Held removals come first, since a bad selector leaves no cluster that could report a failure.
      heldRemovalFailureOf(summaries) ??
      missingClusterOf(profile, clusters) ??
      firstFailureOf(broken) ??
      (deployed < clusters.length ? unfinished : undefined),
    ready: { reason: 'Deployed', message: tally + warningsOf(statuses.flatMap(({ releases = [] }) => releases)) },
    conditions: [
      healthyFactOf(worstHealthOf(statuses.map(({ cluster, health }) => [`cluster ${keyOf(cluster)}`, health]))),
    ],
    status: {
      matchingClusters: statuses.slice(0, LISTED_CLUSTERS).map(({ cluster }) => referenceTo(cluster)),
      failedClusters: [...broken, ...unreachable].slice(0, LISTED_FAILURES).map(({ cluster, ready }) => ({
        clusterRef: referenceTo(cluster),
        failureMessage: clip(ready?.message ?? '', LONGEST_LISTED_MESSAGE),
      })),
      reconciliationSuspended: paused && true,
      suspensionReason: paused?.message,
    },
  };
}

/** Why a profile that is being deleted cannot go yet. */
export function removalFailureOf(summaries: readonly ClusterSummary[]): Failure {
  const failed = summaries
    .map((summary) => ({ cluster: clusterOfSummary(summary), ready: stateOf(ClusterSummary, summary).ready }))
    .filter(({ ready }) => hasFailed(ready))
    .sort((a, b) => (clusterKeyOf(a.cluster) < clusterKeyOf(b.cluster) ? -1 : 1));
  const waiting =
    `removing its releases from ${summaries.length} clusters. If that lasts, see its ClusterSummaries. ` +
    `To leave the releases on a cluster that no deployer serves, annotate the cluster with ${ABANDON_ANNOTATION}=true.`;
  return firstFailureOf(failed) ?? heldRemovalFailureOf(summaries, true) ?? progressing(waiting);
}

function hasFailed(ready: Condition | undefined): boolean {
  return ready?.status === 'False' && ![...UNDER_WAY, AWAITING_ROLLOUT].includes(ready.reason);
}

/** Ranks release failures first, so that a cluster that is waiting normally or is unusable does not hide them. */
function rankOf({ ready }: ClusterStatus): number {
  return isOrdinaryWait(ready?.reason) ? 2 : Number(isClusterReason(ready?.reason));
}

function firstFailureOf([first, ...others]: readonly ClusterStatus[]): Failure | undefined {
  if (!first?.ready) return undefined;
  return wait(first.ready.reason, `cluster ${keyOf(first.cluster)}${andMore(others.length)}: ${first.ready.message}`);
}

function missingClusterOf(profile: AnyProfile, clusters: readonly ClusterName[]): Failure | undefined {
  const [named] = namedClustersOf(profile);
  if (!named || clusters.length > 0 || selectorOf(profile)) return undefined;
  const title = `${named.kind} ${keyOf(named)}`;
  return wait('ClusterNotFound', `${title} does not exist, or is abandoned. Register it, or correct clusterRefs.`);
}

export function referenceTo(cluster: ClusterName): ObjectReference {
  return { apiVersion: (cluster.kind === 'Cluster' ? CapiCluster : SveltosCluster).apiVersion, ...cluster };
}
