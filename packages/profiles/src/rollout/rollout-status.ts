import { ClusterSummary, stateOf } from '@beachhead/core';
import { HELD_BY_SITE, WRONG_CLUSTER } from '../clusters/target-cluster.ts';
import { SAME_CLUSTER } from '../holds/twin-gate.ts';
import { OUTSIDE_WINDOW } from '../holds/window-gate.ts';
import { OVERRIDDEN } from '../plan/profile-steps.ts';
import { DISABLED } from '../profile/entry-settings.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import { detailsIn, outageIn, releaseReportsOf, type ReleaseReport } from '../summary/release-report.ts';
import { admissionsIn, AWAITING_ROLLOUT, type Admissions } from './rollout-gate.ts';
import { hasClusterInputs, inputNoteIn } from './rollout-inputs.ts';

/** The failure reasons that show that the change itself is bad. Others, such as a registry being down, do not. */
const BAD_CHANGE_REASONS = [
  'InstallFailed',
  'UpgradeFailed',
  'CrdUpgradeFailed',
  'Unhealthy',
  'TestFailed',
  'RolledBack',
  'RenderTooLarge',
];
const NO_ACCESS_REASONS = ['KubeconfigNotFound', 'InvalidKubeconfig', WRONG_CLUSTER];
const NOT_FOR_THIS_CLUSTER = ['Conflict', OVERRIDDEN, SAME_CLUSTER, 'IncompatibleKubernetes', DISABLED];

/** One cluster's state in a rollout. */
export interface RolloutStatus {
  /**
   * - `Unknown`: its summary does not reflect the current profile yet.
   * - `Away`: it is down, or not up yet.
   * - `Exempt`: it is paused, is held by its site, or can have none of the releases.
   * - `Waiting`: it is not done, whether or not it has begun.
   * - `Broken`: a release that this rollout changed is bad.
   * - `Failed`: anything else went wrong.
   */
  state: 'Unknown' | 'Away' | 'Exempt' | 'Waiting' | 'Done' | 'Failed' | 'Broken';
  /** Whether this rollout has admitted any release of the cluster. */
  admitted: boolean;
  /** Whether an admitted release has a rollback target, and has not been rolled back. */
  owesReturn?: boolean;
  /** What failed. */
  message?: string;
  /**
   * The releases that the cluster can have, by key. If unset, a cluster that is done counts as proof of every release.
   */
  releases?: ReadonlyMap<string, ReleaseProgress>;
  /** Set if the cluster can do no more without a slot. */
  queued?: true;
  /** Whether all its remaining changes wait for its maintenance window. */
  closed?: boolean;
  /** An input that the profile does not show, such as a ConfigMap, has changed since the round began. */
  outdated?: boolean;
  /** The rollout's last `confirm` that the cluster has answered. */
  confirmed?: string;
}

export interface ReleaseProgress {
  /** `Changing` and `Removing` are about a release that exists. `Running` is as the profile asks. */
  step: 'Installing' | 'Changing' | 'Removing' | 'Running' | 'Removed';
  admitted?: boolean;
  /** Since when it has been healthy and running the current request, in milliseconds since the epoch. */
  since?: number;
  /** It has been degraded since it was deployed. */
  relapsed?: boolean;
  /**
   * Why a `Running` release is Degraded. `failed` means that it is down or has failed, and is not merely short of Pods
   * for a while.
   */
  sickness?: { message: string; failed: boolean };
}

/** `rollout` and `round` are the rollout record's `id` and `round`. */
export function rolloutStatusOf(
  profile: AnyProfile,
  rollout: string,
  summary: ClusterSummary | undefined,
  round?: string,
): RolloutStatus {
  const admissions = new Map([...admissionsIn(summary)].filter(([, admission]) => admission.rollout === rollout));
  const owesReturn = [...admissions.values()].some(({ from, outcome }) => from && outcome !== 'Returned');
  const base = { admitted: admissions.size > 0, owesReturn };
  const { fresh, releases } = releaseReportsOf(profile, summary);
  if (!summary || !fresh) return { ...base, state: 'Unknown' };
  if (round !== undefined && hasClusterInputs(profile)) {
    const inputs = inputNoteIn(summary);
    if (inputs?.round !== round) return { ...base, state: 'Unknown' };
    if (inputs.outdated) return { ...base, state: 'Unknown', outdated: true };
  }

  const own = ownReportsOf(profile, releases);
  const status = (state: RolloutStatus['state'], report?: ReleaseReport): RolloutStatus => ({
    ...base,
    state,
    message: report && `release ${releaseKeyOf(report)}: ${report.message}`,
    releases: progressOf(own, admissions),
    confirmed: detailsIn(summary).confirmed,
  });
  if (summary.status?.reconciliationSuspended) return status('Exempt');
  if (detailsIn(summary).awaitsControlPlane) return status('Away');
  if (outageIn(summary) ?? NO_ACCESS_REASONS.includes(stateOf(ClusterSummary, summary).ready?.reason ?? '')) {
    return status('Away');
  }

  if (own.length === 0 && releases.length > 0) return status('Exempt');
  const failed = own.filter(({ state }) => state === 'Failed');
  // A check of the whole profile shows on whichever release was deployed last.
  const isChanged = (report: ReleaseReport): boolean =>
    admissions.has(releaseKeyOf(report)) || (base.admitted && Boolean(profile.spec?.validateHealths?.length));
  const broken = failed.find((report) => isChanged(report) && BAD_CHANGE_REASONS.includes(report.reason ?? ''));
  if (broken) return status('Broken', broken);
  if (!failed[0] && own.some(({ reason }) => reason === HELD_BY_SITE)) return status('Exempt');
  if (own.some(({ reason }) => reason === AWAITING_ROLLOUT)) return { ...status('Waiting'), queued: true };
  if (failed[0]) return status('Failed', failed[0]);
  const undone = own.filter(({ state }) => state !== 'Deployed');
  if (undone.length === 0) return status('Done');
  return { ...status('Waiting'), closed: undone.every(({ reason }) => reason === OUTSIDE_WINDOW) };
}

// Drops the releases that this cluster cannot get, such as one that another profile holds and those listed after it.
// The rollout would wait for them for ever.
function ownReportsOf({ spec }: AnyProfile, reports: readonly ReleaseReport[]): ReleaseReport[] {
  const lost = spec?.continueOnConflict ? -1 : reports.findIndex(({ state }) => state === 'Conflict');
  return reports.filter(
    ({ state, reason = '' }, index) =>
      !NOT_FOR_THIS_CLUSTER.includes(reason) && (lost < 0 || index < lost || state === 'Removing'),
  );
}

function progressOf(reports: readonly ReleaseReport[], admissions: Admissions): Map<string, ReleaseProgress> {
  const progress = new Map<string, ReleaseProgress>();
  for (const key of admissions.keys()) progress.set(key, { step: 'Removed', admitted: true });
  for (const report of reports) {
    const { state, revision, health, sickness = '', gravely = false, healthySince, relapses } = report;
    const key = releaseKeyOf(report);
    const admitted = admissions.has(key);
    if (state === 'Deployed') {
      const since = healthySince === undefined ? undefined : Date.parse(healthySince);
      const degraded = health === 'Degraded' ? { message: sickness, failed: gravely } : undefined;
      progress.set(key, { step: 'Running', admitted, since, relapsed: Boolean(relapses), sickness: degraded });
    } else {
      const isNew = admitted ? admissions.get(key)?.from === undefined : revision === undefined;
      progress.set(key, { step: state === 'Removing' ? 'Removing' : isNew ? 'Installing' : 'Changing', admitted });
    }
  }
  return progress;
}
