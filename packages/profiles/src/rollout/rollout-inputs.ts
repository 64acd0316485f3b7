import { isRecord, type ClusterSummary } from '@beachhead/core';
import { needsClusterValues } from '../intent/cluster-values.ts';
import { intentOf } from '../intent/profile-intent.ts';
import type { ProfilePlan } from '../plan/profile-steps.ts';
import { hasVariants } from '../profile/cluster-variants.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import type { ReleaseStatus } from '../steps/release-step.ts';
import { noteIn } from '../summary/release-report.ts';

/**
 * A ConfigMap, a Secret or a cluster's label can change a profile's requests while the profile itself is unchanged. So
 * each cluster's summary notes the requests that it had when it joined a round of the rollout.
 */
export interface InputNote {
  round: string;
  /** By release key, the digests of the requests. */
  requests: Record<string, string>;
  /** Set if the cluster joined after stages had passed, which may have proved other requests than its own. */
  late?: true;
  /** Set if the requests have changed since. The cluster changes nothing until a new round has begun. */
  outdated?: true;
}

export function hasClusterInputs(profile: AnyProfile): boolean {
  return hasVariants(profile) || intentOf(profile).charts.some(needsClusterValues);
}

export function inputNoteIn(summary: ClusterSummary | undefined): InputNote | undefined {
  const note = noteIn(summary, 'inputs');
  const sound = isRecord(note) && typeof note.round === 'string' && isRecord(note.requests);
  return sound ? (note as unknown as InputNote) : undefined;
}

/** Values that cannot be read count as unchanged, or a source that is briefly missing would undo a rollback. */
export function nextInputNote(
  plan: ProfilePlan,
  { round, advanced }: { round: string; advanced?: true },
  statusOf: (key: string) => ReleaseStatus,
): InputNote | undefined {
  if (!hasClusterInputs(plan.profile)) return undefined;
  const noted = inputNoteIn(plan.summary);
  const requests: InputNote['requests'] = {};
  for (const step of plan.steps) {
    const digest = step.chart?.request?.digest ?? noted?.requests[releaseKeyOf(step)];
    if (step.chart && digest) requests[releaseKeyOf(step)] = digest;
  }
  const joined = noted?.round === round ? noted : { round, requests, ...(advanced && { late: advanced }) };
  const late = joined.late ?? (Object.keys(requests).some((key) => !(key in joined.requests)) ? advanced : undefined);
  const changed = Object.entries(requests).some(([key, digest]) => {
    const { seen } = statusOf(key);
    return (joined.requests[key] ?? digest) !== digest || (late && seen?.revision && seen.request !== digest);
  });
  return changed ? { ...joined, outdated: true } : { round, requests, ...(late && { late }) };
}
