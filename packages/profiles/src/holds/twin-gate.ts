import { hashOf, titleOf, wait, type Failure, type KubeObject } from '@beachhead/core';
import { intentOf } from '../intent/profile-intent.ts';
import { tierOf } from '../plan/ownership.ts';
import { conflictWith, type ProfilePlan, type Step } from '../plan/profile-steps.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import { plannedHold, type ReleaseStatus } from '../steps/release-step.ts';

/** The reason for a release that is managed through another registration of the same cluster. */
export const SAME_CLUSTER = 'SameCluster';

/** A profile's claim on a release through a twin: another registration of the same cluster. */
export interface TwinClaim {
  cluster: KubeObject;
  profile: AnyProfile;
}

export interface TwinFacts {
  claimsOn(this: void, key: string): TwinClaim[];
  statusOf(this: void, key: string): ReleaseStatus;
}

/**
 * A label value that identifies a cluster's object. Its name can be read back from the value unless it is very long.
 */
export function registrationIdOf({ kind, metadata: { namespace, name } }: KubeObject): string {
  const id = `${kind === 'Cluster' ? 'capi' : 'sveltos'}_${namespace}_${name}`;
  return id.length <= 63 ? id : `${id.slice(0, 54)}-${hashOf(id).slice(0, 8)}`;
}

/**
 * Gives each release of a cluster that is registered twice to one registration: the one with the lower tier, or else
 * the one that the release's record names. Neither removes a release that the other wants.
 */
export function gateTwins(plan: ProfilePlan, { claimsOn, statusOf }: TwinFacts): ProfilePlan {
  const steps = plan.steps.flatMap((step): Step[] => {
    const claims = step.action === 'Leave' ? [] : claimsOn(releaseKeyOf(step));
    const winningClaims = claims.filter(({ profile }) => tierOf(profile) <= tierOf(plan.profile));
    if (step.action === 'Remove') {
      if (!step.chart) return claims.length > 0 ? [] : [step];
      const [keeper] = winningClaims;
      return [keeper ? { ...step, action: 'Leave', failure: lossTo(keeper, plan.profile) } : step];
    }
    if (winningClaims.length === 0) return [step];
    // The release's record decides, so that nobody can keep a release from its owner by posing as the same cluster.
    const { seen } = statusOf(releaseKeyOf(step));
    const holder = winningClaims.find(({ cluster }) => registrationIdOf(cluster) === seen?.registration);
    const twins = [...new Set(winningClaims.map(({ cluster }) => registrationIdOf(cluster)))].sort();
    return [{ ...step, twins, hold: holder ? plannedHold('Rival', lossTo(holder, plan.profile)) : step.hold }];
  });
  return { ...plan, steps };
}

function lossTo({ cluster, profile }: TwinClaim, loser: AnyProfile): Failure {
  const twin = `${titleOf(cluster)}, which is this very cluster`;
  if (intentOf(profile).owner !== intentOf(loser).owner) return conflictWith(profile, loser, ` through ${twin}`);
  return wait(SAME_CLUSTER, `it gets what is meant for ${twin}. Select only one of the two, or delete one.`);
}
