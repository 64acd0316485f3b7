import { ClusterSummary, stateOf } from '@beachhead/core';
import { releaseKeyOf } from '../profile-annotations.ts';
import { HELD_BY_SITE } from '../pull-reasons.ts';
import { detailsIn, outageIn, releaseReportsOf, type AnyProfile, type ReleaseReport } from '../release-report.ts';
import { admissionsIn, AWAITING_ROLLOUT } from './rollout-gate.ts';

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
const NO_WAY_IN = ['KubeconfigNotFound', 'InvalidKubeconfig'];
const NOT_FOR_THIS_CLUSTER = ['Conflict', 'IncompatibleKubernetes'];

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
}

export function rolloutStatusOf(
  profile: AnyProfile,
  rollout: string,
  summary: ClusterSummary | undefined,
): RolloutStatus {
  const admissions = new Map([...admissionsIn(summary)].filter(([, admission]) => admission.rollout === rollout));
  const owesReturn = [...admissions.values()].some(({ from, outcome }) => from && outcome !== 'Returned');
  const status = (state: RolloutStatus['state'], report?: ReleaseReport): RolloutStatus => ({
    state,
    admitted: admissions.size > 0,
    owesReturn,
    message: report && `release ${releaseKeyOf(report)}: ${report.message}`,
  });

  const { fresh, releases } = releaseReportsOf(profile, summary);
  if (!summary || !fresh) return status('Unknown');
  if (summary.status?.reconciliationSuspended) return status('Exempt');
  if (detailsIn(summary).awaitsControlPlane) return status('Away');
  if (outageIn(summary) ?? NO_WAY_IN.includes(stateOf(ClusterSummary, summary).ready?.reason ?? '')) {
    return status('Away');
  }

  const own = ownReportsOf(profile, releases);
  if (own.length === 0 && releases.length > 0) return status('Exempt');
  const failed = own.filter(({ state }) => state === 'Failed');
  const broken = failed.find(
    (report) => admissions.has(releaseKeyOf(report)) && VERDICTS.includes(report.reason ?? ''),
  );
  if (broken) return status('Broken', broken);
  if (!failed[0] && own.some(({ reason }) => reason === HELD_BY_SITE)) return status('Exempt');
  if (own.some(({ reason }) => reason === AWAITING_ROLLOUT)) return status('Waiting');
  if (failed[0]) return status('Failed', failed[0]);
  return status(own.every(({ state }) => state === 'Deployed') ? 'Done' : 'Waiting');
}

// What another profile holds will not arrive however long the rollout waits, and nor will what is listed after it.
function ownReportsOf({ spec }: AnyProfile, reports: readonly ReleaseReport[]): ReleaseReport[] {
  const lost = spec?.continueOnConflict ? -1 : reports.findIndex(({ state }) => state === 'Conflict');
  return reports.filter(
    ({ state, reason = '' }, index) =>
      !NOT_FOR_THIS_CLUSTER.includes(reason) && (lost < 0 || index < lost || state === 'Removing'),
  );
}
