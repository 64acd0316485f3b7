import { Failure, progressing, type ClusterSummary, type ObjectName } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { intentOf } from '../intent/profile-intent.ts';
import { refusesRemoval } from '../intent/refusals.ts';
import { isTemplate, type ChartIntent } from '../intent/release-request.ts';
import { profileOn } from '../profile/cluster-variants.ts';
import { isDisabledOn, settingsOf } from '../profile/entry-settings.ts';
import { isPending, releaseKeyOf, type ReleaseName } from '../profile/profile-annotations.ts';
import { isDryRun, specOf, type AnyProfile } from '../profile/profile-spec.ts';
import type { RecordedRelease } from '../summary/release-report.ts';

/** A profile that targets a cluster, or that may still have releases there. */
export interface Candidate {
  profile: AnyProfile;
  targeted: boolean;
  /** In the order of installation. */
  recorded: readonly RecordedRelease[];
  /** The summary that `recorded` was read from. */
  summary?: ClusterSummary;
  /** The cluster's labels, which select a service's overrides. */
  labels?: Record<string, string>;
  /** Selects the profile's variant, if it has any. */
  cluster?: ObjectName;
}

/** A candidate with its entries as they are on the cluster. */
export interface ClusterCandidate extends Candidate {
  charts: readonly ChartIntent[];
}

export interface ReleaseOwnership {
  winner: AnyProfile;
  /** The owner IDs of the other profiles that want to install the release at the winner's tier. */
  rivals: string[];
  /** Whether any other profile has a claim. */
  contested: boolean;
}

interface Claim {
  profile: AnyProfile;
  key: string;
  removes: boolean;
  held: boolean;
  /** Set if the claim counts only when there is no other. */
  yields: boolean;
}

const DEFAULT_TIER = 100;

export function tierOf(profile: AnyProfile): number {
  return specOf(profile).tier ?? DEFAULT_TIER;
}

/**
 * The failure that freezes a profile, so that its releases stay exactly as they are. Deleting the profile lifts the
 * freeze, unless its removal checks are invalid.
 */
export function freezeOf(profile: AnyProfile): Failure | undefined {
  if (profile.metadata.deletionTimestamp && !refusesRemoval(profile)) return undefined;
  const untargeted = isPending(profile, 'cluster')
    ? progressing('waiting for profile-generator to find the cluster')
    : undefined;
  return intentOf(profile).failure ?? untargeted;
}

type OnCluster = Pick<Candidate, 'profile' | 'labels' | 'cluster'>;

/** A profile's entries for a cluster, except those that are disabled there. */
export function enabledChartsOf({ profile, labels, cluster }: OnCluster): ChartIntent[] {
  const varied = profileOn(profile, cluster);
  const { charts, failure } = intentOf(varied);
  const enabled = charts.filter(({ settings }) => !isDisabledOn(settings, labels));
  // Only a failure of the stored profile freezes it. A variant's failure is put on each entry instead.
  if (!failure || intentOf(profile).failure) return enabled;
  return enabled.map((chart) => ({ ...chart, request: undefined, templated: undefined, failure }));
}

/** The keys of the releases that are disabled on a cluster, and are to stay there as they are. */
export function keptReleasesOf({ profile, labels, cluster }: OnCluster): string[] {
  const all = attempt(() => settingsOf(profileOn(profile, cluster)));
  if (all instanceof Failure) return [];
  return [...all].flatMap(([key, settings]) => (settings.keep && isDisabledOn(settings, labels) ? key : []));
}

/** Whether a release's name is still an unrendered template, so that it could be any release on record. */
export function isUnnamed(release: ReleaseName): boolean {
  return isTemplate(releaseKeyOf(release));
}

export function wantsCluster({ profile, targeted }: Candidate): boolean {
  return targeted && !profile.metadata.deletionTimestamp;
}

/** Whether a profile no longer wants the cluster, and its `LeavePolicies` keeps the releases there. */
export function leavesReleases(candidate: Candidate): boolean {
  return !wantsCluster(candidate) && specOf(candidate.profile).stopMatchingBehavior === 'LeavePolicies';
}

/**
 * Decides which profile gets each claimed release. `holders` are the owners that the cluster's release records name.
 */
export function ownershipOf(
  candidates: readonly ClusterCandidate[],
  holders: ReadonlyMap<string, string | undefined>,
  isFrozen: (candidate: Candidate) => boolean,
): Map<string, ReleaseOwnership> {
  const claims = new Map<string, Claim[]>();
  const recordedByOthers = ({ profile, key }: Claim): boolean =>
    candidates.some((other) => other.profile !== profile && other.recorded.map(releaseKeyOf).includes(key));
  for (const claim of candidates.flatMap((candidate) => claimsOf(candidate, isFrozen(candidate)))) {
    // A dry run must not keep another profile's release from being removed.
    if (claim.yields && isDryRun(claim.profile) && recordedByOthers(claim)) continue;
    claims.set(claim.key, [...(claims.get(claim.key) ?? []), claim]);
  }

  const ownership = new Map<string, ReleaseOwnership>();
  for (const [key, contest] of claims) {
    const [best, ...others] = contest.sort(byStrength(holders.get(key)));
    if (!best) continue;
    const equals = others.filter(
      ({ profile, removes, yields }) => !removes && !yields && tierOf(profile) === tierOf(best.profile),
    );
    const rivals = equals.map(({ profile }) => intentOf(profile).owner);
    ownership.set(key, { winner: best.profile, rivals, contested: others.some(({ profile }) => !isDryRun(profile)) });
  }
  return ownership;
}

// A frozen profile claims the releases that it holds, regains those that no other wants, and claims no new ones.
function claimsOf(candidate: ClusterCandidate, frozen: boolean): Claim[] {
  const { profile, recorded, charts } = candidate;
  const held = new Set(recorded.filter((release) => release.held).map(releaseKeyOf));
  const defences = recorded
    .map(releaseKeyOf)
    .map((key) => ({ profile, key, removes: false, held: held.has(key), yields: !held.has(key) }));
  if (frozen) return defences;
  if (!wantsCluster(candidate)) return [];
  const listed = charts.map((chart) => {
    const key = releaseKeyOf(chart);
    const removes = chart.entry.helmChartAction === 'Uninstall';
    return { profile, key, removes, held: held.has(key), yields: isDryRun(profile) && !held.has(key) };
  });
  const unlisted = defences.filter(({ key }) => !listed.some((claim) => claim.key === key));
  return isPending(profile, 'services') || charts.some(isUnnamed) ? [...listed, ...unlisted] : listed;
}

function byStrength(holder: string | undefined): (a: Claim, b: Claim) => number {
  const labelled = ({ profile }: Claim): number => Number(intentOf(profile).owner === holder);
  const seniority = ({ profile }: Claim): string => `${profile.metadata.creationTimestamp} ${intentOf(profile).owner}`;
  return (a, b) =>
    Number(a.yields) - Number(b.yields) ||
    tierOf(a.profile) - tierOf(b.profile) ||
    Number(a.removes) - Number(b.removes) ||
    labelled(b) - labelled(a) ||
    Number(b.held) - Number(a.held) ||
    (seniority(a) < seniority(b) ? -1 : 1);
}
