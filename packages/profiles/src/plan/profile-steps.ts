import { progressing, stall, titleOf, wait, type ClusterSummary, type Failure } from '@beachhead/core';
import { isReleaseName, type ChartIntent } from '../intent/release-request.ts';
import { declarationOf, priorityFieldOf } from '../profile/controls.ts';
import { isPending, releaseKeyOf, type ReleaseName } from '../profile/profile-annotations.ts';
import { featureOf, type Feature } from '../profile/profile-entries.ts';
import { isDryRun, LAST_TIER, specOf, type AnyProfile } from '../profile/profile-spec.ts';
import type { ClusterOrder, UninstallOptions } from '../steps/release-order.ts';
import type { PlannedHold, ReleaseStep } from '../steps/release-step.ts';
import type { ReleaseTies } from '../summary/release-report.ts';
import {
  keptReleasesOf,
  leavesReleases,
  tierOf,
  wantsCluster,
  type Candidate,
  type ReleaseOwnership,
} from './ownership.ts';

/** What one profile does about one release on one cluster. */
export interface Step extends ReleaseName {
  /** `Leave` touches nothing. */
  action: 'Deploy' | 'Remove' | 'Leave';
  /** Missing when the profile no longer lists the release for this cluster. */
  chart?: ChartIntent;
  /** Why the release is left alone, if that is worth reporting. */
  failure?: Failure;
  /**
   * Why the release may not be changed or removed now. It is still checked and guarded against drift, and counts as
   * deployed if it already matches its request. A stall is reported as Failed, any other hold as in progress.
   */
  hold?: PlannedHold;
  /** A revision whose record must not be pruned, since the release may have to return to it. */
  keepRevision?: number;
  /** Rolls the release back to this revision instead of deploying it. Set `hold` too, to say why. */
  returnTo?: number;
  /** The owner IDs of the other profiles that want the release at the same tier. */
  rivals?: string[];
  /** Set if the release's service is disabled, so that the release stays as it is. */
  kept?: true;
  /** Another profile wants the release too. */
  contested?: true;
  /** The IDs of the cluster's other registrations that keep the release if its record names them. */
  twins?: string[];
  /** The cluster's maintenance window is closed. */
  closed?: true;
  /** The keys of the releases that must be healthy before this one is deployed, or gone before it is removed. */
  awaits?: string[];
  ties?: ReleaseTies;
  /** What the summary must record for the release before the step is carried out. */
  record?: 'Managing' | 'Conflict';
  uninstall: UninstallOptions;
}

type Owners = ReadonlyMap<string, ReleaseOwnership>;

export interface ProfilePlan {
  profile: AnyProfile;
  /** The profile's summary for the cluster, as it was before the plan. */
  summary?: ClusterSummary;
  /** False once the profile is being deleted, or no longer targets the cluster. */
  wanted: boolean;
  /** Why every step is `Leave`. */
  failure?: Failure;
  steps: Step[];
  /** What a gate wants kept in the summary's details, by the gate's name. It is written anew on each pass. */
  notes?: Record<string, unknown>;
  /** The time at which a rollout asked whether the releases are still healthy. */
  confirm?: string;
}

export interface ClusterPlan {
  /** For the cluster's driver. */
  steps: ReleaseStep[];
  /** The same steps in their stored form. */
  order: ClusterOrder;
  /** One for each candidate. */
  profiles: ProfilePlan[];
}

/** Steps that leave every release as it is. Without `owners`, each keeps its recorded `Managing` or `Conflict` too. */
export function frozenSteps(
  candidate: Candidate,
  charts: readonly ChartIntent[],
  failure: Failure,
  owners?: Owners,
): Step[] {
  const steps = new Map<string, Step>();
  for (const chart of wantsCluster(candidate) ? charts : []) {
    steps.set(releaseKeyOf(chart), { ...listed(chart), failure });
  }
  for (const step of recordedSteps(candidate)) {
    const key = releaseKeyOf(step);
    const winner = owners?.get(key)?.winner;
    const record = winner ? (winner === candidate.profile ? 'Managing' : 'Conflict') : step.record;
    steps.set(key, { ...step, failure, record, chart: steps.get(key)?.chart });
  }
  return [...steps.values()];
}

export function activeSteps(candidate: Candidate, charts: readonly ChartIntent[], owners: Owners): Step[] {
  const { profile } = candidate;
  const keptKeys = wantsCluster(candidate) ? keptReleasesOf(candidate) : [];
  const isKept = (step: Step): boolean => keptKeys.includes(releaseKeyOf(step));
  const isFree = (step: Step): boolean => !owners.has(releaseKeyOf(step));
  const unclaimed = recordedSteps(candidate).filter((step) => isFree(step) && !isKept(step));
  const removals = unclaimed.map((step): Step => ({ ...step, action: 'Remove' }));
  if (!wantsCluster(candidate)) return leavesReleases(candidate) ? [] : removals;

  const disabled = recordedSteps(candidate)
    .filter((step) => isKept(step) && step.record === 'Managing')
    .filter((step) => isFree(step) || owners.get(releaseKeyOf(step))?.winner === profile)
    .map((step): Step => ({ ...step, kept: true }));
  const steps = [...listedSteps(candidate, charts, owners), ...disabled];
  if (isPending(profile, 'services')) {
    // An incomplete list does not prove that a missing release is unwanted, so the profile keeps its claim on it.
    const failure = progressing('it stays as it is until every service has resolved');
    const listed = new Set([...charts.map(releaseKeyOf), ...keptKeys]);
    const kept = frozenSteps(candidate, [], failure, owners).filter((step) => !listed.has(releaseKeyOf(step)));
    return [...steps, ...kept];
  }
  if (specOf(profile).syncMode === 'OneTime') return [...steps, ...unclaimed];
  // A list with an invalid entry does not prove that a missing release is unwanted.
  const invalid = charts.find(({ failure }) => failure);
  if (!invalid) return [...steps, ...removals];
  const failure = progressing(
    `it stays until release ${releaseKeyOf(invalid)} is ${invalid.failure?.progressing ? 'prepared' : 'corrected'}`,
  );
  return [...steps, ...unclaimed.map((step) => ({ ...step, failure }))];
}

