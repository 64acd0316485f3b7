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

/** These show that the change itself is bad. A registry that is down, say, shows nothing of the kind. */
const VERDICTS = [
  'InstallFailed',
  'UpgradeFailed',
  'CrdUpgradeFailed',
  'Unhealthy',
  'TestFailed',
  'RolledBack',
  'RenderTooLarge',
];
const NO_WAY_IN = ['KubeconfigNotFound', 'InvalidKubeconfig', WRONG_CLUSTER];
const NOT_FOR_THIS_CLUSTER = ['Conflict', OVERRIDDEN, SAME_CLUSTER, 'IncompatibleKubernetes', DISABLED];

/** How one cluster stands in a rollout. */
export interface RolloutStatus {
  /**
   * - `Unknown`: its summary does not answer the profile yet.
   * - `Away`: it is down, or not up yet. `Exempt`: it is paused, is held by its site, or can have none of the releases.
   * - `Waiting`: it is not done, whether or not it has begun.
   * - `Broken`: a release that this rollout changed is bad. `Failed`: anything else went wrong.
   */
  state: 'Unknown' | 'Away' | 'Exempt' | 'Waiting' | 'Done' | 'Failed' | 'Broken';
  /** This rollout has let a release of it change. */
  admitted: boolean;
  /** One of those has a revision to return to, and has not returned. */
  owesReturn?: boolean;
  /** What failed. */
  message?: string;
  /** By key, the releases that it can have. Left out, a cluster that is done counts as proof of all. */
  releases?: ReadonlyMap<string, ReleaseProgress>;
  /** It can do no more without a slot. */
  queued?: true;
  /** All that it still has to do waits for its maintenance window. */
  closed?: boolean;
  /** An input that the profile does not show, such as a ConfigMap, has changed since the round began. */
  outdated?: boolean;
  /** The last `confirm` of the rollout that it has answered. */
  confirmed?: string;
}

export interface ReleaseProgress {
  /** `Changing` and `Removing` are about a release that exists. `Running` is as the profile asks. */
  step: 'Installing' | 'Changing' | 'Removing' | 'Running' | 'Removed';
  admitted?: boolean;
  /** Since when it has been running as it is asked to now, and healthy, in milliseconds. */
  since?: number;
  /** It has been degraded since it was deployed. */
  relapsed?: boolean;
  /** It is `Running`, and Degraded. */
  sickness?: { message: string; failed: boolean };
}

/** `round` is the record's. */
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
  if (outageIn(summary) ?? NO_WAY_IN.includes(stateOf(ClusterSummary, summary).ready?.reason ?? '')) {
    return status('Away');
  }

  if (own.length === 0 && releases.length > 0) return status('Exempt');
  const failed = own.filter(({ state }) => state === 'Failed');
  // A check of the whole profile shows on whichever release was deployed last.
  const isChanged = (report: ReleaseReport): boolean =>
    admissions.has(releaseKeyOf(report)) || (base.admitted && Boolean(profile.spec?.validateHealths?.length));
  const broken = failed.find((report) => isChanged(report) && VERDICTS.includes(report.reason ?? ''));
  if (broken) return status('Broken', broken);
  if (!failed[0] && own.some(({ reason }) => reason === HELD_BY_SITE)) return status('Exempt');
  if (own.some(({ reason }) => reason === AWAITING_ROLLOUT)) return { ...status('Waiting'), queued: true };
  if (failed[0]) return status('Failed', failed[0]);
  const undone = own.filter(({ state }) => state !== 'Deployed');
  if (undone.length === 0) return status('Done');
  return { ...status('Waiting'), closed: undone.every(({ reason }) => reason === OUTSIDE_WINDOW) };
}

// What another profile holds will not arrive however long the rollout waits, and nor will what is listed after it.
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
