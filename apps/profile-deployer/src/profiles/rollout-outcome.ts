import {
  ClusterProfile,
  Failure,
  inputDigestOf,
  isApiError,
  progressing,
  settle,
  stall,
  STATE_ANNOTATION,
  stateOf,
  wait,
} from '@beachhead/core';
import type { ClusterSummary, Hub, Kind, KubeObject, Outcome } from '@beachhead/core';
import {
  clusterKeyOf,
  clusterNameOf,
  clusterOfSummary,
  decideRollout,
  intentOf,
  rolloutPolicyOf,
  rolloutReasonOf,
} from '@beachhead/profiles';
import type { AnyProfile, RolloutRecord, RolloutTarget } from '@beachhead/profiles';
import { clusterNameOfKey } from '../object-keys.ts';
import { LISTED_CLUSTERS, referenceTo } from './roll-up.ts';

interface Fleet {
  clusters: readonly KubeObject[];
  summaries: readonly ClusterSummary[];
  now: number;
}

/** Adds a profile's next wave to its rolled-up outcome. */
export function withRollout(profile: AnyProfile, outcome: Outcome<AnyProfile>, fleet: Fleet): Outcome<AnyProfile> {
  const policy = rolloutPolicyOf(profile);
  if (!policy) {
    const status = { ...outcome.status, updatingClusters: undefined, updatedClusters: undefined };
    return { ...outcome, status, details: undefined };
  }
  // The rollout record is left unchanged while the profile cannot act, so that a pause does not lose a failure.
  const { details } = stateOf(ClusterProfile, profile);
  if (policy instanceof Failure) return { ...outcome, details, failure: policy };
  if (intentOf(profile).failure ?? profile.spec?.syncMode === 'DryRun') return { ...outcome, details };

  const { last, members, record, again } = decideRollout(profile, policy, targetsOf(fleet), fleet.now);
  const updated = members.filter(({ state }) => state === 'Done' && !record.cause).map(({ key }) => key);
  const atHash = (keys: readonly string[]): NonNullable<AnyProfile['status']>['updatedClusters'] => ({
    hash: Buffer.from(record.input, 'hex').toString('base64'),
    clusters: keys.toSorted().slice(0, LISTED_CLUSTERS).map(clusterNameOfKey).map(referenceTo),
  });
  return {
    ...outcome,
    // Requeue at once if a newly admitted cluster had already failed, since its summary will not change to say so.
    again: members.some(
      ({ key, state }) => state === 'Failed' && record.updating.includes(key) && !last.updating.includes(key),
    )
      ? 0
      : again,
    details: { rollout: record },
    failure: rolloutFailureOf(record, outcome),
    status: { ...outcome.status, updatingClusters: atHash(record.updating), updatedClusters: atHash(updated) },
  };
}

function targetsOf({ clusters, summaries }: Fleet): RolloutTarget[] {
  const byCluster = new Map(summaries.map((summary) => [clusterKeyOf(clusterOfSummary(summary)), summary]));
  return clusters.map((cluster) => {
    const key = clusterKeyOf(clusterNameOf(cluster));
    return { key, cluster, summary: byCluster.get(key) };
  });
}

function rolloutFailureOf(record: RolloutRecord, { failure, ready }: Outcome<AnyProfile>): Failure | undefined {
  const { phase, message } = record;
  const reason = rolloutReasonOf(record);
  if (reason) return (phase === 'RolledBack' ? stall : wait)(reason, message);
  if (phase === 'Complete' || (failure && !failure.progressing)) return failure;
  return progressing(`${ready?.message}; ${message}`);
}

/**
 * Like `hub.report`, but writes only if the rollout record is still the one that the outcome was decided from, and
 * returns whether it did. `hub.report` retries on a conflict, so two deployers could both give away a wave's last slot.
 */
export async function recordWave(
  hub: Hub,
  kind: Kind<AnyProfile>,
  profile: AnyProfile,
  outcome: Outcome<AnyProfile>,
): Promise<boolean> {
  const { status, annotation, event } = settle(kind, profile, outcome);
  const latest = await hub.setStatus(kind, profile, status);
  const stored = latest.metadata.annotations?.[STATE_ANNOTATION];
  if (stored === annotation) return true;
  const unchanged = stored === profile.metadata.annotations?.[STATE_ANNOTATION];
  if (!unchanged || inputDigestOf(latest) !== inputDigestOf(profile)) return false;

  const metadata = {
    resourceVersion: latest.metadata.resourceVersion,
    annotations: { [STATE_ANNOTATION]: annotation },
  };
  try {
    await hub.client.patch(kind, profile.metadata, { metadata });
  } catch (error) {
    if (isApiError(error, 409)) return false;
    throw error;
  }
  if (event) hub.event(profile, event);
  return true;
}