function listedSteps({ profile, recorded }: Candidate, charts: readonly ChartIntent[], owners: Owners): Step[] {
  const { continueOnConflict, continueOnError } = specOf(profile);
  const blocks = new Map<Feature, Failure>();
  return charts.map((chart): Step => {
    const key = releaseKeyOf(chart);
    const blocked = blocks.get(featureOf(chart));
    const block = (cause: string): unknown =>
      blocks.set(featureOf(chart), blocked ?? progressing(`it comes after release ${key}${cause}`));
    if (chart.absent) {
      return { ...listed(chart), record: recorded.map(releaseKeyOf).includes(key) ? 'Managing' : undefined };
    }
    const winner = owners.get(key)?.winner;
    if (!winner || (isDryRun(profile) && tierOf(profile) < tierOf(winner))) {
      return { ...listed(chart), failure: chart.failure ?? trialTakeover(winner) };
    }
    if (winner !== profile) {
      if (!continueOnConflict) block(', which another profile holds');
      return { ...listed(chart), record: recordFor(chart, 'Conflict'), failure: conflictWith(winner, profile) };
    }
    const { rivals, contested } = owners.get(key) ?? {};
    // Any profile may take what `LeavePolicies` leaves behind. Otherwise plain objects always count as contested, since
    // another profile may come to want one of them.
    const defended = (contested || chart.objects) && specOf(profile).stopMatchingBehavior !== 'LeavePolicies';
    const step = {
      ...listed(chart),
      rivals,
      ...(defended && { contested: true as const }),
      record: recordFor(chart, 'Managing'),
      failure: chart.failure ?? blocked,
    };
    if (chart.failure && !continueOnError) block(chart.failure.progressing ? '' : ', which has failed');
    return step.failure ? step : { ...step, action: chart.request ? 'Deploy' : 'Remove' };
  });
}

/** The step before one, in the same list of their profile. */
export function previousIn(steps: readonly Step[], index: number): Step | undefined {
  return steps.slice(0, index).findLast(({ chart }) => featureOf(chart) === featureOf(steps[index]?.chart));
}

function listed(chart: ChartIntent): Step {
  const { releaseName, releaseNamespace, uninstall } = chart;
  return { releaseName, releaseNamespace, action: 'Leave', chart, uninstall };
}

function recordFor(chart: ChartIntent, record: Step['record']): Step['record'] {
  return isReleaseName(chart) ? record : undefined;
}

function recordedSteps({ recorded }: Candidate): Step[] {
  return recorded.filter(isReleaseName).map(({ releaseName, releaseNamespace, held, uninstall = {} }) => {
    return { releaseName, releaseNamespace, action: 'Leave', record: held ? 'Managing' : 'Conflict', uninstall };
  });
}

function trialTakeover(holder: AnyProfile | undefined): Failure {
  const from = holder ? titleOf(declarationOf(holder)) : 'a profile that is removing it';
  return wait('DryRun', `it would be taken over from ${from}, but this is a dry run. Change syncMode to go ahead.`);
}

export const OVERRIDDEN = 'Overridden';

/** Why one profile does not get a release. `where` names the winner's registration of the cluster, if it is another. */
export function conflictWith(winner: AnyProfile, loser: AnyProfile, where = ''): Failure {
  const hasPriority = (profile: AnyProfile): boolean => priorityFieldOf(profile) !== undefined;
  const title = titleOf(declarationOf(winner));
  const rank = hasPriority(winner) ? `priority ${LAST_TIER - tierOf(winner)}` : `tier ${tierOf(winner)}`;
  const takeover = hasPriority(loser) ? `a higher ${priorityFieldOf(loser)}` : 'a lower tier (a higher priority)';
  if (tierOf(winner) < tierOf(loser) && hasPriority(loser)) {
    return stall(
      OVERRIDDEN,
      `${title} overrides it${where}, at ${rank}. It takes effect here again when that lets it go.`,
    );
  }
  return stall(
    'Conflict',
    `${title} holds it${where}, at ${rank}. Remove it from one of the two, or take it over with ${takeover}.`,
  );
}

/** Whether losing a release to a higher priority still leaves this profile Ready. */
export function isOverriddenByDesign(profile: Partial<Pick<AnyProfile, 'spec'>>, reason: string | undefined): boolean {
  return reason === OVERRIDDEN && specOf(profile).continueOnConflict === true;
}
