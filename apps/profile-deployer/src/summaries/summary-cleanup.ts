import { ClusterSummary, isOwnedBy, SveltosCluster, titleOf, wait } from '@beachhead/core';
import type { Hub, Kind, KubeObject, ObjectName } from '@beachhead/core';
import {
  ABANDON_ANNOTATION,
  abandonmentOf,
  clusterOfSummary,
  detailsIn,
  findProfile,
  isGone,
  isSveltosCluster,
  kindOfCluster,
  kindOfProfile,
  profileOwning,
  recordedReleasesOf,
} from '@beachhead/profiles';
import type { Cluster, ProfilePlan } from '@beachhead/profiles';
import { discardSummary } from './summary-writer.ts';

/** Cleans up the summaries of a cluster that is gone, which unblocks their finalizers. Nothing is uninstalled. */
export async function cleanUpCluster(
  hub: Hub,
  cluster: Cluster | undefined,
  summaries: readonly ClusterSummary[],
  wasDriven: boolean,
): Promise<void> {
  // A cluster that had a driver, and has left the cache, was seen to be deleted.
  const gone = cluster ? isGone(cluster) : wasDriven;
  for (const summary of summaries) {
    if (gone) await discardSummary(hub, summary);
    else if (!cluster) await settleStray(hub, summary, 'Cluster');
  }
  const failure = cluster && abandonmentOf(cluster);
  if (failure && isSveltosCluster(cluster) && hub.selects(cluster)) {
    await hub.report(SveltosCluster, cluster, { failure, status: { ready: false, failureMessage: failure.message } });
  }
}

/** Settles those of a cluster's summaries that no profile's plan accounts for. */
export async function settleOrphans(
  hub: Hub,
  summaries: readonly ClusterSummary[],
  plans: readonly ProfilePlan[],
): Promise<void> {
  const planned = new Set(plans.map(({ summary }) => summary));
  for (const summary of summaries) if (!planned.has(summary)) await settleStray(hub, summary, 'Profile');
}

/**
 * Handles a summary whose cluster or profile is not in the cache. The summary is the only record of what to uninstall,
 * so it is deleted only on evidence of a deletion. A missing CRD, or a restore in progress, is not evidence.
 */
async function settleStray(hub: Hub, summary: ClusterSummary, lacks: 'Cluster' | 'Profile'): Promise<void> {
  if (recordedReleasesOf(summary).length === 0 || abandonmentOf(summary)) return discardSummary(hub, summary);
  const [cluster, owner] = [clusterOfSummary(summary), profileOwning(summary)];
  const profile = findProfile(hub, owner);
  const missing =
    lacks === 'Cluster'
      ? { kind: kindOfCluster(cluster), name: cluster }
      : owner && { kind: kindOfProfile(owner), name: owner.metadata };

  const presence = missing ? await presenceOf(hub, missing.kind, missing.name) : 'absent';
  // Either the cache is behind, or the profile has another summary for this cluster.
  if (presence === 'present') return lacks === 'Profile' && profile ? discardSummary(hub, summary) : undefined;

  const restored = detailsIn(summary).uid !== summary.metadata.uid;
  // The garbage collector deletes a restored summary, whose owner has a new UID or none yet.
  const deletedByHand = summary.metadata.deletionTimestamp && (!owner || (profile && isOwnedBy(summary, profile)));
  if ((presence === 'absent' && !restored) || deletedByHand || profile?.metadata.deletionTimestamp) {
    return discardSummary(hub, summary);
  }
  const title = missing ? titleOf({ kind: missing.kind.kind, metadata: missing.name }) : 'its profile';
  const message =
    `${title} does not exist. The releases stay on record in case it is restored. ` +
    `To forget them, annotate this ClusterSummary with ${ABANDON_ANNOTATION}=true, which uninstalls nothing.`;
  const reason = lacks === 'Cluster' ? 'ClusterNotFound' : 'ProfileNotFound';
  await hub.report(ClusterSummary, summary, { failure: wait(reason, message) });
}

async function presenceOf(
  hub: Hub,
  kind: Kind<KubeObject>,
  name: ObjectName,
): Promise<'present' | 'absent' | 'no CRD'> {
  if (!name.name) return 'absent';
  const served = await hub.client.locate(kind);
  if (!served) return 'no CRD';
  return (await hub.client.get(served, name)) ? 'present' : 'absent';
}
