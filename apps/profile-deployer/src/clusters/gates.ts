import { sameJson, wait, type Hub } from '@beachhead/core';
import {
  admissionsIn,
  amendPlan,
  changeOf,
  clusterKeyOf,
  clusterNameOf,
  describeChange,
  gateRestore,
  gateRollout,
  gateTwins,
  gateWindow,
  HELD_BY_SITE,
  isAdopted,
  kindOfProfile,
  plannedHold,
  releaseKeyOf,
  rolloutPolicyOf,
  turnOf,
  twinClaimsOn,
} from '@beachhead/profiles';
import type { Cluster, ClusterPlan, ProfilePlan, TwinClaim, WindowState } from '@beachhead/profiles';
import type { Driver } from '../driver.ts';
import { describeSiteHold } from '../pull/agent-status.ts';
import { isOfCluster } from '../summaries/summary-object.ts';

/** One pass over one cluster, before anything of it is recorded or handed to the driver. */
export interface GateContext {
  /** Objects read through `hub` requeue the cluster when they change. */
  hub: Hub;
  wake(this: void): void;
  cluster: Cluster;
  /** The driver's statuses are for the steps of the previous pass. */
  driver: Driver;
  /** The UID of the cluster's `kube-system`, if that is known. */
  clusterUid?: string;
  window?: WindowState;
  /** The plan as the previous gate left it. */
  plan: ClusterPlan;
}

/** Puts holds on a plan's steps, with `amendPlan`. If a gate throws, the driver keeps its previous steps. */
export type Gate = (context: GateContext) => ClusterPlan | Promise<ClusterPlan>;

/**
 * A dry run's steps are already held. Once the releases have been read, this makes each hold say what would be done.
 */
export const dryRunGate: Gate = ({ plan, driver }) => {
  if (!plan.steps.some(({ dryRun }) => dryRun)) return plan;
  return amendPlan(plan, ({ profile }, step) => {
    const { seen } = driver.statusOf(releaseKeyOf(step));
    const change = seen && changeOf(profile, step, seen);
    if (step.hold?.holdReason !== 'DryRun' || !change) return step;
    const fate = describeChange(change, seen.chartVersion, step.chart?.request?.chart.version, {
      adopted: isAdopted(seen),
      objects: step.chart?.objects !== undefined,
    });
    const hold = wait(step.hold.reason, `it would be ${fate}, but this is a dry run. End the dry run to go ahead.`);
    return { ...step, hold: plannedHold('DryRun', hold) };
  });
};

export const twinGate: Gate = ({ hub, cluster, clusterUid, driver, plan }) => {
  if (!clusterUid) return plan;
  const claimsOn = (key: string): TwinClaim[] => twinClaimsOn(hub, cluster, clusterUid, key);
  return withProfiles(plan, (one) => gateTwins(one, { claimsOn, statusOf: (key) => driver.statusOf(key) }));
};

export const restoreGate: Gate = ({ plan, driver }) =>
  withProfiles(plan, (one) => gateRestore(one, (key) => driver.statusOf(key)));

export const windowGate: Gate = ({ plan, cluster, window }) =>
  withProfiles(plan, (one) => gateWindow(one, cluster, window));

/** The agent enforces its site's hold. This shows it on the hub, so no removal is counted and no wave waits for it. */
export const siteHoldGate: Gate = ({ plan, driver: { siteHold } }) => {
  if (siteHold === undefined) return plan;
  const hold = plannedHold('Site', wait(HELD_BY_SITE, describeSiteHold(siteHold)));
  return amendPlan(plan, (_, step) => {
    const lasting = step.hold?.remedy === 'stall' || step.hold?.holdReason === 'DryRun';
    return step.action === 'Leave' || lasting ? step : { ...step, hold };
  });
};

/** Holds what a rollout has not admitted. It reads this cluster's summaries and the profiles, and no other cluster. */
export function rolloutGate({ hub, wake, cluster, driver, plan }: GateContext): ClusterPlan {
  if (!plan.profiles.some(({ profile }) => rolloutPolicyOf(profile))) return plan;
  const key = clusterKeyOf(clusterNameOf(cluster));
  return withProfiles(plan, (one) => {
    if (!rolloutPolicyOf(one.profile)) return one;
    const latest = hub.get(kindOfProfile(one.profile), one.profile.metadata, {
      wakeOn: (before, after) => !sameJson(turnOf(before, key), turnOf(after, key)),
    });
    const { summary } = one;
    const sameCluster = isOfCluster(summary, cluster);
    const gated = gateRollout(one, {
      // If the profile has changed since the plan was made, the plan is discarded before the driver sees it.
      turn: latest && turnOf(latest, key),
      admissions: admissionsIn(sameCluster ? summary : undefined),
      statusOf: (release) => driver.statusOf(release),
    });
    if (gated.again) wake();
    return gated.plan;
  });
}

/** The driver's steps are derived anew only if a gate has changed any. */
function withProfiles(plan: ClusterPlan, gate: (profilePlan: ProfilePlan) => ProfilePlan): ClusterPlan {
  const profiles = plan.profiles.map(gate);
  const isSame = ({ steps }: ProfilePlan, index: number): boolean => {
    const before = plan.profiles[index]?.steps;
    return steps.length === before?.length && steps.every((step, at) => step === before[at]);
  };
  return profiles.every(isSame) ? { ...plan, profiles } : amendPlan({ profiles }, (_, step) => step);
}
